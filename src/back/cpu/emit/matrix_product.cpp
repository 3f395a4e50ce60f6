// The inner kernel of any fast matrix product. A block of the sums stays in registers while a loop runs over the depth.
// Each turn loads a row of the right matrix as whole vectors, and multiplies it by single elements of the left one.
// Both factors lie on the stack, since a broadcast from memory costs no shuffle, and the loop keeps the code small.
#include "back/cpu/emit/matrix_product.h"

#include <llvm/Analysis/VectorUtils.h>

#include "ir/matrix_product.h"

namespace wavelane::cpu {
namespace {

class Product {
 public:
  Product(Lanes& lanes, const ir::Inst& inst)
      : l_(lanes), shape_(ir::MatrixProduct::of(inst)), scalar_(lanes.scalarType(inst.result()->type)) {}

  Vals emit(llvm::ArrayRef<Terms> operands) {
    const unsigned waveSize = l_.layout.lanes;
    left_ = onStack(operands.take_front(shape_.leftValues(waveSize)));
    right_ = onStack(operands.slice(shape_.leftValues(waveSize), shape_.rightValues(waveSize)));
    Vals sums = registersOf(operands.take_back(shape_.resultValues(waveSize)));
    const size_t block = l_.target.registers / 2 * 32 / scalar_->getScalarSizeInBits();
    for (size_t first = 0; first < sums.size(); first += block)
      accumulate(llvm::MutableArrayRef(sums).drop_front(first).take_front(block), first);
    l_.CreateLifetimeEnd(left_);
    l_.CreateLifetimeEnd(right_);
    return sums;
  }

 private:
  /// In the order of the elements.
  Vals registersOf(llvm::ArrayRef<Terms> values) {
    Vals registers;
    for (const Terms& value : values) {
      for (unsigned i = 0; i < l_.layout.parts(); ++i) registers.push_back(l_.vectorOf(part(value, i)));
    }
    return registers;
  }

  /// With its lifetime marked, all the products of a kernel share the space.
  Val onStack(llvm::ArrayRef<Terms> values) {
    const Vals registers = registersOf(values);
    llvm::Type* type = l_.vectorType(scalar_);
    Val array = l_.newSlot(llvm::ArrayType::get(type, registers.size()));
    l_.CreateLifetimeStart(array);
    for (unsigned i = 0; i < registers.size(); ++i) l_.CreateStore(registers[i], l_.CreateConstGEP1_32(type, array, i));
    return array;
  }

  /// `sums` starts at register `first` of the result.
  void accumulate(llvm::MutableArrayRef<Val> sums, size_t first) {
    llvm::BasicBlock* before = l_.GetInsertBlock();
    llvm::BasicBlock* loop = l_.newBlock("product");
    l_.CreateBr(loop);
    l_.SetInsertPoint(loop);
    const auto carry = [&](Val initial) {
      llvm::PHINode* phi = l_.CreatePHI(initial->getType(), 2);
      phi->addIncoming(initial, before);
      return phi;
    };
    llvm::PHINode* k = carry(l_.getInt64(0));
    llvm::SmallVector<llvm::PHINode*, 16> carried;
    for (Val sum : sums) carried.push_back(carry(sum));

    Val leftColumn = l_.CreateGEP(scalar_, left_, l_.CreateMul(k, l_.getInt64(shape_.leftElement(0, 1))));
    Val rightRow = l_.CreateGEP(scalar_, right_, l_.CreateMul(k, l_.getInt64(shape_.columns)));
    for (size_t i = 0; i < sums.size(); ++i) {
      sums[i] = addProducts(carried[i], (first + i) * l_.width, leftColumn, rightRow);
      carried[i]->addIncoming(sums[i], loop);
    }
    Val next = l_.CreateAdd(k, l_.getInt64(1));
    k->addIncoming(next, loop);
    llvm::BasicBlock* after = l_.newBlock();
    l_.CreateCondBr(l_.CreateICmpNE(next, l_.getInt64(shape_.depth)), loop, after);
    l_.SetInsertPoint(after);
  }

  /// For the register that starts at `element` of the result. It holds several rows if they are short.
  Val addProducts(Val sum, size_t element, Val leftColumn, Val rightRow) {
    const unsigned run = std::min(shape_.columns, l_.width);
    const auto load = [&](llvm::Type* type, Val base, uint32_t index) {
      return l_.CreateAlignedLoad(type, l_.CreateConstGEP1_32(scalar_, base, index), llvm::Align(4));
    };
    Vals lefts;
    Vals rights;
    for (size_t at = element; at < element + l_.width; at += run) {
      const uint32_t row = at / shape_.columns % shape_.rows;
      lefts.push_back(l_.CreateVectorSplat(run, load(scalar_, leftColumn, shape_.leftElement(row, 0))));
      rights.push_back(load(llvm::FixedVectorType::get(scalar_, run), rightRow, at % shape_.columns));
    }
    Val x = joined(lefts);
    Val y = joined(rights);
    if (scalar_->isIntegerTy()) return l_.CreateAdd(l_.CreateMul(x, y), sum);
    return l_.CreateIntrinsic(llvm::Intrinsic::fmuladd, {sum->getType()}, {x, y, sum});
  }

  Val joined(const Vals& runs) { return runs.size() == 1 ? runs[0] : llvm::concatenateVectors(l_, runs); }

  Lanes& l_;
  const ir::MatrixProduct shape_;
  llvm::Type* scalar_;
  Val left_ = nullptr;
  Val right_ = nullptr;
};

}  // namespace

llvm::SmallVector<Terms, 4> emitMatrixProduct(Lanes& l, const ir::Inst& inst, llvm::ArrayRef<Terms> operands) {
  const Vals sums = Product(l, inst).emit(operands);
  llvm::SmallVector<Terms, 4> results(inst.results.size());
  for (size_t i = 0; i < sums.size(); ++i) results[i / l.layout.parts()].push_back({.vector = sums[i]});
  return results;
}

}  // namespace wavelane::cpu
