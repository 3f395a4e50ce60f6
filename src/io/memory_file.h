#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <utility>

#include "io/codecs.h"

namespace wavelane::io {

/// A file in memory, for the libraries that read and write through callbacks.
class MemoryFile {
 public:
  /// An empty file to write.
  MemoryFile() = default;
  /// A file to read. The contents must outlive it.
  explicit MemoryFile(Contents contents) : contents_(contents) {}
  MemoryFile(const MemoryFile&) = delete;

  /// For a callback's `void*`.
  static MemoryFile& at(void* pointer) { return *static_cast<MemoryFile*>(pointer); }

  size_t size() const { return contents_.size(); }
  uint64_t position() const { return position_; }
  /// Whether a read has asked for more than there is.
  bool overrun() const { return overrun_; }

  /// `origin` is SEEK_SET, SEEK_CUR or SEEK_END. A negative offset wraps to the right place.
  uint64_t seek(uint64_t offset, int origin = SEEK_SET) {
    if (origin == SEEK_CUR) offset += position_;
    if (origin == SEEK_END) offset += size();
    position_ = offset;
    return position_;
  }

  size_t read(void* to, size_t wanted) {
    const size_t count = position_ < size() ? std::min<size_t>(wanted, size() - position_) : 0;
    if (count != 0) std::memcpy(to, &contents_[position_], count);
    position_ += count;
    overrun_ |= count < wanted;
    return count;
  }

  size_t write(const void* from, size_t count) {
    if (count == 0) return 0;
    written_.resize(std::max<size_t>(written_.size(), position_ + count));
    std::memcpy(&written_[position_], from, count);
    position_ += count;
    contents_ = written_;
    return count;
  }

  Bytes takeWritten() {
    contents_ = {};
    return std::move(written_);
  }

 private:
  Contents contents_;
  Bytes written_;
  uint64_t position_ = 0;
  bool overrun_ = false;
};

}  // namespace wavelane::io
