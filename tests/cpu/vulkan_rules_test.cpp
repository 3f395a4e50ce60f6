// What the Vulkan driver asks of the host's devices, beyond Direct3D's rules.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <atomic>
#include <numeric>
#include <thread>

#include "ir/text.h"
#include "runtime/host/host_backend.h"
#include "runtime/state.h"

namespace wavelane::runtime {
namespace {

using testing::ElementsAre;
using testing::ElementsAreArray;
using Words = std::vector<uint32_t>;

/// The kernel of an HLSL source, as if it had come from SPIR-V.
ir::Kernel vulkanKernel(const std::string& source) {
  ir::Kernel kernel = Program::fromSource(source).state()->entry("main").kernel.clone();
  kernel.memoryModel = ir::MemoryModel::Glsl;
  return kernel;
}

Bindings bindingsOf(const std::vector<BufferRange>& ranges) {
  Bindings bindings;
  for (const BufferRange& range : ranges) bindings.push_back({{.buffer = range}});
  return bindings;
}

class VulkanRules : public testing::TestWithParam<std::string> {
 protected:
  BufferRange bufferOf(const Words& words) {
    const BufferRange range = {storage_.emplace_back(backend->createBuffer(4 * words.size())).get(), 0,
                               4 * words.size()};
    backend->write(range, reinterpret_cast<const std::byte*>(words.data()));
    return range;
  }

  Words read(const BufferRange& range) {
    Words words(range.size / 4);
    backend->read(range, reinterpret_cast<std::byte*>(words.data()));
    return words;
  }

  void run(const ir::Kernel& kernel, const Bindings& bindings, const Size3& groups = {1, 1, 1}) {
    backend->load(kernel)->bind(bindings)->dispatch(groups);
  }

  const DeviceOptions options = {.threads = 2, .cacheFolder = ""};
  const std::unique_ptr<Backend> backend = GetParam() == "cpu" ? openCpu(options) : openCheck(options);

 private:
  std::vector<std::unique_ptr<Storage>> storage_;
};

TEST_P(VulkanRules, EveryKindOfInputSeesWritesToItsMemory) {
  const ir::Kernel kernel = vulkanKernel(R"(
    RWStructuredBuffer<uint> Out; ByteAddressBuffer Raw; Buffer<uint> Typed; cbuffer Constants { uint first; };
    [numthreads(1, 1, 1)] void main() {
      uint before = Raw.Load(0) + Typed[0] + first;
      Out[0] = 10;
      Out[1] = before;
      Out[2] = Raw.Load(0) + Typed[0] + first;
    })");
  const BufferRange memory = bufferOf({1, 0, 0});
  Bindings bindings = bindingsOf({memory, memory, memory, memory});
  bindings[2][0].format = Format::R32_UINT;
  run(kernel, bindings);
  EXPECT_THAT(read(memory), ElementsAre(10, 3, 30));
  EXPECT_THAT(backend->report.findings, testing::IsEmpty());
}

TEST_P(VulkanRules, ABarrierShowsOtherThreadsWritesThroughAnInput) {
  const ir::Kernel kernel = vulkanKernel(R"(
    StructuredBuffer<uint> In; RWStructuredBuffer<uint> Out;
    [numthreads(64, 1, 1)] void main(uint i : SV_GroupIndex) {
      for (uint turn = 0; turn < 20; ++turn) {
        uint next = In[(i + 1) % 64] + In[0];
        AllMemoryBarrierWithGroupSync();
        Out[i] = next;
        AllMemoryBarrierWithGroupSync();
      }
    })");
  Words expected(64);
  std::iota(expected.begin(), expected.end(), 1);
  const BufferRange memory = bufferOf(expected);
  for (int turn = 0; turn < 20; ++turn) {
    const Words old = expected;
    for (size_t i = 0; i < 64; ++i) expected[i] = old[(i + 1) % 64] + old[0];
  }
  run(kernel, bindingsOf({memory, memory}));
  EXPECT_EQ(read(memory), expected);
}

TEST_P(VulkanRules, AtomicsAreSeenThroughAnInput) {
  const ir::Kernel kernel = vulkanKernel(R"(
    StructuredBuffer<uint> In; RWStructuredBuffer<uint> Sums; RWStructuredBuffer<uint> Out;
    [numthreads(1, 1, 1)] void main(uint3 id : SV_DispatchThreadID) {
      InterlockedAdd(Sums[id.x], 5);
      Out[id.x] = In[id.x];
    })");
  const BufferRange sums = bufferOf(Words(4096, 1));
  const BufferRange out = bufferOf(Words(4096));
  run(kernel, bindingsOf({sums, sums, out}), {4096, 1, 1});
  EXPECT_THAT(read(out), testing::Each(6));
}

TEST_P(VulkanRules, GroupsStartAtTheBase) {
  for (const uint32_t width : {1, 3, 8, 64}) {
    ir::Kernel kernel = ir::parse(fmt::format(R"(
      kernel "main" {} 1 1
      resource @out structured u32 1 4 writable
      %x:i32 = groupid
      %y:i32 = groupid #1
      %z:i32 = groupid #2
      %local:i32 = localid
      %count:i32 = groupcount
      %start:i32 = imul %x, {}
      %thread:i32 = iadd %start, %local
      %row:i32 = imul %y, 4096
      %index:i32 = iadd %row, %thread
      %high:i32 = imul %z, 100
      %value:i32 = iadd %high, {}
      bufferstore @out 0, %index, 0, %value)",
                                              width, width, width == 3 ? "20" : "%count"));
    const std::unique_ptr<Code> code = backend->load(kernel);
    for (const uint32_t first : {5, 32}) {
      const BufferRange out = bufferOf(Words(4 * 4096));
      code->bind(bindingsOf({out}))->dispatchFrom({first, 2, 65534}, {20, 2, 1});
      Words expected(4 * 4096);
      for (const uint32_t y : {2, 3}) std::fill_n(&expected[y * 4096 + first * width], 20 * width, 6553420);
      EXPECT_EQ(read(out), expected) << width << " from " << first;
    }
    EXPECT_THROW(code->bind(bindingsOf({bufferOf({0})}))->dispatchFrom({0, 0, 65535}, {1, 1, 1}), InputError);
  }
}

TEST_P(VulkanRules, EachAxisTakesTheMostGroups) {
  const ir::Kernel kernel = vulkanKernel(R"(
    RWStructuredBuffer<uint> Out;
    [numthreads(3, 1, 1)] void main(uint3 id : SV_DispatchThreadID) { InterlockedMax(Out[0], id.x + id.y + id.z); })");
  for (const auto& [groups, most] :
       {std::pair(Size3{65535, 1, 1}, 196604), {{1, 65535, 1}, 65536}, {{1, 1, 65535}, 65536}}) {
    const BufferRange out = bufferOf({0});
    run(kernel, bindingsOf({out}), groups);
    EXPECT_THAT(read(out), ElementsAre(most));
  }
}

TEST_P(VulkanRules, EachKernelHasItsOwnWaveSize) {
  for (uint32_t size = 4; size <= 128; size *= 2) {
    ir::Kernel kernel = vulkanKernel(R"(
      RWStructuredBuffer<uint> Out;
      [numthreads(128, 1, 1)] void main(uint i : SV_GroupIndex) { Out[i] = WaveActiveSum(i) + WaveGetLaneCount(); })");
    kernel.entry.waveSize = size;
    Words expected;
    for (uint32_t i = 0; i < 128; ++i) expected.push_back(i / size * size * size + size * (size - 1) / 2 + size);
    const BufferRange out = bufferOf(Words(128));
    run(kernel, bindingsOf({out}));
    EXPECT_EQ(read(out), expected) << size;
  }
}

TEST_P(VulkanRules, ViewsStartAnywhereInALargeAllocation) {
  const ir::Kernel kernel = vulkanKernel(R"(
    RWStructuredBuffer<uint4> Quads; RWBuffer<uint> Bytes; RWBuffer<uint> Shorts;
    [numthreads(32, 1, 1)] void main(uint i : SV_GroupIndex) {
      Quads[i] = 4 * i + uint4(0, 1, 2, 3);
      if (i < 2) Bytes[i] = 0x11 + i;
      if (i < 1) Shorts[i] = 0x3344;
    })");
  constexpr size_t kFar = (size_t{1} << 32) + 4;
  const std::unique_ptr<Storage> memory = backend->createBuffer(kFar + 4096);
  Bindings bindings =
      bindingsOf({{memory.get(), kFar, 512}, {memory.get(), kFar + 513, 2}, {memory.get(), kFar + 518, 2}});
  bindings[1][0].format = Format::R8_UINT;
  bindings[2][0].format = Format::R16_UINT;
  run(kernel, bindings);
  Words expected(128);
  std::iota(expected.begin(), expected.end(), 0);
  expected.insert(expected.end(), {0x00121100, 0x33440000});
  EXPECT_THAT(read({memory.get(), kFar, 520}), ElementsAreArray(expected));
  EXPECT_THAT(read({memory.get(), 4, 512}), testing::Each(0));
}

TEST_P(VulkanRules, TooMuchMemoryIsAnError) {
  EXPECT_THROW(backend->createBuffer(size_t{1} << 60), DeviceError);
  EXPECT_THROW(backend->createBuffer(SIZE_MAX), DeviceError);
}

TEST_P(VulkanRules, OtherThreadsCompileDuringDispatches) {
  const ir::Kernel kernel = vulkanKernel(R"(
    StructuredBuffer<uint> In; RWStructuredBuffer<uint> Out;
    [numthreads(4, 1, 1)] void main(uint3 id : SV_DispatchThreadID) { Out[id.x] = In[id.x] + 1; })");
  const std::unique_ptr<Code> code = backend->load(kernel);
  const BufferRange counts = bufferOf(Words(4));
  const BufferRange other = bufferOf(Words(4));
  std::atomic<unsigned> compiling = 3;
  std::vector<std::jthread> threads;
  for (const uint32_t groups : {1, 7, 64}) {
    threads.emplace_back([&, groups] {
      backend->load(kernel)->prepare();
      code->prepare();
      code->bind(bindingsOf({other, other}))->prepare({groups, 1, 1});
      --compiling;
    });
  }
  uint32_t dispatches = 0;
  for (; dispatches == 0 || compiling != 0; ++dispatches) code->bind(bindingsOf({counts, counts}))->dispatch({1, 1, 1});
  EXPECT_THAT(read(counts), testing::Each(dispatches));
}

INSTANTIATE_TEST_SUITE_P(Host, VulkanRules, testing::Values("cpu", "check"),
                         [](const auto& info) { return info.param; });

TEST(Overlap, TheCheckerFindsARaceThroughAnInput) {
  const ir::Kernel kernel = vulkanKernel(R"(
    StructuredBuffer<uint> In; RWStructuredBuffer<uint> Out;
    [numthreads(64, 1, 1)] void main(uint i : SV_GroupIndex) { Out[i] = In[63 - i] + i; })");
  const std::unique_ptr<Backend> backend = openCheck({});
  const std::unique_ptr<Storage> memory = backend->createBuffer(256);
  const BufferRange whole = {memory.get(), 0, 256};
  backend->load(kernel)->bind(bindingsOf({whole, whole}))->dispatch({1, 1, 1});
  EXPECT_THAT(backend->report.findings, testing::Contains(testing::Field(&Finding::kind, FindingKind::Race)));
}

/// Notes which resources each compilation takes as writable.
class RecordingBackend : public HostBackend {
 public:
  DeviceInfo info() const override { return {}; }

  Executable compile(ir::Kernel kernel) override {
    std::string& flags = compiled.emplace_back();
    for (const ResourceInfo& resource : kernel.entry.resources) flags += resource.writable ? 'w' : 'r';
    return {};
  }

  std::vector<std::string> compiled;
};

TEST(Overlap, OnlyNewOverlapsCompile) {
  const ir::Kernel kernel = vulkanKernel(R"(
    StructuredBuffer<uint> A, B; RWStructuredBuffer<uint> Out;
    [numthreads(1, 1, 1)] void main() { Out[0] = A[0] + B[0]; })");
  RecordingBackend backend;
  const std::unique_ptr<Storage> memory = backend.createBuffer(64);
  const std::unique_ptr<Code> code = backend.load(kernel);
  const auto at = [&](size_t offset) { return BufferRange{memory.get(), offset, 16}; };
  for (const auto& [a, b] : {std::pair(0, 32), {0, 0}, {4, 32}, {16, 0}, {0, 28}, {16, 16}, {16, 32}, {32, 0}})
    code->bind(bindingsOf({at(a), at(b), at(16)}));
  EXPECT_THAT(backend.compiled, ElementsAre("rrw", "wrw", "www"));
}

}  // namespace
}  // namespace wavelane::runtime
