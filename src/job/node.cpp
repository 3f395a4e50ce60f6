#include "job/node.h"

#include <algorithm>

#include "resolver/words.h"
#include "support/text.h"

namespace wavelane::job {
namespace {

constexpr std::string_view kTruths[] = {"false", "true", "no", "yes", "off", "on"};

void require(const Node& node, bool isRight, std::string_view wanted) {
  if (isRight) return;
  std::string found = "nothing";
  if (node.kind == Node::Kind::Scalar) found = fmt::format("'{:.40}'", node.text);
  if (node.kind == Node::Kind::List) found = "a list";
  if (node.kind == Node::Kind::Map) found = "a map";
  node.place.blame([&] { resolver::refuseValue(node.key, wanted, found); });
}

void collectNumbers(const Node& node, std::vector<Number>& numbers) {
  if (node.kind != Node::Kind::List) return numbers.push_back(node.number());
  for (const Node& item : node.children) collectNumbers(item, numbers);
}

}  // namespace

const std::string& Node::string() const {
  require(*this, kind == Kind::Scalar, "a name or text");
  return text;
}

Number Node::number() const {
  require(*this, kind == Kind::Scalar, "a number");
  if (const std::optional<bool> value = truth()) return *value ? 1 : 0;
  return place.blame([&] { return resolver::numberOf(key, text); });
}

uint32_t Node::whole(uint32_t least) const {
  require(*this, kind == Kind::Scalar, "a whole number");
  return place.blame([&] { return resolver::wholeOf(key, text, least); });
}

bool Node::flag() const { return choice(kTruths) % 2 == 1; }

std::optional<bool> Node::truth() const {
  const auto* found = std::ranges::find(kTruths, inLowerCase(text));
  if (kind != Kind::Scalar || isQuoted || found == std::end(kTruths)) return std::nullopt;
  return (found - kTruths) % 2 == 1;
}

size_t Node::choice(std::span<const std::string_view> words) const {
  require(*this, kind == Kind::Scalar, "one of " + joined(words));
  return place.blame([&] { return resolver::choiceOf(key, text, words); });
}

std::vector<Number> Node::numbers() const {
  std::vector<Number> all;
  collectNumbers(*this, all);
  return all;
}

std::vector<std::string> Node::words() const {
  std::vector<std::string> all;
  for (const Node& item : list()) all.push_back(item.string());
  return all;
}

Size3 Node::sizes() const {
  return place.blame([&] { return resolver::sizesOf(key, words()); });
}

std::span<const Node> Node::list() const {
  return kind == Kind::List || kind == Kind::Null ? std::span(children) : std::span(this, 1);
}

std::span<const Node> Node::entries() const {
  require(*this, kind == Kind::Map || kind == Kind::Null, "a map, such as {name: value}");
  return children;
}

void Node::allow(std::span<const std::string_view> keys) const {
  for (const Node& entry : entries()) {
    if (std::ranges::find(keys, entry.key) != keys.end()) continue;
    entry.keyPlace.blame([&] { resolver::refuseKey(entry.key, keys); });
  }
}

const Node* Node::find(std::string_view name) const {
  const auto found = std::ranges::find(entries(), name, &Node::key);
  return found != entries().end() ? &*found : nullptr;
}

const Node& Node::need(std::string_view name) const {
  const Node* found = find(name);
  if (found == nullptr) place.fail("the key '{}' is missing", name);
  return *found;
}

}  // namespace wavelane::job
