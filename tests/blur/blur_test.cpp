// The blur against its definition, in doubles.
#include "wavelane/blur.h"

#include <gmock/gmock.h>

#include <cmath>

#include "texel/devices.h"

namespace wavelane {
namespace {

using enum Format;
using Picture = std::vector<double>;

Picture blurAxis(const Picture& from, Size3 size, size_t axis, double sigma, int radius) {
  Picture to(from.size());
  for (size_t index = 0; index < to.size(); ++index) {
    std::array at = {int(index / 4 % size[0]), int(index / 4 / size[0])};
    const int centre = at[axis];
    double total = 0;
    for (int tap = -radius; tap <= radius; ++tap) {
      const double weight = tap == 0 ? 1 : std::exp(-tap * tap / (2 * sigma * sigma));
      at[axis] = std::clamp(centre + tap, 0, int(size[axis]) - 1);
      to[index] += weight * from[(size_t{size[0]} * at[1] + at[0]) * 4 + index % 4];
      total += weight;
    }
    to[index] /= total;
  }
  return to;
}

Picture reference(Picture picture, Size3 size, const BlurOptions& options) {
  const auto forEachColour = [&](const auto& change) {
    for (size_t index = 0; index < picture.size(); ++index) {
      if (index % 4 != 3) picture[index] = change(picture[index], options.premultiplied ? 1 : picture[index | 3]);
    }
  };
  forEachColour([&](double c, double alpha) {
    return alpha * (!options.linearLight ? c : c <= 0.04045 ? c / 12.92 : std::pow((c + 0.055) / 1.055, 2.4));
  });
  for (uint32_t step = 0; step < 2 * options.passes; ++step) {
    const double sigma = options.sigma[step % 2];
    picture =
        blurAxis(picture, size, step % 2, sigma, options.radius ? (*options.radius)[step % 2] : std::ceil(3 * sigma));
  }
  forEachColour([&](double c, double alpha) {
    c = alpha == 0 ? 0 : c / alpha;
    return !options.linearLight ? c : c <= 0.0031308 ? c * 12.92 : 1.055 * std::pow(c, 1 / 2.4) - 0.055;
  });
  return picture;
}

class Blurs : public OnEachDevice {
 protected:
  void check(const Texture& from, const BlurOptions& options, double tolerance) {
    const TextureShape& shape = from.shape();
    SCOPED_TRACE(testing::PrintToString(std::tuple(formatInfo(shape.format).name, shape.size, options.sigma)));
    const Texture to(device(), shape);
    Blur(device(), options).run(from, to);
    const Picture expected = reference(valuesOf(from), shape.size, options);
    const Picture actual = valuesOf(to);
    for (size_t index = 0; index < actual.size(); ++index)
      ASSERT_NEAR(actual[index], expected[index], tolerance) << index;
    EXPECT_EQ(errors, 0);
  }

  void check(Format format, Size3 size, const BlurOptions& options) {
    const Texture from(device(), {format, size});
    from.write(convertTexels(R8G8B8A8_UNORM, format, size, randomBytes(formatInfo(R8G8B8A8_UNORM).byteCount(size))));
    check(from, options, formatInfo(format).channels[0].bits == 8 ? 0.51 / 255 : 1e-5);
  }
};

TEST(GaussianWeights, SumToOne) {
  EXPECT_THAT(gaussianWeights(1, 2),
              testing::Pointwise(testing::DoubleNear(5e-5), {0.0545, 0.2442, 0.4026, 0.2442, 0.0545}));
  EXPECT_THAT(gaussianWeights(0, 1), testing::ElementsAre(0, 1, 0));
  EXPECT_THROW(gaussianWeights(NAN, 1), InputError);
}

TEST_P(Blurs, AnySize) {
  for (const Size3& size : {Size3{1, 1, 1}, {2, 3, 1}, {601, 5, 1}, {5, 301, 1}}) check(R8G8B8A8_UNORM, size, {});
}

TEST_P(Blurs, AnyRadius) {
  check(R32G32B32A32_FLOAT, {131, 75, 1}, {.sigma = {2, 2}, .radius = {{5, 5}}});
  check(R32G32B32A32_FLOAT, {37, 29, 1}, {.sigma = {0, 2}});
  check(R32G32B32A32_FLOAT, {71, 43, 1}, {.sigma = {9, 1}, .radius = {{37, 5}}});
  check(R32G32B32A32_FLOAT, {9, 7, 1}, {.sigma = {20, 20}});
  check(R32G32B32A32_FLOAT, {301, 3, 1}, {.sigma = {70, 1}});
}

TEST_P(Blurs, AnyChannels) {
  for (const Format format : {R32_FLOAT, R8G8_UNORM, R16G16B16A16_UNORM}) check(format, {37, 9, 1}, {});
}

TEST_P(Blurs, Options) {
  check(R8G8B8A8_UNORM, {37, 9, 1}, {.passes = 4, .linearLight = true});
  check(R8G8B8A8_UNORM, {37, 9, 1}, {.premultiplied = true});
}

TEST_P(Blurs, DownscalingStaysClose) {
  // A red bar on green.
  std::vector<uint32_t> texels;
  for (size_t index = 0; index < size_t{83} * 9; ++index)
    texels.push_back(index % 83 / 20 == 2 ? 0xff0000ff : 0x0100ff00);
  const Texture from(device(), {R8G8B8A8_UNORM, {83, 9, 1}});
  from.write(texels);
  check(from, {.sigma = {8, 8}, .radius = {{40, 40}}, .downscale = 3, .premultiplied = true}, 3.0 / 255);
}

TEST_P(Blurs, NameWhatTheyRefuse) {
  const Texture picture(device(), {R8_UNORM, {4, 4, 1}});
  Blur blur(device(), {});
  EXPECT_THROW(blur.run(picture, picture), InputError);
  EXPECT_THROW(blur.run(picture, Texture(device(), {R8_UNORM, {4, 5, 1}})), InputError);
  EXPECT_THROW(blur.run(picture, Texture(device(), {R8_UINT, {4, 4, 1}})), InputError);
  EXPECT_THROW(Blur(device(), {.passes = 0}), InputError);
}

INSTANTIATE_TEST_SUITE_P(Devices, Blurs, OnEachDevice::names(), OnEachDevice::label);

}  // namespace
}  // namespace wavelane
