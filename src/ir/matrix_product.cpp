#include "ir/matrix_product.h"

#include <bit>
#include <set>

#include "ir/expr.h"

namespace wavelane::ir {

// The immediate has a hexadecimal digit for the logarithm of each size, and then one for the flag.
MatrixProduct MatrixProduct::of(const Inst& inst) {
  const uint32_t shape = inst.get(Immediate::Shape);
  const auto size = [&](unsigned digit) { return 1U << (shape >> 4 * digit & 0xf); };
  return {size(0), size(1), size(2), shape >> 12 != 0};
}

uint32_t MatrixProduct::encoded() const {
  const int sizes = std::countr_zero(rows) | std::countr_zero(columns) << 4 | std::countr_zero(depth) << 8;
  return static_cast<uint32_t>(sizes) | (leftByColumns ? 1U << 12 : 0);
}

SpreadMatrix::SpreadMatrix(Builder& builder, std::span<Value* const> values)
    : b_(builder), waveSize_(builder.kernel().entry.waveSize), values_(values.begin(), values.end()) {}

/// choice(lane) - choice(0), with one shift for all the bits that move equally far.
Value* SpreadMatrix::bitsFromLane(const Choice& choice) const {
  std::map<int, uint32_t> bitsByDistance;
  for (uint32_t bit = 1; bit < waveSize_; bit *= 2) {
    const uint32_t moved = choice(bit) - choice(0);
    if (moved != 0) bitsByDistance[std::countr_zero(moved) - std::countr_zero(bit)] |= bit;
  }
  const Expr lane(b_, b_.op(Op::WaveLane, {}));
  Value* sum = b_.u32(0);
  for (const auto& [distance, bits] : bitsByDistance) {
    const Expr moved = distance >= 0 ? (lane & bits) << distance : (lane & bits) >> -distance;
    sum = (moved + sum).value();
  }
  return sum;
}

Value* SpreadMatrix::read(const Choice& choice) {
  std::vector<uint32_t> elements;
  std::set<uint32_t> holders;
  for (uint32_t lane = 0; lane < waveSize_; ++lane) {
    elements.push_back(choice(lane));
    holders.insert(elements.back() / waveSize_);
  }
  Value*& result = known_[elements];
  if (result != nullptr) return result;

  const Expr varying(b_, bitsFromLane(choice));
  Value* lane = ((varying & (waveSize_ - 1)) + elements[0] % waveSize_).value();
  for (const uint32_t holder : holders) {
    Value* candidate = b_(Op::WaveRead, values_[holder], lane);
    if (result == nullptr) {
      result = candidate;
      continue;
    }
    const Expr isHolder = (varying >> std::countr_zero(waveSize_)).equals(holder - elements[0] / waveSize_);
    result = b_(Op::Select, isHolder.value(), candidate, result);
  }
  return result;
}

// To transpose is to rotate the bits of each element's number. Interleaving the two halves of the matrix rotates them
// by one, and takes each value from only two others, which is one shuffle on a CPU.
Values SpreadMatrix::transposed(uint32_t lines, uint32_t elements) const {
  Values values = values_;
  for (uint32_t done = 1; done < lines; done *= 2) {
    SpreadMatrix before(b_, values);
    for (uint32_t i = 0; i < values.size(); ++i) {
      values[i] = before.read([&](uint32_t lane) {
        const uint32_t element = (i * waveSize_ + lane) % elements;
        return element / 2 + element % 2 * (elements / 2);
      });
    }
  }
  return values;
}

}  // namespace wavelane::ir
