#include "front/spirv/translate/cooperative_matrices.h"

#include <fmt/core.h>

#include <bit>

#include "front/spirv/binary/grammar.h"
#include "ir/matrix_product.h"

namespace wavelane::spirv_reader {
namespace {

constexpr uint32_t kMaxSide = 64;

}  // namespace

void CooperativeMatrices::declare(const Instruction& inst) {
  const Type& component = types_[inst[0]];
  if (!component.is(spv::OpTypeInt) && !component.is(spv::OpTypeFloat))
    c_.invalid("a cooperative matrix must hold numbers");
  if (objects_.number(inst[1]) != spv::ScopeSubgroup)
    c_.unsupported("a cooperative matrix whose scope is not the subgroup");
  if (objects_.number(inst[4]) > static_cast<uint32_t>(MatrixUse::Accumulator))
    c_.invalid("a cooperative matrix has an unknown use");
  const MatrixShape shape = shapeOf({.declaration = inst});
  const auto suits = [](uint32_t side) { return std::has_single_bit(side) && side <= kMaxSide; };
  if (!suits(shape.rows) || !suits(shape.columns)) {
    c_.fail(fmt::format("the sides of a cooperative matrix must be powers of two up to {}, not {} and {}", kMaxSide,
                        shape.rows, shape.columns));
  }
  types_.declare(inst, ir::valuesPerLane(shape.elements(), c_.kernel.entry.waveSize));
}

void CooperativeMatrices::requireWholeWaves() const {
  const uint32_t threads = c_.kernel.threadsPerGroup();
  if (threads % c_.kernel.entry.waveSize == 0) return;
  c_.fail(fmt::format("cooperative matrices need whole subgroups, but the workgroup has {} threads and a subgroup {}",
                      threads, c_.kernel.entry.waveSize));
}

void CooperativeMatrices::checkConversion(const Instruction& inst) {
  const bool converts = (inst.op >= spv::OpConvertFToU && inst.op <= spv::OpFConvert) || inst.op == spv::OpBitcast;
  if (converts && shapeOf(*objects_[inst[0]].type) != shapeOf(types_[inst.type]))
    c_.unsupported(inst.name() + " between cooperative matrices of different sizes or uses");
}

MatrixShape CooperativeMatrices::shapeOf(const Type& type) {
  if (!type.isCooperative()) c_.invalid(fmt::format("%{} is not the type of a cooperative matrix", type.id));
  const Instruction& inst = type.declaration;
  return {objects_.number(inst[2]), objects_.number(inst[3]), static_cast<MatrixUse>(objects_.number(inst[4]))};
}

bool CooperativeMatrices::isColumnMajor(Id layout) {
  const uint32_t number = objects_.number(layout);
  if (number > 1) c_.unsupported(fmt::format("the cooperative matrix layout {}", number));
  return number == 1;
}

bool CooperativeMatrices::goesByColumns(MatrixUse use) {
  if (!byColumns_) byColumns_ = chooseOrders();
  return (*byColumns_)[static_cast<size_t>(use)];
}

// A load or a store in the lanes' own order moves whole vectors, and one in the other order must also transpose. A
// product leaves two choices: all by rows but for A, or all by columns but for B. This takes the one with which the
// module transposes least. Factors count for more than sums, since they are loaded in the inner loop.
CooperativeMatrices::Orders CooperativeMatrices::chooseOrders() {
  constexpr int kFactorWeight = 4;
  std::array<int, 3> votesForColumns{};
  const auto vote = [&](MatrixUse use, Id layout) {
    const int weight = use == MatrixUse::Accumulator ? 1 : kFactorWeight;
    votesForColumns[static_cast<size_t>(use)] += isColumnMajor(layout) ? weight : -weight;
  };
  for (const auto& [id, function] : c_.binary.functions) {
    for (const auto& [label, block] : function.blocks) {
      for (const Instruction& inst : block.body) {
        if (inst.op == newer::OpCooperativeMatrixLoadKHR) vote(shapeOf(types_[inst.type]).use, inst[1]);
        if (inst.op == newer::OpCooperativeMatrixStoreKHR) vote(MatrixUse::Accumulator, inst[2]);
      }
    }
  }
  const auto [a, b, sums] = votesForColumns;
  const int costOfRows = std::max(b, 0) + std::max(sums, 0);
  const int costOfColumns = std::max(-a, 0) + std::max(-sums, 0);
  if (costOfColumns < costOfRows) return {true, b > 0, true};
  return {a > 0, false, false};
}

}  // namespace wavelane::spirv_reader
