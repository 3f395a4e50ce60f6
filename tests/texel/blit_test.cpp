// Blits against the formula of Vulkan's "Image Copies with Scaling", in doubles.
#include "texel/blit.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <vector>

#include "wavelane/texels.h"

namespace wavelane::texel {
namespace {

using enum Format;

std::vector<double> valuesOf(const Surface& tight) {
  const FormatInfo& format = formatInfo(tight.format);
  std::vector<double> values(size_t{tight.size[0]} * tight.size[1] * tight.size[2] * 4);
  decodeTexels(format.decoded,
               convertTexels(tight.format, format.decoded, tight.size, {tight.data, format.byteCount(tight.size)}),
               values);
  return values;
}

double expectedAt(const Blit& blit, const std::vector<double>& source, Size3 texel, size_t channel) {
  double sum = 0;
  for (unsigned corner = 0; corner < 8; ++corner) {
    double weight = 1;
    size_t index = 0;
    for (const size_t axis : {2, 1, 0}) {
      const auto [begin, end] = blit.stretches[axis];
      double position = (texel[axis] + 0.5) * (end - begin) / blit.to.size[axis] + begin;
      position = blit.filter == Filter::Linear ? position - 0.5 : std::floor(position);
      const double tap = std::floor(position) + (corner >> axis & 1);
      weight *= 1 - std::abs(tap - position);
      index = index * blit.from.size[axis] + static_cast<size_t>(std::clamp(tap, 0.0, blit.from.size[axis] - 1.0));
    }
    sum += weight * source[index * 4 + channel];
  }
  return sum;
}

TEST(Blits, FollowTheFormula) {
  struct Case {
    Format from;
    Format to;
    double tolerance;
  };
  constexpr Case kCases[] = {{B8G8R8A8_UNORM, B8G8R8A8_UNORM, 0.51 / 255},
                             {B8G8R8A8_UNORM, R32G32B32A32_FLOAT, 1e-6},
                             {R8G8B8A8_UNORM_SRGB, R16G16B16A16_UNORM, 1e-5},
                             {R8G8_SNORM, R32G32B32A32_FLOAT, 1e-6},
                             {BC3_UNORM, R32G32B32A32_FLOAT, 1e-6}};
  std::mt19937 random(1);
  const auto upTo = [&](uint32_t most) { return static_cast<uint32_t>(random() % (most + 1)); };
  for (size_t round = 0; round < 200; ++round) {
    const auto [from, to, tolerance] = kCases[round % std::size(kCases)];
    const Size3 fromSize = {1 + upTo(13), 1 + upTo(13), 1 + upTo(2)};
    const Size3 toSize = {1 + upTo(9), 1 + upTo(9), 1 + upTo(2)};
    std::vector<std::byte> fromBytes(formatInfo(from).byteCount(fromSize));
    std::vector<std::byte> toBytes(formatInfo(to).byteCount(toSize));
    std::ranges::generate(fromBytes, [&] { return std::byte(random()); });
    Blit blit = {.from = Surface::tight(from, fromSize, fromBytes.data()),
                 .filter = round % 2 == 0 ? Filter::Point : Filter::Linear,
                 .to = Surface::tight(to, toSize, toBytes.data())};
    for (size_t axis = 0; axis < 3; ++axis)
      blit.stretches[axis] = {double(upTo(fromSize[axis])), double(upTo(fromSize[axis]))};
    blit.run();

    const std::vector<double> source = valuesOf(blit.from);
    const std::vector<double> actual = valuesOf(blit.to);
    for (uint32_t index = 0; index < actual.size(); ++index) {
      const uint32_t number = index / 4;
      const Size3 texel = {number % toSize[0], number / toSize[0] % toSize[1], number / toSize[0] / toSize[1]};
      ASSERT_NEAR(actual[index], expectedAt(blit, source, texel, index % 4), tolerance) << "round " << round;
    }
  }
}

TEST(Blits, KeepInfinitiesAndEveryBitOfAnInteger) {
  const auto blitted = [](Format from, Format to, auto texels) {
    decltype(texels) result(4);
    Blit{Surface::tight(from, {2, 1, 1}, reinterpret_cast<std::byte*>(texels.data())),
         {{{0, 2}, {0, 1}, {0, 1}}},
         Filter::Linear,
         Surface::tight(to, {4, 1, 1}, reinterpret_cast<std::byte*>(result.data()))}
        .run();
    return result;
  };
  EXPECT_EQ(blitted(R32_FLOAT, R32_FLOAT, std::vector<float>{1, INFINITY}),
            (std::vector<float>{1, INFINITY, INFINITY, INFINITY}));
  EXPECT_EQ(blitted(R32_UINT, R32_SINT, std::vector<uint32_t>{0x7654321F, 0xFFFFFFFF}),
            (std::vector<uint32_t>{0x7654321F, 0x7654321F, 0x7FFFFFFF, 0x7FFFFFFF}));
}

}  // namespace
}  // namespace wavelane::texel
