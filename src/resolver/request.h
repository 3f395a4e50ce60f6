// What a user asks a resource to be, as plain data. Job files, the command line and Python each fill one in from their
// own syntax. Whatever it leaves unsaid, resolve.h takes from a model, from the contents or from the shader.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "io/array.h"
#include "wavelane/data.h"
#include "wavelane/format.h"
#include "wavelane/sampler.h"

namespace wavelane::resolver {

/// Contents, from at most one of a file, a list of numbers and an array.
struct Source {
  bool given() const { return !file.empty() || data || array; }
  /// Whether its numbers come with a type of their own.
  bool isTypedArray() const { return array || io::isNumPyPath(file); }

  std::string file;  ///< It may end in a part, as in io/file.h.
  std::string name;  ///< The resource's, which chooses among the arrays of an archive.
  std::optional<std::vector<Number>> data;
  std::optional<io::Array> array;
  std::optional<io::Number> type;  ///< The numbers are raw words of this type.
};

/// Where a view starts in its model: at an element, or at a mip and a layer.
struct View {
  uint32_t first = 0;
  uint32_t mip = 0;
  uint32_t layer = 0;
  std::optional<uint32_t> layers;
  std::optional<Swizzle> swizzle;
  /// In place of elements: a view that takes its type from its own variable.
  std::optional<uint32_t> offset;
  std::optional<uint32_t> bytes;
};

struct Request {
  Source source;
  std::optional<View> view;
  std::optional<Sampler> sampler;

  std::optional<Format> format;
  std::optional<Size3> size;
  std::optional<uint32_t> dimensions;
  bool layered = false;  ///< An array of texels has an axis for layers, though no variable or size says so.
  std::optional<uint32_t> mips;
  std::optional<uint32_t> count;
  std::optional<uint32_t> stride;
  uint32_t counter = 0;

  std::optional<uint64_t> seed;  ///< Of a random fill.
  std::vector<Number> fill;
};

}  // namespace wavelane::resolver
