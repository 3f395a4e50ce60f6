// Float controls, and the functions that work on a float's bits. Each expected value is worked out as a long double,
// and then rounded by the definition of the rounding mode.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <cfenv>
#include <cmath>
#include <cstring>
#include <functional>
#include <random>

#include "spirv_reader/module.h"

namespace wavelane {
namespace {

using testing::HasSubstr;
using testing::Not;
using Real = long double;

/// A float type, as IEEE 754 defines it.
struct Width {
  int bits;
  int fraction;

  int bias() const { return (1 << (bits - fraction - 2)) - 1; }
  uint64_t sign() const { return uint64_t{1} << (bits - 1); }
  uint64_t infinity() const { return sign() - (uint64_t{1} << fraction); }
  bool isDenormal(uint64_t x) const { return (x & infinity()) == 0 && (x & (sign() - 1)) != 0; }
  uint64_t flushed(uint64_t x) const { return isDenormal(x) ? x & sign() : x; }

  Real value(uint64_t x) const {
    const int field = static_cast<int>((x & infinity()) >> fraction);
    const uint64_t low = x & ((uint64_t{1} << fraction) - 1);
    Real magnitude = std::ldexp(Real(low) + (field != 0 ? std::ldexp(Real(1), fraction) : 0),
                                std::max(field, 1) - bias() - fraction);
    if ((x & infinity()) == infinity()) magnitude = low == 0 ? INFINITY : NAN;
    return (x & sign()) != 0 ? -magnitude : magnitude;
  }

  /// Picks one of the two neighbours of x, which a search finds. Every NaN comes out as the same bits.
  uint64_t round(Real x, int mode) const {
    if (std::isnan(x)) return infinity() + 1;
    uint64_t below = 0;
    for (uint64_t step = sign() / 2; step != 0; step /= 2) {
      if (below + step <= infinity() && value(below + step) <= std::abs(x)) below += step;
    }
    const Real above = below + 1 == infinity() ? std::ldexp(Real(2), bias()) : value(below + 1);
    const Real middle = (value(below) + above) / 2;
    bool away = mode == (std::signbit(x) ? FE_DOWNWARD : FE_UPWARD);
    if (mode == FE_TONEAREST) away = std::abs(x) > middle || (std::abs(x) == middle && below % 2 == 1);
    return (below + (away && value(below) != std::abs(x) ? 1 : 0)) | (std::signbit(x) ? sign() : 0);
  }
};

constexpr Width kHalf{16, 10};
constexpr Width kSingle{32, 23};
constexpr Width kDouble{64, 52};

using Pair = std::pair<uint64_t, uint64_t>;

/// Every pair of the edge values, and random pairs, half of them close enough in size to cancel.
std::vector<Pair> pairsOf(Width w) {
  const uint64_t one = w.round(1, FE_TONEAREST);
  const uint64_t normal = uint64_t{1} << w.fraction;
  std::vector<uint64_t> edges = {0,       1,   5,       normal - 1,       normal,       normal + 3,
                                 one - 1, one, one + 1, w.infinity() - 1, w.infinity(), w.infinity() + normal / 2};
  for (size_t i = 0, count = edges.size(); i < count; ++i) edges.push_back(edges[i] | w.sign());
  std::vector<Pair> pairs;
  for (const uint64_t x : edges) {
    for (const uint64_t y : edges) pairs.emplace_back(x, y);
  }
  std::mt19937_64 random(1);
  while (pairs.size() < 1536) {
    const uint64_t x = random() >> (64 - w.bits);
    const uint64_t other = random() >> (64 - w.bits);
    pairs.emplace_back(x, pairs.size() % 2 == 0 ? other : x ^ (other & (w.sign() | (8 * normal - 1))));
  }
  return pairs;
}

/// `code` makes `%result` of type `%f<to>` from `%x` and `%y`, which are floats of the width `from`, or from their bits
/// `%xbits` and `%ybits`.
struct Operation {
  std::string modes;
  std::string code;
  Width from;
  Width to;
  std::string decorations;

  Module module() const {
    std::string body =
        "%group = OpLoad %uint3 %groupId\n%id = OpCompositeExtract %uint %group 0\n%at0 = OpIMul %uint %id %4\n";
    for (int i = 0; i < 4; ++i) {
      body += fmt::format(
          "%p{0} = OpAccessChain %Pointer %data %0 %at{0}\n%w{0} = OpLoad %uint %p{0}\n%at{1} = OpIAdd %uint %at{0} "
          "%1\n",
          i, i + 1);
    }
    for (const auto& [name, word] : {std::pair("x", 0), std::pair("y", 2)}) {
      body += fmt::format(
          "%{0}pair = OpCompositeConstruct %uint2 %w{1} %w{2}\n%{0}wide = OpBitcast %u64 %{0}pair\n"
          "%{0}bits = {4} %u{3} %{0}wide\n%{0} = OpBitcast %f{3} %{0}bits\n",
          name, word, word + 1, from.bits, from.bits == 64 ? "OpCopyObject" : "OpUConvert");
    }
    body += fmt::format("{}\n%bits = OpBitcast %u{} %result\n%wide = {} %u64 %bits\n", code, to.bits,
                        to.bits == 64 ? "OpCopyObject" : "OpUConvert");
    body +=
        "%pair = OpBitcast %uint2 %wide\n%low = OpCompositeExtract %uint %pair 0\n%high = OpCompositeExtract %uint "
        "%pair 1\nOpStore %p0 %low\nOpStore %p1 %high";
    for (size_t at = 0; (at = body.find("%u32")) != std::string::npos;) body.replace(at, 4, "%uint");
    return {.capabilities = R"(OpCapability Float16
              OpCapability Float64
              OpCapability Int16
              OpCapability Int64
              OpCapability DenormPreserve
              OpCapability DenormFlushToZero
              OpCapability RoundingModeRTZ
              OpExtension "SPV_KHR_float_controls"
              %glsl = OpExtInstImport "GLSL.std.450")",
            .debug = modes,
            .declarations = R"(%u16 = OpTypeInt 16 0
              %u64 = OpTypeInt 64 0
              %f16 = OpTypeFloat 16
              %f32 = OpTypeFloat 32
              %f64 = OpTypeFloat 64
              %bool = OpTypeBool
              %uint2 = OpTypeVector %uint 2
              %uint3 = OpTypeVector %uint 3
              %Parts16 = OpTypeStruct %f16 %uint
              %Parts32 = OpTypeStruct %f32 %uint
              %Parts64 = OpTypeStruct %f64 %uint
              %4 = OpConstant %uint 4
              %oneF32 = OpConstant %f32 1
              %tiny = OpConstant %f32 0x1p-140
              %Input = OpTypePointer Input %uint3
              %groupId = OpVariable %Input Input)",
            .code = body,
            .decorations = decorations + "\nOpDecorate %groupId BuiltIn WorkgroupId",
            .groupSize = "1 1 1",
            .interface = "%groupId"};
  }
};

using Expected = std::function<uint64_t(uint64_t x, uint64_t y)>;

void expectResults(const char* device, const Program& program, const Operation& operation,
                   const std::vector<Pair>& pairs, const Expected& expected) {
  std::vector<uint32_t> words(4 * pairs.size());
  for (size_t i = 0; i < pairs.size(); ++i)
    std::memcpy(&words[4 * i], std::array{pairs[i].first, pairs[i].second}.data(), 16);
  words = run(Device(device), program, words, static_cast<uint32_t>(pairs.size()));
  for (size_t i = 0; i < pairs.size(); ++i) {
    const auto [x, y] = pairs[i];
    const uint64_t got = words[4 * i] | uint64_t{words[4 * i + 1]} << 32;
    const uint64_t wanted = expected(x, y);
    // A driver that cannot keep the denormals of doubles may flush them.
    const bool ofDoubles = operation.from.bits == 64 && (kDouble.isDenormal(x) || kDouble.isDenormal(y));
    const bool toDouble = operation.to.bits == 64 && kDouble.isDenormal(wanted);
    if (device == std::string("gpu") && (ofDoubles || toDouble)) continue;
    if (std::isnan(operation.to.value(got)) && std::isnan(operation.to.value(wanted))) continue;
    ASSERT_EQ(got, wanted) << fmt::format("{} on {}, of {:#x} and {:#x}, gives {:#x} for {:#x}", operation.code, device,
                                          x, y, got, wanted);
  }
}

/// On each device, and in the module that `compile` writes.
void expectEverywhere(const Operation& operation, const Expected& expected, std::vector<Pair> pairs = {}) {
  if (pairs.empty()) pairs = pairsOf(operation.from);
  const Program program = load(operation.module().bytes());
  for (const char* device : kDevices) expectResults(device, program, operation, pairs, expected);
  expectResults("check", roundTrip(program), operation, pairs, expected);
}

std::string mode(const char* name, Width w) { return fmt::format("OpExecutionMode %main {} {}\n", name, w.bits); }

/// Rounding toward zero twice is the same as once. To nearest, that holds for halves and singles.
Real compute(char op, Real x, Real y, int rounding) {
  const volatile Real left = x;
  std::fesetround(rounding);
  const volatile Real result = op == '+' ? left + y : op == '-' ? left - y : left * y;
  std::fesetround(FE_TONEAREST);
  return result;
}

constexpr std::pair<char, const char*> kArithmetic[] = {{'+', "OpFAdd"}, {'-', "OpFSub"}, {'*', "OpFMul"}};

Operation binary(const std::string& modes, const char* opcode, Width w) {
  return {modes, fmt::format("%result = {} %f{} %x %y", opcode, w.bits), w, w};
}

TEST(SpirvFloats, RoundsSumsAndProductsTowardZero) {
  for (const Width w : {kHalf, kSingle, kDouble}) {
    for (const auto& [op, opcode] : kArithmetic) {
      expectEverywhere(binary(mode("RoundingModeRTZ", w) + mode("DenormPreserve", w), opcode, w),
                       [&](uint64_t x, uint64_t y) {
                         return w.round(compute(op, w.value(x), w.value(y), FE_TOWARDZERO), FE_TOWARDZERO);
                       });
    }
  }
}

TEST(SpirvFloats, KeepsTheDenormalsOfSingles) {
  const Width w = kSingle;
  const std::string keep = mode("DenormPreserve", w);
  for (const auto& [op, opcode] : kArithmetic) {
    expectEverywhere(binary(keep, opcode, w), [&](uint64_t x, uint64_t y) {
      return w.round(compute(op, w.value(x), w.value(y), FE_TONEAREST), FE_TONEAREST);
    });
  }
  expectEverywhere({keep, "%less = OpFOrdLessThan %bool %x %y\n%result = OpSelect %f32 %less %x %y", w, w},
                   [&](uint64_t x, uint64_t y) { return w.value(x) < w.value(y) ? x : y; });
  expectEverywhere({keep, "%result = OpFConvert %f64 %x", w, kDouble},
                   [&](uint64_t x, uint64_t) { return kDouble.round(w.value(x), FE_TONEAREST); });
  expectEverywhere({keep, "%result = OpFAdd %f32 %tiny %tiny", w, w}, [](uint64_t, uint64_t) { return 1024; });
  expectEverywhere({keep, "%result = OpExtInst %f32 %glsl Fma %x %oneF32 %tiny", w, w},
                   [](uint64_t x, uint64_t) { return x + 512; }, {{0, 0}, {7, 0}});
}

TEST(SpirvFloats, FlushesEachWidth) {
  for (const Width w : {kHalf, kSingle, kDouble}) {
    const std::string flush = mode("DenormFlushToZero", w);
    expectEverywhere({flush, fmt::format("%result = OpFNegate %f{} %x", w.bits), w, w},
                     [&](uint64_t x, uint64_t) { return w.flushed(x) ^ w.sign(); });
    expectEverywhere(binary(flush + mode("RoundingModeRTZ", w), "OpFAdd", w), [&](uint64_t x, uint64_t y) {
      return w.flushed(
          w.round(compute('+', w.value(w.flushed(x)), w.value(w.flushed(y)), FE_TOWARDZERO), FE_TOWARDZERO));
    });
  }
  expectEverywhere({mode("DenormFlushToZero", kSingle), "%result = OpFMul %f32 %x %oneF32", kSingle, kSingle},
                   [](uint64_t x, uint64_t) { return kSingle.flushed(x); });
}

TEST(SpirvFloats, ConvertsInEachDirection) {
  constexpr std::pair<const char*, int> kRoundings[] = {
      {"RTZ", FE_TOWARDZERO}, {"RTP", FE_UPWARD}, {"RTN", FE_DOWNWARD}};
  for (const auto& [name, rounding] : kRoundings) {
    for (const auto& [from, to] : {std::pair(kSingle, kHalf), std::pair(kDouble, kSingle)}) {
      const std::string decoration = fmt::format("OpDecorate %result FPRoundingMode {}", name);
      const std::string keep = mode("DenormPreserve", kSingle);
      std::vector<Pair> pairs = pairsOf(from);
      for (const auto& [x, y] : pairsOf(to)) pairs.emplace_back(from.round(to.value(x), FE_TONEAREST) + y % 3, 0);
      expectEverywhere(
          {keep, fmt::format("%result = OpFConvert %f{} %x", to.bits), from, to, decoration},
          [&](uint64_t x, uint64_t) { return to.round(from.value(x), rounding); }, pairs);

      pairs = pairsOf(from);
      for (auto& [x, y] : pairs) x = (y % 2 == 0 ? x >> y % from.bits : -(x >> y % from.bits)) & (2 * from.sign() - 1);
      const auto asSigned = [&](uint64_t x) { return Real(x) - ((x & from.sign()) != 0 ? 2 * Real(from.sign()) : 0); };
      expectEverywhere(
          {"", fmt::format("%result = OpConvertSToF %f{} %xbits", to.bits), from, to, decoration},
          [&](uint64_t x, uint64_t) { return to.round(asSigned(x), rounding); }, pairs);
    }
  }
  expectEverywhere({mode("RoundingModeRTZ", kSingle), "%result = OpConvertUToF %f32 %xbits", kSingle, kSingle},
                   [](uint64_t x, uint64_t) { return kSingle.round(Real(x), FE_TOWARDZERO); });
}

TEST(SpirvFloats, RoundsDoublesToWholeNumbers) {
  constexpr std::pair<const char*, Real (*)(Real)> kRoundings[] = {
      {"RoundEven", std::nearbyint}, {"Floor", std::floor}, {"Ceil", std::ceil}, {"Trunc", std::trunc}};
  std::vector<Pair> pairs = pairsOf(kDouble);
  for (const double whole : {0.0, 1.0, 2.0, 0x1p23 - 1, 1e9, 1e12 + 1, 0x1p51, 0x1p52 - 1, 0x1p52 + 1}) {
    for (const double fraction : {0.0, 0.25, 0.5, 0.75}) {
      for (const double sign : {1, -1}) pairs.emplace_back(kDouble.round(sign * (whole + fraction), FE_TONEAREST), 0);
    }
  }
  for (const auto& [name, round] : kRoundings) {
    expectEverywhere(
        {"", fmt::format("%result = OpExtInst %f64 %glsl {} %x", name), kDouble, kDouble},
        [&](uint64_t x, uint64_t) { return kDouble.round(round(kDouble.value(x)), FE_TONEAREST); }, pairs);
  }
}

TEST(SpirvFloats, LdexpAndFrexpAreExactEverywhere) {
  for (const Width w : {kHalf, kSingle, kDouble}) {
    const auto exponentOf = [](uint64_t y) { return static_cast<int16_t>(y); };
    std::vector<Pair> pairs = pairsOf(w);
    for (size_t i = 0; i < pairs.size(); ++i) {
      const int64_t reach = i % 16 == 0 ? 30000 : 2 * w.bias() + w.fraction;
      pairs[i].second =
          static_cast<uint64_t>(static_cast<int64_t>(i * 7919) % (2 * reach) - reach) & (2 * w.sign() - 1);
    }
    expectEverywhere(
        {"", fmt::format("%result = OpExtInst %f{} %glsl Ldexp %x %ybits", w.bits), w, w},
        [&](uint64_t x, uint64_t y) { return w.round(std::ldexp(w.value(x), exponentOf(y)), FE_TONEAREST); }, pairs);

    const std::string split = fmt::format("%parts = OpExtInst %Parts{} %glsl FrexpStruct %x\n", w.bits);
    int exponent = 0;
    expectEverywhere({"", split + fmt::format("%result = OpCompositeExtract %f{} %parts 0", w.bits), w, w},
                     [&](uint64_t x, uint64_t) { return w.round(std::frexp(w.value(x), &exponent), FE_TONEAREST); });
    expectEverywhere(
        {"", split + "%n = OpCompositeExtract %uint %parts 1\n%result = OpConvertSToF %f32 %n", w, kSingle},
        [&](uint64_t x, uint64_t) {
          std::frexp(w.value(x), &exponent);
          return kSingle.round(std::isfinite(w.value(x)) ? exponent : 0, FE_TONEAREST);
        });
  }
}

TEST(SpirvFloats, MinusZeroIsTheLesserUnlessTheFlagsIgnoreSigns) {
  for (const Width w : {kHalf, kSingle, kDouble}) {
    const std::vector<Pair> zeros = {{0, 0}, {0, w.sign()}, {w.sign(), 0}, {w.sign(), w.sign()}};
    const auto extreme = [&](const char* name) {
      return Operation{"", fmt::format("%result = OpExtInst %f{} %glsl {} %x %y", w.bits, name), w, w,
                       "OpDecorate %result FPFastMathMode NotNaN"};
    };
    expectEverywhere(extreme("FMin"), [&](uint64_t x, uint64_t y) { return x != 0 || y != 0 ? w.sign() : 0; }, zeros);
    expectEverywhere(extreme("NMax"), [&](uint64_t x, uint64_t y) { return x != 0 && y != 0 ? w.sign() : 0; }, zeros);
  }
}

TEST(SpirvFloats, RefractKeepsNan) {
  constexpr uint64_t kNan = 0x7fc00000;
  expectEverywhere({"", "%result = OpExtInst %f32 %glsl Refract %x %y %oneF32", kSingle, kSingle},
                   [](uint64_t, uint64_t) { return kNan; }, {{kNan, 0x3f800000}});
}

TEST(SpirvFloats, WritesTheControlsBack) {
  const std::string modes = mode("DenormPreserve", kSingle) + mode("DenormFlushToZero", kDouble) +
                            mode("RoundingModeRTE", kHalf) + mode("SignedZeroInfNanPreserve", kDouble);
  const std::string text = recompiled(binary(modes, "OpFAdd", kSingle).module());
  for (const char* wanted :
       {"DenormPreserve 32", "DenormFlushToZero 64", "RoundingModeRTE 16", "SignedZeroInfNanPreserve 64"})
    EXPECT_THAT(text, HasSubstr(wanted));
}

TEST(SpirvFloats, FastMathFlagsSayWhatIsPrecise) {
  const auto listing = [](const std::string& modes, const std::string& decorations) {
    Operation operation = binary(modes, "OpFAdd", kSingle);
    operation.decorations = decorations;
    Module module = operation.module();
    module.capabilities = "OpCapability !6029\n" + module.capabilities;  // FloatControls2
    module.declarations += "\n%everything = OpConstant %uint 0x7000f";
    return load(module.bytes()).list("main", Listing::Ir);
  };
  const auto byDefault = [](const char* operands) { return fmt::format("OpExecutionModeId %main !6028 {}", operands); };
  EXPECT_THAT(listing("", ""), Not(HasSubstr("fadd.precise")));
  EXPECT_THAT(listing("", "OpDecorate %result FPFastMathMode NotNaN"), HasSubstr("fadd.precise"));
  EXPECT_THAT(listing(byDefault("%f32 %0"), ""), HasSubstr("fadd.precise"));
  EXPECT_THAT(listing(byDefault("%f64 %everything"), ""), HasSubstr("fadd.precise"));
  EXPECT_THAT(listing(byDefault("%f32 %everything"), ""), Not(HasSubstr("fadd.precise")));
  EXPECT_THAT(listing(byDefault("%f32 %0"), "OpDecorate %result FPFastMathMode !0x7000f"),
              Not(HasSubstr("fadd.precise")));
}

}  // namespace
}  // namespace wavelane
