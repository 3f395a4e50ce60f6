#include "front/vectors.h"

#include <span>

#include "ir/math.h"

namespace wavelane::front::vectors {
namespace {

using ir::Builder;
using ir::Op;
using ir::Value;
using ir::Values;

Values difference(Builder& b, const Values& x, const Values& y) {
  return componentwise(x.size(), [&](size_t i) { return subtract(b, x[i], y[i]); });
}

Values minorOf(const Values& matrix, size_t order, size_t row, size_t column) {
  Values rest;
  for (size_t i = 0; i < matrix.size(); ++i) {
    if (i / order != row && i % order != column) rest.push_back(matrix[i]);
  }
  return rest;
}

}  // namespace

Value* add(Builder& b, Value* x, Value* y) { return b(ir::isFloat(x->type) ? Op::FAdd : Op::IAdd, x, y); }
Value* subtract(Builder& b, Value* x, Value* y) { return b(ir::isFloat(x->type) ? Op::FSub : Op::ISub, x, y); }
Value* multiply(Builder& b, Value* x, Value* y) { return b(ir::isFloat(x->type) ? Op::FMul : Op::IMul, x, y); }
Value* mad(Builder& b, Value* x, Value* y, Value* z) { return add(b, multiply(b, x, y), z); }

Value* fold(Builder& b, Op op, const Values& values) {
  Value* result = values[0];
  for (Value* value : std::span(values).subspan(1)) result = b(op, result, value);
  return result;
}

Values scale(Builder& b, const Values& x, Value* factor) {
  return componentwise(x.size(), [&](size_t i) { return multiply(b, x[i], factor); });
}

Value* dot(Builder& b, const Values& x, const Values& y) {
  Value* sum = multiply(b, x[0], y[0]);
  for (size_t i = 1; i < x.size(); ++i) sum = mad(b, x[i], y[i], sum);
  return sum;
}

Values cross(Builder& b, const Values& x, const Values& y) {
  return componentwise(3, [&](size_t i) {
    Value* forward = multiply(b, x[(i + 1) % 3], y[(i + 2) % 3]);
    return subtract(b, forward, multiply(b, x[(i + 2) % 3], y[(i + 1) % 3]));
  });
}

Value* inverseSqrt(Builder& b, Value* x) {
  return x->type == ir::Type::F64 ? ir::math::rcp(b, b(Op::Sqrt, x)) : ir::math::rsqrt(b, x);
}

Value* length(Builder& b, const Values& x) { return x.size() == 1 ? b(Op::FAbs, x[0]) : b(Op::Sqrt, dot(b, x, x)); }
Value* distance(Builder& b, const Values& x, const Values& y) { return length(b, difference(b, x, y)); }
Values normalize(Builder& b, const Values& x) { return scale(b, x, inverseSqrt(b, dot(b, x, x))); }

Values faceForward(Builder& b, const Values& normal, const Values& ray, const Values& reference) {
  Value* opposed = b(Op::FLt, dot(b, ray, reference), b.real(ray[0]->type, 0));
  return componentwise(normal.size(),
                       [&](size_t i) { return b(Op::Select, opposed, normal[i], b(Op::FNeg, normal[i])); });
}

Values reflect(Builder& b, const Values& ray, const Values& normal) {
  Value* along = dot(b, ray, normal);
  return difference(b, ray, scale(b, normal, add(b, along, along)));
}

Values refract(Builder& b, const Values& ray, const Values& normal, Value* ratio, bool keepsNan) {
  Value* zero = b.real(ratio->type, 0);
  Value* one = b.real(ratio->type, 1);
  Value* cosine = dot(b, ray, normal);
  Value* sineSquared = subtract(b, one, multiply(b, cosine, cosine));
  Value* k = subtract(b, one, multiply(b, multiply(b, ratio, ratio), sineSquared));
  const Values bend = scale(b, normal, mad(b, ratio, cosine, b(Op::Sqrt, k)));
  const Values bent = difference(b, scale(b, ray, ratio), bend);
  Value* passes = keepsNan ? b(Op::Not, b(Op::FLt, k, zero)) : b(Op::FLe, zero, k);
  return componentwise(bent.size(), [&](size_t i) { return b(Op::Select, passes, bent[i], zero); });
}

Values product(Builder& b, const Values& left, const Values& right, size_t inner) {
  const size_t columns = right.size() / inner;
  return componentwise(left.size() / inner * columns, [&](size_t i) {
    return dot(b, componentwise(inner, [&](size_t k) { return left[i / columns * inner + k]; }),
               componentwise(inner, [&](size_t k) { return right[k * columns + i % columns]; }));
  });
}

Values transpose(const Values& matrix, size_t rows) {
  return componentwise(matrix.size(), [&](size_t i) { return matrix[i % rows * (matrix.size() / rows) + i / rows]; });
}

Value* determinant(Builder& b, const Values& matrix, size_t order) {
  if (order == 1) return matrix[0];
  Value* sum = nullptr;
  for (size_t column = 0; column < order; ++column) {
    Value* term = multiply(b, matrix[column], determinant(b, minorOf(matrix, order, 0, column), order - 1));
    sum = column == 0 ? term : column % 2 == 0 ? add(b, sum, term) : subtract(b, sum, term);
  }
  return sum;
}

Values inverse(Builder& b, const Values& matrix, size_t order) {
  Value* factor = ir::math::rcp(b, determinant(b, matrix, order));
  return componentwise(matrix.size(), [&](size_t i) {
    Value* term = multiply(b, factor, determinant(b, minorOf(matrix, order, i % order, i / order), order - 1));
    return (i % order + i / order) % 2 == 0 ? term : b(Op::FNeg, term);
  });
}

}  // namespace wavelane::front::vectors
