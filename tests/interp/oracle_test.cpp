// Random kernels of accesses and barriers, judged both by the checker and by vector clocks. The checker's shadow words
// and histories drop much of what happened, so this looks for anything dropped that mattered.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <random>

#include "interp/ir_kernel.h"

namespace wavelane::interp {
namespace {

using ir::Scope;

/// The definition of a race, with a vector clock for each thread of the dispatch.
class Oracle {
 public:
  Oracle() {
    for (uint32_t thread = 0; thread < kThreads; ++thread) clocks_[thread][thread] = 1;
  }

  void access(uint32_t thread, uint32_t element, bool writes, Scope atomicScope) {
    for (const Access& earlier : accesses_) {
      if (earlier.element != element || earlier.time <= clocks_[thread][earlier.thread]) continue;
      const Scope apart = scopeOf(earlier.thread, thread);
      raced |= (earlier.writes || writes) && std::min(earlier.atomicScope, atomicScope) < apart;
    }
    accesses_.push_back({thread, element, clocks_[thread][thread], writes, atomicScope});
  }

  /// The threads whose bits are set in their group's `lanes` meet those of them that are within `scope`.
  void barrier(uint32_t lanes, Scope scope) {
    const auto before = clocks_;
    const auto takesPart = [&](uint32_t thread) { return (lanes >> thread % kIrGroupSize & 1) != 0; };
    for (uint32_t thread = 0; thread < kThreads; ++thread) {
      if (!takesPart(thread)) continue;
      for (uint32_t other = 0; other < kThreads; ++other) {
        if (takesPart(other) && scopeOf(thread, other) <= scope)
          std::ranges::transform(clocks_[thread], before[other], clocks_[thread].begin(), std::ranges::max);
      }
      ++clocks_[thread][thread];
    }
  }

  bool raced = false;

 private:
  static constexpr uint32_t kThreads = kIrGroups * kIrGroupSize;

  struct Access {
    uint32_t thread, element, time;
    bool writes;
    Scope atomicScope;
  };

  static Scope scopeOf(uint32_t a, uint32_t b) {
    if (a / kIrGroupSize != b / kIrGroupSize) return Scope::Device;
    return a / kIrWaveSize != b / kIrWaveSize ? Scope::Group : Scope::Wave;
  }

  std::array<std::array<uint32_t, kThreads>, kThreads> clocks_{};
  std::vector<Access> accesses_;
};

class Generator {
 public:
  explicit Generator(uint32_t seed) : random_(seed), inBuffer_(below(2) == 0) {
    text = "declare $sum\nstore $sum 0, 0\n";
    for (uint32_t left = 3 + below(8); left > 0; --left) {
      ++number_;
      if (below(5) < 2) {
        barrier();
      } else {
        access();
      }
    }
    // Only now are the loaded values used, so no barrier has awaited them.
    text += "%total:i32 = load $sum 0\nbufferstore @out 0, %id, 0, %total\n";
  }

  std::string text;
  Oracle oracle;

 private:
  uint32_t below(uint32_t limit) { return random_() % limit; }

  uint32_t someLanes() {
    const uint32_t kind = below(4);
    if (kind == 0) return 0xff;
    return kind == 1 ? 1 << below(kIrGroupSize) : below(256);
  }

  void when(uint32_t lanes, const std::string& body) {
    text += fmt::format("%s{0}:i32 = lshr {1}, %lane\n%b{0}:i32 = and %s{0}, 1\n%c{0}:bool = ine %b{0}, 0\n", number_,
                        lanes);
    text += fmt::format("if %c{} {{\n{}}}\n", number_, body);
  }

  void barrier() {
    const uint32_t kind = below(6);
    const uint32_t lanes = kind < 2 ? 0xff : someLanes();
    const Scope scope = kind == 0 ? Scope::Group : Scope::Wave;
    when(lanes, fmt::format("barrier sync {} fence {} groupshared resources\n", kind < 2 ? "group" : "wave",
                            scope == Scope::Group ? "group" : "wave"));
    oracle.barrier(lanes, scope);
  }

  /// A lane's element is (lane & kept) ^ flipped, in its own group's part of the buffer or in the first group's.
  void access() {
    const uint32_t lanes = someLanes();
    const uint32_t kept = std::array{7U, 7U, 7U, 7U, 6U, 4U, 0U}[below(7)];
    const uint32_t flipped = below(below(3) == 0 ? 8 : 4);
    const bool ownPart = !inBuffer_ || below(12) != 0;
    std::string body =
        fmt::format("%k{0}:i32 = and %lane, {1}\n%f{0}:i32 = xor %k{0}, {2}\n%e{0}:i32 = iadd %f{0}, {3}\n", number_,
                    kept, flipped, inBuffer_ && ownPart ? "%base" : "0");
    const std::string address = fmt::format(fmt::runtime(inBuffer_ ? "@plain 0, %e{}, 0" : "$s[] %e{}"), number_);
    const char* prefix = inBuffer_ ? "buffer" : "";
    const uint32_t kind = below(4);
    Scope atomicScope = Scope::Thread;
    if (kind < 2) {
      body += fmt::format("%x{0}:i32 = {1}load {2}\n%y{0}:i32 = load $sum 0\n%z{0}:i32 = iadd %x{0}, %y{0}\n", number_,
                          prefix, address);
      body += fmt::format("store $sum 0, %z{}\n", number_);
    } else if (kind == 2) {
      // Each store has a value of its own, so no race is harmless.
      body +=
          fmt::format("%v{0}:i32 = iadd %id, {1}\n{2}store {3}, %v{0}\n", number_, 100000 * number_, prefix, address);
    } else {
      atomicScope = std::array{Scope::Wave, Scope::Group, Scope::Device}[below(3)];
      body += fmt::format("%x{}:i32 = {}atomic.add{} {}, 100\n", number_, prefix,
                          std::array{"", ".wave", ".group", ""}[static_cast<size_t>(atomicScope)], address);
    }
    when(lanes, body);
    for (uint32_t thread = 0; thread < kIrGroups * kIrGroupSize; ++thread) {
      const uint32_t lane = thread % kIrGroupSize;
      const uint32_t element = ((lane & kept) ^ flipped) + (ownPart ? thread - lane : 0);
      if ((lanes >> lane & 1) != 0) oracle.access(thread, element, kind >= 2, atomicScope);
    }
  }

  std::mt19937 random_;
  const bool inBuffer_;
  uint32_t number_ = 0;
};

TEST(Oracle, AgreesOnWhichKernelsRace) {
  constexpr uint32_t kSeeds = 2000;
  uint32_t racing = 0;
  for (uint32_t seed = 0; seed < kSeeds; ++seed) {
    const Generator kernel(seed);
    ASSERT_EQ(races(kernel.text), kernel.oracle.raced) << "seed " << seed << "\n" << kernel.text;
    racing += kernel.oracle.raced ? 1 : 0;
  }
  EXPECT_GT(racing, kSeeds / 4);
  EXPECT_LT(racing, kSeeds * 3 / 4);
}

}  // namespace
}  // namespace wavelane::interp
