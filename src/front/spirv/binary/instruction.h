#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <spirv/unified1/spirv.hpp>
#include <string>

#include "support/source.h"

namespace wavelane::spirv_reader {

using Id = uint32_t;

/// A view of one instruction's words.
struct Instruction {
  spv::Op op = spv::OpNop;
  Id type = 0;
  Id result = 0;
  std::span<const uint32_t> operands;  ///< Those after the type and the result.
  Location location;
  std::span<const uint32_t> words;

  size_t size() const { return operands.size(); }
  /// 0 past the end, which is how optional masks read.
  uint32_t operator[](size_t i) const { return i < size() ? operands[i] : 0; }
  std::span<const uint32_t> from(size_t i) const { return operands.subspan(std::min(i, size())); }
  std::string string(size_t first) const {
    const auto* start = reinterpret_cast<const char*>(from(first).data());
    return {start, std::find(start, start + from(first).size_bytes(), '\0')};
  }
  /// As in "OpIAdd".
  std::string name() const;
};

}  // namespace wavelane::spirv_reader
