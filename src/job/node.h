// A YAML document whose parts remember their places, and read themselves as what a job expects.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "job/job_location.h"
#include "wavelane/data.h"

namespace wavelane::job {

/// Each reading function throws a CompileError that points at the node when it is something else.
struct Node {
  enum class Kind : uint8_t { Null, Scalar, List, Map };

  const std::string& string() const;
  Number number() const;
  uint32_t whole(uint32_t least = 0) const;
  bool flag() const;
  /// For YAML's true, yes and on, and false, no and off, in any case and without quotes.
  std::optional<bool> truth() const;
  /// Which of the words it is, in any case.
  size_t choice(std::span<const std::string_view> words) const;
  /// Lists are flattened.
  std::vector<Number> numbers() const;
  /// A list's texts, or its own.
  std::vector<std::string> words() const;
  /// One to three whole numbers; the rest are 1.
  Size3 sizes() const;

  /// A list's items. Anything else but nothing stands for a list of itself.
  std::span<const Node> list() const;
  /// A map's values, each with its `key`.
  std::span<const Node> entries() const;
  /// Refuses a map that has any other key.
  void allow(std::span<const std::string_view> keys) const;
  void allow(std::initializer_list<std::string_view> keys) const { allow(std::span(keys.begin(), keys.size())); }
  const Node* find(std::string_view name) const;
  const Node& need(std::string_view name) const;

  Kind kind = Kind::Null;
  JobLocation place;
  std::string text;
  std::vector<Node> children;
  std::string key;
  JobLocation keyPlace;
  bool isQuoted = false;
};

/// Adds the text to `sources`, which must outlive the result.
Node parseYaml(SourceMap& sources, std::string name, std::string_view text);

}  // namespace wavelane::job
