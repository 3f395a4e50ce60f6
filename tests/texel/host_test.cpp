// Expected values are worked out by hand from the Direct3D 11.3 Functional Specification, unless a test says otherwise.
#include <gmock/gmock.h>

#include <cmath>
#include <cstring>
#include <random>

#include "wavelane/error.h"
#include "wavelane/texels.h"

namespace wavelane {
namespace {

using enum Format;
using Rgba = std::array<float, 4>;
using Bytes = std::vector<std::byte>;
using testing::ElementsAre;

Bytes bytesOf(uint64_t bits, size_t count) {
  Bytes bytes(count);
  std::memcpy(bytes.data(), &bits, std::min(count, sizeof(bits)));
  return bytes;
}

struct Case {
  Format format;
  uint64_t bits;
  Rgba rgba;
};

TEST(Formats, AreFoundByName) {
  EXPECT_EQ(findFormat("dxgi_format_r8g8b8a8_unorm"), R8G8B8A8_UNORM);
  EXPECT_EQ(findFormat("RGBA8"), std::nullopt);
  EXPECT_EQ(findFormat(Encoding::Unorm, 8, 4), R8G8B8A8_UNORM);
  EXPECT_EQ(findFormat(Encoding::Unorm, 8, 3), std::nullopt);
  EXPECT_THROW(formatInfo(Unknown), InputError);
  for (const FormatInfo& info : allFormats()) EXPECT_EQ(findFormat(info.name), info.format);
}

TEST(Formats, KnowTheirSizes) {
  EXPECT_EQ(formatInfo(B8G8R8X8_UNORM).byteCount({3, 2, 2}), 48);
  EXPECT_EQ(formatInfo(BC1_UNORM).byteCount({5, 1, 1}), 16);
  EXPECT_EQ(mipSize(ResourceKind::Texture2DArray, {5, 1, 6}, 1), (Size3{2, 1, 6}));
  EXPECT_EQ(fullMipCount(ResourceKind::Texture3D, {5, 1, 16}), 5);
}

TEST(Texels, Decode) {
  const Case cases[] = {
      {R8G8B8A8_UNORM, 0xff003380, {128.0F / 255, 0.2F, 0, 1}},
      {B8G8R8X8_UNORM, 0x00ff3300, {1, 0.2F, 0, 1}},
      {R8G8B8A8_UNORM_SRGB, 0x33ff0abc, {0.5028865F, 0.0030352698F, 1, 0.2F}},
      {R8G8B8A8_SNORM, 0x407f8180, {-1, -1, 1, 64.0F / 127}},
      {R16G16_SINT, 0x7fff8000, {-32768, 32767, 0, 1}},
      {A8_UNORM, 0x33, {0, 0, 0, 0.2F}},
      {R10G10B10A2_UNORM, 0x555003ff, {1, 0, 341.0F / 1023, 1.0F / 3}},
      {B5G6R5_UNORM, 0xf820, {1, 1.0F / 63, 0, 1}},
      {B5G5R5A1_UNORM, 0x801f, {0, 0, 1, 1}},
      {B4G4R4A4_UNORM, 0x3f05, {1, 0, 1.0F / 3, 0.2F}},
      {A4B4G4R4_UNORM, 0xf053, {1, 0, 1.0F / 3, 0.2F}},
      {A1R5G5B5_UNORM, 0xf801, {0, 0, 1, 1}},
      {B10G10R10A2_UINT, 1 | 2 << 10 | 3 << 20 | 2U << 30, {3, 2, 1, 2}},
      {X6R10X6G10_UNORM, 0x557f'ffc0, {1, 341.0F / 1023, 0, 1}},
      {R16G16B16A16_FLOAT, 0xfc00'7bff'0001'3c00, {1, 0x1p-24F, 65504, -INFINITY}},
      {R11G11B10_FLOAT, 0x3c0 | 1 << 11 | 0x3dfU << 22, {1, 0x1p-20F, 64512, 1}},
      {R9G9B9E5_SHAREDEXP, 256 | 1 << 9 | 511 << 18 | 16U << 27, {1, 0x1p-8F, 511.0F / 256, 1}},
  };
  for (const auto& [format, bits, expected] : cases) {
    Rgba rgba;
    decodeTexels(format, bytesOf(bits, formatInfo(format).bytes), rgba);
    EXPECT_THAT(rgba, testing::Pointwise(testing::FloatEq(), expected)) << formatInfo(format).name;
  }
}

TEST(Texels, Encode) {
  const Case cases[] = {
      {R8G8B8A8_UNORM, 0x80ff0000, {NAN, -1, 2, 0.5F}},
      {R8G8B8A8_SNORM, 0xc07f8100, {NAN, -2, 2, -0.5F}},
      {R8G8B8A8_UNORM_SRGB, 0x80ff0abc, {0.5F, 0.003F, 7, 0.5F}},
      {R8G8B8A8_UINT, 0x00ff0007, {7, -3, 300, NAN}},
      {R8G8_SINT, 0x7f80, {-200, 200}},
      {R10G10B10A2_UINT, 0xc05003ff, {5000, 0, 5, 4}},
      {R16G16B16A16_FLOAT, 0x7c00'7bff'0001'3c00, {1.0009F, 0x1.fp-24F, 1e9F, INFINITY}},
      {R11G11B10_FLOAT, 0x7bf << 11 | 0x1e0U << 22, {-5, 1e9F, 1.03F}},
      {R11G11B10_FLOAT, 0x7e0 | 0x7c0 << 11, {-NAN, INFINITY, -INFINITY}},
      {R9G9B9E5_SHAREDEXP, 256 | 64 << 9 | 17U << 27, {1.9999F, 0.5F, -1}},
  };
  for (const auto& [format, expected, rgba] : cases) {
    Bytes texel(formatInfo(format).bytes);
    encodeTexels(format, rgba, texel);
    EXPECT_EQ(texel, bytesOf(expected, texel.size())) << formatInfo(format).name;
  }
}

TEST(Texels, KeepTheirValuesThroughEncoding) {
  constexpr size_t kCount = 700;
  std::mt19937 random(1);
  for (const FormatInfo& info : allFormats()) {
    if (info.compressed()) continue;
    Bytes texels(kCount * info.bytes);
    for (std::byte& byte : texels) byte = std::byte(random());
    std::vector<double> first(kCount * 4);
    std::vector<double> second(kCount * 4);
    decodeTexels(info.format, texels, first);
    encodeTexels(info.format, first, texels);
    decodeTexels(info.format, texels, second);
    EXPECT_TRUE(std::ranges::equal(first, second, [](double a, double b) { return a == b || (a != a && b != b); }))
        << info.name;
  }
}

TEST(Texels, TakeTheNearestSrgbCode) {
  for (int code = 0; code < 255; ++code) {
    // By the curve of IEC 61966-2-1, just either side of the middle between two codes.
    const auto lightAt = [&](double part) {
      const double stored = (code + part) / 255;
      return stored <= 0.04045 ? stored / 12.92 : std::pow((stored + 0.055) / 1.055, 2.4);
    };
    const std::array<double, 4> rgba = {lightAt(0.499), lightAt(0.501), lightAt(0), 0};
    Bytes texel(4);
    encodeTexels(R8G8B8A8_UNORM_SRGB, rgba, texel);
    EXPECT_EQ(texel, bytesOf(code | (code + 1) << 8 | code << 16, 4)) << code;
  }
}

TEST(Texels, RefuseTheWrongSize) {
  Rgba rgba;
  EXPECT_THROW(decodeTexels(R8G8_UNORM, Bytes(3), rgba), InputError);
  EXPECT_THROW(convertTexels(BC1_UNORM, R8_UNORM, {5, 4, 1}, Bytes(8)), InputError);
  EXPECT_THROW(convertTexels(R8_UNORM, BC4_UNORM, {4, 4, 1}, Bytes(16)), InputError);
}

/// The first row of a block, as 8-bit codes.
std::vector<int> firstRow(Format format, uint64_t low, uint64_t high, size_t channel) {
  const uint64_t block[] = {low, high};
  const FormatInfo& info = formatInfo(format);
  const Bytes texels = convertTexels(format, R32G32B32A32_FLOAT, {info.blockWidth, 1, 1},
                                     std::as_bytes(std::span(block)).first(info.bytes));
  std::vector<int> row;
  for (size_t x = 0; x < info.blockWidth; ++x) {
    float value = 0;
    std::memcpy(&value, &texels[(x * 4 + channel) * sizeof(float)], sizeof(float));
    row.push_back(static_cast<int>(std::lround(value * (info.encoding == Encoding::Snorm ? 127 : 255))));
  }
  return row;
}

TEST(Blocks, Bc1ToBc5) {
  constexpr uint64_t kRedToBlack = 0xe4'0000'f800;
  constexpr uint64_t kBlackToRed = 0xe4'f800'0000;
  constexpr uint64_t kRampCodes = uint64_t{1 | 2 << 3 | 6 << 6 | 7 << 9} << 16;
  EXPECT_THAT(firstRow(BC1_UNORM, kRedToBlack, 0, 0), ElementsAre(255, 0, 170, 85));
  EXPECT_THAT(firstRow(BC1_UNORM, kBlackToRed, 0, 0), ElementsAre(0, 255, 128, 0));
  EXPECT_THAT(firstRow(BC1_UNORM, kBlackToRed, 0, 3), ElementsAre(255, 255, 255, 0));
  EXPECT_THAT(firstRow(BC2_UNORM, 0xf810, kBlackToRed, 0), ElementsAre(0, 255, 85, 170));
  EXPECT_THAT(firstRow(BC2_UNORM, 0xf810, kBlackToRed, 3), ElementsAre(0, 17, 136, 255));
  EXPECT_THAT(firstRow(BC3_UNORM, kRampCodes | 0x0046, 0, 3), ElementsAre(0, 60, 20, 10));
  EXPECT_THAT(firstRow(BC4_UNORM, kRampCodes | 0x3c0a, 0, 0), ElementsAre(60, 20, 0, 255));
  EXPECT_THAT(firstRow(BC5_SNORM, 0, kRampCodes | 0x1780, 1), ElementsAre(23, -97, -127, 127));
  EXPECT_THAT(firstRow(R8G8_B8G8_UNORM, 0x04030201, 0, 1), ElementsAre(2, 4));
  EXPECT_THAT(firstRow(G8R8_G8B8_UNORM, 0x04030201, 0, 0), ElementsAre(2, 2));
}

TEST(Blocks, Bc6h) {
  // Mode 3, whose red runs from 0 to the code below; the first texel has index 0 and the second 15.
  const auto secondRed = [](Format format, uint64_t code) {
    const uint64_t block[] = {3 | code << 35, 0xf0};
    std::array<uint16_t, 8> halves;
    decompress(format, {2, 1, 1}, std::as_bytes(std::span(block)), std::as_writable_bytes(std::span(halves)));
    EXPECT_THAT(std::span(halves).first(4), ElementsAre(0, 0, 0, 0x3c00));
    return halves[4];
  };
  EXPECT_EQ(secondRed(BC6H_UF16, 1023), 0x7bff);
  EXPECT_EQ(secondRed(BC6H_UF16, 495), 0x3c00);
  EXPECT_EQ(secondRed(BC6H_SF16, 512), 0xfbff);
  EXPECT_EQ(secondRed(BC6H_SF16, 1023), 0x805d);
}

TEST(Blocks, Bc7AgreesWithPillow) {
  // Random blocks of all eight modes. The hash (FNV-1a) is that of Pillow's decoding of them.
  Bytes blocks;
  uint32_t state = 1;
  for (size_t index = 0; index < 65536; ++index) {
    state = state * 1664525 + 1013904223;
    blocks.push_back(std::byte(index % 16 == 0 ? (state >> 24 | 1) << (index / 16 % 8) : state >> 24));
  }
  uint32_t hash = 2166136261;
  for (const std::byte byte : convertTexels(BC7_UNORM, R8G8B8A8_UNORM, {256, 256, 1}, blocks)) {
    hash = (hash ^ std::to_integer<uint32_t>(byte)) * 16777619;
  }
  EXPECT_EQ(hash, 0xed168b12);
}

TEST(Downsample, WeighsByArea) {
  const float from[] = {10, 20, 30, 40, 50, 30, 40, 50, 60, 70};
  float to[2];
  downsample(R32_FLOAT, {5, 1, 2}, std::as_bytes(std::span(from)), {2, 1, 1}, std::as_writable_bytes(std::span(to)));
  EXPECT_THAT(to, ElementsAre(28, 52));
}

TEST(Downsample, AveragesTheLightOfSrgb) {
  Bytes to(4);
  downsample(R8G8B8A8_UNORM_SRGB, {2, 1, 1}, bytesOf(0xffffffff, 8), {1, 1, 1}, to);
  EXPECT_EQ(to, bytesOf(0x80bcbcbc, 4));
}

}  // namespace
}  // namespace wavelane
