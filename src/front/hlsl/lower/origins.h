// Which resource an instruction acts on can be settled only once a kernel is whole, by following values back to where
// they came from.
#pragma once

#include <unordered_map>
#include <vector>

#include "ir/ir.h"

namespace wavelane::hlsl {

struct Origins {
  struct Use {
    ir::Value* resource = nullptr;  ///< The numbers, from 1, that the shader computes.
    ir::Value* sampler = nullptr;   ///< Null where a texture has its own.
    bool compares = false;
    uint32_t fixedOffset = 0;  ///< Of a buffer load, with its array indices at 0.
    bool isConstant = false;   ///< It reads a `cbuffer` at a fixed offset.
  };

  std::unordered_map<const ir::Inst*, Use> uses;

  // Where the search of precise.h starts, beside the writes that are marked as precise.
  std::vector<uint32_t> preciseVariables;
  ir::Values preciseValues;
  ir::Values preciseResources;  ///< Their numbers.
};

/// Gives each instruction its resource and sampler, and marks them, and the constants that are read, as used. Where
/// a number can be that of several resources, the instruction becomes a choice between copies. Throws Failure.
void resolveResources(ir::Kernel& kernel, const Origins& origins);

}  // namespace wavelane::hlsl
