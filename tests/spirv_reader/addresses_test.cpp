#include <fmt/core.h>
#include <gmock/gmock.h>

#include <atomic>
#include <cstring>
#include <random>
#include <thread>

#include "runtime/state.h"
#include "spirv_reader/module.h"

namespace wavelane {
namespace {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using Words = std::vector<uint32_t>;

constexpr uint32_t kThreads = 32;

/// Writes straight-line code over 64-bit addresses. `data` starts with three of them, `%a0` to `%a2`.
class Code {
 public:
  Code() {
    emit("%id = OpLoad %u32 %index");
    for (uint32_t i = 0; i < 3; ++i) {
      const auto word = [&](uint32_t at) {
        return value("OpLoad %u32 {}", value("OpAccessChain %Pointer %data %0 {}", constant(32, at)));
      };
      const std::string low = word(2 * i);
      emit(fmt::format("%a{} = OpBitcast %u64 {}", i, value("OpCompositeConstruct %pair {} {}", low, word(2 * i + 1))));
    }
  }

  void emit(const std::string& line) { code_ += "\n" + line; }

  template <class... Operands>
  std::string value(fmt::format_string<Operands...> instruction, Operands&&... operands) {
    const std::string name = fmt::format("%v{}", count_++);
    emit(name + " = " + fmt::format(instruction, std::forward<Operands>(operands)...));
    return name;
  }

  std::string constant(unsigned bits, uint64_t number) {
    const std::string name = fmt::format("%c{}", count_++);
    constants_ += fmt::format("\n{} = OpConstant %u{} {}", name, bits, bits == 64 ? number : number & UINT32_MAX);
    return name;
  }

  std::string pointer(unsigned bits, const std::string& address) {
    return value("OpConvertUToPtr %to{} {}", bits, address);
  }
  /// The thread's own word from that address on.
  std::string ownWord(const std::string& address) {
    return value("OpPtrAccessChain %to32 {} %id", pointer(32, address));
  }

  Program program() const {
    Module module{.capabilities =
                      "OpCapability PhysicalStorageBufferAddresses\nOpCapability Int64\nOpCapability Int16"
                      "\nOpCapability Int8\nOpCapability StorageBuffer8BitAccess"
                      "\nOpCapability StorageBuffer16BitAccess",
                  .declarations = R"(
                    %u8 = OpTypeInt 8 0
                    %u16 = OpTypeInt 16 0
                    %u64 = OpTypeInt 64 0
                    %bool = OpTypeBool
                    %pair = OpTypeVector %u32 2
                    %Input = OpTypePointer Input %u32
                    %index = OpVariable %Input Input)" +
                                  constants_,
                  .code = code_,
                  .decorations = "OpDecorate %index BuiltIn LocalInvocationIndex",
                  .groupSize = fmt::format("{} 1 1", kThreads),
                  .interface = "%index %data",
                  .version = SPV_ENV_UNIVERSAL_1_5,
                  .addressing = "PhysicalStorageBuffer64"};
    for (const unsigned bits : {8, 16, 32, 64}) {
      module.declarations += fmt::format("\n%to{0} = OpTypePointer PhysicalStorageBuffer %u{0}", bits);
      module.decorations += fmt::format("\nOpDecorate %to{} ArrayStride {}", bits, bits / 8);
    }
    for (std::string* text : {&module.declarations, &module.code}) {
      for (size_t at = 0; (at = text->find("%u32")) != std::string::npos;) text->replace(at, 4, "%uint");
    }
    return load(module.bytes());
  }

 private:
  std::string constants_;
  std::string code_;
  unsigned count_ = 0;
};

void dispatch(const Device& device, const Program& program, const std::array<uint64_t, 3>& addresses) {
  Kernel(device, program).bind("2.5", Buffer(device, addresses)).dispatch({1, 1, 1});
}

/// Copies a word for each thread from the first address to the second.
Program copier() {
  Code code;
  const std::string word = code.value("OpLoad %u32 {} Aligned 4", code.ownWord("%a0"));
  code.emit(fmt::format("OpStore {} {} Aligned 4", code.ownWord("%a1"), word));
  return code.program();
}

/// Random loads from two buffers and stores to a third, beside a model of what they do. Each address is reached by a
/// detour, which may leave its buffer by far.
class RandomAccesses {
 public:
  static constexpr uint32_t kAccesses = 12;
  static constexpr uint32_t kBytes = kAccesses * kThreads * 8;

  explicit RandomAccesses(unsigned seed) : random_(seed) {
    for (std::vector<uint8_t>& input : inputs) std::ranges::generate(input, random_);
    for (uint32_t i = 0; i < kAccesses; ++i) addCopy(i);
  }

  Code code;
  std::array<std::vector<uint8_t>, 2> inputs = {std::vector<uint8_t>(kBytes), std::vector<uint8_t>(kBytes)};
  std::vector<uint8_t> expected = std::vector<uint8_t>(kBytes);

 private:
  uint32_t below(uint64_t end) { return static_cast<uint32_t>(random_() % end); }

  std::string linear(uint32_t factor, uint32_t term) {
    const std::string product = code.value("OpIMul %u32 %id {}", code.constant(32, factor));
    return code.value("OpIAdd %u32 {} {}", product, code.constant(32, term));
  }

  void addCopy(uint32_t number) {
    const unsigned bits = 8U << below(4);
    const uint32_t size = bits / 8;
    const uint32_t step = below(4);
    const uint32_t first = below(200);
    const uint32_t scramble = below(2) * below(32);
    const uint32_t switches = std::array{0U, 0U, 1U, 8U}[below(4)];
    const uint32_t usual = below(2);

    const std::string bit = code.value("OpBitwiseAnd %u32 %id {}", code.constant(32, switches));
    const std::string base =
        code.value("OpSelect %u64 {} %a{} %a{}", code.value("OpIEqual %bool {} %0", bit), usual, 1 - usual);
    const std::string index = code.value("OpBitwiseXor %u32 {} {}", linear(step, first), code.constant(32, scramble));
    const std::string loaded = code.value("OpLoad %u{} {} Aligned {}", bits, detour(bits, base, index), size);
    const uint32_t firstOut = number * kThreads * 8 / size;
    code.emit(fmt::format("OpStore {} {} Aligned {}", detour(bits, "%a2", linear(1, firstOut)), loaded, size));

    for (uint32_t id = 0; id < kThreads; ++id) {
      const std::vector<uint8_t>& input = inputs[(id & switches) == 0 ? usual : 1 - usual];
      std::memcpy(&expected[size_t{firstOut + id} * size], &input[size_t{(id * step + first) ^ scramble} * size], size);
    }
  }

  /// A pointer to that element from `base` on.
  std::string detour(unsigned bits, const std::string& base, const std::string& index) {
    const uint64_t size = bits / 8;
    const auto plus = [&](const std::string& address, const std::string& bytes) {
      return code.value("OpIAdd %u64 {} {}", address, bytes);
    };
    const auto chain = [&](const std::string& address, const std::string& count) {
      return code.value("OpPtrAccessChain %to{} {} {}", bits, code.pointer(bits, address), count);
    };
    const auto scaled = [&](const char* extension, const std::string& count, uint64_t factor) {
      return code.value("OpIMul %u64 {} {}", code.value("{} %u64 {}", extension, count), code.constant(64, factor));
    };
    const auto shifted = [&](uint32_t by) { return code.value("OpIAdd %u32 {} {}", index, code.constant(32, by)); };
    const uint64_t far = below(0xfff00000);
    switch (below(8)) {
      case 0: return chain(base, index);
      case 1: return chain(plus(base, code.constant(64, far / 2 * size)), shifted(-static_cast<uint32_t>(far / 2)));
      case 2:
        return code.pointer(bits,
                            plus(plus(base, code.constant(64, -far * size)), scaled("OpUConvert", shifted(far), size)));
      case 3: {
        const uint64_t factor = uint64_t{1} << below(50);
        const std::string away = plus(base, scaled("OpUConvert", shifted(far), factor));
        const std::string nearer = plus(away, code.constant(64, -far * factor));
        return chain(code.value("OpISub %u64 {} {}", nearer, scaled("OpSConvert", index, factor)), index);
      }
      case 4:
        return chain(plus("%a0", code.value("OpISub %u64 {} %a0", base)), code.value("OpUConvert %u64 {}", index));
      case 5: {
        // The index is a 64-bit sum, of a part that spans the two inputs and a part of 32 bits.
        const std::string gap = code.value("OpISub %u64 {} %a0", plus(base, code.constant(64, -far * size)));
        const std::string row = code.value("OpSDiv %u64 {} {}", gap, code.constant(64, size));
        return chain("%a0", plus(row, code.value("OpUConvert %u64 {}", shifted(far))));
      }
      case 6: {
        const std::string words = code.value("OpBitcast %pair {}", chain(base, index));
        return code.value("OpBitcast %to{} {}", bits, words);
      }
      default: return chain(code.value("OpConvertPtrToU %u64 {}", chain(base, shifted(3))), code.constant(32, -3));
    }
  }

  std::mt19937 random_;
};

Device quietDevice(const char* name) {
  return Device(name, {.onReport = [](const Report& report) { ADD_FAILURE() << report.findings[0].text; }});
}

void expectModel(const Device& device, unsigned seed, bool recompiled = false) {
  const RandomAccesses accesses(seed);
  const Buffer first(device, accesses.inputs[0]);
  const Buffer second(device, accesses.inputs[1]);
  const Buffer output(device, RandomAccesses::kBytes);
  const Program program = accesses.code.program();
  dispatch(device, recompiled ? roundTrip(program) : program, {first.address(), second.address(), output.address()});
  EXPECT_EQ(output.read<uint8_t>(), accesses.expected) << "seed " << seed << " on " << device.info().name;
}

TEST(Addresses, RandomAccessesMatchTheirModel) {
  for (const char* name : kDevices) {
    const Device device = quietDevice(name);
    for (unsigned seed = 0; seed < 12; ++seed) expectModel(device, seed, seed % 4 == 3);
  }
}

// The pages that are never touched take no memory.
TEST(Addresses, ReachAllOfAnAllocationPast4GiB) {
  constexpr size_t kGiB = size_t{1} << 30;
  for (const char* name : {"cpu", "check"}) {
    const Device device = quietDevice(name);
    runtime::Backend& backend = *device.state()->backend;
    const std::unique_ptr<runtime::Storage> large = backend.createBuffer(4 * kGiB + 4096);
    const uint64_t start = backend.deviceAddress(*large);
    Words words(kThreads);
    std::ranges::generate(words, std::mt19937());
    const Buffer source(device, words);
    for (const size_t offset : {size_t{0}, kGiB - 8, 2 * kGiB - 64, 3 * kGiB + 4, 4 * kGiB - 4}) {
      dispatch(device, copier(), {source.address(), start + offset});
      Words written(kThreads);
      backend.read({large.get(), offset, source.size()}, reinterpret_cast<std::byte*>(written.data()));
      EXPECT_EQ(written, words) << name << " at " << offset;
    }
    expectModel(device, 100);
  }
}

TEST(Addresses, BadOnesReachNothingOnTheHost) {
  const Program program = copier();
  for (const char* name : {"cpu", "check"}) {
    const Device device(name, {.onReport = [](const Report&) {}});
    const Words ones(kThreads, 1);
    const Buffer good(device, ones);
    Words hosts = ones;
    const uint64_t freed = Buffer(device, ones).address();
    for (const uint64_t bad : {uint64_t{0}, ~uint64_t{255}, reinterpret_cast<uint64_t>(hosts.data()), freed,
                               good.address() + good.size(), good.address() - good.size()}) {
      const Buffer output(device, Words(kThreads, 2));
      dispatch(device, program, {output.address(), bad});
      dispatch(device, program, {bad, output.address()});
      EXPECT_THAT(output.read<uint32_t>(), Each(0)) << name << " at " << bad;
      EXPECT_EQ(good.read<uint32_t>(), ones);
      EXPECT_EQ(hosts, ones);
    }
  }
}

TEST(Addresses, BuffersComeAndGoDuringDispatches) {
  const Device device("cpu");
  runtime::Backend& backend = *device.state()->backend;
  const Buffer source(device, Words(kThreads, 7));
  const Buffer addresses(device, 24);
  const Program program = copier();
  Kernel kernel(device, program);
  kernel.bind("2.5", addresses);
  std::atomic<uint64_t> latest = 0;
  const std::jthread churn([&](const std::stop_token& stop) {
    // Large enough to be unmapped when freed, so that a late write would fault.
    while (!stop.stop_requested()) latest = backend.deviceAddress(*backend.createBuffer(1 << 20));
  });
  const Buffer output(device, source.size());
  for (int turn = 0; turn < 2000; ++turn) {
    addresses.write(std::array{source.address(), turn % 2 == 0 ? latest.load() : output.address()});
    kernel.dispatch({16, 1, 1});
  }
  EXPECT_THAT(output.read<uint32_t>(), Each(7));
}

TEST(Addresses, AWrappedBufferHasNone) {
  std::array<std::byte, 4> bytes{};
  EXPECT_THAT([&] { Buffer::wrap(Device("cpu"), std::span<std::byte>(bytes)).address(); },
              testing::ThrowsMessage<InputError>(HasSubstr("has no address")));
}

class CheckedAddresses : public testing::Test {
 protected:
  /// The kinds and the messages.
  std::vector<std::pair<FindingKind, std::string>> findings(const Program& program, const std::array<uint64_t, 3>& at) {
    dispatch(device_, program, at);
    return take();
  }

  std::vector<std::pair<FindingKind, std::string>> take() {
    std::vector<std::pair<FindingKind, std::string>> all;
    for (const Finding& finding : std::exchange(report_, {}).findings) {
      EXPECT_EQ(finding.severity, Severity::Error);
      all.emplace_back(finding.kind, finding.message);
    }
    return all;
  }

  Report report_;
  const Device device_{"check", {.onReport = [this](Report latest) { report_ = std::move(latest); }}};
  const Buffer input_{device_, size_t{4} * kThreads};
  const Buffer output_{device_, size_t{4} * kThreads};
};

TEST_F(CheckedAddresses, ABadOneIsNamed) {
  const auto expect = [&](uint64_t from, uint64_t named, const std::string& why) {
    EXPECT_THAT(
        findings(copier(), {from, output_.address()}),
        ElementsAre(testing::Pair(FindingKind::OutOfBounds,
                                  AllOf(HasSubstr(fmt::format("reads 'address {:#x}'", named)), HasSubstr(why)))));
  };
  const uint64_t start = input_.address();
  const uint64_t freed = Buffer(device_, 256).address();
  expect(16, 16, "in no buffer");
  expect(freed, freed, "has been freed");
  expect(start + 8, start + 128,
         fmt::format("4 bytes at byte 128 of the buffer at {:#x}, outside its 128 bytes", start));
  expect(start - 4, start - 4, "at byte -4 of");
  // A whole number of windows away, which is where the next buffer's entry lies.
  expect(start + (1 << 30), start + (1 << 30), "at byte 1073741824 of");
  const Buffer roomy(device_, 256);
  expect(roomy.address() + 2, roomy.address() + 2, "not a multiple of 4");
}

TEST_F(CheckedAddresses, RaceWithEachOther) {
  const Buffer both(device_, 256);
  EXPECT_THAT(findings(copier(), {both.address(), both.address()}), testing::IsEmpty());
  EXPECT_THAT(
      findings(copier(), {both.address(), both.address() + 4}),
      ElementsAre(testing::Pair(FindingKind::Race, HasSubstr(fmt::format("address {:#x}", both.address() + 4)))));
}

// The bound buffer is only read, and holds the address that is written to.
TEST_F(CheckedAddresses, RaceWithABoundBuffer) {
  const Buffer bound(device_, 512);
  for (const uint64_t offset : {24, 12}) {
    bound.write(std::array{input_.address(), bound.address() + offset});
    Kernel(device_, copier()).bind("2.5", bound).dispatch({1, 1, 1});
    EXPECT_EQ(std::ranges::count(take(), FindingKind::Race, &std::pair<FindingKind, std::string>::first) != 0,
              offset == 12);
  }
}

}  // namespace
}  // namespace wavelane
