#include "numbers.h"

#include "support/refuse.h"

namespace wavelane::python {
namespace {

/// A list may hold itself.
constexpr size_t kMaxDepth = 64;

bool isArray(nb::handle value) {
  return !PyLong_Check(value.ptr()) && !PyFloat_Check(value.ptr()) && nb::hasattr(value, "tolist");
}

void flatten(nb::handle value, std::vector<Number>& numbers, size_t depth) {
  if (depth == kMaxDepth) refuse("its value is nested too deeply");
  if (isSequence(value)) {
    for (const nb::handle item : value) flatten(item, numbers, depth + 1);
  } else if (isArray(value)) {
    flatten(value.attr("tolist")(), numbers, depth + 1);
  } else {
    numbers.push_back(numberOf(value));
  }
}

}  // namespace

Number numberOf(nb::handle value) {
  constexpr bool kConvert = false;
  if (PyBool_Check(value.ptr())) return value.ptr() == Py_True;
  if (int64_t whole = 0; nb::try_cast(value, whole, kConvert)) return whole;
  if (uint64_t large = 0; nb::try_cast(value, large, kConvert)) return large;
  if (double real = 0; !nb::isinstance<nb::str>(value) && nb::try_cast(value, real)) return real;
  refuse("it takes numbers, not a {}", nb::inst_name(value).c_str());
}

std::vector<Number> numbersOf(nb::handle value) {
  std::vector<Number> numbers;
  flatten(value, numbers, 0);
  return numbers;
}

Size3 countsOf(nb::handle value) {
  const std::vector<Number> numbers = numbersOf(value);
  if (numbers.empty() || numbers.size() > 3) refuse("it takes one to three numbers");
  Size3 counts = {1, 1, 1};
  for (size_t axis = 0; axis < numbers.size(); ++axis)
    numbers[axis].store(ScalarType::UInt32, reinterpret_cast<std::byte*>(&counts[axis]));
  return counts;
}

}  // namespace wavelane::python
