#include "differential/reduce.h"

#include <utility>

namespace wavelane::differential {
namespace {

using Kind = Node::Kind;

void addNearestOfKind(const Node& node, Kind kind, std::vector<Node>& found) {
  for (const Node& child : node.children) {
    if (child.kind == kind) {
      found.push_back(child);
    } else {
      addNearestOfKind(child, kind, found);
    }
  }
}

/// Each has fewer nodes than the original, or less text.
std::vector<Node> replacementsFor(const Node& node) {
  std::vector<Node> replacements;
  const auto offer = [&](const std::string& text) {
    if (!node.children.empty() || text.size() < node.text.size()) replacements.push_back({node.kind, text});
  };
  switch (node.kind) {
    case Kind::Fixed: return {};
    case Kind::Statement: offer(""); break;
    case Kind::Uint: offer("1u"); break;
    case Kind::Float:
    case Kind::WildFloat: offer("1.0"); break;
    case Kind::Side: offer("side"); break;
    case Kind::Bool: offer("true"); break;
  }
  // Taking one item from a list is no better than dropping the others.
  if (node.text.find_first_not_of('@') != std::string::npos) addNearestOfKind(node, node.kind, replacements);
  return replacements;
}

struct Reducer {
  Shader& shader;
  const std::function<bool(const Shader&)>& fails;
  bool onlyStatements = true;
  bool changed = false;

  bool replace(Node& node) {
    if (onlyStatements && node.kind != Kind::Statement) return false;
    for (Node& replacement : replacementsFor(node)) {
      std::swap(node, replacement);
      if (fails(shader)) return changed = true;
      std::swap(node, replacement);
    }
    return false;
  }

  /// Uses go before the declarations that they need.
  void visit(Node& node) {
    while (replace(node)) {
    }
    for (size_t i = node.children.size(); i-- > 0;) visit(node.children[i]);
  }
};

}  // namespace

Shader reduce(Shader shader, const std::function<bool(const Shader&)>& fails) {
  Reducer reducer{shader, fails};
  reducer.visit(shader.code);
  reducer.onlyStatements = false;
  do {
    reducer.visit(shader.code);
  } while (std::exchange(reducer.changed, false));
  return shader;
}

}  // namespace wavelane::differential
