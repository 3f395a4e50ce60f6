#pragma once

#include <array>
#include <optional>

#include "front/spirv/translate/objects.h"

namespace wavelane::spirv_reader {

enum class MatrixUse : uint8_t { A, B, Accumulator };

struct MatrixShape {
  uint32_t rows = 0;
  uint32_t columns = 0;
  MatrixUse use = MatrixUse::A;

  uint32_t elements() const { return rows * columns; }
  bool operator==(const MatrixShape&) const = default;
};

/// The types of SPV_KHR_cooperative_matrix. To the rest of the translator, such a matrix is an array of the values
/// that one lane holds, as ir/matrix_product.h spreads them. So a kernel that has one is built for one wave size.
class CooperativeMatrices {
 public:
  CooperativeMatrices(Context& context, Types& types, Objects& objects)
      : c_(context), types_(types), objects_(objects) {}

  void declare(const Instruction& inst);
  void requireWholeWaves() const;
  /// For any instruction that gives a matrix. The validator does not see their uses.
  void checkConversion(const Instruction& inst);
  /// Refuses any other type.
  MatrixShape shapeOf(const Type& type);
  /// Whether the operand of a load or a store says ColumnMajorKHR.
  bool isColumnMajor(Id layout);
  /// Whether the lanes hold matrices of this use column by column.
  bool goesByColumns(MatrixUse use);

 private:
  using Orders = std::array<bool, 3>;
  Orders chooseOrders();

  Context& c_;
  Types& types_;
  Objects& objects_;
  std::optional<Orders> byColumns_;
};

}  // namespace wavelane::spirv_reader
