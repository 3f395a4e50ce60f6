// Data as rows of typed numbers: the form in which it is filled, compared and printed.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "io/array.h"
#include "io/image.h"
#include "wavelane/data.h"

namespace wavelane::resolver {

struct Table {
  struct Column : Field {
    std::string name;
  };

  /// With no rows. A huge element of one scalar type, such as a Zeta parameter's array, has a row for each scalar.
  explicit Table(const DataType& element);
  explicit Table(ScalarType scalar);
  /// Mip 0, as the values that a shader loads.
  explicit Table(const io::Image& image);
  /// Bytes as numbers of one type.
  Table(io::Number type, io::Bytes words);

  size_t rows() const { return bytes.size() / stride; }
  const std::byte* cell(size_t row, const Column& column) const { return &bytes[row * stride + column.offset]; }
  Number at(size_t row, const Column& column) const { return Number::load(column.scalar, cell(row, column)); }
  /// Of the columns; a lone scalar has none.
  std::vector<std::string> names() const;
  /// Such as "[12]", or "[3, 4]" for a texel.
  std::string rowName(size_t row) const;

  /// Tables of the same columns, with other rows. The numbers are in memory order, and converted by value.
  Table with(io::Bytes contents) const;
  Table with(std::span<const Number> numbers) const;
  Table with(io::Array array) const;

  /// Rows by columns, of Float64 where the columns differ in type.
  io::Array toArray() const;
  /// With a heading for each column.
  std::string print(const std::string& name) const;

  std::vector<Column> columns;  ///< In memory order.
  size_t stride = 0;
  io::Bytes bytes;
  bool isDeclared = false;  ///< A row is an element of a shader's type, and not just a word.
  Size3 size = {};          ///< Of a texture.
};

io::Number numberFor(ScalarType scalar);
/// The type of all its scalars, if they have one.
std::optional<io::Number> soleNumberOf(const DataType& type);
/// The scalar that holds numbers of the type.
ScalarType scalarFor(io::Number type);
io::Array arrayOf(std::span<const Number> numbers, io::Number type);

}  // namespace wavelane::resolver
