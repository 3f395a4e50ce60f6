#include "front/zeta/intrinsics.h"

#include <algorithm>

#include "front/operators.h"
#include "front/vectors.h"
#include "front/zeta/doubles.h"
#include "ir/expr.h"
#include "ir/math.h"

namespace wavelane::zeta {
namespace {

using namespace ir;
namespace vectors = front::vectors;
using Call = Intrinsic::Call;
using Domain = Intrinsic::Domain;
using Result = Intrinsic::Result;

/// Applies an Op, or a function of math.h, to each component. The function may take `isSigned` last.
template <auto function, size_t... argument>
Values eachOf(const Call& call) {
  Values results;
  for (size_t i = 0; i < call.arguments[0].size(); ++i) {
    if constexpr (std::is_same_v<decltype(function), Op>) {
      results.push_back(call.b.op(function, {call.arguments[argument][i]...}));
    } else if constexpr (requires { function(call.b, call.arguments[argument][i]..., true); }) {
      results.push_back(function(call.b, call.arguments[argument][i]..., math::isSigned(call.scalar)));
    } else {
      results.push_back(function(call.b, call.arguments[argument][i]...));
    }
  }
  return results;
}

template <auto function>
constexpr Intrinsic unary(std::string_view name, Domain domain, Result result = Result::Same) {
  return {name, 1, domain, result, eachOf<function, 0>};
}
template <auto function>
constexpr Intrinsic binary(std::string_view name, Domain domain) {
  return {name, 2, domain, Result::Same, eachOf<function, 0, 1>};
}
template <auto function>
constexpr Intrinsic ternary(std::string_view name, Domain domain) {
  return {name, 3, domain, Result::Same, eachOf<function, 0, 1, 2>};
}

/// An elementary function, in its operands' precision.
template <auto single, auto wide>
Value* ofOne(Builder& b, Value* x) {
  return x->type == ir::Type::F64 ? precisely(b, [&] { return wide({b, x}); }).value() : single(b, x);
}
template <auto single, auto wide>
Value* ofTwo(Builder& b, Value* x, Value* y) {
  return x->type == ir::Type::F64 ? precisely(b, [&] { return wide({b, x}, {b, y}); }).value() : single(b, x, y);
}

Value* sign(Builder& b, Value* x, bool isSigned) {
  Value* word = math::sign(b, x, isSigned);
  return b.convert(isFloat(x->type) ? Op::SToF : Op::SExt, x->type, word);
}
Value* toBits(Builder& b, Value* x) { return b.convert(Op::Bitcast, math::integerOf(x->type), x); }
Value* trailingZeros(Builder& b, Value* x) { return b(Op::UMin, b(Op::LowestBit, x), b.u32(bitWidth(x->type))); }
Value* leadingZeros(Builder& b, Value* x) { return b(Op::ISub, b.u32(bitWidth(x->type) - 1), b(Op::HighestBit, x)); }

Value* rotateLeft(Builder& b, Value* x, Value* count) {
  const ir::Expr high = ir::Expr(b, x) << count;
  return (high | ir::Expr(b, x) >> math::negate(b, count)).value();
}
Value* rotateRight(Builder& b, Value* x, Value* count) { return rotateLeft(b, x, math::negate(b, count)); }

/// Applies a function of whole vectors to the arguments with those numbers.
template <auto function, size_t... argument>
Values whole(const Call& call) {
  return {function(call.b, call.arguments[argument]...)};
}

template <Op op>
Values reduce(const Call& call) {
  return {vectors::fold(call.b, op, call.arguments[0])};
}

template <Op op>
Values ids(const Call& call) {
  return {call.b.id(op, 0), call.b.id(op, 1), call.b.id(op, 2)};
}
Values globalId(const Call& call) { return {call.b.dispatchId(0), call.b.dispatchId(1), call.b.dispatchId(2)}; }
Values localIndex(const Call& call) { return {call.b.op(Op::LocalIndex, {})}; }

Values groupSize(const Call& call) {
  const Size3& size = call.b.kernel().entry.groupSize;
  return {call.b.u32(size[0]), call.b.u32(size[1]), call.b.u32(size[2])};
}

Values barrier(const Call& call) {
  call.b.barrier(kAllMemoryBarrier.withGroupSync());
  return {};
}

constexpr Intrinsic kIntrinsics[] = {
    {"spirv_local", 0, Domain::Thread, Result::Words3, ids<Op::LocalId>},
    {"spirv_group", 0, Domain::Thread, Result::Words3, ids<Op::GroupId>},
    {"spirv_global", 0, Domain::Thread, Result::Words3, globalId},
    {"spirv_group_count", 0, Domain::Thread, Result::Words3, ids<Op::GroupCount>},
    {"spirv_group_size", 0, Domain::Thread, Result::Words3, groupSize},
    {"spirv_local_index", 0, Domain::Thread, Result::Word, localIndex},
    {"barrier", 0, Domain::Thread, Result::Unit, barrier},

    unary<math::abs>("abs", Domain::Number),
    unary<sign>("sign", Domain::Number),
    binary<math::min>("min", Domain::Number),
    binary<math::max>("max", Domain::Number),
    ternary<math::clamp>("clamp", Domain::Number),
    {"dot", 2, Domain::Number, Result::Component, whole<vectors::dot, 0, 1>},
    {"cross", 2, Domain::Number, Result::Same, whole<vectors::cross, 0, 1>},

    unary<Op::Floor>("floor", Domain::Real),
    unary<Op::Ceil>("ceil", Domain::Real),
    unary<Op::Trunc>("trunc", Domain::Real),
    unary<Op::Round>("round", Domain::Real),
    unary<Op::Sqrt>("sqrt", Domain::Real),
    unary<Op::Saturate>("saturate", Domain::Real),
    unary<math::frac>("frac", Domain::Real),
    unary<math::degrees>("degrees", Domain::Real),
    unary<math::radians>("radians", Domain::Real),
    binary<math::step>("step", Domain::Real),
    ternary<Op::Fma>("fma", Domain::Real),
    ternary<math::lerp>("lerp", Domain::Real),
    ternary<math::smoothstep>("smoothstep", Domain::Real),
    unary<math::isNan>("is_nan", Domain::Real, Result::Bools),
    unary<math::isInf>("is_infinite", Domain::Real, Result::Bools),
    unary<math::isFinite>("is_finite", Domain::Real, Result::Bools),
    unary<toBits>("to_bits", Domain::Real, Result::Bits),
    {"length", 1, Domain::Real, Result::Component, whole<vectors::length, 0>},
    {"distance", 2, Domain::Real, Result::Component, whole<vectors::distance, 0, 1>},
    {"normalize", 1, Domain::Real, Result::Same, whole<vectors::normalize, 0>},

    unary<ofOne<math::rsqrt, doubles::rsqrt>>("rsqrt", Domain::Real),
    unary<ofOne<math::exp, doubles::exp>>("exp", Domain::Real),
    unary<ofOne<math::exp2, doubles::exp2>>("exp2", Domain::Real),
    unary<ofOne<math::log, doubles::log>>("ln", Domain::Real),
    unary<ofOne<math::log, doubles::log>>("log", Domain::Real),
    unary<ofOne<math::log2, doubles::log2>>("log2", Domain::Real),
    unary<ofOne<math::log10, doubles::log10>>("log10", Domain::Real),
    binary<ofTwo<math::pow, doubles::pow>>("pow", Domain::Real),
    binary<ofTwo<math::pow, doubles::pow>>("powf", Domain::Real),
    unary<ofOne<math::sin, doubles::sin>>("sin", Domain::Real),
    unary<ofOne<math::cos, doubles::cos>>("cos", Domain::Real),
    unary<ofOne<math::tan, doubles::tan>>("tan", Domain::Real),
    unary<ofOne<math::asin, doubles::asin>>("asin", Domain::Real),
    unary<ofOne<math::acos, doubles::acos>>("acos", Domain::Real),
    unary<ofOne<math::atan, doubles::atan>>("atan", Domain::Real),
    binary<ofTwo<math::atan2, doubles::atan2>>("atan2", Domain::Real),
    unary<ofOne<math::sinh, doubles::sinh>>("sinh", Domain::Real),
    unary<ofOne<math::cosh, doubles::cosh>>("cosh", Domain::Real),
    unary<ofOne<math::tanh, doubles::tanh>>("tanh", Domain::Real),

    unary<Op::CountBits>("count_ones", Domain::Whole, Result::Words),
    unary<leadingZeros>("leading_zeros", Domain::Whole, Result::Words),
    unary<trailingZeros>("trailing_zeros", Domain::Whole, Result::Words),
    unary<Op::ReverseBits>("reverse_bits", Domain::Whole),
    binary<Op::IAdd>("wrapping_add", Domain::Whole),
    binary<Op::ISub>("wrapping_sub", Domain::Whole),
    binary<Op::IMul>("wrapping_mul", Domain::Whole),
    binary<rotateLeft>("rotate_left", Domain::Counted),
    binary<rotateRight>("rotate_right", Domain::Counted),
    binary<math::mulHigh>("mul_high", Domain::Whole),

    {"any", 1, Domain::Bool, Result::Component, reduce<Op::Or>},
    {"all", 1, Domain::Bool, Result::Component, reduce<Op::And>},
    ternary<Op::Select>("select", Domain::Choice),
};

constexpr std::pair<std::string_view, Atomic> kAtomics[] = {{"atomic_add", {Combine::Add}},
                                                            {"atomic_sub", {Combine::Add, true}},
                                                            {"atomic_min", {Combine::Min}},
                                                            {"atomic_max", {Combine::Max}},
                                                            {"atomic_and", {Combine::And}},
                                                            {"atomic_or", {Combine::Or}},
                                                            {"atomic_xor", {Combine::Xor}},
                                                            {"atomic_exchange", {Combine::Exchange}},
                                                            {"atomic_compare_exchange", {Combine::CompareExchange}}};

}  // namespace

const Intrinsic* findIntrinsic(std::string_view name) {
  const auto* found = std::ranges::find(kIntrinsics, name, &Intrinsic::name);
  return found != std::end(kIntrinsics) ? found : nullptr;
}

std::optional<Atomic> findAtomic(std::string_view name) {
  for (const auto& [known, atomic] : kAtomics) {
    if (known == name) return atomic;
  }
  return std::nullopt;
}

std::vector<std::string> intrinsicNames() {
  std::vector<std::string> names = {"len"};
  for (const Intrinsic& intrinsic : kIntrinsics) names.emplace_back(intrinsic.name);
  for (const auto& atomic : kAtomics) names.emplace_back(atomic.first);
  return names;
}

bool isComparison(std::string_view op) { return front::isComparison(front::findOperator(op)->op); }

Value* applyOperator(Builder& b, std::string_view text, Value* x, ScalarType xType, Value* y, ScalarType yType) {
  using enum front::Operator;
  const front::Operator op = front::findOperator(text)->op;
  const bool signedX = math::isSigned(xType);
  if (signedX == math::isSigned(yType)) return front::apply(b, op, xType, x, y);
  // A negative operand is less than any unsigned one.
  Value* negative = b(Op::SLt, signedX ? x : y, b.constant(x->type, 0));
  const bool holds = op == NotEqual || (signedX ? op == Less || op == LessEqual : op == Greater || op == GreaterEqual);
  return b(Op::Select, negative, b.boolean(holds), front::apply(b, op, signedX ? yType : xType, x, y));
}

}  // namespace wavelane::zeta
