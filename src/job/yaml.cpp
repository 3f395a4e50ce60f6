// yaml-cpp's events as Nodes.
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <optional>
#include <sstream>
#include <unordered_set>

#include "job/node.h"
#include "support/encoding.h"

namespace wavelane::job {
namespace {

constexpr size_t kMaxDepth = 64;
constexpr size_t kMaxBytes = size_t{256} << 20;

[[noreturn]] void refuseSize(const JobLocation& place) {
  place.fail("the job is past the limit of {} MiB in memory; move its data to a file", kMaxBytes >> 20);
}

/// Roughly the nodes that the text has. yaml-cpp may read a whole line of them, at a quarter of a kilobyte
/// each, before it reports the first.
size_t countMarks(std::string_view text) {
  size_t marks = 0;
  for (size_t at = 0; at + 1 < text.size(); ++at) {
    const char mark = text[at];
    const bool spaced = text[at + 1] == ' ';
    if (mark == ',' || mark == '[' || mark == '{' || (spaced && mark == '-')) ++marks;
    if (spaced && mark == ':') marks += 2;
  }
  return marks;
}

/// What a node and its contents take in memory, and how deep they go.
struct Extent {
  size_t bytes = 0;
  size_t depth = 0;
};

Extent extentOf(const Node& node) {
  Extent extent{sizeof(Node) + node.text.size() + node.key.size(), 1};
  for (const Node& child : node.children) {
    const Extent inner = extentOf(child);
    extent = {extent.bytes + inner.bytes, std::max(extent.depth, inner.depth + 1)};
  }
  return extent;
}

class TreeBuilder : public YAML::EventHandler {
 public:
  TreeBuilder(const SourceMap& sources, const SourceFile& file) : sources_(sources), file_(file) {}

  JobLocation placeOf(const YAML::Mark& mark) const {
    const size_t line = std::min<size_t>(std::max(mark.line, 0), file_.lineStarts.size() - 1);
    return {&sources_,
            file_.start + std::min<size_t>(file_.lineStarts[line] + std::max(mark.column, 0), file_.text.size())};
  }

  Node takeRoot() { return std::move(root_).value_or(Node{.place = {&sources_, file_.start}}); }

  void OnDocumentStart(const YAML::Mark&) override {}
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override { add({.place = placeOf(mark)}, anchor); }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    // Only plain text has the tag that leaves its type open.
    add({.kind = Node::Kind::Scalar, .place = placeOf(mark), .text = value, .isQuoted = tag != "?"}, anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    if (!anchors_.contains(anchor)) placeOf(mark).fail("an alias cannot be inside what it stands for");
    account(extentOf(anchors_[anchor]), placeOf(mark));
    add(anchors_[anchor], YAML::NullAnchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value) override {
    begin(Node::Kind::List, mark, anchor);
  }

  void OnMapStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value) override {
    begin(Node::Kind::Map, mark, anchor);
  }

  void OnSequenceEnd() override { end(); }
  void OnMapEnd() override { end(); }

 private:
  struct Open {
    Node node;
    YAML::anchor_t anchor;
    std::optional<Node> key;
    std::unordered_set<std::string> keys;
    std::vector<Node> merged;  ///< What `<<` brings, for the keys that the map lacks.
  };

  void account(Extent extent, const JobLocation& place) {
    bytes_ += extent.bytes;
    if (bytes_ > kMaxBytes) refuseSize(place);
    if (open_.size() + extent.depth > kMaxDepth) place.fail("the nesting is past the limit of {}", kMaxDepth);
  }

  void begin(Node::Kind kind, const YAML::Mark& mark, YAML::anchor_t anchor) {
    account({0, 1}, placeOf(mark));
    open_.push_back({{kind, placeOf(mark)}, anchor});
  }

  void end() {
    Open done = std::move(open_.back());
    open_.pop_back();
    for (Node& entry : done.merged) {
      if (done.keys.insert(entry.key).second) done.node.children.push_back(std::move(entry));
    }
    add(std::move(done.node), done.anchor);
  }

  void add(Node node, YAML::anchor_t anchor) {
    account({sizeof(Node) + node.text.size()}, node.place);
    if (anchor != YAML::NullAnchor) {
      account(extentOf(node), node.place);
      anchors_[anchor] = node;
    }
    if (!open_.empty()) return addTo(open_.back(), std::move(node));
    if (node.kind == Node::Kind::Null) return;
    if (root_) node.place.fail("a job file holds one YAML document");
    root_ = std::move(node);
  }

  static void addTo(Open& parent, Node node) {
    if (parent.node.kind == Node::Kind::List) return parent.node.children.push_back(std::move(node));
    if (!parent.key) {
      parent.key = std::move(node);
      return;
    }
    const Node key = *std::exchange(parent.key, std::nullopt);
    if (key.string() == "<<") {
      for (const Node& map : node.list()) std::ranges::copy(map.entries(), std::back_inserter(parent.merged));
      return;
    }
    if (!parent.keys.insert(key.text).second) key.place.fail("the key '{}' is given twice", key.text);
    node.key = key.text;
    node.keyPlace = key.place;
    if (node.kind == Node::Kind::Null) node.place = key.place;
    parent.node.children.push_back(std::move(node));
  }

  const SourceMap& sources_;
  const SourceFile& file_;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, Node> anchors_;
  std::optional<Node> root_;
  size_t bytes_ = 0;
};

/// YAML's own messages do not name this cause.
bool isIndentedWithTabs(const JobLocation& place) {
  const std::string_view line = place.sources->position(place.location).lineText;
  return line.substr(0, line.find_first_not_of(" \t")).find('\t') != std::string_view::npos;
}

/// Without the no-break spaces of text pasted from a web page, or the lone carriage returns that yaml-cpp does not take
/// for line breaks.
std::string tidied(std::string_view text) {
  constexpr std::string_view kNoBreakSpace = "\xC2\xA0";

  const bool hasLineFeeds = text.find('\n') != std::string_view::npos;
  std::string plain;
  while (!text.empty()) {
    const bool space = text.starts_with(kNoBreakSpace);
    plain += space ? ' ' : text[0] == '\r' && !hasLineFeeds ? '\n' : text[0];
    text.remove_prefix(space ? kNoBreakSpace.size() : 1);
  }
  return plain;
}

}  // namespace

Node parseYaml(SourceMap& sources, std::string name, std::string_view text) {
  const SourceFile& file = sources.addFile(std::move(name), tidied(decodeText(std::string(text))));
  if (countMarks(file.text) > kMaxBytes / sizeof(Node)) refuseSize({&sources, file.start});
  TreeBuilder builder(sources, file);
  std::istringstream stream(file.text);
  try {
    YAML::Parser parser(stream);
    // On some stray characters yaml-cpp gives empty documents for ever.
    for (size_t documents = 0; parser.HandleNextDocument(builder); ++documents) {
      if (documents == kMaxDepth) refuse("{} is not valid YAML", file.name);
    }
  } catch (const YAML::Exception& error) {
    const JobLocation place = builder.placeOf(error.mark);
    place.fail("this is not valid YAML: {}{}", error.msg,
               isIndentedWithTabs(place) ? "; YAML is indented with spaces, not tabs" : "");
  }
  return builder.takeRoot();
}

}  // namespace wavelane::job
