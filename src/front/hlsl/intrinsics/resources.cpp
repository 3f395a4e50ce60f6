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
constexpr std::string_view kAtomic = "--: u1 T1 | >T1";
constexpr std::string_view kAtomic64 = "--: u1 q1 | >q1";
constexpr std::string_view kGather = "G4: SS fc | io >u1";
constexpr std::string_view kGatherFour = "G4: SS fc i2 i2 i2 i2 | >u1";
constexpr std::string_view kGatherCompare = "f4: CC fc f1 | io >u1";
constexpr std::string_view kGatherCompareFour = "f4: CC fc f1 i2 i2 i2 i2 | >u1";

constexpr Intrinsic method(std::string_view name, uint32_t objects, Access access, std::string_view signature,
                           Values (*lower)(Call&) = nullptr, Domain domain = Domain::Word) {
  return {name, signature, lower, domain, objects, access};
}

constexpr Intrinsic kMethods[] = {
    method("GetDimensions", kRecords, Any, "--: >u1 >u1", getDimensions),
    method("GetDimensions", kRaw | kTexels, Any, "--: >uz", getDimensions),
    method("GetDimensions", kMipmapped, ReadOnly, "--: u1 >uz >u1", getDimensions),
    method("Length", kRecords | kRaw | kTexels, Any, "uz:", length),

    method("Load", kStructured, Any, "EE: u1 | >u1", [](Call& c) { return c.memory.load(record(c, c[1][0])); }),
    method("Append", kAppend, Any, "--: EE", append),
    method("Consume", kConsume, Any, "EE:", [](Call& c) { return c.memory.load(record(c, query(c, Op::Decrement))); }),
    method("IncrementCounter", kStructured, Writable, "u1:", [](Call& c) { return Values{query(c, Op::Increment)}; }),
    method("DecrementCounter", kStructured, Writable, "u1:", [](Call& c) { return Values{query(c, Op::Decrement)}; }),

    method("Load", kRaw, Any, "u1: u1 | >u1", loadRaw),
    method("Load", kRaw, Any, "XX: u1 | >u1", loadRaw),
    method("Load2", kRaw, Any, "u2: u1 | >u1", loadRaw),
    method("Load3", kRaw, Any, "u3: u1 | >u1", loadRaw),
    method("Load4", kRaw, Any, "u4: u1 | >u1", loadRaw),
    method("Store", kRaw, Writable, "--: u1 u1", storeRaw),
    method("Store", kRaw, Writable, "--: u1 XX", storeRaw),
    method("Store2", kRaw, Writable, "--: u1 u2", storeRaw),
    method("Store3", kRaw, Writable, "--: u1 u3", storeRaw),
    method("Store4", kRaw, Writable, "--: u1 u4", storeRaw),
    method("InterlockedAdd", kRaw, Writable, kAtomic, atomic<Combine::Add>),
    method("InterlockedAnd", kRaw, Writable, kAtomic, atomic<Combine::And>),
    method("InterlockedOr", kRaw, Writable, kAtomic, atomic<Combine::Or>),
    method("InterlockedXor", kRaw, Writable, kAtomic, atomic<Combine::Xor>),
    method("InterlockedMin", kRaw, Writable, kAtomic, atomic<Combine::Min>),
    method("InterlockedMax", kRaw, Writable, kAtomic, atomic<Combine::Max>),
    method("InterlockedExchange", kRaw, Writable, kAtomic, atomic<Combine::Exchange>),
    method("InterlockedCompareExchange", kRaw, Writable, "--: u1 T1 T1 >T1", atomic<Combine::CompareExchange>),
    method("InterlockedCompareStore", kRaw, Writable, "--: u1 T1 T1", atomic<Combine::CompareExchange>),
    method("InterlockedAdd64", kRaw, Writable, kAtomic64, atomic<Combine::Add>),
    method("InterlockedAnd64", kRaw, Writable, kAtomic64, atomic<Combine::And>),
    method("InterlockedOr64", kRaw, Writable, kAtomic64, atomic<Combine::Or>),
    method("InterlockedXor64", kRaw, Writable, kAtomic64, atomic<Combine::Xor>),
    method("InterlockedMin64", kRaw, Writable, kAtomic, atomic<Combine::Min>, Domain::Long),
    method("InterlockedMax64", kRaw, Writable, kAtomic, atomic<Combine::Max>, Domain::Long),
    method("InterlockedExchange64", kRaw, Writable, kAtomic64, atomic<Combine::Exchange>),
    method("InterlockedCompareExchange64", kRaw, Writable, "--: u1 q1 q1 >q1", atomic<Combine::CompareExchange>),
    method("InterlockedCompareStore64", kRaw, Writable, "--: u1 q1 q1", atomic<Combine::CompareExchange>),
    method("InterlockedExchangeFloat", kRaw, Writable, "--: u1 f1 >f1", atomic<Combine::Exchange>),
    method("InterlockedCompareExchangeFloatBitwise", kRaw, Writable, "--: u1 f1 f1 >f1",
           atomic<Combine::CompareExchange>),
    method("InterlockedCompareStoreFloatBitwise", kRaw, Writable, "--: u1 f1 f1", atomic<Combine::CompareExchange>),

    method("Load", kTyped, Any, "EE: ic | >u1", loadTexel),
    method("Load", kFlat, Writable, "EE: ic | >u1", loadTexel),
    method("Load", kFlat, ReadOnly, "EE: ip | io >u1", loadTexel),
    method("Load", kMultisample, Any, "EE: ic i1 | io >u1", loadTexel),

    method("Sample", kMipmapped, ReadOnly, "EE: SS fc | io f1 >u1", sample<Level::Derivatives>),
    method("SampleBias", kMipmapped, ReadOnly, "EE: SS fc f1 | io f1 >u1", sample<Level::Biased>),
    method("SampleGrad", kMipmapped, ReadOnly, "EE: SS fc fg fg | io f1 >u1", sample<Level::Gradients>),
    method("SampleLevel", kMipmapped, ReadOnly, "EE: SS fc f1 | io >u1", sample<Level::Given>),
    method("SampleCmp", kMipmapped, ReadOnly, "f1: CC fc f1 | io f1 >u1", sample<Level::Derivatives>),
    method("SampleCmpBias", kMipmapped, ReadOnly, "f1: CC fc f1 f1 | io f1 >u1", sample<Level::Biased>),
    method("SampleCmpGrad", kMipmapped, ReadOnly, "f1: CC fc f1 fg fg | io f1 >u1", sample<Level::Gradients>),
    method("SampleCmpLevel", kMipmapped, ReadOnly, "f1: CC fc f1 f1 | io >u1", sample<Level::Given>),
    method("SampleCmpLevelZero", kMipmapped, ReadOnly, "f1: CC fc f1 | io >u1", sample<Level::Zero>),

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
    method("CalculateLevelOfDetail", kMipmapped, ReadOnly, "f1: SS fg", levelOfDetail<true>),
    method("CalculateLevelOfDetail", kMipmapped, ReadOnly, "f1: CC fg", levelOfDetail<true>),
    method("CalculateLevelOfDetailUnclamped", kMipmapped, ReadOnly, "f1: SS fg", levelOfDetail<false>),
    method("CalculateLevelOfDetailUnclamped", kMipmapped, ReadOnly, "f1: CC fg", levelOfDetail<false>),
    method("GetSamplePosition", kMultisample, Any, "f2: i1", samplePosition),
    method("Append", kStream, Any, "--: EE"),
    method("RestartStrip", kStream, Any, "--:"),
};

}  // namespace

std::span<const Intrinsic> resourceMethods() { return kMethods; }

}  // namespace wavelane::hlsl
