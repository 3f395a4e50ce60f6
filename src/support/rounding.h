#pragma once

#include <concepts>
#include <type_traits>

namespace wavelane {

/// How many units it takes to hold `value`.
template <std::unsigned_integral Number>
constexpr Number divideUp(Number value, std::type_identity_t<Number> unit) {
  return (value + unit - 1) / unit;
}

/// The least multiple of `unit` that is no less than `value`.
template <std::unsigned_integral Number>
constexpr Number roundUp(Number value, std::type_identity_t<Number> unit) {
  return divideUp(value, unit) * unit;
}

}  // namespace wavelane
