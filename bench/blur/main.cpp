// Times wavelane::Blur on a random picture that is already on the device, and prints the median in milliseconds.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <random>

#include "wavelane/blur.h"
#include "wavelane/texels.h"
#include "wavelane/wavelane.h"

using namespace wavelane;

int main(int count, char** words) try {
  if (count != 6) throw InputError("usage: bench_blur DEVICE FORMAT WIDTH HEIGHT RADIUS");
  const auto number = [&](int index) { return static_cast<uint32_t>(std::stoul(words[index])); };
  const Device device(words[1]);
  const TextureShape shape{findFormat(words[2]).value_or(Format::Unknown), {number(3), number(4), 1}};
  const uint32_t radius = number(5);

  std::vector<uint32_t> codes(size_t{shape.size[0]} * shape.size[1]);
  std::ranges::generate(codes, std::mt19937());
  const Texture from(device, shape);
  const Texture to(device, shape);
  from.write(convertTexels(Format::R8G8B8A8_UNORM, shape.format, shape.size, std::as_bytes(std::span(codes))));
  Blur blur(device, {.sigma = {radius / 2.5, radius / 2.5}, .radius = {{radius, radius}}});
  blur.run(from, to);

  // A GPU takes about a second to leave its idle clock.
  const std::chrono::duration<double> warmUp(device.info().name.starts_with("gpu") ? 1 : 0.05);
  for (const auto end = std::chrono::steady_clock::now() + warmUp; std::chrono::steady_clock::now() < end;
       device.finish()) {
    blur.run(from, to);
  }
  std::vector<double> times(11);
  for (double& time : times) time = device.time([&] { blur.run(from, to); });
  std::ranges::sort(times);
  std::printf("%.3f\n", times[times.size() / 2]);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
