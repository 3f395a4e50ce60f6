// Shaders' loads and stores against the host's conversions, which host_test.cpp holds to the specification.
#include <cmath>
#include <cstring>
#include <map>

#include "texel/devices.h"

namespace wavelane {
namespace {

constexpr Size3 kSize = {64, 32, 1};

class ShaderFormats : public OnEachDevice {
 protected:
  /// The format of four 32-bit channels that holds what a shader sees of this one.
  static Format wide(const FormatInfo& info) {
    return *findFormat(info.integer() ? info.encoding : Encoding::Float, 32, 4);
  }

  void copy(const Texture& from, const Texture& to) {
    const Encoding encoding = formatInfo(wide(formatInfo(from.shape().format))).encoding;
    const std::string type = encoding == Encoding::Float ? "float4" : encoding == Encoding::UInt ? "uint4" : "int4";
    const std::string source = "Texture2D<" + type + "> from; RWTexture2D<" + type + R"(> to;
      [numthreads(16, 4, 1)] void main(uint2 id : SV_DispatchThreadID) { to[id] = from[id]; })";
    const Program& program = programs_.try_emplace(type, Program::fromSource(source)).first->second;
    Kernel(device(), program).bind("from", from).bind("to", to).dispatchThreads(to.shape().size);
  }

  /// Runs `test` for each format, but for those that a GPU says it lacks.
  template <class Test>
  void forEachFormat(const Test& test) {
    size_t lacking = 0;
    for (const FormatInfo& info : allFormats()) {
      SCOPED_TRACE(info.name);
      try {
        test(info);
      } catch (const DeviceError&) {
        if (!isGpu()) throw;
        ++lacking;
      }
    }
    EXPECT_LT(lacking, allFormats().size() / 4);
  }

 private:
  std::map<std::string, Program> programs_;
};

testing::AssertionResult near(double actual, double expected, double tolerance) {
  const bool same = actual == expected || (std::isnan(actual) && std::isnan(expected));
  if (same || std::abs(actual - expected) <= tolerance) return testing::AssertionSuccess();
  return testing::AssertionFailure() << actual << " should be " << expected;
}

/// The value of a code's low bits, by sections 3.2.3.3 and 3.2.3.5 of the Direct3D 11.3 Functional Specification.
float quotient(Encoding encoding, int bits, uint32_t code) {
  const float codes = std::exp2(float(bits));
  const float number = std::fmod(float(code), codes);
  if (encoding == Encoding::Unorm) return number / (codes - 1);
  return std::max((number < codes / 2 ? number : number - codes) / (codes / 2 - 1), -1.0F);
}

TEST_P(ShaderFormats, Load) {
  forEachFormat([&](const FormatInfo& info) {
    const Texture from(device(), {info.format, kSize});
    const Texture to(device(), {wide(info), {kSize[0], kSize[1] + 1, 1}});
    const std::vector<std::byte> bytes = randomBytes(info.byteCount(kSize));
    from.write(bytes);
    copy(from, to);

    // A GPU calculates the sRGB curve.
    const double tolerance = isGpu() && info.encoding == Encoding::Srgb ? 1e-6 : 1e-37;
    const std::vector<double> expected = valuesOf(info.format, kSize, bytes);
    const std::vector<double> actual = valuesOf(to);
    for (size_t index = 0; index < expected.size(); ++index) {
      const double value = info.integer() ? expected[index] : static_cast<float>(expected[index]);
      ASSERT_TRUE(near(actual[index], value, tolerance)) << index;
    }
    const bool lacksAlpha = info.channels[3].bits == 0 || info.name.starts_with("BC6H") ||
                            info.name.starts_with("BC1_RGB") || info.blockWidth == 2;
    const std::vector<double> outside(actual.end() - 4, actual.end());
    EXPECT_EQ(outside, (std::vector<double>{0, 0, 0, lacksAlpha ? 1.0 : 0.0}));
  });
}

TEST_P(ShaderFormats, EveryNormalizedCodeIsTheNearestFloat) {
  const Program program = Program::fromSource(R"(Texture2D texels; SamplerState smooth;
      RWStructuredBuffer<float4> loaded, sampled;
      [numthreads(64, 1, 1)] void main(uint i : SV_DispatchThreadID) {
        const uint2 at = uint2(i % 256, i / 256);
        uint2 size;
        texels.GetDimensions(size.x, size.y);
        loaded[i] = texels[at];
        sampled[i] = texels.SampleLevel(smooth, (at + 0.5) / size, 0);
      })");
  using enum Format;
  for (const Format format : {R8G8B8A8_UNORM, R8G8_SNORM, R16G16_UNORM, R16G16_SNORM, R10G10B10A2_UNORM, B5G6R5_UNORM,
                              B5G5R5A1_UNORM, B4G4R4A4_UNORM, A1B5G5R5_UNORM, X6R10X6G10_UNORM, X4R12X4G12_UNORM}) {
    const FormatInfo& info = formatInfo(format);
    SCOPED_TRACE(info.name);
    // Every channel of texel i holds the low bits of i.
    const uint32_t count = std::max(1U << info.channels[1].bits, 256U);
    std::vector<std::byte> bytes(size_t{count} * info.bytes);
    for (uint32_t i = 0; i < count; ++i) {
      uint32_t word = 0;
      for (const Channel channel : info.channels) word |= i % (1U << channel.bits) << channel.shift;
      std::memcpy(&bytes[size_t{i} * info.bytes], &word, info.bytes);
    }
    const Texture texels(device(), {format, {256, count / 256, 1}});
    texels.write(bytes);
    const Buffer loaded(device(), size_t{count} * 16);
    const Buffer sampled(device(), size_t{count} * 16);
    Kernel(device(), program)
        .bind("texels", texels)
        .bind("smooth", Sampler())
        .bind("loaded", loaded)
        .bind("sampled", sampled)
        .dispatchThreads({count, 1, 1});

    std::vector<float> expected;
    for (uint32_t i = 0; i < count; ++i) {
      for (const Channel& channel : info.channels) {
        const bool isAlpha = &channel == &info.channels[3];
        expected.push_back(channel.bits == 0 ? float(isAlpha) : quotient(info.encoding, channel.bits, i));
      }
    }
    std::vector<float> onHost(expected.size());
    decodeTexels(format, bytes, onHost);
    EXPECT_TRUE(onHost == expected);
    EXPECT_TRUE(loaded.read<float>() == expected);
    // A texture unit's filter keeps sixteen bits.
    const std::vector<float> filtered = sampled.read<float>();
    for (size_t i = 0; i < expected.size(); ++i) ASSERT_NEAR(filtered[i], expected[i], isGpu() ? 0x1p-15 : 0) << i;
  }
}

TEST_P(ShaderFormats, Store) {
  const double edges[] = {NAN, INFINITY, -INFINITY, 0,     -0.0,  1,     -1,     0.5,     -0.5,    127,  128,    -129,
                          256, 1024,     32768,     65504, 65520, 65536, -32769, 0x1p-15, 0x1p-24, 1e-9, 1.0009, 4e9};
  forEachFormat([&](const FormatInfo& info) {
    if (!info.writable) return;
    std::vector<double> values;
    for (const double edge : edges) values.insert(values.end(), 4, edge);
    while (values.size() < size_t{kSize[0]} * kSize[1] * 4)
      values.push_back(uniform(-1, 1) * std::exp2(int(uniform(0, 4)) * 5));
    std::vector<std::byte> bytes(formatInfo(wide(info)).byteCount(kSize));
    encodeTexels(wide(info), values, bytes);
    const Texture from(device(), {wide(info), kSize});
    const Texture to(device(), {info.format, kSize});
    from.write(bytes);
    copy(from, to);

    const std::vector<double> given = valuesOf(from);
    const std::vector<double> expected =
        valuesOf(info.format, kSize, convertTexels(wide(info), info.format, kSize, bytes));
    const std::vector<double> actual = valuesOf(to);
    for (size_t index = 0; index < expected.size(); ++index) {
      // Either code will do for a value within 0.6 of a step from it.
      const int bits = info.channels[index % 4].bits - (info.encoding == Encoding::Snorm ? 1 : 0);
      const bool isNormalized = info.encoding == Encoding::Unorm || info.encoding == Encoding::Snorm;
      if (isNormalized && bits > 0 && std::abs(actual[index] - given[index]) <= 0.6 / (std::exp2(bits) - 1)) continue;
      ASSERT_TRUE(near(actual[index], expected[index], 0)) << "for " << given[index];
    }
  });
}

TEST_P(ShaderFormats, WhiteIsExactlyOne) {
  const Texture white(device(), {Format::R8G8B8A8_UNORM});
  const Buffer rest(device(), 16);
  white.clear({1, 1, 1, 1});
  Kernel(device(), Program::fromSource(R"(Texture2D white; RWStructuredBuffer<float4> rest;
      [numthreads(1, 1, 1)] void main(uint2 id : SV_DispatchThreadID) { rest[0] = 1 - white[id]; })"))
      .bind("white", white)
      .bind("rest", rest)
      .dispatch({1, 1, 1});
  for (const float value : rest.read<float>()) EXPECT_EQ(value, 0);
}

INSTANTIATE_TEST_SUITE_P(Devices, ShaderFormats, OnEachDevice::names(), OnEachDevice::label);

}  // namespace
}  // namespace wavelane
