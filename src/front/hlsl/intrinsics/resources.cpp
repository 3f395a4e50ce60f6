// The methods of buffers and textures.
#include <algorithm>

#include "front/hlsl/failure.h"
#include "front/hlsl/intrinsics/intrinsics.h"
#include "ir/sampling.h"

namespace wavelane::hlsl {
namespace {

namespace sampling = ir::sampling;
using ir::Combine;
using ir::Op;
using enum Access;

const ObjectInfo& objectOf(const Call& c) { return *c.type(0)->object; }
Handle handleOf(Call& c) { return Handle(c[0]); }
/// Whether there is such an argument, and it is not a status.
bool given(Call& c, size_t index) { return index < c.size() && !c[index].empty(); }

Value* query(Call& c, Op op) { return c.memory.emit(op, handleOf(c), {}, {ir::Type::I32})->result(); }
Operand record(Call& c, Value* index) { return c.memory.bufferElement(c.type(0), handleOf(c), index); }

Values append(Call& c) {
  c.memory.store(record(c, query(c, Op::Increment)), c[1]);
  return {};
}

Values loadRaw(Call& c) { return c.memory.load(c.memory.rawElement(c.result, handleOf(c), c[1][0])); }

Values storeRaw(Call& c) {
  c.memory.store(c.memory.rawElement(c.type(2), handleOf(c), c[1][0]), c[2]);
  return {};
}

template <Combine combine>
Values atomic(Call& c) {
  return lowerAtomic(c, c.memory.rawElement(c.type(2), handleOf(c), c[1][0]), combine);
}

Values loadTexel(Call& c) {
  const ObjectInfo& object = objectOf(c);
  const size_t offset = object.is(kMultisample) ? 3 : 2;
  for (size_t i = 0; given(c, offset) && i < object.dimensions(); ++i) c[1][i] = c.b(Op::IAdd, c[1][i], c[offset][i]);
  Value* level = object.is(kMultisample) ? c[2][0] : c[1].size() > object.coordinates() ? c[1].back() : nullptr;
  return c.memory.load(c.memory.texel(c.type(0), handleOf(c), c[1], level));
}

/// Those that GetDimensions gives, and then the number of mips.
Values sizesAt(Call& c, Value* mip) {
  const ObjectInfo& object = objectOf(c);
  if (!object.is(kTexels)) return {query(c, Op::BufferSize)};
  const Values all = c.memory.emit(Op::TextureSize, handleOf(c), {mip}, std::vector(4, ir::Type::I32))->results;
  Values sizes(all.begin(), all.begin() + (object.is(kCube) ? 2 : object.dimensions()));
  if (const uint32_t samples = c.type(0)->count; samples != 0) {
    sizes.push_back(c.b(Op::UDiv, c.b(Op::IAdd, all[2], c.b.u32(samples - 1)), c.b.u32(samples)));
    sizes.push_back(c.b(Op::UMin, all[2], c.b.u32(samples)));
  } else if (object.is(kLayered | kMultisample)) {
    sizes.push_back(object.is(kCube) ? c.b(Op::UDiv, all[2], c.b.u32(6)) : all[2]);
  }
  sizes.push_back(all[3]);
  return sizes;
}

Values getDimensions(Call& c) {
  const size_t first = given(c, 1) ? 2 : 1;
  Values sizes = sizesAt(c, given(c, 1) ? c[1][0] : c.b.u32(0));
  if (objectOf(c).is(kRecords)) sizes.push_back(c.b.u32(c.memory.strideOf(c.type(0)->element)));
  for (size_t i = first; i < c.size(); ++i) c[i] = {sizes[i - first]};
  return {};
}

Values length(Call& c) {
  Values sizes = sizesAt(c, c.b.u32(0));
  sizes.resize(c.result->size());
  return sizes;
}

/// Direct3D's standard patterns, in sixteenths of a texel. That of n samples starts at entry n.
Values samplePosition(Call& c) {
  constexpr int8_t kPatterns[][2] = {{0, 0},  {0, 0},   {4, 4},   {-4, -4}, {-2, -6}, {6, -2},  {-6, 2}, {2, 6},
                                     {1, -3}, {-1, 3},  {5, 1},   {-3, -5}, {-5, 5},  {-7, -1}, {3, 7},  {7, -7},
                                     {1, 1},  {-1, -3}, {-3, 2},  {4, -1},  {-5, -2}, {2, 5},   {5, 3},  {3, -5},
                                     {-2, 6}, {0, -7},  {-4, -6}, {-6, 4},  {-8, 0},  {7, -4},  {6, 7},  {-7, -8}};
  Value* count = sizesAt(c, c.b.u32(0))[objectOf(c).coordinates()];
  Value* standard = c.b(Op::IEq, c.b(Op::CountBits, count), c.b.u32(1));
  Value* known = c.b(Op::And, standard, c.b(Op::ULt, c[1][0], count));
  Value* entry = c.b(Op::IAdd, count, c[1][0]);
  entry = c.b(Op::Select, known, entry, c.b.u32(0));
  return componentwise(2, [&](size_t axis) {
    return front::choose(c.b, entry, componentwise(std::size(kPatterns), [&](size_t i) {
                           return c.b.f32(static_cast<float>(kPatterns[i][axis]) / 16);
                         }));
  });
}

/// The operands of sampling.h. The arguments are the texture, the sampler, the coordinates, and then these.
class Lookup {
 public:
  explicit Lookup(Call& c) : c_(c), operands_(sampling::kLeastLevel + 1, c.b.f32(0)) {
    const size_t dimensions = objectOf(c).dimensions();
    std::fill_n(&operands_[sampling::kOffsets], 3, c.b.u32(0));
    std::copy_n(c[2].begin(), dimensions, &operands_[sampling::kCoordinates]);
    if (objectOf(c).is(kLayered)) operands_[sampling::kLayer] = c[2][dimensions];
  }

  bool compares() const { return c_.type(1)->isObject(kComparison); }

  /// The next argument, if there is one.
  Value* take() {
    if (!given(c_, next_)) return nullptr;
    return c_[next_++][0];
  }

  void take(size_t operand) {
    if (given(c_, next_)) std::ranges::copy(c_[next_++], &operands_[operand]);
  }

  /// Direct3D takes only the low bits of an offset that varies.
  void takeOffsets(uint32_t bits) {
    take(sampling::kOffsets);
    Value* unused = c_.b.u32(32 - bits);
    for (Value*& offset : std::span(operands_).subspan(sampling::kOffsets, 3)) {
      if (!offset->isConstant()) offset = c_.b(Op::AShr, c_.b(Op::Shl, offset, unused), unused);
    }
  }

  /// See sampling::kMeasures.
  Values measure() { return emit(Op::SampleGrad, std::vector(4, ir::Type::F32), sampling::kMeasures); }

  void differentiate(Value* bias) {
    Value* scale = bias != nullptr ? c_.b(Op::Exp2, bias) : nullptr;
    for (unsigned axis = 0; axis < 2; ++axis) {
      for (size_t i = 0; i < objectOf(c_).dimensions(); ++i) {
        Value* slope = derivative(c_, c_[2][i], axis, false);
        operands_[(axis == 0 ? sampling::kGradientX : sampling::kGradientY) + i] =
            scale != nullptr ? c_.b(Op::FMul, slope, scale) : slope;
      }
    }
  }

  Values read(Op op, uint32_t channel = 0) {
    const std::vector<ir::Type> types = Memory::texelTypes(c_.result);
    const Scalar scalar = firstScalar(c_.result);
    if (ir::bitWidth(irType(scalar)) == 64 && (!isFloat(scalar) || op == Op::Gather))
      fail(diag::ResourceUse, c_.b.location, "a texture of '{}' cannot be sampled in this way", nameOf(scalar));
    return c_.memory.fromTexel(c_.result, emit(op, types, channel));
  }

 private:
  Values emit(Op op, const std::vector<ir::Type>& types, uint32_t immediate) {
    const size_t count = op == Op::Gather   ? sampling::kLevel
                         : op == Op::Sample ? sampling::kLevel + 1
                                            : operands_.size();
    const Values operands(operands_.begin() + sampling::kCoordinates, operands_.begin() + count);
    const Handle sampler = objectOf(c_).is(kCombined) ? Handle(nullptr, handleOf(c_).index) : Handle(c_[1]);
    ir::Inst* inst = c_.memory.emit(op, handleOf(c_), operands, types, sampler);
    inst->immediate = immediate;
    c_.memory.origins.uses[inst].compares = compares();
    return inst->results;
  }

  Call& c_;
  Values operands_;
  size_t next_ = 3;
};

enum class Level : uint8_t { Zero, Given, Gradients, Derivatives, Biased };

Values sample(Call& c, Level level) {
  Lookup lookup(c);
  if (lookup.compares()) lookup.take(sampling::kReference);
  if (level == Level::Given) lookup.take(sampling::kLevel);
  if (level == Level::Gradients) {
    lookup.take(sampling::kGradientX);
    lookup.take(sampling::kGradientY);
  }
  if (level >= Level::Derivatives) lookup.differentiate(level == Level::Biased ? lookup.take() : nullptr);
  lookup.takeOffsets(4);
  if (level <= Level::Given) return lookup.read(Op::Sample);
  lookup.take(sampling::kLeastLevel);
  return lookup.read(Op::SampleGrad);
}

template <Level level>
Values sample(Call& c) {
  return sample(c, level);
}

template <bool clamped>
Values levelOfDetail(Call& c) {
  c[2].resize(objectOf(c).coordinates(), c.b.f32(0));
  Lookup lookup(c);
  lookup.differentiate(nullptr);
  return {lookup.measure()[clamped ? 0 : 1]};
}

Values gather(Call& c, uint32_t channel) {
  Lookup lookup(c);
  if (lookup.compares()) lookup.take(sampling::kReference);
  const auto once = [&] {
    lookup.takeOffsets(6);
    return lookup.read(Op::Gather, channel);
  };
  constexpr size_t kWithFourOffsets = 7;
  return c.size() < kWithFourOffsets ? once() : componentwise(4, [&](size_t corner) { return once()[corner]; });
}

template <uint32_t channel>
Values gather(Call& c) {
  return gather(c, channel);
}

Values gatherRaw(Call& c) {
  const Type* element = c.type(0)->element;
  if (!element->isScalar() || isFloat(element->scalar) || isSigned(element->scalar))
    fail(diag::ResourceUse, c.b.location, "GatherRaw needs a texture of one unsigned integer, not of '{}'",
         nameOf(element));
  return gather(c, 0);
}

constexpr uint32_t kFlat = k1D | k2D | k3D;
constexpr uint32_t kGatherable = k2D | kCube;
constexpr Prototype kAtomic = "void (uint address, T value [, out T old])";
constexpr Prototype kAtomic64 = "void (uint address, uint64_t value [, out uint64_t old])";
constexpr Prototype kGather =
    "Channel4 (SamplerState s, float<coords> location [, int<offset> offset, out uint status])";
constexpr Prototype kGatherFour =
    "Channel4 (SamplerState s, float<coords> location, int2 offset1, int2 offset2, int2 offset3, int2 offset4 "
    "[, out uint status])";
constexpr Prototype kGatherCompare =
    "float4 (SamplerComparisonState s, float<coords> location, float reference "
    "[, int<offset> offset, out uint status])";
constexpr Prototype kGatherCompareFour =
    "float4 (SamplerComparisonState s, float<coords> location, float reference, "
    "int2 offset1, int2 offset2, int2 offset3, int2 offset4 [, out uint status])";

constexpr Intrinsic method(std::string_view name, uint32_t objects, Access access, Prototype prototype,
                           Values (*lower)(Call&) = nullptr, Domain domain = Domain::Word) {
  return {name, prototype, lower, domain, objects, access};
}

constexpr Intrinsic kMethods[] = {
    method("GetDimensions", kRecords, Any, "void (out uint count, out uint stride)", getDimensions),
    method("GetDimensions", kRaw | kTexels, Any, "void (out uint<sizes> size)", getDimensions),
    method("GetDimensions", kMipmapped, ReadOnly, "void (uint mip, out uint<sizes> size, out uint mipCount)",
           getDimensions),
    method("Length", kRecords | kRaw | kTexels, Any, "uint<sizes> ()", length),

    method("Load", kStructured, Any, "Element (uint index [, out uint status])",
           [](Call& c) { return c.memory.load(record(c, c[1][0])); }),
    method("Append", kAppend, Any, "void (Element value)", append),
    method("Consume", kConsume, Any, "Element ()",
           [](Call& c) { return c.memory.load(record(c, query(c, Op::Decrement))); }),
    method("IncrementCounter", kStructured, Writable, "uint ()",
           [](Call& c) { return Values{query(c, Op::Increment)}; }),
    method("DecrementCounter", kStructured, Writable, "uint ()",
           [](Call& c) { return Values{query(c, Op::Decrement)}; }),

    method("Load", kRaw, Any, "uint (uint address [, out uint status])", loadRaw),
    method("Load", kRaw, Any, "Data (uint address [, out uint status])", loadRaw),
    method("Load2", kRaw, Any, "uint2 (uint address [, out uint status])", loadRaw),
    method("Load3", kRaw, Any, "uint3 (uint address [, out uint status])", loadRaw),
    method("Load4", kRaw, Any, "uint4 (uint address [, out uint status])", loadRaw),
    method("Store", kRaw, Writable, "void (uint address, uint value)", storeRaw),
    method("Store", kRaw, Writable, "void (uint address, Data value)", storeRaw),
    method("Store2", kRaw, Writable, "void (uint address, uint2 value)", storeRaw),
    method("Store3", kRaw, Writable, "void (uint address, uint3 value)", storeRaw),
    method("Store4", kRaw, Writable, "void (uint address, uint4 value)", storeRaw),
    method("InterlockedAdd", kRaw, Writable, kAtomic, atomic<Combine::Add>),
    method("InterlockedAnd", kRaw, Writable, kAtomic, atomic<Combine::And>),
    method("InterlockedOr", kRaw, Writable, kAtomic, atomic<Combine::Or>),
    method("InterlockedXor", kRaw, Writable, kAtomic, atomic<Combine::Xor>),
    method("InterlockedMin", kRaw, Writable, kAtomic, atomic<Combine::Min>),
    method("InterlockedMax", kRaw, Writable, kAtomic, atomic<Combine::Max>),
    method("InterlockedExchange", kRaw, Writable, kAtomic, atomic<Combine::Exchange>),
    method("InterlockedCompareExchange", kRaw, Writable, "void (uint address, T compare, T value, out T old)",
           atomic<Combine::CompareExchange>),
    method("InterlockedCompareStore", kRaw, Writable, "void (uint address, T compare, T value)",
           atomic<Combine::CompareExchange>),
    method("InterlockedAdd64", kRaw, Writable, kAtomic64, atomic<Combine::Add>),
    method("InterlockedAnd64", kRaw, Writable, kAtomic64, atomic<Combine::And>),
    method("InterlockedOr64", kRaw, Writable, kAtomic64, atomic<Combine::Or>),
    method("InterlockedXor64", kRaw, Writable, kAtomic64, atomic<Combine::Xor>),
    method("InterlockedMin64", kRaw, Writable, kAtomic, atomic<Combine::Min>, Domain::Long),
    method("InterlockedMax64", kRaw, Writable, kAtomic, atomic<Combine::Max>, Domain::Long),
    method("InterlockedExchange64", kRaw, Writable, kAtomic64, atomic<Combine::Exchange>),
    method("InterlockedCompareExchange64", kRaw, Writable,
           "void (uint address, uint64_t compare, uint64_t value, out uint64_t old)", atomic<Combine::CompareExchange>),
    method("InterlockedCompareStore64", kRaw, Writable, "void (uint address, uint64_t compare, uint64_t value)",
           atomic<Combine::CompareExchange>),
    method("InterlockedExchangeFloat", kRaw, Writable, "void (uint address, float value, out float old)",
           atomic<Combine::Exchange>),
    method("InterlockedCompareExchangeFloatBitwise", kRaw, Writable,
           "void (uint address, float compare, float value, out float old)", atomic<Combine::CompareExchange>),
    method("InterlockedCompareStoreFloatBitwise", kRaw, Writable, "void (uint address, float compare, float value)",
           atomic<Combine::CompareExchange>),

    method("Load", kTyped, Any, "Element (int<coords> location [, out uint status])", loadTexel),
    method("Load", kFlat, Writable, "Element (int<coords> location [, out uint status])", loadTexel),
    method("Load", kFlat, ReadOnly, "Element (int<coords+mip> location [, int<offset> offset, out uint status])",
           loadTexel),
    method("Load", kMultisample, Any,
           "Element (int<coords> location, int sample [, int<offset> offset, out uint status])", loadTexel),

    method("Sample", kMipmapped, ReadOnly,
           "Element (SamplerState s, float<coords> location "
           "[, int<offset> offset, float clamp, out uint status])",
           sample<Level::Derivatives>),
    method("SampleBias", kMipmapped, ReadOnly,
           "Element (SamplerState s, float<coords> location, float bias "
           "[, int<offset> offset, float clamp, out uint status])",
           sample<Level::Biased>),
    method("SampleGrad", kMipmapped, ReadOnly,
           "Element (SamplerState s, float<coords> location, float<axes> ddx, float<axes> ddy "
           "[, int<offset> offset, float clamp, out uint status])",
           sample<Level::Gradients>),
    method("SampleLevel", kMipmapped, ReadOnly,
           "Element (SamplerState s, float<coords> location, float lod [, int<offset> offset, out uint status])",
           sample<Level::Given>),
    method("SampleCmp", kMipmapped, ReadOnly,
           "float (SamplerComparisonState s, float<coords> location, float reference "
           "[, int<offset> offset, float clamp, out uint status])",
           sample<Level::Derivatives>),
    method("SampleCmpBias", kMipmapped, ReadOnly,
           "float (SamplerComparisonState s, float<coords> location, float reference, float bias "
           "[, int<offset> offset, float clamp, out uint status])",
           sample<Level::Biased>),
    method("SampleCmpGrad", kMipmapped, ReadOnly,
           "float (SamplerComparisonState s, float<coords> location, float reference, float<axes> ddx, float<axes> ddy "
           "[, int<offset> offset, float clamp, out uint status])",
           sample<Level::Gradients>),
    method("SampleCmpLevel", kMipmapped, ReadOnly,
           "float (SamplerComparisonState s, float<coords> location, float reference, float lod "
           "[, int<offset> offset, out uint status])",
           sample<Level::Given>),
    method("SampleCmpLevelZero", kMipmapped, ReadOnly,
           "float (SamplerComparisonState s, float<coords> location, float reference "
           "[, int<offset> offset, out uint status])",
           sample<Level::Zero>),

    method("Gather", kGatherable, ReadOnly, kGather, gather<0>),
    method("GatherRed", kGatherable, ReadOnly, kGather, gather<0>),
    method("GatherGreen", kGatherable, ReadOnly, kGather, gather<1>),
    method("GatherBlue", kGatherable, ReadOnly, kGather, gather<2>),
    method("GatherAlpha", kGatherable, ReadOnly, kGather, gather<3>),
    method("GatherRaw", k2D, ReadOnly, kGather, gatherRaw),
    method("GatherRed", k2D, ReadOnly, kGatherFour, gather<0>),
    method("GatherGreen", k2D, ReadOnly, kGatherFour, gather<1>),
    method("GatherBlue", k2D, ReadOnly, kGatherFour, gather<2>),
    method("GatherAlpha", k2D, ReadOnly, kGatherFour, gather<3>),
    method("GatherCmp", kGatherable, ReadOnly, kGatherCompare, gather<0>),
    method("GatherCmpRed", kGatherable, ReadOnly, kGatherCompare, gather<0>),
    method("GatherCmpGreen", kGatherable, ReadOnly, kGatherCompare, gather<1>),
    method("GatherCmpBlue", kGatherable, ReadOnly, kGatherCompare, gather<2>),
    method("GatherCmpAlpha", kGatherable, ReadOnly, kGatherCompare, gather<3>),
    method("GatherCmpRed", k2D, ReadOnly, kGatherCompareFour, gather<0>),
    method("GatherCmpGreen", k2D, ReadOnly, kGatherCompareFour, gather<1>),
    method("GatherCmpBlue", k2D, ReadOnly, kGatherCompareFour, gather<2>),
    method("GatherCmpAlpha", k2D, ReadOnly, kGatherCompareFour, gather<3>),
    method("CalculateLevelOfDetail", kMipmapped, ReadOnly, "float (SamplerState s, float<axes> location)",
           levelOfDetail<true>),
    method("CalculateLevelOfDetail", kMipmapped, ReadOnly, "float (SamplerComparisonState s, float<axes> location)",
           levelOfDetail<true>),
    method("CalculateLevelOfDetailUnclamped", kMipmapped, ReadOnly, "float (SamplerState s, float<axes> location)",
           levelOfDetail<false>),
    method("CalculateLevelOfDetailUnclamped", kMipmapped, ReadOnly,
           "float (SamplerComparisonState s, float<axes> location)", levelOfDetail<false>),
    method("GetSamplePosition", kMultisample, Any, "float2 (int sample)", samplePosition),
    method("Append", kStream, Any, "void (Element value)"),
    method("RestartStrip", kStream, Any, "void ()"),
};

}  // namespace

std::span<const Intrinsic> resourceMethods() { return kMethods; }

}  // namespace wavelane::hlsl
