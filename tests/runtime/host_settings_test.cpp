// The calling thread's stack, float mode and locale change no result, and we leave them as they were.
#include <gmock/gmock.h>
#include <pthread.h>

#include <bit>
#include <cfenv>

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

#include "wavelane/blur.h"
#include "wavelane/texels.h"
#include "wavelane/wavelane.h"

namespace wavelane {
namespace {

using testing::Each;
using testing::ElementsAre;

std::string repeated(std::string_view text, int count) {
  std::string all;
  for (int i = 0; i < count; ++i) all += text;
  return all;
}

void onSmallStack(std::function<void()> work) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 128 << 10);
  const auto start = [](void* given) -> void* {
    EXPECT_NO_THROW((*static_cast<std::function<void()>*>(given))());
    return nullptr;
  };
  pthread_t thread;
  ASSERT_EQ(pthread_create(&thread, &attributes, start, &work), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
}

class SmallStack : public testing::TestWithParam<const char*> {};

INSTANTIATE_TEST_SUITE_P(, SmallStack, testing::Values("cpu", "check", "gpu"),
                         [](const auto& info) { return info.param; });

TEST_P(SmallStack, ServesForDeepShaders) {
  const std::string source =
      "RWStructuredBuffer<uint> o; [numthreads(4, 1, 1)] void main(uint3 p : SV_GroupThreadID) {" +
      repeated("if (o[p.x] != 9) {", 30) + "o[p.x] = " + repeated("(", 400) + "p.y" + repeated(" + 1)", 400) +
      repeated(" + 2", 1500) + ";" + repeated("}", 31);
  onSmallStack([&] {
    const Device device(GetParam());
    const Program program = Program::fromSource(source);
    const Buffer out(device, 4 * 4);
    Kernel kernel(device, program);
    kernel.bind("o", out).dispatch({1});
    EXPECT_THAT(out.read<uint32_t>(), Each(3400));
    EXPECT_THAT(program.warnings(), testing::IsEmpty());
    EXPECT_THAT(program.spirv(), testing::Not(testing::IsEmpty()));
    EXPECT_THAT(kernel.list(Listing::Wave), testing::Not(testing::IsEmpty()));
    EXPECT_THROW(Program::fromSource("static int a = " + repeated("(", 100000)), CompileError);
  });
}

/// Rounds up, traps, and on x86-64 flushes denormals.
class OddFloats {
 public:
  OddFloats() {
    std::fesetround(FE_UPWARD);
    std::feclearexcept(FE_ALL_EXCEPT);
    feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW | FE_UNDERFLOW | FE_INEXACT);
#if defined(__x86_64__)
    _mm_setcsr(_mm_getcsr() | 0x8040);
#endif
    mode_ = currentMode();
  }
  ~OddFloats() {
    const auto found = currentMode();
    std::fesetenv(FE_DFL_ENV);
    EXPECT_EQ(found, mode_);
  }

 private:
  static std::array<int, 3> currentMode() {
    int control = 0;
#if defined(__x86_64__)
    control = static_cast<int>(_mm_getcsr()) & ~0x3F;
#endif
    return {std::fegetround(), fegetexcept(), control};
  }

  std::array<int, 3> mode_;
};

class FloatMode : public SmallStack {};

INSTANTIATE_TEST_SUITE_P(, FloatMode, testing::Values("cpu", "check", "gpu"),
                         [](const auto& info) { return info.param; });

TEST_P(FloatMode, ChangesNoResultOfAShader) {
  std::vector<uint32_t> words;
  std::string printed;
  {
    const OddFloats odd;
    const Device device(GetParam(), {.threads = 2, .onReport = [&](const Report& report) {
                                       EXPECT_EQ(std::fegetround(), FE_UPWARD);
                                       printed += report.printed;
                                     }});
    const Buffer out(device, 256 * 6 * 4);
    Kernel kernel(device, Program::fromSource(R"(
      RWStructuredBuffer<uint> o;
      float given, small, large;
      [numthreads(1, 1, 1)] void main(uint i : SV_GroupID) {
        uint high;
        asuint(1e-310L * 2.0L, o[6 * i], high);
        o[6 * i + 1] = asuint(0.7f);
        o[6 * i + 2] = asuint(1.0f + 1e-10f);
        o[6 * i + 3] = asuint(given);
        o[6 * i + 4] = asuint(given + small);
        o[6 * i + 5] = asuint(large * large);
        if (i == 0) printf("%.2f", given + 0.001f);
      })"));
    kernel.bind("o", out).set("given", 0.7).set("small", *Number::parse("1e-10")).set("large", 1e30).dispatch({256});
    words = out.read<uint32_t>();
  }
  // 0.7 lies between the floats 0x3F333333 and 0x3F333334, nearer to the first.
  const auto denormal = static_cast<uint32_t>(std::bit_cast<uint64_t>(1e-310) * 2);
  for (size_t first = 0; first < words.size(); first += 6) {
    ASSERT_THAT(std::span(words).subspan(first, 6),
                ElementsAre(denormal, 0x3F333333, 0x3F800000, 0x3F333333, 0x3F333333, 0x7F800000));
  }
  EXPECT_EQ(printed, "0.70");
}

TEST_P(FloatMode, ChangesNoTexel) {
  const auto texels = [&] {
    const Device device(GetParam());
    const Texture picture(device, {Format::R32_FLOAT, {3, 3, 1}, 2});
    const Texture blurred(device, {Format::R32_FLOAT, {3, 3, 1}});
    picture.clear({0.7});
    picture.generateMips();
    const Timeout timeout(device, std::chrono::duration<double>(1000.1));
    Blur(device, {.sigma = {0.7, 0.7}}).run(picture, blurred);
    std::vector<uint32_t> words = blurred.read<uint32_t>();
    words.push_back(picture.read<uint32_t>(1)[0]);
    return words;
  };
  const std::vector<uint32_t> standard = texels();
  std::vector<uint32_t> inOddMode;
  uint32_t denormal = 0;
  std::array<float, 4> decoded{};
  {
    const OddFloats odd;
    inOddMode = texels();
    encodeTexels(Format::R32_FLOAT, std::array{0x1p-140, 0.0, 0.0, 0.0},
                 std::as_writable_bytes(std::span(&denormal, 1)));
    decodeTexels(Format::R16_FLOAT, std::array{std::byte{1}, std::byte{0}}, decoded);
  }
  EXPECT_EQ(inOddMode, standard);
  EXPECT_EQ(denormal, 1 << 9);
  EXPECT_EQ(decoded[0], 0x1p-24F);
}

}  // namespace
}  // namespace wavelane
