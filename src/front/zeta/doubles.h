// The elementary functions in f64, which no GPU has instructions for. They are within 1e-14 of the true value,
// relatively; but pow's error grows with its result's exponent, and that of sin, cos and tan is absolute.
#pragma once

#include "ir/expr.h"

namespace wavelane::zeta::doubles {

using Real = ir::Expr;

Real rsqrt(const Real& x);
Real exp(const Real& x);
Real exp2(const Real& x);
Real log(const Real& x);
Real log2(const Real& x);
Real log10(const Real& x);
/// NaN for a negative x, unless y is whole.
Real pow(const Real& x, const Real& y);
Real sin(const Real& x);
Real cos(const Real& x);
Real tan(const Real& x);
Real asin(const Real& x);
Real acos(const Real& x);
Real atan(const Real& x);
Real atan2(const Real& y, const Real& x);
Real sinh(const Real& x);
Real cosh(const Real& x);
Real tanh(const Real& x);

}  // namespace wavelane::zeta::doubles
