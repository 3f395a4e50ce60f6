// Every format and sampler against the interpreter, whether the hardware serves it or code does.
#include <gtest/gtest.h>

#include <cmath>
#include <map>
#include <random>

#include "wavelane/texels.h"
#include "wavelane/wavelane.h"

namespace wavelane {
namespace {

using Bytes = std::vector<std::byte>;
using Floats = std::vector<float>;
constexpr uint32_t kThreads = 64;

Floats randomFloats(size_t count, float low, float high) {
  std::mt19937 random(count);
  Floats values(count);
  for (float& value : values) value = std::uniform_real_distribution(low, high)(random);
  return values;
}

Texture randomTexture(const Device& device, const TextureShape& shape) {
  const Texture texture(device, shape);
  const FormatInfo& format = formatInfo(shape.format);
  std::mt19937 random(1);
  for (uint32_t mip = 0; mip < shape.mips; ++mip) {
    Bytes bytes(shape.mipBytes(mip));
    for (std::byte& byte : bytes) byte = static_cast<std::byte>(random());
    if (format.encoding == Encoding::Float && !format.compressed()) {
      encodeTexels(shape.format, randomFloats(bytes.size() / format.bytes * 4, 0, 1), bytes);
    }
    texture.writeBytes(bytes, mip);
  }
  return texture;
}

Program programFor(const std::string& declarations, const std::string& body) {
  return Program::fromSource(declarations +
                             "StructuredBuffer<float4> inputs; RWStructuredBuffer<float4> outputs;"
                             "[numthreads(64, 1, 1)] void main(uint i : SV_GroupIndex) {"
                             "uint2 p = uint2(i % 8, i / 8); float4 v = inputs[i];" +
                             body + "}");
}

class Textures : public testing::Test {
 protected:
  using Run = std::function<Floats(const Device&)>;

  void expectAlike(const Run& run, float tolerance) const {
    const Floats actual = run(gpu_);
    const Floats expected = run(check_);
    for (size_t i = 0; i < expected.size(); ++i) {
      ASSERT_NEAR(actual.at(i), expected[i], tolerance * std::max(1.0F, std::abs(expected[i]))) << "at " << i;
    }
  }

  static Floats outputsOf(const Device& device, Kernel& kernel, const Floats& inputs) {
    const Buffer outputs(device, kThreads * 16);
    kernel.bind("inputs", Buffer(device, inputs)).bind("outputs", outputs).dispatch({1, 1, 1});
    return outputs.read<float>();
  }

  static std::string texelOf(const FormatInfo& format) {
    return format.encoding == Encoding::UInt ? "uint4" : format.encoding == Encoding::SInt ? "int4" : "float4";
  }

 private:
  const Device gpu_{"gpu", {.cacheFolder = ""}};
  const Device check_{"check", {.onReport = [](const Report&) {}}};
};

TEST_F(Textures, EveryFormatLoads) {
  std::map<std::string, Program> programs;
  for (const FormatInfo& format : allFormats()) {
    SCOPED_TRACE(format.name);
    const std::string texel = texelOf(format);
    if (!programs.contains(texel))
      programs.emplace(texel, programFor("Texture2D<" + texel + "> t;", "outputs[i] = t[p];"));
    const auto run = [&](const Device& device) {
      Kernel kernel(device, programs.at(texel));
      return outputsOf(device, kernel.bind("t", randomTexture(device, {format.format, {8, 6, 1}})),
                       Floats(4 * kThreads));
    };
    expectAlike(run, 1e-6F);
  }
}

TEST_F(Textures, EveryWritableFormatStores) {
  for (const FormatInfo& format : allFormats()) {
    if (!format.writable) continue;
    SCOPED_TRACE(format.name);
    const std::string texel = texelOf(format);
    const Program program = programFor("RWTexture2D<" + texel + "> t; RWBuffer<" + texel + "> b;",
                                       "v *= i < 48 ? 1 : 1 << (i - 46); t[p] = b[i] = (" + texel + ")v;");
    const auto run = [&](const Device& device) {
      const Texture texture(device, {format.format, {8, 8, 1}});
      const Buffer buffer = Buffer(device, kThreads * format.bytes).as(format.format);
      Kernel kernel(device, program);
      outputsOf(device, kernel.bind("t", texture).bind("b", buffer), randomFloats(4 * kThreads, -0.5, 1.5));
      Floats stored(8 * kThreads);
      decodeTexels(format.format, texture.read<std::byte>(), std::span(stored).first(4 * kThreads));
      decodeTexels(format.format, buffer.read<std::byte>(), std::span(stored).last(4 * kThreads));
      return stored;
    };
    // Direct3D lets a UNORM store be 0.6 of a step from its value, so either neighbour will do near the middle.
    const uint32_t bits = format.channels[format.channelCount() == 4 ? 3 : 0].bits;
    const bool rounds = format.encoding == Encoding::Unorm && format.channels[0].bits >= 8;
    expectAlike(run, rounds ? 1.01F / static_cast<float>((1U << bits) - 1) : 0);
  }
}

TEST_F(Textures, EveryKindAndSamplerSamples) {
  const std::pair<const char*, const char*> kUses[] = {
      {"Texture2D", "t.SampleLevel(s, v.xy, v.z, int2(-3, 2))"},
      {"Texture2D", "t.SampleLevel(s, v.xy, 0, int2(i % 5, -1))"},
      {"Texture2D", "t.GatherGreen(s, v.xy, int2(i % 5, -9))"},
      {"Texture2DArray", "t.SampleLevel(s, v.xyz * float3(1, 1, 4), v.w)"},
      {"Texture1DArray", "t.SampleLevel(s, v.xy, v.w)"},
      {"Texture3D", "t.SampleLevel(s, v.xyz, v.w)"},
      {"TextureCube", "t.SampleLevel(s, v.xyz - 0.5, 0)"},
      {"Texture2D", "t.SampleCmpLevelZero(c, v.xy, v.z)"}};
  using enum AddressMode;
  constexpr Filter kPoint = Filter::Point;
  const Sampler kSamplers[] = {
      {.address = {Wrap, Mirror, Clamp}, .comparison = Comparison::Less},
      {kPoint, kPoint, kPoint, {MirrorOnce, Border, Wrap}, Comparison::GreaterEqual},
      {.address = {Border, Border, Border}, .border = {0.1F, 0.2F, 0.3F, 0.4F}, .lodBias = 0.5}};
  // Clear of the texels' edges, where rounding picks the taps.
  Floats places = randomFloats(4 * kThreads, -64, 128);
  for (size_t i = 0; i < places.size(); ++i)
    places[i] = (std::floor(places[i]) + 0.2F * static_cast<float>(1 + i % 4)) / 64;
  for (const auto& [kind, call] : kUses) {
    const Program program = programFor(std::string(kind) + " t; SamplerState s; SamplerComparisonState c;",
                                       std::string("outputs[i] = ") + call + ";");
    const ResourceKind declared = program.reflect().resources[0].kind;
    const uint32_t dimensions = dimensionsOf(declared);
    const TextureShape shape{Format::R32G32_FLOAT,
                             {8, dimensions == 1 ? 1U : 8U, declared == ResourceKind::Texture2D ? 1U : 6U},
                             3,
                             dimensions};
    for (const Sampler& sampler : kSamplers) {
      SCOPED_TRACE(std::string(kind) + " " + call + ", sampler " + std::to_string(&sampler - kSamplers));
      const auto run = [&](const Device& device) {
        Kernel kernel(device, program);
        kernel.bind("t", randomTexture(device, shape)).bind("s", sampler).bind("c", sampler);
        return outputsOf(device, kernel, places);
      };
      // The weights of a filter need have only eight bits.
      expectAlike(run, 0.02F);
    }
  }
}

}  // namespace
}  // namespace wavelane
