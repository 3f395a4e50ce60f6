// Geometry and linear algebra on lists of scalars, for every front end. The operands of one call have one type.
#pragma once

#include "ir/builder.h"

namespace wavelane::front::vectors {

// Floats and integers.
ir::Value* add(ir::Builder& b, ir::Value* x, ir::Value* y);
ir::Value* subtract(ir::Builder& b, ir::Value* x, ir::Value* y);
ir::Value* multiply(ir::Builder& b, ir::Value* x, ir::Value* y);
/// x * y + z
ir::Value* mad(ir::Builder& b, ir::Value* x, ir::Value* y, ir::Value* z);
/// Joins the values with `op`, from the left.
ir::Value* fold(ir::Builder& b, ir::Op op, const ir::Values& values);
ir::Values scale(ir::Builder& b, const ir::Values& x, ir::Value* factor);
ir::Value* dot(ir::Builder& b, const ir::Values& x, const ir::Values& y);
ir::Values cross(ir::Builder& b, const ir::Values& x, const ir::Values& y);

// Floats.
/// Unlike `math::rsqrt`, it keeps the precision of an f64.
ir::Value* inverseSqrt(ir::Builder& b, ir::Value* x);
ir::Value* length(ir::Builder& b, const ir::Values& x);
ir::Value* distance(ir::Builder& b, const ir::Values& x, const ir::Values& y);
ir::Values normalize(ir::Builder& b, const ir::Values& x);
ir::Values faceForward(ir::Builder& b, const ir::Values& normal, const ir::Values& ray, const ir::Values& reference);
ir::Values reflect(ir::Builder& b, const ir::Values& ray, const ir::Values& normal);
/// HLSL takes a NaN for total reflection, which gives zeros. GLSL `keepsNan`.
ir::Values refract(ir::Builder& b, const ir::Values& ray, const ir::Values& normal, ir::Value* ratio,
                   bool keepsNan = false);

// Matrices, row by row. One that is kept column by column is its own transpose here.
/// `left` has `inner` columns, and `right` as many rows.
ir::Values product(ir::Builder& b, const ir::Values& left, const ir::Values& right, size_t inner);
ir::Values transpose(const ir::Values& matrix, size_t rows);
ir::Value* determinant(ir::Builder& b, const ir::Values& matrix, size_t order);
ir::Values inverse(ir::Builder& b, const ir::Values& matrix, size_t order);

/// `function(i)` for each i below `count`.
template <class Function>
ir::Values componentwise(size_t count, Function function) {
  ir::Values results(count);
  for (size_t i = 0; i < count; ++i) results[i] = function(i);
  return results;
}

}  // namespace wavelane::front::vectors
