// A set of bytes of the host's memory, with a bit for each. It is kept in pages, and only a page that is partly in the
// set has any bits, so a range of gigabytes takes little room.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

namespace wavelane::interp {

/// Consecutive bytes, by address.
struct Bytes {
  uintptr_t first = 0;
  size_t count = 0;

  static Bytes at(const void* data, size_t count) { return {reinterpret_cast<uintptr_t>(data), count}; }
  uintptr_t end() const { return first + count; }
};

class ByteSet {
 public:
  static constexpr size_t kPageBytes = size_t{1} << 15;
  static constexpr size_t kWordBytes = 64;

  /// The bits of `count` bytes that lie within one word.
  static constexpr uint64_t bitsOf(uintptr_t first, size_t count) {
    return ~uint64_t{0} >> (kWordBytes - count) << first % kWordBytes;
  }

  bool empty() const { return pages_.empty(); }
  size_t pageCount() const { return pages_.size(); }
  /// The lowest of these bytes that is in the set.
  std::optional<uintptr_t> firstAmong(Bytes bytes) const;
  /// The lowest byte that is in both sets.
  std::optional<uintptr_t> firstAmong(const ByteSet& other) const;

  void add(Bytes bytes);
  void add(const ByteSet& other);
  /// Adds the other's bytes in one page.
  void addPage(const ByteSet& other, uintptr_t page);
  /// Removes those of the bytes that are in the set, and returns them.
  ByteSet extract(Bytes bytes);
  /// Frees the bits of pages that have filled up.
  void compact();

  /// For a loop that sets many bits itself, and at least one. They stay valid until compact() or extract().
  uint64_t* wordsOfPage(uintptr_t page);
  bool touchesPage(uintptr_t page) const { return pages_.contains(page); }

 private:
  /// Empty for a page that is wholly in the set.
  using Words = std::vector<uint64_t>;

  void addWords(uintptr_t page, const Words& others);

  std::unordered_map<uintptr_t, Words> pages_;
};

}  // namespace wavelane::interp
