// Other drivers than the one at hand: its functions are made to fail, and its limits and features are lowered.
#include <gmock/gmock.h>

#include "job/results.h"
#include "runtime/gpu/gpu_backend.h"
#include "runtime/state.h"

namespace wavelane {
namespace {

using gpu::Api;
using testing::Each;
using testing::HasSubstr;
using testing::ThrowsMessage;

Device openAltered(const std::function<void(gpu::Context&)>& alter) {
  auto context = std::make_unique<gpu::Context>(std::nullopt);
  alter(*context);
  auto backend = std::make_unique<gpu::Backend>(std::move(context), DeviceOptions{});
  return Device(std::make_shared<runtime::DeviceState>(DeviceOptions{}, std::move(backend)));
}

Program programOf(const std::string& declarations, const std::string& body) {
  return Program::fromSource("RWStructuredBuffer<uint> o;" + declarations +
                                 "[numthreads(8, 1, 1)] void main(uint i : SV_GroupIndex) {" + body + "}",
                             {.profile = "cs_6_6"});
}

/// The call that fails is the one that takes this to zero.
int callsToFailure = 0;

template <auto function, class Pointer = std::remove_reference_t<decltype(std::declval<Api>().*function)>>
struct Fallible;

template <auto function, class... Arguments>
struct Fallible<function, VkResult (*)(Arguments...)> {
  static inline VkResult (*real)(Arguments...) = nullptr;
  static VkResult call(Arguments... arguments) {
    return --callsToFailure == 0 ? VK_ERROR_OUT_OF_DEVICE_MEMORY : real(arguments...);
  }
};

template <auto... functions>
void makeFallible(Api& api) {
  ((Fallible<functions>::real = std::exchange(api.*functions, Fallible<functions>::call)), ...);
}

void makeAllFallible(gpu::Context& context) {
  makeFallible<&Api::AllocateMemory, &Api::MapMemory, &Api::CreateBuffer, &Api::CreateBufferView, &Api::CreateImage,
               &Api::CreateImageView, &Api::BindBufferMemory, &Api::BindImageMemory, &Api::CreateSampler,
               &Api::CreateFence, &Api::CreateCommandPool, &Api::AllocateCommandBuffers, &Api::BeginCommandBuffer,
               &Api::EndCommandBuffer, &Api::ResetCommandPool, &Api::ResetFences, &Api::CreateDescriptorPool,
               &Api::AllocateDescriptorSets, &Api::CreateDescriptorSetLayout, &Api::CreatePipelineLayout,
               &Api::CreatePipelineCache, &Api::CreateShaderModule, &Api::CreateComputePipelines, &Api::QueueSubmit>(
      context.api);
}

/// Uses every kind of object, and gives 1 + 20 + 300 in each thread.
std::vector<uint32_t> useEverything(const Device& device) {
  static const Program kProgram = programOf("Texture2D<float> t; SamplerState s; Buffer<uint> b; uint c;",
                                            "o[i] += t.SampleLevel(s, 0.5, 0) + b[i] + c;");
  const Texture texture(device, {Format::R32_FLOAT, {2, 2, 1}});
  texture.clear({1});
  const Buffer output(device, 8 * 4);
  Kernel kernel(device, kProgram);
  kernel.bind("t", texture).bind("s", Sampler{}).bind("b", Buffer(device, std::vector(8, 20U))).set("c", 300U);
  kernel.bind("o", output).dispatch({1, 1, 1});
  return output.read<uint32_t>();
}

TEST(Drivers, AnyCallMayRunOutOfMemory) {
  int failing = 1;
  for (callsToFailure = 0; callsToFailure <= 0; ++failing) {
    SCOPED_TRACE(failing);
    const Device device = openAltered(makeAllFallible);
    callsToFailure = failing;
    try {
      EXPECT_THAT(useEverything(device), Each(321U));
      continue;
    } catch (const DeviceError& error) {
      EXPECT_THAT(error.what(), HasSubstr("the GPU ran out of memory"));
    }
    try {
      EXPECT_THAT(useEverything(device), Each(321U));
    } catch (const DeviceError& error) {
      EXPECT_THAT(error.what(), HasSubstr("must be opened again"));
    }
  }
  EXPECT_GT(failing, 24);
}

TEST(Drivers, ALostDeviceIsAnErrorFromThenOn) {
  static PFN_vkWaitForFences wait = nullptr;
  const Device device = openAltered([](gpu::Context& context) {
    wait = std::exchange(context.api.WaitForFences,
                         [](VkDevice on, uint32_t count, const VkFence* fences, VkBool32 all, uint64_t) {
                           wait(on, count, fences, all, UINT64_MAX);
                           return VK_ERROR_DEVICE_LOST;
                         });
  });
  for (int turn = 0; turn < 2; ++turn) {
    EXPECT_THAT([&] { useEverything(device); }, ThrowsMessage<DeviceError>(HasSubstr("the GPU was lost")));
  }
}

TEST(Drivers, TheLeastThatVulkanAllowsGivesTheSameResults) {
  const Device device = openAltered([](gpu::Context& context) {
    VkPhysicalDeviceLimits& limits = context.properties.core.limits;
    limits.minStorageBufferOffsetAlignment = limits.minTexelBufferOffsetAlignment = 256;
    limits.subTexelPrecisionBits = 4;
    limits.maxSamplerAllocationCount = 0;  // So a texture unit cannot have been used.
    context.features = {};
  });
  EXPECT_THAT(useEverything(device), Each(321U));

  const Buffer buffer(device, 64 * 4);
  Kernel kernel(device, programOf("RWStructuredBuffer<uint> p;", "o[i] = 1; p[i] = 2;"));
  kernel.bind("o", buffer.range(16, 8)).bind("p", buffer.range(24, 4)).dispatch({1, 1, 1});
  EXPECT_THAT(buffer.range(12, 20).read<uint32_t>(), testing::ElementsAre(0, 1, 1, 2, 0));
  EXPECT_THAT([&] { kernel.bind("p", buffer).dispatch({1, 1, 1}); },
              ThrowsMessage<DeviceError>(HasSubstr("overlapping views")));
}

void callItNvidia(gpu::Context& context) { context.properties.of12.driverID = VK_DRIVER_ID_NVIDIA_PROPRIETARY; }

void callItLavapipe(gpu::Context& context) { context.properties.of12.driverID = VK_DRIVER_ID_MESA_LLVMPIPE; }

TEST(Drivers, NestingThatLavapipeWouldRunWronglyIsRefused) {
  const Device device = openAltered(callItLavapipe);
  const auto runChain = [&](uint32_t length) {
    std::string chain = "uint n = i * 11 + o[i];";
    for (uint32_t k = 0; k < length; ++k)
      chain += "[branch] if (n == " + std::to_string(k) + ") InterlockedAdd(o[i], " + std::to_string(k) + "); else ";
    const Buffer out(device, 8 * sizeof(uint32_t));
    Kernel(device, programOf("", chain + ";")).bind("o", out).dispatch({1, 1, 1});
    return out.read<uint32_t>();
  };
  EXPECT_THAT(runChain(78), testing::ElementsAre(0, 11, 22, 33, 44, 55, 66, 77));
  EXPECT_THAT([&] { runChain(82); }, ThrowsMessage<InputError>(HasSubstr("nest more than 79 deep")));
}

TEST(Drivers, HiddenOperandsKeepTheirResults) {
  const job::Job job = job::readJob("tests/jobs/hlsl/driver_rewrites.yaml");
  const job::Plan plan(job);
  job::Runner runner(plan, openAltered(callItNvidia));
  runner.run();
  for (const Diagnostic& failure : job::checkExpectations(runner)) ADD_FAILURE() << failure.text;
}

TEST(Drivers, WidenedIntegersKeepTheirResults) {
  const Program program = Program::fromSource(R"(
    StructuredBuffer<int16_t> edges;
    RWStructuredBuffer<int16_t> o;
    static uint next;
    template <typename T> void all(T x, T y) {
      T sum = 0;
      [loop] for (uint k = 0; k < uint(y & 3); ++k) sum += x;
      const T results[] = {x + y, x - y, x * y, x / y, x % y, ~x, x << y, x >> y, min(x, y), max(x, y), x < y, x <= y,
                           reversebits(x), countbits(x), firstbitlow(x), firstbithigh(x), T(float(x) * float(y)),
                           T(int64_t(x) * y >> 17), asint16(half(x)), sum};
      for (uint i = 0; i < 20; ++i) o[next++] = results[i];
    }
    [numthreads(8, 8, 1)] void main(uint2 p : SV_GroupThreadID, uint i : SV_GroupIndex) {
      next = 40 * i;
      all(edges[p.x], edges[p.y]);
      all(uint16_t(edges[p.x]), uint16_t(edges[p.y]));
    })",
                                              {.profile = "cs_6_6", .enable16BitTypes = true});
  const auto run = [&](const Device& device) {
    const Buffer edges(device, std::vector<int16_t>{0, 1, -1, 7, 19, -300, INT16_MAX, INT16_MIN});
    const Buffer output(device, 64 * 40 * 2);
    Kernel(device, program).bind("edges", edges).bind("o", output).dispatch({1, 1, 1});
    return output.read<int16_t>();
  };
  EXPECT_EQ(run(openAltered(callItNvidia)), run(Device("check", {.onReport = [](const Report&) {}})));
}

TEST(Drivers, AMissingFeatureIsNamed) {
  const Device device = openAltered([](gpu::Context& context) { context.features.of12 = {}; });
  const std::pair<const char*, const char*> kUses[] = {
      {"o[i] = WaveActiveSum(uint64_t(o[i]) << 31) >> 32;", "shaderSubgroupExtendedTypes"},
      {"InterlockedAdd(wide, 1); o[i] = wide;", "shaderSharedInt64Atomics"}};
  for (const auto& [body, feature] : kUses) {
    Kernel kernel(device, programOf("groupshared uint64_t wide;", body));
    EXPECT_THAT([&] { kernel.bind("o", Buffer(device, 32)).prepare(); },
                ThrowsMessage<DeviceError>(HasSubstr(feature)));
  }
}

TEST(Drivers, EqualSamplersAreShared) {
  const Device device = openAltered([](gpu::Context& context) {
    context.properties.core.limits.maxSamplerAllocationCount = 1;
    // On a software driver, the shader filters in code.
    context.properties.core.deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
  });
  Kernel kernel(device, programOf("Texture2D<float> t; SamplerState s;", "o[i] = t.SampleLevel(s, 0.5, 0);"));
  kernel.bind("t", Texture(device, {Format::R32_FLOAT})).bind("s", Sampler{});
  for (int turn = 0; turn < 3; ++turn) EXPECT_NO_THROW(kernel.bind("o", Buffer(device, 32)).dispatch({1, 1, 1}));
  EXPECT_THAT([&] { kernel.bind("s", Sampler{.lodBias = 1}).prepare(); },
              ThrowsMessage<DeviceError>(HasSubstr("allows 1 different samplers")));
}

}  // namespace
}  // namespace wavelane
