#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <optional>
#include <random>
#include <string>

#include "wavelane/texels.h"
#include "wavelane/wavelane.h"

namespace wavelane {

/// Runs a test on each device, and skips `gpu` where there is none.
class OnEachDevice : public testing::TestWithParam<std::string> {
 public:
  static auto names() { return testing::Values("cpu", "check", "gpu"); }
  static std::string label(const testing::TestParamInfo<std::string>& info) { return info.param; }

 protected:
  void SetUp() override {
    const auto isThis = [](const DeviceInfo& info) { return info.name.starts_with("gpu"); };
    if (isGpu() && std::ranges::none_of(Device::list(), isThis)) GTEST_SKIP() << "no Vulkan device";
    device_.emplace(GetParam(), DeviceOptions{.cacheFolder = "", .onReport = [this](const Report& report) {
                                                findings += report.findings.size();
                                                errors += std::ranges::count(report.findings, Severity::Error,
                                                                             &Finding::severity);
                                              }});
  }

  const Device& device() const { return *device_; }
  static bool isGpu() { return GetParam() == "gpu"; }

  double uniform(double low, double high) { return std::uniform_real_distribution(low, high)(random); }

  std::vector<std::byte> randomBytes(size_t count) {
    std::vector<std::byte> bytes(count);
    for (std::byte& byte : bytes) byte = std::byte(random());
    return bytes;
  }

  /// Four numbers for each texel.
  static std::vector<double> valuesOf(Format format, Size3 size, std::span<const std::byte> bytes) {
    const Format decoded = formatInfo(format).decoded;
    std::vector<double> values(size_t{size[0]} * size[1] * size[2] * 4);
    decodeTexels(decoded, convertTexels(format, decoded, size, bytes), values);
    return values;
  }

  static std::vector<double> valuesOf(const Texture& texture, uint32_t mip = 0) {
    return valuesOf(texture.shape().format, texture.shape().mipSize(mip), texture.read<std::byte>(mip));
  }

  std::mt19937 random{1};
  size_t findings = 0;
  size_t errors = 0;

 private:
  std::optional<Device> device_;
};

}  // namespace wavelane
