// An application's device, buffers and command buffers. Our own wrappers of Vulkan play the application.
#include <gmock/gmock.h>

#include <numeric>

#include "runtime/gpu/queue/batch.h"
#include "wavelane/vulkan.h"
#include "wavelane/wavelane.h"

namespace wavelane {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

class Adopted : public testing::Test {
 protected:
  Device adopt(const void* features) const {
    const VkDeviceCreateInfo creation{VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, features};
    return vulkan::adopt(
        {context.ownInstance.get(), context.physical, context.device, &creation, context.queueFamily, context.queue},
        {.cacheFolder = ""});
  }

  static Kernel scaling(const Device& on, const std::string& type = "uint") {
    return {on, Program::fromSource("RWStructuredBuffer<" + type + "> values; uint factor; [numthreads(8, 1, 1)]" +
                                        "void main(uint i : SV_GroupIndex) { values[i] *= factor; }",
                                    {.profile = "cs_6_2", .enable16BitTypes = true})};
  }

  void runCommands() {
    commands.submit();
    ASSERT_TRUE(commands.waitFor(UINT64_MAX));
  }

  gpu::Context context{std::nullopt};
  gpu::Allocator allocator{context};
  gpu::Batch commands{context, allocator};
  const gpu::RawBuffer theirs = allocator.createBuffer(32, gpu::Placement::Staging);
  const std::span<uint32_t> words{reinterpret_cast<uint32_t*>(theirs.mapped), 8};
  const Device device = adopt(nullptr);
};

TEST_F(Adopted, AWrappedBufferIsWorkedOnInPlaceAndWithinItsSize) {
  std::iota(words.begin(), words.end(), 1);
  const Buffer wrapped = vulkan::wrap(device, theirs.handle.get(), 24);
  Kernel kernel = scaling(device);
  kernel.bind("values", wrapped).set("factor", 10U).dispatch({1, 1, 1});
  EXPECT_THAT(wrapped.read<uint32_t>(), ElementsAre(10, 20, 30, 40, 50, 60));

  commands.begin();
  const vulkan::Recording recording = vulkan::record(device, commands.commands(), [&] {
    kernel.bind("values", wrapped.range(4, 8)).set("factor", 2U).dispatch({1, 1, 1});
    kernel.set("factor", 3U).dispatch({1, 1, 1});
    EXPECT_THAT([&] { wrapped.read<uint32_t>(); }, ThrowsMessage<InputError>(HasSubstr("while recording")));
  });
  EXPECT_THAT(words, ElementsAre(10, 20, 30, 40, 50, 60, 7, 8));
  runCommands();
  EXPECT_THAT(words, ElementsAre(10, 120, 180, 40, 50, 60, 7, 8));
}

TEST_F(Adopted, ALargeWriteIsRecorded) {
  std::vector<uint32_t> many(3'000'000);
  std::iota(many.begin(), many.end(), 0);
  const Buffer buffer(device, 4 * many.size());
  commands.begin();
  const vulkan::Recording recording = vulkan::record(device, commands.commands(), [&] { buffer.write(many); });
  runCommands();
  EXPECT_TRUE(buffer.read<uint32_t>() == many);
}

TEST_F(Adopted, WhatIsMadeInARecordingThatNeverRunsStartsAsZeros) {
  const TextureShape shape{Format::R32_UINT, {16, 16, 1}};
  Buffer(device, 1024).clear(7);
  Texture(device, shape).clear({7});
  device.finish();

  std::optional<Buffer> buffer;
  std::optional<Texture> texture;
  commands.begin();
  const vulkan::Recording recording = vulkan::record(device, commands.commands(), [&] {
    buffer.emplace(device, 1024);
    texture.emplace(device, shape);
  });
  EXPECT_THAT(buffer->read<uint32_t>(), Each(0U));
  EXPECT_THAT(texture->read<uint32_t>(), Each(0U));
}

TEST_F(Adopted, OnlyTheFeaturesThatWereEnabledAreUsed) {
  const auto prepare = [](const Device& on) {
    scaling(on, "half").bind("values", Buffer(on, 16)).set("factor", 1U).prepare();
  };
  EXPECT_THAT([&] { prepare(device); }, ThrowsMessage<DeviceError>(HasSubstr("lacks the feature shaderFloat16")));
  VkPhysicalDeviceShaderFloat16Int8Features halves{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_FLOAT16_INT8_FEATURES,
                                                   nullptr, VK_TRUE};
  const VkPhysicalDevice16BitStorageFeatures storage{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_16BIT_STORAGE_FEATURES, &halves,
                                                     VK_TRUE};
  EXPECT_NO_THROW(prepare(adopt(&storage)));
}

}  // namespace
}  // namespace wavelane
