#include "back/interp/memory/byte_set.h"

#include <algorithm>
#include <bit>

namespace wavelane::interp {
namespace {

constexpr size_t kPageBytes = ByteSet::kPageBytes;
constexpr size_t kWordBytes = ByteSet::kWordBytes;
constexpr size_t kWords = kPageBytes / kWordBytes;
constexpr uint64_t kFull = ~uint64_t{0};

/// Cuts the bytes at each multiple of `unit`.
template <class Visitor>
void forEachPart(Bytes bytes, size_t unit, Visitor visit) {
  for (uintptr_t first = bytes.first; first < bytes.end();) {
    const uintptr_t end = std::min(bytes.end(), first / unit * unit + unit);
    visit(Bytes{first, end - first});
    first = end;
  }
}

/// Calls `visit(word, bits)` for bytes within one page.
template <class Visitor>
void forEachWord(Bytes bytes, Visitor visit) {
  forEachPart(bytes, kWordBytes, [&](Bytes part) {
    visit(part.first % kPageBytes / kWordBytes, ByteSet::bitsOf(part.first, part.count));
  });
}

uint64_t wordAt(const std::vector<uint64_t>& words, size_t index) { return words.empty() ? kFull : words[index]; }

void keepLowest(std::optional<uintptr_t>& lowest, uintptr_t page, size_t word, uint64_t bits) {
  if (bits == 0) return;
  const uintptr_t byte = page * kPageBytes + word * kWordBytes + std::countr_zero(bits);
  lowest = std::min(lowest.value_or(byte), byte);
}

}  // namespace

std::optional<uintptr_t> ByteSet::firstAmong(Bytes bytes) const {
  std::optional<uintptr_t> lowest;
  forEachPart(bytes, kPageBytes, [&](Bytes part) {
    const auto page = pages_.find(part.first / kPageBytes);
    if (lowest || page == pages_.end()) return;
    forEachWord(part, [&](size_t word, uint64_t bits) {
      keepLowest(lowest, page->first, word, wordAt(page->second, word) & bits);
    });
  });
  return lowest;
}

std::optional<uintptr_t> ByteSet::firstAmong(const ByteSet& other) const {
  if (other.pages_.size() < pages_.size()) return other.firstAmong(*this);
  std::optional<uintptr_t> lowest;
  for (const auto& [page, words] : pages_) {
    const auto others = other.pages_.find(page);
    if (others == other.pages_.end()) continue;
    for (size_t word = 0; word < kWords; ++word)
      keepLowest(lowest, page, word, wordAt(words, word) & wordAt(others->second, word));
  }
  return lowest;
}

uint64_t* ByteSet::wordsOfPage(uintptr_t page) {
  const auto [entry, added] = pages_.try_emplace(page);
  if (entry->second.empty()) entry->second.assign(kWords, added ? 0 : kFull);
  return entry->second.data();
}

void ByteSet::add(Bytes bytes) {
  forEachPart(bytes, kPageBytes, [&](Bytes part) {
    const uintptr_t page = part.first / kPageBytes;
    if (part.count == kPageBytes && pages_.try_emplace(page).first->second.empty()) return;
    uint64_t* words = wordsOfPage(page);
    forEachWord(part, [&](size_t word, uint64_t bits) { words[word] |= bits; });
  });
}

void ByteSet::add(const ByteSet& other) {
  for (const auto& [page, words] : other.pages_) addWords(page, words);
}

void ByteSet::addPage(const ByteSet& other, uintptr_t page) {
  const auto others = other.pages_.find(page);
  if (others != other.pages_.end()) addWords(page, others->second);
}

void ByteSet::addWords(uintptr_t page, const Words& others) {
  const auto [entry, added] = pages_.try_emplace(page, others);
  if (added) return;
  Words& words = entry->second;
  for (size_t word = 0; word < words.size(); ++word) words[word] |= wordAt(others, word);
}

ByteSet ByteSet::extract(Bytes bytes) {
  ByteSet taken;
  forEachPart(bytes, kPageBytes, [&](Bytes part) {
    const uintptr_t page = part.first / kPageBytes;
    if (!touchesPage(page)) return;
    if (part.count == kPageBytes) {
      taken.pages_.insert(pages_.extract(page));
      return;
    }
    uint64_t* words = wordsOfPage(page);
    forEachWord(part, [&](size_t word, uint64_t bits) {
      if ((words[word] & bits) != 0) taken.wordsOfPage(page)[word] = words[word] & bits;
      words[word] &= ~bits;
    });
    if (std::count(words, words + kWords, 0) == kWords) pages_.erase(page);
  });
  return taken;
}

void ByteSet::compact() {
  for (auto& [page, words] : pages_) {
    if (std::ranges::count(words, kFull) == kWords) words = Words();
  }
}

}  // namespace wavelane::interp
