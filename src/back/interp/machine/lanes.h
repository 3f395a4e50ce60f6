// A group's threads as the lanes of one wide vector: lane N is the thread whose SV_GroupIndex is N.
//
// A Mask is a set of lanes, and a Register has a 32-bit word for each. Beside each word is a Taint, as in taint
// tracking: the reason why its value is undefined, if it is. Taint spreads through arithmetic, and is reported only
// where a value is used.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <utility>

namespace wavelane::interp {

/// Loops run over whole chunks of lanes, so that they vectorise with no remainder.
inline constexpr uint32_t kChunk = 16;
inline constexpr uint32_t kMaxThreads = 1024;

/// Each lane's bit in Mask::chunk. Vectors have no shift by lane on every processor, so loops look it up.
inline constexpr std::array<uint32_t, kChunk> kLaneBits = {1,   2,   4,    8,    16,   32,   64,    128,
                                                           256, 512, 1024, 2048, 4096, 8192, 16384, 32768};

/// A loop over the independent lanes of a chunk. Clang would unroll a short one before it tries vectors.
#if defined(__clang__)
#define VECTOR_LOOP _Pragma("clang loop vectorize(assume_safety) vectorize_width(kChunk) unroll(disable)")
#else
#define VECTOR_LOOP _Pragma("GCC ivdep")
#endif
#define FOR_CHUNK(i) VECTOR_LOOP for (uint32_t i = 0; i < kChunk; ++i)

/// A bit for each lane of a chunk whose word is not `value + lane * step`.
[[gnu::always_inline]] inline uint32_t lanesOtherThan(const uint32_t* chunk, uint32_t value, uint32_t step = 0) {
#if defined(__clang__)
  using Words = uint32_t __attribute__((ext_vector_type(kChunk)));
  using Bits = bool __attribute__((ext_vector_type(kChunk)));
  const Words lanes = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  Words words;
  __builtin_memcpy(&words, chunk, sizeof words);
  return __builtin_bit_cast(uint16_t, __builtin_convertvector(words != value + lanes * step, Bits));
#else
  uint32_t bits = 0;
  FOR_CHUNK (i) bits |= chunk[i] != value + i * step ? kLaneBits[i] : 0;
  return bits;
#endif
}

/// A set of lanes.
struct Mask {
  uint32_t count = 0;
  /// The chunks from lane `begin` to lane `end` hold every member. These and `words` mean nothing when `count` is 0.
  uint16_t begin = 0;
  uint16_t end = 0;
  std::array<uint64_t, kMaxThreads / 64> words{};

  template <class Predicate>
  static Mask where(uint32_t threads, Predicate member) {
    Mask mask;
    for (uint32_t lane = 0; lane < threads; ++lane) mask.words[lane / 64] |= uint64_t{member(lane)} << lane % 64;
    mask.recount(0, threads);
    return mask;
  }

  bool has(uint32_t lane) const { return count != 0 && (words[lane / 64] >> lane % 64 & 1) != 0; }
  /// A bit for each lane of the chunk that starts at `first`.
  uint32_t chunk(uint32_t first) const { return words[first / 64] >> first % 64 & 0xFFFF; }

  /// The first member from `lane` on, or kMaxThreads.
  uint32_t next(uint32_t lane) const {
    for (; lane < end; lane = (lane | 63) + 1) {
      if (const uint64_t rest = words[lane / 64] >> lane % 64) return lane + std::countr_zero(rest);
    }
    return kMaxThreads;
  }
  uint32_t first() const { return next(begin); }

  /// The members whose bits `choose` gives. It takes the first lane of each chunk.
  template <class Chooser>
  [[gnu::always_inline]] Mask select(Chooser choose) const {
    Mask chosen;
    for (uint32_t first = begin; first < end; first += kChunk)
      chosen.words[first / 64] |= uint64_t{choose(first) & chunk(first)} << first % 64;
    chosen.recount(begin, end);
    return chosen;
  }

  /// Removes some of the members.
  void remove(const Mask& members) {
    for (uint32_t word = members.begin / 64; word * 64 < members.end; ++word) words[word] ^= members.words[word];
    recount(begin, end);
  }

  void add(const Mask& disjoint) {
    if (count == 0) {
      *this = disjoint;
      return;
    }
    for (uint32_t word = disjoint.begin / 64; word * 64 < disjoint.end; ++word) words[word] |= disjoint.words[word];
    count += disjoint.count;
    begin = std::min(begin, disjoint.begin);
    end = std::max(end, disjoint.end);
  }

  /// Removes the members that are among `lanes`, and returns them.
  Mask extract(const Mask& lanes) {
    Mask taken;
    if (count == 0 || lanes.count == 0) return taken;
    for (size_t word = 0; word < words.size(); ++word) {
      taken.words[word] = words[word] & lanes.words[word];
      words[word] ^= taken.words[word];
    }
    taken.recount(0, kMaxThreads);
    recount(0, kMaxThreads);
    return taken;
  }

  /// After a change to `words`, which has no member outside these lanes.
  void recount(uint32_t from, uint32_t to) {
    count = 0;
    for (uint32_t word = from / 64; word * 64 < to; ++word) {
      if (words[word] == 0) continue;
      if (count == 0) begin = (word * 64 + std::countr_zero(words[word])) / kChunk * kChunk;
      end = (word * 64 + std::bit_width(words[word]) + kChunk - 1) / kChunk * kChunk;
      count += std::popcount(words[word]);
    }
  }
};

/// Why a value must not be used: the number of its Origin in the high half, and an element in the low. 0 is clean.
using Taint = uint32_t;
/// As a register's taint: look in its plane of taints.
inline constexpr Taint kMixedTaint = 1;
inline constexpr int16_t kUnknownElement = INT16_MIN;

/// The origin's taint, for a value from one element or lane.
constexpr Taint taintAt(Taint origin, uint32_t element) {
  const auto narrow = static_cast<int16_t>(element);
  return origin | static_cast<uint16_t>(narrow == static_cast<int32_t>(element) ? narrow : kUnknownElement);
}

/// Nothing if the element was too large to keep.
constexpr std::optional<int32_t> elementOf(Taint taint) {
  const auto element = static_cast<int16_t>(taint);
  return element == kUnknownElement ? std::nullopt : std::optional<int32_t>(element);
}

/// Narrower values are zero-extended, and a 64-bit value takes two registers. Only the lanes that wrote it are defined.
struct Register {
  static constexpr uint32_t kVarying = ~0U;

  /// A word for each lane, followed by a Taint for each. A uniform value fills only the first chunk.
  uint32_t* lanes = nullptr;
  /// A mask for a lane's number: kVarying, or 0 for a uniform value, so that one indexing serves both.
  uint32_t spread = 0;
  Taint taint = 0;      ///< Of every lane.
  uint32_t owners = 0;  ///< Of a variable: how many lanes declared it. A store by that many replaces all of it.

  bool uniform() const { return spread == 0; }
  /// Also the start of a chunk.
  const uint32_t* from(uint32_t lane) const { return lanes + (lane & spread); }
  uint32_t operator[](uint32_t lane) const { return *from(lane); }

  void fill(uint32_t value) {
    std::fill_n(lanes, kChunk, value);
    spread = 0;
    taint = 0;
  }

  /// Gives a uniform value a word for each lane.
  uint32_t* widen(uint32_t width) {
    if (uniform()) std::fill(lanes + kChunk, lanes + width, lanes[0]);
    spread = kVarying;
    return lanes;
  }

  /// Before every active lane is written.
  uint32_t* overwrite() {
    spread = kVarying;
    taint = 0;
    return lanes;
  }
};

}  // namespace wavelane::interp
