#include "back/spirv/lower/lowering.h"
#include "ir/matrix_product.h"

namespace wavelane::spirv {
namespace {

using ir::Op;

ir::Values expand(ir::Builder& b, const ir::Inst& inst) {
  const auto shape = ir::MatrixProduct::of(inst);
  const uint32_t waveSize = b.kernel().entry.waveSize;
  ir::SpreadMatrix left(b, inst.data().first(shape.leftValues(waveSize)));
  ir::SpreadMatrix right(b, inst.data().subspan(shape.leftValues(waveSize), shape.rightValues(waveSize)));
  const auto addend = inst.data().last(inst.results.size());
  ir::Values sums(addend.begin(), addend.end());
  for (uint32_t k = 0; k < shape.depth; ++k) {
    for (uint32_t i = 0; i < sums.size(); ++i) {
      const auto rowOf = [&](uint32_t lane) { return (i * waveSize + lane) / shape.columns % shape.rows; };
      const auto columnOf = [&](uint32_t lane) { return (i * waveSize + lane) % shape.columns; };
      ir::Value* x = left.read([&](uint32_t lane) { return shape.leftElement(rowOf(lane), k); });
      ir::Value* y = right.read([&](uint32_t lane) { return k * shape.columns + columnOf(lane); });
      const bool real = isFloat(x->type);
      sums[i] = b(real ? Op::FAdd : Op::IAdd, b(real ? Op::FMul : Op::IMul, x, y), sums[i]);
    }
  }
  return sums;
}

}  // namespace

void expandMatrixProducts(ir::Kernel& kernel) {
  passes::expandEach(kernel, [](const ir::Inst& inst) { return inst.op == Op::WaveMultiply; }, expand);
}

}  // namespace wavelane::spirv
