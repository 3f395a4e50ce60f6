#include "front/spirv/translate/scalars.h"

#include <cstdint>

#include "front/vectors.h"
#include "ir/expr.h"
#include "ir/math.h"

namespace wavelane::spirv_reader {

using namespace ir;

Value* resize(Builder& b, Value* value, ir::Type to, bool isSigned) {
  if (bitWidth(to) < bitWidth(value->type)) return b.convert(Op::ITrunc, to, value);
  return b.convert(isSigned ? Op::SExt : Op::ZExt, to, value);
}

Value* toIndex(Builder& b, Value* index) {
  if (index->type == ir::Type::I64) index = Expr(b, index).apply(Op::UMin, UINT32_MAX).value();
  return resize(b, index, ir::Type::I32, true);
}

Values bitcast(Builder& b, const Values& from, ir::Type to) {
  const unsigned fromBits = bitWidth(from.at(0)->type);
  const unsigned toBits = bitWidth(to);
  const auto bitsOf = [&](Value* value) { return Expr(b, value).to(Op::Bitcast, math::integerOf(value->type)); };
  Values result;
  for (size_t bit = 0; bit + toBits <= from.size() * fromBits; bit += toBits) {
    Value* value = from[bit / fromBits];
    if (toBits < fromBits) value = resize(b, (bitsOf(value) >> bit % fromBits).value(), math::integerOf(to), false);
    if (toBits > fromBits) {
      Values pieces;
      for (unsigned shift = 0; shift < toBits; shift += fromBits) {
        pieces.push_back((bitsOf(from[(bit + shift) / fromBits]).to(Op::ZExt, math::integerOf(to)) << shift).value());
      }
      value = front::vectors::fold(b, Op::Or, pieces);
    }
    result.push_back(b.convert(Op::Bitcast, to, value));
  }
  return result;
}

Values lanesBelow(Builder& b, Value* end) {
  Values mask;
  for (uint32_t first = 0; first < 128; first += 32) {
    const Expr count = Expr(b, end).apply(Op::UMax, first) - first;
    const Expr partial = (count.like(1) << count) - 1;
    mask.push_back(partial.unless(count >= 32, UINT32_MAX).value());
  }
  return mask;
}

}  // namespace wavelane::spirv_reader
