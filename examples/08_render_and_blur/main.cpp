// A renderer draws triangles into an image, and Wavelane blurs it in the same command buffer. The picture never leaves
// the GPU, until it is read back at the end to be checked.
#include <algorithm>
#include <cmath>
#include <cstdio>

#include "renderer.h"
#include "wavelane/blur.h"
#include "wavelane/vulkan.h"

using namespace wavelane;

namespace {

constexpr int kWidth = Renderer::kSize.width;
constexpr int kHeight = Renderer::kSize.height;
constexpr double kSigma = 2;
constexpr int kRadius = 6;

/// In 8-bit steps, from a blur in double precision.
double largestError(const std::vector<uint8_t>& scene, const std::vector<uint8_t>& blurred) {
  double largest = 0;
  for (int i = 0; i < kWidth * kHeight * 4; ++i) {
    double sum = 0;
    double total = 0;
    for (int dy = -kRadius; dy <= kRadius; ++dy) {
      for (int dx = -kRadius; dx <= kRadius; ++dx) {
        const int x = std::clamp(i / 4 % kWidth + dx, 0, kWidth - 1);
        const int y = std::clamp(i / 4 / kWidth + dy, 0, kHeight - 1);
        const double weight = std::exp(-(dx * dx + dy * dy) / (2 * kSigma * kSigma));
        sum += weight * scene[(y * kWidth + x) * 4 + i % 4];
        total += weight;
      }
    }
    largest = std::max(largest, std::abs(sum / total - blurred[i]));
  }
  return largest;
}

}  // namespace

int main() try {
  const Renderer renderer;
  const Device device = vulkan::adopt({.instance = renderer.instance,
                                       .physicalDevice = renderer.physicalDevice,
                                       .device = renderer.device,
                                       .createInfo = &renderer.deviceInfo,
                                       .queueFamily = 0,
                                       .queue = renderer.queue});
  const TextureShape shape{Format::R8G8B8A8_UNORM, {kWidth, kHeight, 1}};
  const Texture scene = vulkan::wrap(device, renderer.scene, shape);
  const Texture blurred = vulkan::wrap(device, renderer.blurred, shape);
  Blur blur(device, {.sigma = {kSigma, kSigma}});

  for (int frame = 0; frame < 3; ++frame) {
    renderer.beginFrame();
    const vulkan::Recording recording = vulkan::record(device, renderer.commands, [&] { blur.run(scene, blurred); });
    renderer.endFrame();
  }

  const std::vector<uint8_t> before = scene.read<uint8_t>();
  const std::vector<uint8_t> after = blurred.read<uint8_t>();
  const double error = largestError(before, after);
  std::printf("On %s, the blur is within %.2f of a step.\n", device.info().description.c_str(), error);
  return error <= 1 && before != after ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
