// The public API, through the shared library.
#include <gmock/gmock.h>

#include <csignal>
#include <filesystem>
#include <thread>

#include "wavelane/wavelane.h"

namespace wavelane {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr const char* kSource = R"(
  StructuredBuffer<uint> gInput : register(t3);
  RWStructuredBuffer<uint> gOutput;
  cbuffer Settings { uint2 gTerms; };
  [numthreads(4, 1, 1)] void add(uint i : SV_DispatchThreadID) { gOutput[i] = gInput[i] + gTerms.x + gTerms.y; }
  [numthreads(4, 1, 1)] void count(uint i : SV_DispatchThreadID) { InterlockedAdd(gOutput[0], 1); }
  [numthreads(4, 1, 1)] void race(uint i : SV_DispatchThreadID) { gOutput[0] = i; }
  [numthreads(1, 1, 1)] void spin() { while (gOutput[0] == 0) gOutput[1] += 1; }

  Texture2D<float4> gPicture;
  RWTexture2D<float4> gResult;
  [numthreads(8, 1, 1)] void flip(uint2 p : SV_DispatchThreadID) { gResult[p] = gPicture[p].abgr; }
)";

using Words = std::vector<uint32_t>;

const Program& program() {
  static const Program compiled = Program::fromSource(kSource);
  return compiled;
}

auto refusal(const char* words) { return ThrowsMessage<InputError>(HasSubstr(words)); }

class OnDevice : public testing::TestWithParam<const char*> {
 protected:
  const Device device{GetParam()};
};

INSTANTIATE_TEST_SUITE_P(Api, OnDevice, testing::Values("cpu", "check", "gpu"),
                         [](const auto& info) { return info.param; });

TEST_P(OnDevice, EachDispatchSeesTheConstantsAndBindingsOfItsCall) {
  const Buffer input(device, Words{1, 2});
  const Buffer output(device, 24);
  Kernel add(device, program(), "add");
  add.bind("t3", input).bind("gOutput", output.range(0, 8)).set("gTerms", {10, 0}).dispatch({1, 1, 1});
  add.bind("u0", output.range(8, 8)).set("Settings.gTerms", {20, 100}).dispatch({1, 1, 1});
  add.bind("gOutput", output.range(16, 8)).bind("b0", Buffer(device, Words{7, 1})).dispatchThreads({2, 1, 1});
  EXPECT_THAT(output.read<uint32_t>(), ElementsAre(11, 12, 121, 122, 9, 10));
}

TEST_P(OnDevice, WorksInTheCallersMemory) {
  const Words input = {1, 2, 3};
  Words output(5, 9);
  Kernel add(device, program(), "add");
  add.bind("gInput", Buffer::wrap(device, std::as_bytes(std::span(input)))).set("gTerms", {1, 1});
  add.bind("gOutput", Buffer::wrap(device, std::as_writable_bytes(std::span(output).subspan(1, 3))));
  add.dispatch({1, 1, 1});
  EXPECT_THAT(output, ElementsAre(9, 3, 4, 5, 9));

  const TextureShape shape{Format::R8G8B8A8_UNORM, {3, 1, 1}};
  Kernel flip(device, program(), "flip");
  flip.bind("gPicture", Texture::wrap(device, shape, std::as_bytes(std::span(input))));
  flip.bind("gResult", Texture::wrap(device, shape, std::as_writable_bytes(std::span(output).first(3))));
  flip.dispatch({1, 1, 1});
  EXPECT_THAT(output, ElementsAre(1 << 24, 2 << 24, 3 << 24, 5, 9));
}

TEST_P(OnDevice, PaddedRowsAreNeverSeen) {
  Words texels(256 * 3);
  for (size_t i = 0; i < texels.size(); ++i) texels[i] = i * 0x01020305;
  const Texture picture(device, {Format::R8G8B8A8_UNORM, {256, 3, 1}});
  const Texture result(device, picture.shape());
  picture.write(texels);
  Kernel(device, program(), "flip").bind("gPicture", picture).bind("gResult", result).dispatchThreads({256, 3, 1});
  for (uint32_t& texel : texels) texel = __builtin_bswap32(texel);
  EXPECT_EQ(result.read<uint32_t>(), texels);
}

// From the heap, from whole pages, and from huge pages. Each round takes the place of what the one before dirtied.
TEST_P(OnDevice, NewBuffersAndCountersAreZero) {
  for (const size_t bytes : {4, 4, 4, 1000, 1000, 200000, 200000, 300000, 300000, 3 << 20, 3 << 20}) {
    const Buffer buffer(device, bytes);
    EXPECT_TRUE(buffer.read<uint8_t>() == std::vector<uint8_t>(bytes)) << bytes;
    EXPECT_EQ(buffer.counter(), 0);
    EXPECT_EQ(buffer.range(0, 4).counter(), 0);
    buffer.clear(~0U);
    buffer.setCounter(~0U);
  }
}

TEST_P(OnDevice, NewTexturesAreZeroInEveryMip) {
  for (const TextureShape& shape : {TextureShape{Format::R8_UNORM, {5, 3, 2}, 0},
                                    {Format::R8G8B8A8_UNORM, {256, 9, 1}, 0},
                                    {Format::R32_FLOAT, {9, 5, 7}, 0, 3},
                                    {Format::BC1_UNORM, {12, 12, 1}, 0},
                                    {Format::R32_FLOAT, {512, 300, 1}, 0}}) {
    for (int round = 0; round < 2; ++round) {
      const Texture texture(device, shape);
      for (uint32_t mip = 0; mip < texture.shape().mips; ++mip) {
        const size_t bytes = texture.shape().mipBytes(mip);
        EXPECT_TRUE(texture.read<uint8_t>(mip) == std::vector<uint8_t>(bytes)) << formatInfo(shape.format).name;
        texture.write(std::vector<uint8_t>(bytes, 0x3F), mip);
      }
    }
  }
}

// Ones lie past each view, and in the memory that the texture takes over.
TEST_P(OnDevice, AShaderReadsZeroWhereNothingWasGiven) {
  const Program reader = Program::fromSource(R"(
    ByteAddressBuffer gPart;
    Buffer<uint> gSparse[3];
    Texture2D<uint> gTexels;
    cbuffer Short { uint4 gRows[64]; };
    cbuffer Unset { uint4 gPartly[64]; };
    RWBuffer<uint> gSeen;
    [numthreads(32, 1, 1)] void main(uint i : SV_GroupIndex) {
      gSeen[i] = gPart.Load(4 + 4 * i) | gSparse[1][i] | gSparse[2][i] | gTexels[uint2(250 + i, 0)] |
                 gTexels.Load(int3(i, 0, 1 + i % 2)) | gRows[1 + i].w | gPartly[1 + i].w;
    })");
  const Buffer ones(device, Words(1024, 1));
  const TextureShape shape{Format::R32_UINT, {256, 2, 1}, 2};
  Texture(device, shape).clear({1});
  const Buffer seen(device, Words(32, 1));
  Kernel kernel(device, reader);
  kernel.bind("gPart", ones.range(0, 4)).bind("gSparse[0]", ones).bind("gTexels", Texture(device, shape));
  kernel.bind("Short", ones.range(0, 16)).set("gPartly[0]", {1, 1, 1, 1}).bind("gSeen", seen).dispatch({1, 1, 1});
  EXPECT_THAT(seen.read<uint32_t>(), Each(0));
}

TEST_P(OnDevice, ACompressedTextureFollowsItsWrites) {
  const Texture blocks(device, {Format::BC1_UNORM, {4, 4, 1}});
  const Texture result(device, {Format::R8G8B8A8_UNORM, {4, 4, 1}});
  Kernel flip(device, program(), "flip");
  flip.bind("gPicture", blocks).bind("gResult", result).dispatch({1, 4, 1});
  EXPECT_THAT(result.read<uint32_t>(), Each(0x000000FF));
  blocks.write(Words{0xF800, 0});
  flip.dispatch({1, 4, 1});
  EXPECT_THAT(result.read<uint32_t>(), Each(0xFF0000FF));
}

TEST_P(OnDevice, ThreadsShareADeviceAProgramAndABuffer) {
  const Program fresh = Program::fromSource(kSource);
  const Buffer total(device, 4);
  std::vector<std::jthread> threads;
  for (int thread = 0; thread < 4; ++thread) {
    threads.emplace_back([&] {
      Kernel count(device, fresh, "count");
      for (int turn = 0; turn < 50; ++turn) {
        count.bind("gOutput", total.range(0, 4)).dispatch({3, 1, 1});
        EXPECT_EQ(Buffer(device, total.read<uint32_t>()).read<uint32_t>()[0] % 12, 0);
      }
    });
  }
  threads.clear();
  EXPECT_THAT(total.read<uint32_t>(), ElementsAre(4 * 50 * 12));
}

TEST_P(OnDevice, EachDispatchPrintsItsOwnTextWhateverItsLength) {
  std::string printed;
  const Device listening(GetParam(), {.onReport = [&](const Report& report) { printed = report.printed; }});
  Kernel kernel(listening, Program::fromSource(R"(
    uint count;
    [numthreads(64, 1, 1)] void main(uint i : SV_DispatchThreadID) { if (i < count) printf("%u,", i + count); })"));
  for (const uint32_t count : {1, 300, 0, 18, 19, 2}) {
    std::string expected;
    for (uint32_t i = 0; i < count; ++i) expected += std::to_string(i + count) + ",";
    printed.clear();
    kernel.set("count", count).dispatch({5});
    EXPECT_EQ(printed, expected);
  }
}

TEST(Api, SetTakesArraysAndContainers) {
  const Device device("check");
  const Buffer out(device, 4 * 4);
  Kernel kernel(device, Program::fromSource(R"(
    float weights[3]; float2x3 turn; int2 pairs[2]; bool2 flags;
    RWStructuredBuffer<float> o;
    [numthreads(1, 1, 1)] void main() { o[0] = weights[2]; o[1] = turn[1][0]; o[2] = pairs[1].x; o[3] = flags.y; })"));
  const float weights[] = {0.25, 0.5, 0.75};
  const double turn[2][3] = {{1, 2, 3}, {4, 5, 6}};
  kernel.set("weights", weights).set("turn", turn).set("pairs", std::vector<std::array<int, 2>>{{7, 8}, {-9, 10}});
  kernel.set("flags", std::vector{false, true}).bind("o", out).dispatch({1});
  EXPECT_THAT(out.read<float>(), ElementsAre(0.75, 4, -9, 1));
  EXPECT_THAT([&] { kernel.set("weights", std::vector<float>(4)); }, refusal("takes 3 values, not 4"));
}

TEST(Api, ObjectsOutliveWhatTheyWereMadeFrom) {
  std::optional<Device> device("cpu");
  const Buffer total(*device, 4);
  Kernel count(*device, Program::fromSource(kSource), "count");
  device.reset();
  count.bind("gOutput", total).dispatch({2});
  count.dispatchThreads({4, 3});
  count.dispatch({1, 0});
  EXPECT_THAT(total.read<uint32_t>(), ElementsAre(8 + 12));
}

TEST(Api, ADeviceWorksAfterACancellation) {
  for (const char* name : {"cpu", "check"}) {
    const Device device(name, {.check = {.stepLimit = UINT64_MAX}});
    const Buffer words(device, 8);
    Kernel spin(device, program(), "spin");
    spin.bind("gOutput", words).prepare({1, 1, 1});
    {
      const Timeout timeout(device, std::chrono::milliseconds(20));
      EXPECT_THROW(spin.dispatch({1, 1, 1}), Cancelled);
      EXPECT_TRUE(timeout.expired());
    }
    {
      const Timeout unheeded(device, std::chrono::seconds(0));
      while (!unheeded.expired()) std::this_thread::yield();
    }
    {
      // A process that starts in the background ignores Ctrl-C.
      std::signal(SIGINT, SIG_DFL);
      const CancelOnInterrupt interrupts({&device, 1});
      const std::jthread user([] {
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
        std::raise(SIGINT);
      });
      EXPECT_THROW(spin.dispatch({1, 1, 1}), Cancelled);
    }
    words.clear(1);
    spin.dispatch({1, 1, 1});
    EXPECT_THAT(words.read<uint32_t>(), Each(1));
  }
}

TEST(Api, TheCacheLeavesSignalsAlone) {
  std::string folder = testing::TempDir() + "wavelane-XXXXXX";
  ASSERT_NE(mkdtemp(folder.data()), nullptr);
  const auto before = std::signal(SIGUSR1, SIG_IGN);
  const Device device("cpu", {.cacheFolder = folder});
  Kernel(device, program(), "count").bind("gOutput", Buffer(device, 4)).dispatch({1, 1, 1});
  EXPECT_EQ(std::signal(SIGUSR1, before), SIG_IGN);
  EXPECT_GT(std::filesystem::remove_all(folder), 1);
}

TEST(Api, CountingNeitherReadsNorWritesABuffer) {
  const Kernel kernel(Device("check"),
                      Program::fromSource("ConsumeStructuredBuffer<int> a; AppendStructuredBuffer<int> b;"
                                          "[numthreads(1, 1, 1)] void main() { b.Append(a.Consume()); }"));
  EXPECT_TRUE(kernel.reads({0}) && kernel.writes({1}));
  EXPECT_FALSE(kernel.writes({0}) || kernel.reads({1}));
}

TEST(Api, FindsAnOverlapAmongManyViews) {
  const Device device("check");
  const Buffer whole(device, 400);
  Kernel kernel(device, Program::fromSource("Buffer<int> a[50]; RWBuffer<int> b[50]; [numthreads(1, 1, 1)] void "
                                            "main(uint i : SV_GroupID) { b[i][0] = a[i][0]; }"));
  for (size_t i = 0; i < 50; ++i) {
    kernel.bind("a[" + std::to_string(i) + "]", whole.range(8 * i, 4))
        .bind("b[" + std::to_string(49 - i) + "]", whole.range(8 * i + 4, 4));
  }
  kernel.prepare();
  EXPECT_THAT([&] { kernel.bind("a[3]", whole.range(200, 8)).prepare(); },
              refusal("input 'a[3]' and as the output 'b[24]'"));
}

TEST(Api, FindingsAreThrownOrDelivered) {
  const auto race = [](const Device& device) {
    Kernel(device, program(), "race").bind("gOutput", Buffer(device, 4)).dispatch({1, 1, 1});
  };
  EXPECT_THAT([&] { race(Device("check")); }, ThrowsMessage<FindingError>(HasSubstr("gOutput[0] = i")));
  Report delivered;
  race(Device("check", {.onReport = [&](Report report) { delivered.append(std::move(report)); }}));
  EXPECT_THAT(delivered.findings, ElementsAre(testing::Field(&Finding::kind, FindingKind::Race)));
}

TEST(Api, AMessageHasAKindAndARange) {
  const std::string source = "[numthreads(1, 1, 1)] void main() {\n  int a = int2(1,\n 2);\n}";
  const std::vector<Diagnostic> warnings = Program::fromSource(source).warnings();
  ASSERT_EQ(warnings.size(), 1U);
  EXPECT_EQ(warnings[0].kindName, "conversion");
  EXPECT_THAT(warnings[0].range, testing::FieldsAre(2, 11, 3, 4));
  EXPECT_TRUE(Program::fromSource(source, {.warnings = {.shown = {{"conversion", false}}}}).warnings().empty());
  EXPECT_THROW(Program::fromSource(source, {.warnings = {.errors = {{"conversion", true}}}}), CompileError);
}

TEST(Api, RefusesMistakes) {
  const Device device("check");
  const Buffer buffer(device, 16);
  const Texture texture(device, {Format::R32_FLOAT, {4, 4, 2}, 2});
  const Words constant(4);
  const Buffer readOnly = Buffer::wrap(device, std::as_bytes(std::span(constant)));
  Kernel add(device, program(), "add");
  Kernel flip(device, program(), "flip");
  add.bind("gInput", buffer).set("gTerms", {0, 0});

  EXPECT_THAT([&] { Kernel(device, program()); }, refusal("name one of add, count"));
  EXPECT_THAT([&] { add.bind("gOutput", buffer.range(12, 4)).prepare(); }, refusal("input 'gInput' and as the output"));
  EXPECT_THAT([&] { add.bind("gOutput", readOnly).prepare(); }, refusal("read-only"));
  EXPECT_THAT([&] { add.bind("gOutput", Buffer(device, 6)).prepare(); }, refusal("no whole number of 4-byte"));
  EXPECT_THAT([&] { add.bind("gOutput", Buffer(Device("check"), 4)); }, refusal("another device"));
  EXPECT_THAT([&] { add.bind("gTerms", buffer); }, refusal("is a constant"));
  EXPECT_THAT([&] { add.set("gTerms", {1, 0.5}); }, refusal("uint cannot hold 0.5"));
  EXPECT_THAT([&] { add.dispatchIndirect(buffer, 8); }, refusal("no three aligned words"));
  EXPECT_THAT([&] { flip.bind("gPicture", texture).prepare(); }, refusal("2 layers"));
  EXPECT_THAT([&] { readOnly.clear(); }, refusal("read-only"));
  EXPECT_THAT([&] { buffer.range(8, SIZE_MAX); }, refusal("do not fit"));
  EXPECT_THAT([&] { buffer.range(0, 8).copyFrom(buffer.range(4, 8)); }, refusal("overlap"));
  EXPECT_THAT([&] { texture.mips(2); }, refusal("that has 2"));
  EXPECT_THAT([&] { texture.write(constant); }, refusal("takes 128 bytes, not 16"));
  EXPECT_THAT([&] { texture.as(Format::R8_UNORM); }, refusal("texels of one size"));
  EXPECT_THAT([&] { texture.mips(0).copyFrom(texture.mips(1)); }, refusal("cannot copy"));
}

}  // namespace
}  // namespace wavelane
