// Loads and stores of cooperative matrices, as plain accesses by each lane, which the checker sees like any others.
//
// The pointer leads to a cell of an array: a scalar or a vector, of any type. The matrix lies there in lines, which are
// its rows or its columns, `stride` cells apart. Lanes access it in the order of memory, so that neighbours touch
// neighbours, and then transpose it if they hold it in the other order. No access reaches past the end of a line.
#include <bit>

#include "front/spirv/binary/grammar.h"
#include "front/spirv/instructions/handlers.h"
#include "front/spirv/translate/scalars.h"
#include "ir/expr.h"
#include "ir/math.h"
#include "ir/matrix_product.h"

namespace wavelane::spirv_reader {
namespace {

using ir::Expr;
using ir::Op;

class MatrixInMemory {
 public:
  MatrixInMemory(Translator& t, const Type& matrix, Id pointer, Id layout, Id stride)
      : t_(t), b_(t.b), start_(t.objects[pointer]), type_(matrix.scalarType()), waveSize_(t.kernel.entry.waveSize) {
    const MatrixShape shape = t.matrices.shapeOf(matrix);
    const bool columnMajor = t.matrices.isColumnMajor(layout);
    inOtherOrder_ = columnMajor != t.matrices.goesByColumns(shape.use);
    lines_ = columnMajor ? shape.columns : shape.rows;
    lineLength_ = columnMajor ? shape.rows : shape.columns;
    measureCells();
    if (stride == 0 || !t.objects[stride].type->is(spv::OpTypeInt))
      t.invalid("a load or a store of a cooperative matrix needs an integer as its stride");
    stride_ = uniform(resize(b_, t.objects.scalar(stride), ir::Type::I32, false));
    start_.place.element = uniform(start_.place.element);
    if (start_.place.inBuffer()) start_.place.offset = uniform(start_.place.offset);
  }

  Values load() {
    Values values;
    for (uint32_t first = 0; first < elements(); first += waveSize_) values.push_back(loadElement(first));
    return inOtherOrder_ ? ir::SpreadMatrix(b_, values).transposed(lines_, elements()) : values;
  }

  /// A lane first collects all the elements that share a cell.
  void store(Values values) {
    if (inOtherOrder_) values = ir::SpreadMatrix(b_, values).transposed(lineLength_, elements());
    ir::SpreadMatrix spread(b_, values);
    for (uint32_t first = 0; first < elements(); first += waveSize_ * perCell_) {
      Values own;
      for (uint32_t i = 0; i < perCell_; ++i) {
        const auto element = [&](uint32_t lane) { return (first + lane * perCell_ + i) % elements(); };
        own.push_back(perCell_ == 1 ? values[first / waveSize_] : spread.read(element));
      }
      const auto write = [&] { storeCells(cellOf(first, perCell_), bitcast(b_, own, start_.type->scalarType())); };
      if (waveSize_ * perCell_ <= elements()) {
        write();
      } else {
        b_.when((lane() < elements() / perCell_).value(), write);
      }
    }
  }

 private:
  uint32_t elements() const { return lines_ * lineLength_; }
  Expr lane() const { return {b_, b_.op(Op::WaveLane, {})}; }
  /// The operands must be the same in all lanes. To say so lets the CPU compute addresses once for the wave.
  Value* uniform(Value* value) const { return value->isConstant() ? value : b_(Op::WaveFirst, value); }

  void measureCells() {
    const Type& cell = *start_.type;
    const Type& scalar = cell.is(spv::OpTypeVector) ? cell.part() : cell;
    if (start_.isData() || start_.place.type == nullptr || !(scalar.is(spv::OpTypeInt) || scalar.is(spv::OpTypeFloat)))
      t_.invalid("a load or a store of a cooperative matrix needs a pointer to a number or a vector");
    const uint32_t scalarBytes = byteSize(cell.scalarType());
    cellBytes_ = scalarBytes * static_cast<uint32_t>(cell.scalars);
    const uint32_t usedBytes = std::min(cellBytes_, lineLength_ * byteSize(type_));
    if (!std::has_single_bit(cellBytes_)) t_.unsupported("a cooperative matrix in an array of vectors of three");
    if (usedBytes < scalarBytes)
      t_.unsupported("a cooperative matrix whose lines are shorter than its array's scalars");
    perCell_ = std::max(usedBytes / byteSize(type_), 1U);
    cellsPerElement_ = std::max(byteSize(type_) / cellBytes_, 1U);
    usedScalars_ = usedBytes / scalarBytes;
  }

  /// The cell where element `first + lane * step` starts. The two terms have no bit in common, so the part that all
  /// lanes share stays apart from the rest.
  Value* cellOf(uint32_t first, uint32_t step) const {
    const Expr own = (lane() * step) & (elements() - 1);
    const Expr ownLine = own >> std::countr_zero(lineLength_);
    const Expr ownCell = ((own & (lineLength_ - 1)) >> std::countr_zero(perCell_)) * cellsPerElement_;
    const Expr shared = Expr(b_, stride_) * (first / lineLength_) + first % lineLength_ / perCell_ * cellsPerElement_;
    return (ownLine * stride_ + ownCell + shared).value();
  }

  /// Pointers to the scalars of a cell that belong to the matrix: one for them all, if that is the whole cell.
  std::vector<Object> partsOf(Value* cell, uint32_t later) const {
    const Object whole = t_.pointers.advance(start_, (Expr(b_, cell) + later).value(), cellBytes_);
    if (usedScalars_ == whole.type->scalars) return {whole};
    std::vector<Object> parts;
    for (uint32_t i = 0; i < usedScalars_; ++i) parts.push_back(t_.pointers.step(whole, b_.u32(i)));
    return parts;
  }

  void storeCells(Value* cell, const Values& scalars) const {
    std::span<Value* const> rest = scalars;
    for (uint32_t i = 0; i < cellsPerElement_; ++i) {
      for (const Object& part : partsOf(cell, i)) {
        t_.pointers.store(part, rest.first(part.type->scalars));
        rest = rest.subspan(part.type->scalars);
      }
    }
  }

  /// Element `first + lane`.
  Value* loadElement(uint32_t first) const {
    Value* cell = cellOf(first, 1);
    Values scalars;
    for (uint32_t i = 0; i < cellsPerElement_; ++i) {
      for (const Object& part : partsOf(cell, i))
        std::ranges::copy(t_.pointers.load(part), std::back_inserter(scalars));
    }
    const uint32_t perScalar = byteSize(scalars[0]->type) / byteSize(type_);
    const Expr inCell = (lane() & (perCell_ - 1)) + first % perCell_;
    if (perScalar <= 1) return chosen(bitcast(b_, scalars, type_), inCell);
    // As integers, since to choose among floats may change the bits of one that looks like a NaN.
    const Values words = bitcast(b_, scalars, ir::math::integerOf(scalars[0]->type));
    const Expr word(b_, chosen(words, inCell >> std::countr_zero(perScalar)));
    Value* shift = resize(b_, ((inCell & (perScalar - 1)) * bitWidth(type_)).value(), word.type(), false);
    return (word >> shift).to(Op::ITrunc, ir::math::integerOf(type_)).to(Op::Bitcast, type_).value();
  }

  Value* chosen(const Values& values, const Expr& index) const {
    Value* result = values[0];
    for (size_t i = 1; i < values.size(); ++i) result = b_(Op::Select, index.equals(i).value(), values[i], result);
    return result;
  }

  Translator& t_;
  ir::Builder& b_;
  Object start_;
  const ir::Type type_;
  const uint32_t waveSize_;
  bool inOtherOrder_ = false;
  uint32_t lines_ = 0;
  uint32_t lineLength_ = 0;
  Value* stride_ = nullptr;
  uint32_t cellBytes_ = 0;
  uint32_t perCell_ = 1;  ///< Elements of the matrix.
  uint32_t cellsPerElement_ = 1;
  uint32_t usedScalars_ = 1;  ///< Of a cell, which may be longer than a line.
};

Values load(Translator& t, const Instruction& inst) {
  size_t next = 3;
  t.memory.beforeRead(t.objects[inst[0]], takeMemoryOperands(t, inst, next));
  return MatrixInMemory(t, t.resultType(inst), inst[0], inst[1], inst[2]).load();
}

void store(Translator& t, const Instruction& inst) {
  size_t next = 4;
  t.memory.beforeWrite(t.objects[inst[0]], takeMemoryOperands(t, inst, next));
  MatrixInMemory(t, *t.objects[inst[1]].type, inst[0], inst[2], inst[3]).store(t.objects.data(inst[1]));
}

}  // namespace

void addCooperativeMemoryInstructions(Handlers& on) {
  on.expression(newer::OpCooperativeMatrixLoadKHR, load);
  on.statement(newer::OpCooperativeMatrixStoreKHR, store);
}

}  // namespace wavelane::spirv_reader
