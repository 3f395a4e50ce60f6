// What only the Vulkan device does: transfers, batches, sub-allocation, and bindings that Vulkan cannot take directly.
#include <gmock/gmock.h>

#include <numeric>
#include <random>

#include "wavelane/vulkan.h"
#include "wavelane/wavelane.h"

namespace wavelane {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;
using Words = std::vector<uint32_t>;

class Gpu : public testing::Test {
 protected:
  Kernel kernel(const std::string& declarations, const std::string& body) const {
    return {device, Program::fromSource(declarations + "[numthreads(8, 1, 1)] void main(uint i : SV_GroupIndex) {" +
                                        body + "}")};
  }

  static Words counting(size_t count) {
    Words words(count);
    std::iota(words.begin(), words.end(), 1);
    return words;
  }

  const Device device{"gpu", {.cacheFolder = ""}};
};

TEST_F(Gpu, TransfersOfManyChunksArriveWhole) {
  const Words words = counting(5 * 1031 * 1031);
  const Buffer buffer(device, words.size() * 4 + 12);
  buffer.range(8, words.size() * 4).write(words);
  EXPECT_TRUE(buffer.range(8, words.size() * 4).read<uint32_t>() == words);

  for (const TextureShape shape :
       {TextureShape{Format::R32_UINT, {1031, 1031, 5}}, {Format::R32_UINT, {1031, 5, 1031}, 1, 3}}) {
    const Texture texture(device, shape);
    texture.write(words);
    EXPECT_TRUE(texture.read<uint32_t>() == words);
  }
}

TEST_F(Gpu, EachOfManyDispatchesSeesItsOwnConstantsAndTheLastResult) {
  const Buffer state(device, 8 * 4);
  Kernel step = kernel("RWStructuredBuffer<uint> state; uint add;", "state[i] = state[i] * 3 + add;");
  step.bind("state", state);
  uint32_t expected = 0;
  for (uint32_t turn = 0; turn < 1300; ++turn) {
    step.set("add", turn / 2).dispatch({1, 1, 1});
    expected = expected * 3 + turn / 2;
  }
  EXPECT_THAT(state.read<uint32_t>(), Each(expected));
}

TEST_F(Gpu, ReusedMemoryStartsAsZerosAndOverlapsNothing) {
  std::mt19937 random(1);
  std::vector<std::pair<Buffer, uint32_t>> live;
  for (uint32_t turn = 1; turn < 300; ++turn) {
    const Buffer buffer(device, 4 + random() % 5000 * 4);
    if (turn % 8 == 0) EXPECT_THAT(buffer.read<uint32_t>(), Each(0U));
    buffer.clear(turn);
    live.emplace_back(buffer, turn);
    if (random() % 3 != 0) live.erase(live.begin() + static_cast<ptrdiff_t>(random() % live.size()));
  }
  for (const auto& [buffer, word] : live) EXPECT_THAT(buffer.read<uint32_t>(), Each(word));
}

TEST_F(Gpu, VariablesHoldNothingOfAnEarlierGroup) {
  const Buffer output(device, 8 * 4);
  kernel("groupshared uint2 shared2[20]; RWStructuredBuffer<uint> o;", R"(
    uint own[40];
    own[o[i] + 39] = 0;
    InterlockedOr(o[i], shared2[i + 12].y | own[i]);
    AllMemoryBarrierWithGroupSync();
    shared2[i + 12] = 1;
    own[i] = 2;
    InterlockedOr(o[i], own[o[i] + 20]);)")
      .bind("o", output)
      .dispatch({64, 1, 1});
  EXPECT_THAT(output.read<uint32_t>(), Each(0U));
}

TEST_F(Gpu, BoundsOfARawBufferMayEndInsideAWord) {
  const Buffer output(device, 2 * 4);
  Kernel(device, Program::fromSource("ByteAddressBuffer raw; RWStructuredBuffer<uint> o; [numthreads(1, 1, 1)]"
                                     "void main() { o[0] = raw.Load<uint16_t>(4); o[1] = raw.Load(4); }",
                                     {.profile = "cs_6_2", .enable16BitTypes = true}))
      .bind("raw", Buffer(device, std::vector<uint16_t>{1, 2, 3}))
      .bind("o", output)
      .dispatch({1, 1, 1});
  EXPECT_THAT(output.read<uint32_t>(), ElementsAre(3, 0));
}

TEST_F(Gpu, BoundsAreThoseOfAViewAtAnyOffset) {
  const Buffer input(device, counting(16));
  const Buffer output(device, 8 * 4);
  kernel("ByteAddressBuffer raw; Buffer<uint> typed; cbuffer C { uint4 rows[2]; }; RWStructuredBuffer<uint> o;",
         "uint3 three = raw.Load3(i * 4); o[i] = three.x + three.z * 10 + typed[i] * 100 + rows[i].y * 1000;")
      .bind("raw", input.range(4, 12))
      .bind("typed", input.range(12, 8))
      .bind("C", input.range(4, 32))
      .bind("o", output.range(4, 16))
      .dispatch({1, 1, 1});
  EXPECT_THAT(output.read<uint32_t>(), ElementsAre(0, 3442, 7503, 4, 0, 0, 0, 0));
}

TEST_F(Gpu, BoundsOfAnEmptyBufferHoldNothingThoughItCounts) {
  const Buffer empty(device, size_t{0});
  const Buffer output(device, counting(8));
  kernel("RWStructuredBuffer<uint> e, o;",
         "e[e.IncrementCounter()] = 5; uint n, stride; e.GetDimensions(n, stride); o[i] = n;")
      .bind("e", empty)
      .bind("o", output)
      .dispatch({1, 1, 1});
  EXPECT_EQ(empty.counter(), 8U);
  EXPECT_THAT(output.read<uint32_t>(), Each(0U));
}

TEST_F(Gpu, BoundsOfATextureGiveZerosAndAnAlphaThatItLacks) {
  const Texture texture(device, {Format::R32G32_UINT, {2, 2, 1}, 2});
  texture.mips(0).clear({1, 2});
  texture.mips(1).clear({3, 4});
  const Buffer output(device, 8 * 4);
  kernel("Texture2D<uint4> t; RWStructuredBuffer<uint> o;",
         "o[i] = dot(i < 3 ? t[uint2(i, 1)] : t.Load(int3(0, 0, i - 3)), uint4(1000, 100, 10, 1));")
      .bind("t", texture)
      .bind("o", output)
      .dispatch({1, 1, 1});
  EXPECT_THAT(output.read<uint32_t>(), ElementsAre(1201, 1201, 1, 1201, 3401, 1, 1, 1));
}

TEST_F(Gpu, BoundsOfAnArrayLeaveOutItsHolesWhateverItsFormats) {
  const Buffer output(device, 8 * 4);
  Kernel swap = kernel("RWTexture2D<uint> t[]; RWStructuredBuffer<uint> o;",
                       "o[i] = t[i][uint2(0, 0)]; t[i][uint2(0, 0)] = 1000;");
  std::vector<Texture> textures;
  for (const auto& [element, format] :
       {std::pair(0, Format::R32_UINT), {2, Format::R8_UINT}, {3, Format::R32_UINT}, {5, Format::R16_UINT}}) {
    textures.emplace_back(device, TextureShape{format}).clear({element + 10.0});
    swap.bind("t[" + std::to_string(element) + "]", textures.back());
  }
  swap.bind("o", output).dispatch({1, 1, 1});
  EXPECT_THAT(output.read<uint32_t>(), ElementsAre(10, 0, 12, 13, 0, 15, 0, 0));
  EXPECT_THAT(textures[1].read<uint8_t>(), ElementsAre(255));
  EXPECT_THAT(textures[3].read<uint16_t>(), ElementsAre(1000));
}

TEST_F(Gpu, AnArrayMayBeSparse) {
  for (const auto& [count, step] : {std::pair(3U, 100'000U), {20U, 2U}}) {
    const Buffer output(device, 8 * 4);
    Kernel gather =
        kernel("StructuredBuffer<uint> all[]; RWBuffer<uint> o; uint step;", "o[i] = all[i * step / 2][0];");
    for (uint32_t n = 0; n < count; ++n)
      gather.bind("all[" + std::to_string(n * step) + "]", Buffer(device, Words{n + 1}));
    gather.set("step", step).bind("o", output).dispatch({1, 1, 1});
    EXPECT_THAT(output.read<uint32_t>(), ElementsAre(1, 0, 2, 0, 3, 0, count > 3 ? 4 : 0, 0));
  }
}

TEST_F(Gpu, MergedGroupsKeepTheirIds) {
  Kernel ids(device, Program::fromSource(R"(
    RWStructuredBuffer<uint2> o;
    uint3 groups;
    [numthreads(4, 3, 2)]
    void main(uint3 local : SV_GroupThreadID, uint3 group : SV_GroupID, uint i : SV_GroupIndex) {
      uint number = (group.z * groups.y + group.y) * groups.x + group.x;
      o[number * 24 + i] = uint2(number, (local.z * 3 + local.y) * 4 + local.x);
    })"));
  for (const Size3 groups : {Size3{4100, 1, 1}, {67, 63, 1}, {23, 23, 8}, {4099, 1, 1}}) {
    Words expected;
    for (uint32_t i = 0; i < groups[0] * groups[1] * groups[2] * 24; ++i)
      expected.insert(expected.end(), {i / 24, i % 24});
    const Buffer output(device, expected.size() * 4);
    ids.set("groups", {groups[0], groups[1], groups[2]}).bind("o", output).dispatch(groups);
    EXPECT_TRUE(output.read<uint32_t>() == expected) << groups[0];
  }
}

TEST_F(Gpu, WavesRunOnThroughTheRowsOfAGroup) {
  const Buffer output(device, 4 * 4);
  Kernel(device, Program::fromSource("RWBuffer<uint> o; [numthreads(2, 2, 1)] void main(uint2 p : SV_GroupThreadID) {"
                                     "o[p.y * 2 + p.x] = WavePrefixSum(p.y * 10 + p.x + 1); }"))
      .bind("o", output)
      .dispatch({1, 1, 1});
  EXPECT_THAT(output.read<uint32_t>(), ElementsAre(0, 1, 3, 14));
}

TEST_F(Gpu, TimesItsWork) {
  const Buffer buffer(device, size_t{1} << 20);
  EXPECT_GT(device.time([&] { buffer.clear(1); }), 0);
}

TEST_F(Gpu, SaysWhatIsMissing) {
  EXPECT_THAT([] { Device("gpu:99"); }, ThrowsMessage<DeviceError>(HasSubstr("there is no gpu:99")));
  const Program wide = Program::fromSource(
      "RWBuffer<uint> o; [WaveSize(128)] [numthreads(128, 1, 1)] void main() { o[0] = WaveActiveSum(1); }");
  EXPECT_THAT([&] { Kernel(device, wide).bind("o", Buffer(device, 4)).prepare(); },
              ThrowsMessage<DeviceError>(HasSubstr("lacks waves of 128 lanes")));
  EXPECT_THAT([] { vulkan::adopt({}); }, ThrowsMessage<InputError>(HasSubstr("VkInstance is null")));
}

}  // namespace
}  // namespace wavelane
