#include "job/node.h"

#include <strings.h>

#include <algorithm>
#include <cmath>

#include "support/text.h"

namespace wavelane::job {
namespace {

constexpr std::string_view kTruths[] = {"false", "true", "no", "yes", "off", "on"};

[[noreturn]] void expected(const Node& node, std::string_view what) {
  const std::string found = node.kind == Node::Kind::Scalar ? fmt::format("'{:.40}'", node.text)
                            : node.kind == Node::Kind::List ? "a list"
                            : node.kind == Node::Kind::Map  ? "a map"
                                                            : "nothing";
  if (node.key.empty()) node.place.fail("expected {}, not {}", what, found);
  node.place.fail("'{}' takes {}, not {}", node.key, what, found);
}

std::optional<Number> numberIn(const Node& node) {
  if (node.kind != Node::Kind::Scalar) return std::nullopt;
  if (const auto number = Number::parse(node.text)) return number;
  if (const auto truth = node.truth()) return *truth ? 1 : 0;
  // YAML writes .inf and .nan, and HLSL 0.5f and 7u.
  std::string text = node.text;
  const size_t dot = text.find('.');
  if (dot <= 1 && std::isalpha(static_cast<unsigned char>(text[dot + 1])) != 0)
    return Number::parse(text.erase(dot, 1));
  return text.ends_with(dot != std::string::npos ? 'f' : 'u') ? Number::parse(text.substr(0, text.size() - 1))
                                                              : std::nullopt;
}

void collectNumbers(const Node& node, std::vector<Number>& numbers) {
  if (node.kind != Node::Kind::List) return numbers.push_back(node.number());
  for (const Node& item : node.children) collectNumbers(item, numbers);
}

}  // namespace

const std::string& Node::string() const {
  if (kind != Kind::Scalar) expected(*this, "a name or text");
  return text;
}

Number Node::number() const {
  const std::optional<Number> value = numberIn(*this);
  if (!value) expected(*this, "a number");
  return *value;
}

uint32_t Node::whole(uint32_t least) const {
  const double value = numberIn(*this).value_or(-1).toDouble();
  if (value != std::trunc(value) || value < least || value > UINT32_MAX) {
    expected(*this, fmt::format("a whole number from {} to {}", least, UINT32_MAX));
  }
  return static_cast<uint32_t>(value);
}

bool Node::flag() const { return choice(kTruths) % 2 == 1; }

std::optional<bool> Node::truth() const {
  const auto* found = std::ranges::find(kTruths, inLowerCase(text));
  if (kind != Kind::Scalar || isQuoted || found == std::end(kTruths)) return std::nullopt;
  return (found - kTruths) % 2 == 1;
}

size_t Node::choice(std::span<const std::string_view> words) const {
  for (size_t index = 0; index < words.size() && kind == Kind::Scalar; ++index) {
    const std::string_view word = words[index];
    if (text.size() == word.size() && strncasecmp(text.data(), word.data(), word.size()) == 0) return index;
  }
  expected(*this, "one of " + joined(words));
}

std::vector<Number> Node::numbers() const {
  std::vector<Number> all;
  collectNumbers(*this, all);
  return all;
}

Size3 Node::sizes() const {
  const std::span<const Node> items = list();
  if (items.empty() || items.size() > 3) place.fail("'{}' takes one to three whole numbers, not {}", key, items.size());
  Size3 size = {1, 1, 1};
  for (size_t axis = 0; axis < items.size(); ++axis) size[axis] = items[axis].whole();
  return size;
}

std::span<const Node> Node::list() const {
  return kind == Kind::List || kind == Kind::Null ? std::span(children) : std::span(this, 1);
}

std::span<const Node> Node::entries() const {
  if (kind != Kind::Map && kind != Kind::Null) expected(*this, "a map, such as {name: value}");
  return children;
}

void Node::allow(std::span<const std::string_view> keys) const {
  for (const Node& entry : entries()) {
    if (std::ranges::find(keys, entry.key) != keys.end()) continue;
    const std::string hint = suggestName(entry.key, {keys.begin(), keys.end()});
    entry.keyPlace.fail("unknown key '{}'{}", entry.key, hint.empty() ? "; the keys here are " + joined(keys) : hint);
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

Node& Node::operator[](std::string_view name) {
  const auto found = std::ranges::find(entries(), name, &Node::key) - entries().begin() + children.begin();
  kind = Kind::Map;
  return found != children.end() ? *found : children.emplace_back(Node{.key = std::string(name)});
}

}  // namespace wavelane::job
