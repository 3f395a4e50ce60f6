// WaveMultiply. An element of the result is undefined if its row of the left matrix, its column of the right one, or
// its addend holds anything undefined. So a shader may multiply padding that it never set, and drop those results.
#include "ir/matrix_product.h"

#include <bit>

#include "back/interp/machine/machine.h"
#include "back/interp/steps/steps.h"

namespace wavelane::interp {
namespace {

template <class Number>
class Product {
 public:
  Product(Strand& strand, const Site& site)
      : strand_(strand), site_(site), shape_(ir::MatrixProduct::of(*site.inst)), size_(strand.group.program.waveSize) {}

  void run(uint32_t firstLane) {
    const std::span operands(site_.operands);
    collect(left_, operands.first(shape_.leftValues(size_)), firstLane);
    collect(right_, operands.subspan(shape_.leftValues(size_), shape_.rightValues(size_)), firstLane);
    collect(sums_, operands.last(site_.results.size()), firstLane);
    for (uint32_t start = 0; start < sums_.numbers.size(); start += shape_.columns) addRow(start);
    for (uint32_t element = 0; element < sums_.numbers.size(); ++element) {
      const uint32_t lane = firstLane + element % size_;
      if (!strand_.active.has(lane)) continue;
      const Slot result = site_.results[element / size_];
      strand_.write(result, lane, std::bit_cast<Bits>(sums_.numbers[element]));
      strand_.setTaint(strand_[result.low], lane, sums_.taints[element]);
    }
  }

 private:
  using Bits = std::conditional_t<sizeof(Number) == 4, uint32_t, uint64_t>;

  struct Matrix {
    std::vector<Number> numbers;
    std::vector<Taint> taints;
    bool isTainted = false;
  };

  void collect(Matrix& matrix, std::span<const Slot> values, uint32_t firstLane) {
    matrix.numbers.resize(values.size() * size_);
    matrix.taints.resize(values.size() * size_);
    matrix.isTainted = false;
    for (uint32_t i = 0; i < size_; ++i) {
      const uint32_t lane = firstLane + i;
      const bool active = strand_.active.has(lane);
      for (size_t value = 0; value < values.size(); ++value) {
        const uint64_t bits = active ? strand_.read(values[value], lane) : 0;
        const Taint taint = active ? strand_.taintOf(strand_[values[value].low], lane) : taintAt(site_.origin, i);
        matrix.numbers[value * size_ + i] = std::bit_cast<Number>(static_cast<Bits>(bits));
        matrix.taints[value * size_ + i] = taint;
        matrix.isTainted |= taint != 0;
      }
    }
  }

  void addRow(uint32_t start) {
    const uint32_t row = start / shape_.columns % shape_.rows;
    for (uint32_t k = 0; k < shape_.depth; ++k) {
      const uint32_t left = shape_.leftElement(row, k);
      const uint32_t right = k * shape_.columns;
      const Number factor = left_.numbers[left];
      for (size_t column = 0; column < shape_.columns; ++column)
        sums_.numbers[start + column] += factor * right_.numbers[right + column];
      if (!left_.isTainted && !right_.isTainted) continue;
      for (size_t column = 0; column < shape_.columns; ++column) {
        Taint& why = sums_.taints[start + column];
        if (why == 0) why = left_.taints[left];
        if (why == 0) why = right_.taints[right + column];
      }
    }
  }

  Strand& strand_;
  const Site& site_;
  const ir::MatrixProduct shape_;
  const uint32_t size_;
  Matrix left_;
  Matrix right_;
  Matrix sums_;
};

template <class Number>
const Step* multiply(Strand& strand, const Step* step) {
  strand.group.order.meetInWaves(strand.active, Meeting::Wave);
  for (const Slot result : step->site->results) strand.overwrite(result);
  Product<Number> product(strand, *step->site);
  strand.forEachWave([&](Lanes lanes) { product.run(lanes[0] & -strand.group.program.waveSize); });
  return step + 1;
}

}  // namespace

Handler matrixProductHandler(ir::Type type) {
  if (isFloat(type)) return type == ir::Type::F32 ? multiply<float> : multiply<double>;
  return type == ir::Type::I32 ? multiply<uint32_t> : multiply<uint64_t>;
}

}  // namespace wavelane::interp
