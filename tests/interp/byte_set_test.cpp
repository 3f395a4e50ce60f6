#include "back/interp/memory/byte_set.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <span>

namespace wavelane::interp {
namespace {

constexpr size_t kSpace = 5 * ByteSet::kPageBytes;
constexpr uintptr_t kBase = uintptr_t{7} << 40;

/// A set beside a plain flag for each byte.
struct Pair {
  ByteSet set;
  std::vector<char> flags = std::vector<char>(kSpace);

  std::span<char> flagsOf(Bytes bytes) { return std::span(flags).subspan(bytes.first - kBase, bytes.count); }
  std::optional<uintptr_t> firstAmong(Bytes bytes) {
    const std::span<char> part = flagsOf(bytes);
    const auto found = std::ranges::find(part, 1);
    return found != part.end() ? std::optional(bytes.first + (found - part.begin())) : std::nullopt;
  }
};

TEST(ByteSet, AgreesWithAFlagForEachByte) {
  std::mt19937 random(1);
  const auto anyBytes = [&] {
    const size_t first = random() % 2 == 0 ? random() % kSpace : random() % 5 * ByteSet::kPageBytes;
    return Bytes{kBase + first, std::min<size_t>(kSpace - first, random() % (size_t{2} << random() % 17))};
  };
  Pair kept;
  for (int turn = 0; turn < 300; ++turn) {
    Pair other;
    const Bytes added = anyBytes();
    other.set.add(added);
    std::ranges::fill(other.flagsOf(added), 1);
    EXPECT_EQ(kept.set.firstAmong(other.set), kept.firstAmong(added));
    kept.set.add(other.set);
    std::ranges::fill(kept.flagsOf(added), 1);
    if (turn % 3 == 0) kept.set.compact();

    const Bytes removed = anyBytes();
    const ByteSet taken = kept.set.extract(removed);
    EXPECT_EQ(taken.firstAmong({kBase, kSpace}), kept.firstAmong(removed));
    EXPECT_EQ(taken.empty(), !kept.firstAmong(removed));
    std::ranges::fill(kept.flagsOf(removed), 0);
    const Bytes asked = anyBytes();
    EXPECT_EQ(kept.set.firstAmong(asked), kept.firstAmong(asked));
  }
  kept.set.extract({kBase, kSpace});
  EXPECT_TRUE(kept.set.empty());
}

}  // namespace
}  // namespace wavelane::interp
