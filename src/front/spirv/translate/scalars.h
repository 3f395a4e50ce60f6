// Small operations on scalars, and on lists of them, that many instructions share.
#pragma once

#include "ir/builder.h"

namespace wavelane::spirv_reader {

/// Calls `function` with each component of the first operand, and of the others, where a scalar serves for all.
template <class Function, class... Rest>
ir::Values each(Function&& function, const ir::Values& first, const Rest&... rest) {
  ir::Values results;
  for (size_t i = 0; i < first.size(); ++i) results.push_back(function(first[i], rest.at(rest.size() == 1 ? 0 : i)...));
  return results;
}

/// An integer at another width.
ir::Value* resize(ir::Builder& b, ir::Value* value, ir::Type to, bool isSigned);
/// A signed index or coordinate of any width, as an i32 that is out of range wherever the original is.
ir::Value* toIndex(ir::Builder& b, ir::Value* index);
/// The same bits as scalars of another type. The first scalar holds the lowest bits.
ir::Values bitcast(ir::Builder& b, const ir::Values& from, ir::Type to);
/// The four words of a ballot in which the lanes below `end` are set.
ir::Values lanesBelow(ir::Builder& b, ir::Value* end);

}  // namespace wavelane::spirv_reader
