// The intrinsics that involve other threads or the host, and those of the other stages.
#include "front/derivative.h"
#include "front/hlsl/failure.h"
#include "front/hlsl/intrinsics/intrinsics.h"
#include "front/inner_indices.h"
#include "front/partitions.h"
#include "ir/math.h"

namespace wavelane::hlsl {
namespace {

using ir::Builder;
using ir::Combine;
using ir::Op;
using enum Domain;

template <ir::Barrier kind>
Values barrier(Call& c) {
  c.b.barrier(kind);
  return {};
}

/// Shader Model 6.8's Barrier(memory types or a resource, semantics).
Values flaggedBarrier(Call& c) {
  c.needsConstants = true;
  const Value* types = c.type(0)->isNumeric() ? c[0][0] : c.b.u32(1);
  if (!types->isConstant() || !c[1][0]->isConstant() || c.type(0)->isAggregate())
    fail(diag::NotConstant, c.b.location, "the flags of Barrier must be constants");
  constexpr uint64_t kUavMemory = 1;
  constexpr uint64_t kGroupSharedMemory = 2;
  constexpr uint64_t kGroupSync = 1;
  constexpr uint64_t kDeviceScope = 4;
  const uint64_t semantics = c[1][0]->bits;
  c.b.barrier({.execution = (semantics & kGroupSync) != 0 ? ir::Scope::Group : ir::Scope::Thread,
               .memory = (semantics & kDeviceScope) != 0 ? ir::Scope::Device : ir::Scope::Group,
               .groupShared = (types->bits & kGroupSharedMemory) != 0,
               .resources = (types->bits & kUavMemory) != 0});
  return {};
}

template <Combine combine>
Values atomic(Call& c) {
  return lowerAtomic(c, c.arguments[0].target, combine);
}

Values ballot(Builder& b, Value* condition) {
  return b.emit(Op::WaveBallot, {condition}, std::vector(4, ir::Type::I32))->results;
}

Value* anyTrue(Builder& b, Value* condition) {
  const Values words = ballot(b, condition);
  Value* lower = b(Op::Or, words[0], words[1]);
  return b(Op::INe, b(Op::Or, lower, b(Op::Or, words[2], words[3])), b.u32(0));
}

Value* allTrue(Builder& b, Value* condition) { return b(Op::Not, anyTrue(b, b(Op::Not, condition))); }
Value* asCount(Builder& b, Value* condition) { return convert(b, condition, Scalar::Bool, Scalar::UInt); }

Values countTrue(Call& c) {
  const Values words = ballot(c.b, c[0][0]);
  return {vectors::fold(c.b, Op::IAdd, componentwise(4, [&](size_t i) { return c.b(Op::CountBits, words[i]); }))};
}

Values across(Call& c, Op op, Combine combine) {
  return componentwise(c[0].size(), [&](size_t i) {
    Value* result = c.b(op, c.scalar() == Scalar::Bool ? asCount(c.b, c[0][i]) : c[0][i]);
    result->def->combine = front::combineFor(combine, storageOf(c.scalar()));
    return result;
  });
}

template <Op op, Combine combine>
Values across(Call& c) {
  return across(c, op, combine);
}

Values readLane(Call& c, Value* lane) {
  return componentwise(c[0].size(), [&](size_t i) { return c.b(Op::WaveRead, c[0][i], lane); });
}

Values readFirst(Call& c) {
  return componentwise(c[0].size(), [&](size_t i) { return c.b(Op::WaveFirst, c[0][i]); });
}

Values isFirstLane(Call& c) {
  Value* lane = c.b(Op::WaveLane);
  return {c.b(Op::IEq, lane, c.b(Op::WaveFirst, lane))};
}

Values allEqual(Call& c) {
  const Values first = readFirst(c);
  return componentwise(first.size(), [&](size_t i) {
    return allTrue(c.b, apply(c.b, Operator::Equal, storageOf(c.scalar()), c[0][i], first[i]));
  });
}

Values forEachPartition(Call& c, const Values& key, const std::function<Values(Value*)>& body) {
  return front::forEachPartition(c.b, key, std::vector(c.result->size(), irType(c.result->scalar)), body);
}

Values match(Call& c) {
  return forEachPartition(c, c[0], [&](Value* chosen) { return ballot(c.b, chosen); });
}

template <Combine combine>
Values multiPrefix(Call& c) {
  const Values active = ballot(c.b, c.b.boolean(true));
  const Values key = componentwise(4, [&](size_t i) { return c.b(Op::And, c[1][i], active[i]); });
  Value* neutral = convert(c.b,
                           c.b.u32(combine == Combine::And   ? ~0U
                                   : combine == Combine::Mul ? 1
                                                             : 0),
                           Scalar::Int, c.scalar());
  return forEachPartition(c, key, [&](Value* chosen) {
    for (Value*& value : c[0]) value = c.b(Op::Select, chosen, value, neutral);
    return across(c, Op::WavePrefix, combine);
  });
}

Value* quadLane(Call& c, uint32_t keep, Op op, Value* operand) {
  c.usesQuads = true;
  return c.b(op, c.b(Op::And, c.b(Op::WaveLane), c.b.u32(keep)), operand);
}

template <uint32_t flip>
Values readAcross(Call& c) {
  return readLane(c, quadLane(c, ~0U, Op::Xor, c.b.u32(flip)));
}

Values readQuadLane(Call& c) {
  front::InnerIndices lane;
  lane.add(c[1][0], 4);
  return lane.checkRead(c.b, readLane(c, quadLane(c, ~3U, Op::Or, c.b(Op::And, c[1][0], c.b.u32(3)))));
}

template <Op op>
Values quadVote(Call& c) {
  for (uint32_t flip : {1, 2}) c[0][0] = c.b(op, c[0][0], readLane(c, quadLane(c, ~0U, Op::Xor, c.b.u32(flip)))[0]);
  return c[0];
}

template <unsigned axis, bool fine>
Values differentiate(Call& c) {
  return componentwise(c[0].size(), [&](size_t i) { return derivative(c, c[0][i], axis, fine); });
}

Values width(Call& c) {
  return componentwise(c[0].size(), [&](size_t i) {
    Value* alongX = c.b(Op::FAbs, derivative(c, c[0][i], 0, false));
    return c.b(Op::FAdd, alongX, c.b(Op::FAbs, derivative(c, c[0][i], 1, false)));
  });
}

/// Gives each scalar of the arguments a conversion of its own, and the type that the conversion expects.
void emitMessage(Call& c, Op op, size_t formatIndex) {
  std::string_view rest = c.arguments[formatIndex].text;
  std::string format;
  Values operands;
  size_t next = formatIndex + 1;
  for (size_t start; (start = rest.find('%')) != std::string_view::npos;) {
    const size_t end = rest.find_first_not_of("0123456789.+-# hlv", start + 1);
    if (end == std::string_view::npos ||
        std::string_view("%diuoxXcfFeEgGaA").find(rest[end]) == std::string_view::npos) {
      fail(diag::FormatString, c.b.location,
           "the format has a conversion that is not one of %d, %u, %x, %f, %e and %g");
    }
    std::string conversion(rest.substr(start, end - start + 1));
    format += rest.substr(0, start);
    rest.remove_prefix(end + 1);
    if (conversion.back() == '%') {
      format += "%%";
      continue;
    }
    if (next == c.size())
      fail(diag::FormatString, c.b.location, "the format has more conversions than there are arguments");
    if (const size_t length = conversion.find('v'); length != std::string::npos) conversion.erase(length, 2);
    if (conversion.size() < 2) fail(diag::FormatString, c.b.location, "'%v' needs a length, as in %v3f");
    const Scalar from = c.scalar(next);
    const bool real = std::string_view("fFeEgGaA").find(conversion.back()) != std::string_view::npos;
    const Scalar to = isFloat(from) == real && from != Scalar::Bool ? from : real ? Scalar::Float : Scalar::Int;
    for (size_t i = 0; i < c[next].size(); ++i) {
      format += (i == 0 ? "" : ", ") + conversion;
      operands.push_back(convert(c.b, c[next][i], from, to));
    }
    ++next;
  }
  if (next < c.size())
    fail(diag::FormatString, c.b.location, "there are more arguments than the format has conversions");
  c.b.emit(op, std::move(operands))->object = c.b.kernel().messages.size();
  c.b.kernel().messages.push_back(format + std::string(rest));
}

template <Op op>
Values message(Call& c) {
  emitMessage(c, op, 0);
  return {};
}

Values assertion(Call& c) {
  Value* holds = vectors::fold(c.b, Op::And, c[0]);
  if (holds->is(1)) return {};
  if (c.size() == 1) c.arguments.emplace_back();
  c.b.when(c.b(Op::Not, holds), [&] { emitMessage(c, Op::AssertFailed, 1); });
  return {};
}

constexpr Prototype kUnary = "T<any> (T<any>)";
constexpr Prototype kAtomic = "void (atomic T target, T value [, out T old])";
constexpr Prototype kMultiPrefix = "T<any> (T<any> value, uint4 mask)";

constexpr Intrinsic kThreads[] = {
    {"AllMemoryBarrier", "void ()", barrier<ir::kAllMemoryBarrier>},
    {"AllMemoryBarrierWithGroupSync", "void ()", barrier<ir::kAllMemoryBarrier.withGroupSync()>},
    {"DeviceMemoryBarrier", "void ()", barrier<ir::kDeviceMemoryBarrier>},
    {"DeviceMemoryBarrierWithGroupSync", "void ()", barrier<ir::kDeviceMemoryBarrier.withGroupSync()>},
    {"GroupMemoryBarrier", "void ()", barrier<ir::kGroupMemoryBarrier>},
    {"GroupMemoryBarrierWithGroupSync", "void ()", barrier<ir::kGroupMemoryBarrier.withGroupSync()>},
    {"Barrier", "void (uint memoryTypes, uint semantics)", flaggedBarrier},
    {"Barrier", "void (NonNumeric resource, uint semantics)", flaggedBarrier},

    {"InterlockedAdd", kAtomic, atomic<Combine::Add>, Integer},
    {"InterlockedAnd", kAtomic, atomic<Combine::And>, Integer},
    {"InterlockedOr", kAtomic, atomic<Combine::Or>, Integer},
    {"InterlockedXor", kAtomic, atomic<Combine::Xor>, Integer},
    {"InterlockedMin", kAtomic, atomic<Combine::Min>, Integer},
    {"InterlockedMax", kAtomic, atomic<Combine::Max>, Integer},
    {"InterlockedExchange", kAtomic, atomic<Combine::Exchange>, Number},
    {"InterlockedCompareExchange", "void (atomic T target, T compare, T value, out T old)",
     atomic<Combine::CompareExchange>, Integer},
    {"InterlockedCompareStore", "void (atomic T target, T compare, T value)", atomic<Combine::CompareExchange>,
     Integer},
    {"InterlockedCompareExchangeFloatBitwise", "void (atomic T target, T compare, T value, out T old)",
     atomic<Combine::CompareExchange>, Float},
    {"InterlockedCompareStoreFloatBitwise", "void (atomic T target, T compare, T value)",
     atomic<Combine::CompareExchange>, Float},

    {"WaveGetLaneCount", "uint ()", [](Call& c) { return Values{c.b(Op::WaveSize)}; }},
    {"WaveGetLaneIndex", "uint ()", [](Call& c) { return Values{c.b(Op::WaveLane)}; }},
    {"WaveIsFirstLane", "bool ()", isFirstLane},
    {"WaveActiveAnyTrue", "bool (bool)", [](Call& c) { return Values{anyTrue(c.b, c[0][0])}; }},
    {"WaveActiveAllTrue", "bool (bool)", [](Call& c) { return Values{allTrue(c.b, c[0][0])}; }},
    {"WaveActiveAllEqual", "bool<any> (T<any>)", allEqual},
    {"WaveActiveBallot", "uint4 (bool)", [](Call& c) { return ballot(c.b, c[0][0]); }},
    {"WaveActiveCountBits", "uint (bool)", countTrue},
    {"WaveReadLaneAt", "T<any> (T<any> value, uint lane)", [](Call& c) { return readLane(c, c[1][0]); }},
    {"WaveReadLaneFirst", kUnary, readFirst},
    {"WaveActiveSum", kUnary, across<Op::WaveReduce, Combine::Add>, Number},
    {"WaveActiveProduct", kUnary, across<Op::WaveReduce, Combine::Mul>, Number},
    {"WaveActiveMin", kUnary, across<Op::WaveReduce, Combine::Min>, Number},
    {"WaveActiveMax", kUnary, across<Op::WaveReduce, Combine::Max>, Number},
    {"WaveActiveBitAnd", kUnary, across<Op::WaveReduce, Combine::And>, Integer},
    {"WaveActiveBitOr", kUnary, across<Op::WaveReduce, Combine::Or>, Integer},
    {"WaveActiveBitXor", kUnary, across<Op::WaveReduce, Combine::Xor>, Integer},
    {"WavePrefixSum", kUnary, across<Op::WavePrefix, Combine::Add>, Number},
    {"WavePrefixProduct", kUnary, across<Op::WavePrefix, Combine::Mul>, Number},
    {"WavePrefixCountBits", "uint (bool)", across<Op::WavePrefix, Combine::Add>},
    {"WaveMatch", "uint4 (T<any>)", match},
    {"WaveMultiPrefixSum", kMultiPrefix, multiPrefix<Combine::Add>, Number},
    {"WaveMultiPrefixProduct", kMultiPrefix, multiPrefix<Combine::Mul>, Number},
    {"WaveMultiPrefixBitAnd", kMultiPrefix, multiPrefix<Combine::And>, Integer},
    {"WaveMultiPrefixBitOr", kMultiPrefix, multiPrefix<Combine::Or>, Integer},
    {"WaveMultiPrefixBitXor", kMultiPrefix, multiPrefix<Combine::Xor>, Integer},
    {"WaveMultiPrefixCountBits", "uint (bool bit, uint4 mask)", multiPrefix<Combine::Add>},

    {"QuadReadAcrossX", kUnary, readAcross<1>},
    {"QuadReadAcrossY", kUnary, readAcross<2>},
    {"QuadReadAcrossDiagonal", kUnary, readAcross<3>},
    {"QuadReadLaneAt", "T<any> (T<any> value, uint lane)", readQuadLane},
    {"QuadAny", "bool (bool)", quadVote<Op::Or>},
    {"QuadAll", "bool (bool)", quadVote<Op::And>},
    {"ddx", kUnary, differentiate<0, false>, Float},
    {"ddx_coarse", kUnary, differentiate<0, false>, Float},
    {"ddx_fine", kUnary, differentiate<0, true>, Float},
    {"ddy", kUnary, differentiate<1, false>, Float},
    {"ddy_coarse", kUnary, differentiate<1, false>, Float},
    {"ddy_fine", kUnary, differentiate<1, true>, Float},
    {"fwidth", kUnary, width, Float},
    {"IsHelperLane", "bool ()", [](Call& c) { return Values{c.b.boolean(false)}; }},
    {"CheckAccessFullyMapped", "bool (bool)", [](Call& c) { return c[0]; }},

    {"printf", "void (string format, ...)", message<Op::Print>},
    {"errorf", "void (string format, ...)", message<Op::AssertFailed>},
    {"DebugBreak", "void ()", [](Call&) { return Values{}; }},
    {"assert", "void (bool<any> condition [, string format, ...])", assertion},

    {"abort", "void ()"},
    {"clip", "void (float<any>)"},
    {"noise", "float (float<any>)"},
    {"EvaluateAttributeAtCentroid", kUnary},
    {"EvaluateAttributeCentroid", kUnary},
    {"EvaluateAttributeAtSample", "T<any> (T<any>, uint)"},
    {"EvaluateAttributeSnapped", "T<any> (T<any>, int2)"},
    {"GetAttributeAtVertex", "T<any> (T<any>, uint)"},
    {"GetRenderTargetSampleCount", "uint ()"},
    {"GetRenderTargetSamplePosition", "float2 (int)"},
    {"SetMeshOutputCounts", "void (uint, uint)"},
};

}  // namespace

std::span<const Intrinsic> threadIntrinsics() { return kThreads; }

Value* derivative(Call& c, Value* value, unsigned axis, bool fine) {
  c.usesQuads = true;
  return front::derivative(c.b, value, axis, fine);
}

Values lowerAtomic(Call& c, const Operand& target, Combine combine) {
  size_t next = c.intrinsic.objects != 0 ? 2 : 1;
  const Scalar scalar = c.scalar(next);
  Values operands = c[next++];
  if (combine == Combine::CompareExchange) operands.insert(operands.begin(), c[next++][0]);
  // A buffer's bits have no type, and every device can exchange integers.
  const ir::Type type = irType(scalar);
  if (target.kind == Operand::Kind::Buffer && isFloat(scalar)) {
    for (Value*& operand : operands) operand = c.b.convert(Op::Bitcast, ir::Type::I32, operand);
  }
  Value* old = c.memory.atomic(target, front::combineFor(combine, storageOf(scalar)), operands);
  if (next < c.size()) c[next] = {c.b.convert(Op::Bitcast, type, old)};
  return {};
}

}  // namespace wavelane::hlsl
