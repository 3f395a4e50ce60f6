// The benchmark's shaders, at small and odd sizes, against plain C++.
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <numeric>

#include "execution/devices.h"

namespace wavelane::execution {
namespace {

using Floats = std::vector<float>;
using Words = std::vector<uint32_t>;

void expectNear(const Floats& actual, const Floats& expected, float tolerance) {
  ASSERT_EQ(actual.size(), expected.size());
  for (size_t i = 0; i < actual.size(); ++i) ASSERT_NEAR(actual[i], expected[i], tolerance) << "at " << i;
}

/// Four channels for each texel.
struct Picture {
  int width = 0;
  int height = 0;
  Floats channels;

  float clamped(int x, int y, int channel) const {
    return channels[(std::clamp(y, 0, height - 1) * width + std::clamp(x, 0, width - 1)) * 4 + channel];
  }

  template <class Function>
  Picture map(Function channelAt) const {
    Picture result{width, height};
    for (int i = 0; i < width * height * 4; ++i)
      result.channels.push_back(channelAt(i / 4 % width, i / 4 / width, i % 4));
    return result;
  }
};

constexpr Format kBytes = Format::R8G8B8A8_UNORM;
constexpr float kHalfStep = 0.6F / 255;

class Benchmarks : public OnEachDevice {
 protected:
  static Kernel load(const std::string& name, std::string_view entryPoint = {}) {
    return {device(), Program::fromFile("bench/jobs/" + name + ".hlsl"), entryPoint};
  }

  static Picture randomPicture(int width, int height, uint32_t seed = 1) {
    Picture picture{width, height};
    for (uint32_t word : randomWords(size_t{4} * width * height, seed))
      picture.channels.push_back(static_cast<float>(word & 255) / 255);
    return picture;
  }

  static Texture upload(const Picture& picture, Format format) {
    Texture texture(device(),
                    {format, {static_cast<uint32_t>(picture.width), static_cast<uint32_t>(picture.height), 1}});
    std::vector<uint8_t> bytes;
    for (float channel : picture.channels) bytes.push_back(static_cast<uint8_t>(std::lround(channel * 255)));
    format == kBytes ? texture.write(bytes) : texture.write(picture.channels);
    return texture;
  }

  static Floats download(const Texture& texture) {
    if (texture.shape().format != kBytes) return texture.read<float>();
    Floats channels;
    for (uint8_t byte : texture.read<uint8_t>()) channels.push_back(static_cast<float>(byte) / 255);
    return channels;
  }

  static void expectBlur(Format format, float tolerance) {
    const Floats weights = {0.02F, 0.05F, 0.08F, 0.12F, 0.15F, 0.16F, 0.14F, 0.13F, 0.07F, 0.05F, 0.03F};
    const std::vector<Number> numbers(weights.begin(), weights.end());
    for (const bool vertical : {false, true}) {
      const Picture picture = vertical ? randomPicture(3, 263) : randomPicture(263, 3);
      const Texture input = upload(picture, format);
      const Texture output(device(), input.shape());
      Kernel kernel = load("blur", vertical ? "Vertical" : "Horizontal");
      kernel.set("gWeights", numbers).set("gSize", {picture.width, picture.height});
      kernel.bind("gInput", input).bind("gOutput", output).dispatchThreads(input.shape().size);
      const Picture expected = picture.map([&](int x, int y, int channel) {
        float sum = 0;
        for (int i = -5; i <= 5; ++i)
          sum += weights[i + 5] * picture.clamped(x + (vertical ? 0 : i), y + (vertical ? i : 0), channel);
        return sum;
      });
      expectNear(download(output), expected.channels, tolerance);
    }
  }
};

TEST_P(Benchmarks, AddStructs) {
  const Floats a = randomFloats(5 * 77, 1);
  Floats b = randomFloats(5 * 77, 2);
  const Buffer sum(device(), 20 * 77);
  load("add_structs")
      .bind("gA", Buffer(device(), a))
      .bind("gB", Buffer(device(), b))
      .bind("gSum", sum)
      .dispatchThreads({77, 1, 1});
  std::ranges::transform(a, b, b.begin(), std::plus());
  EXPECT_EQ(sum.read<float>(), b);
}

TEST_P(Benchmarks, AddTextures) {
  const Picture a = randomPicture(37, 19, 1);
  const Picture b = randomPicture(37, 19, 2);
  const Texture sum(device(), {kBytes, {37, 19, 1}});
  load("add_textures")
      .bind("gA", upload(a, kBytes))
      .bind("gB", upload(b, kBytes))
      .bind("gSum", sum)
      .dispatchThreads({37, 19, 1});
  const Picture expected =
      a.map([&](int x, int y, int c) { return std::min(a.clamped(x, y, c) + b.clamped(x, y, c), 1.0F); });
  expectNear(download(sum), expected.channels, 1e-6F);
}

TEST_P(Benchmarks, Bitonic) {
  Words keys = randomWords(3 * 512);
  const Buffer sorted(device(), keys.size() * 4);
  load("bitonic").bind("gKeys", Buffer(device(), keys)).bind("gSorted", sorted).dispatch({3, 1, 1});
  for (auto run = keys.begin(); run != keys.end(); run += 512) std::sort(run, run + 512);
  EXPECT_EQ(sorted.read<uint32_t>(), keys);
}

TEST_P(Benchmarks, Blur32) { expectBlur(Format::R32G32B32A32_FLOAT, 1e-6F); }

TEST_P(Benchmarks, Blur8) { expectBlur(kBytes, kHalfStep); }

TEST_P(Benchmarks, Histogram) {
  const Picture picture = randomPicture(41, 23);
  const Buffer bins(device(), 256 * 4);
  load("histogram").bind("gInput", upload(picture, kBytes)).bind("gBins", bins).dispatch({3, 2, 1});
  // The threads past the picture's edge read black.
  Words expected(256);
  expected[0] = 48 * 32 - 41 * 23;
  for (int i = 0; i < 41 * 23; ++i) {
    const auto byte = [&](int channel) { return std::lround(picture.channels[4 * i + channel] * 255); };
    ++expected[(2 * byte(0) + 5 * byte(1) + byte(2)) / 8];
  }
  EXPECT_EQ(bins.read<uint32_t>(), expected);
}

TEST_P(Benchmarks, Mandelbrot) {
  // So few steps that rounding cannot change a count, unless a point lands on the circle itself.
  constexpr uint32_t kWidth = 40, kLimit = 9;
  const Buffer steps(device(), kWidth * kWidth * 4);
  load("mandelbrot").bind("gSteps", steps).set("gWidth", kWidth).set("gLimit", kLimit).dispatch({5, 5, 1});
  const Words actual = steps.read<uint32_t>();
  for (uint32_t i = 0; i < actual.size(); ++i) {
    const uint32_t row = i / kWidth;
    const std::complex<double> c(i % kWidth * 3.0 / kWidth - 2, row * 3.0 / kWidth - 1.5);
    const auto countWithin = [&](double limit) {
      uint32_t n = 0;
      for (std::complex<double> z; n < kLimit && std::norm(z) <= limit; ++n) z = z * z + c;
      return n;
    };
    ASSERT_THAT(actual[i], testing::AllOf(testing::Ge(countWithin(3.999)), testing::Le(countWithin(4.001))))
        << "at " << i;
  }
}

TEST_P(Benchmarks, Matmul) {
  constexpr uint32_t kOrder = 48;
  const Floats a = randomFloats(kOrder * kOrder, 1);
  const Floats b = randomFloats(kOrder * kOrder, 2);
  const Buffer product(device(), a.size() * 4);
  load("matmul")
      .bind("gA", Buffer(device(), a))
      .bind("gB", Buffer(device(), b))
      .bind("gC", product)
      .set("gOrder", kOrder)
      .dispatch({3, 3, 1});
  Floats expected(a.size());
  for (size_t i = 0; i < a.size(); ++i) {
    for (size_t k = 0; k < kOrder; ++k) expected[i] += a[i / kOrder * kOrder + k] * b[k * kOrder + i % kOrder];
  }
  expectNear(product.read<float>(), expected, 1e-4F);
}

TEST_P(Benchmarks, Nbody) {
  constexpr size_t kCount = 200;
  const Floats bodies = randomFloats(4 * kCount);
  const Buffer acceleration(device(), 16 * kCount);
  load("nbody")
      .bind("gBodies", Buffer(device(), bodies))
      .bind("gAcceleration", acceleration)
      .set("gCount", kCount)
      .dispatch({2, 1, 1});
  Floats expected(4 * kCount);
  for (size_t i = 0; i < 4 * kCount; i += 4) {
    for (size_t j = 0; j < 4 * kCount; j += 4) {
      const auto along = [&](size_t axis) { return bodies[j + axis] - bodies[i + axis]; };
      const float pull =
          bodies[j + 3] * std::pow(along(0) * along(0) + along(1) * along(1) + along(2) * along(2) + 0.01F, -1.5F);
      for (size_t axis = 0; axis < 3; ++axis) expected[i + axis] += along(axis) * pull;
    }
  }
  expectNear(acceleration.read<float>(), expected, 2e-3F);
}

TEST_P(Benchmarks, Particles) {
  using Particle = std::array<float, 8>;
  constexpr uint32_t kCount = 3 * 64;
  const Floats before = randomFloats(8 * kCount);
  const Buffer old(device(), before);
  const Buffer alive(device(), before.size() * 4);
  old.setCounter(kCount);
  load("particles").bind("gOld", old).bind("gNew", alive).set("gStep", 0.25).dispatch({3, 1, 1});
  std::vector<Particle> expected;
  for (Particle p : old.read<Particle>()) {
    p[5] -= 9.81F / 4;
    for (size_t axis = 0; axis < 4; ++axis) p[axis] += (axis < 3 ? p[4 + axis] : -1) / 4;
    if (p[3] > 0) expected.push_back(p);
  }
  EXPECT_EQ(old.counter(), 0U);
  ASSERT_EQ(alive.counter(), expected.size());
  std::vector<Particle> actual = alive.read<Particle>();
  actual.resize(expected.size());
  for (std::vector<Particle>* list : {&actual, &expected})
    std::ranges::sort(*list, {}, [](const Particle& p) { return p[7]; });
  for (size_t i = 0; i < actual.size(); ++i)
    ASSERT_THAT(actual[i], testing::Pointwise(testing::FloatNear(1e-6F), expected[i]));
}

TEST_P(Benchmarks, Reduce) {
  const Floats values = randomFloats(1000);
  const Buffer sums(device(), 4 * 4);
  load("reduce").bind("gValues", Buffer(device(), values)).bind("gSums", sums).dispatch({4, 1, 1});
  Floats expected(4);
  for (size_t i = 0; i < values.size(); ++i) expected[i / 256] += values[i];
  expectNear(sums.read<float>(), expected, 1e-3F);
}

TEST_P(Benchmarks, Resample) {
  const Picture picture = randomPicture(29, 21);
  const Texture output(device(), {kBytes, {29, 21, 1}});
  Kernel kernel = load("resample");
  kernel.set("gTexel", {1.0 / 29, 1.0 / 21}).set("gRotation", {1.1, 0.4});
  kernel.bind("gInput", upload(picture, kBytes))
      .bind("gLinear", Sampler{})
      .bind("gOutput", output)
      .dispatchThreads({29, 21, 1});
  const Picture expected = picture.map([&](int x, int y, int channel) {
    const std::complex<float> turned =
        std::complex((x + 0.5F) / 29 - 0.5F, (y + 0.5F) / 21 - 0.5F) * std::complex(1.1F, 0.4F);
    const float u = (turned.real() + 0.5F) * 29 - 0.5F, v = (turned.imag() + 0.5F) * 21 - 0.5F;
    const int left = static_cast<int>(std::floor(u)), top = static_cast<int>(std::floor(v));
    const auto row = [&](int at) {
      return std::lerp(picture.clamped(left, at, channel), picture.clamped(left + 1, at, channel), u - std::floor(u));
    };
    return std::lerp(row(top), row(top + 1), v - std::floor(v));
  });
  // A filter's weights need have only eight bits.
  expectNear(download(output), expected.channels, 2.0F / 256 + kHalfStep);
}

TEST_P(Benchmarks, Scan) {
  Words values = randomWords(700);
  const Buffer prefix(device(), values.size() * 4);
  load("scan").bind("gValues", Buffer(device(), values)).bind("gPrefix", prefix).dispatch({3, 1, 1});
  for (size_t i = 0; i < values.size(); ++i) values[i] += i % 256 != 0 ? values[i - 1] : 0;
  EXPECT_EQ(prefix.read<uint32_t>(), values);
}

INSTANTIATE_TEST_SUITE_P(, Benchmarks, testing::ValuesIn(kTargets), nameOfTarget);

}  // namespace
}  // namespace wavelane::execution
