// Python's arrays, and how they match a shader's types.
#pragma once

#include <nanobind/nanobind.h>

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/array.h"
#include "resolver/borrow.h"

namespace wavelane::python {

namespace nb = nanobind;

/// The memory of anything with the buffer protocol or DLPack. Making and destroying one needs the GIL.
struct HostArray {
  /// Anything else, such as a list, is first made an array of `dtype`.
  static HostArray of(nb::handle object, nb::handle dtype);

  HostArray contiguousCopy() const;
  size_t count() const;
  nb::object dtype() const;
  std::string shapeText() const;
  std::string dtypeText() const;
  /// It refers to this array.
  resolver::ArrayType arrayType() const;

  nb::object owner;
  std::shared_ptr<const void> lease;
  std::span<std::byte> bytes;  ///< Meaningless unless `contiguous`.
  std::vector<size_t> shape;
  std::optional<io::Number> type;  ///< Nothing for records, and for numbers that no shader has.
  bool readOnly = false;
  bool contiguous = true;
  bool converted = false;  ///< It is a copy of what was given.
};

/// NumPy's dtype for the layout. A matrix has the shape in which it is stored.
nb::object dtypeOf(const DataType& type);

/// Throws unless the array holds whole elements of the type, whose dtype is given.
void checkElements(const HostArray& array, const DataType& element, nb::handle dtype);

}  // namespace wavelane::python
