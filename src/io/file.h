// Whole files. Every failure is an InputError that names the file and the cause.
#pragma once

#include <cstddef>
#include <deque>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "support/staged_file.h"

namespace wavelane::io {

using Bytes = std::vector<std::byte>;

/// The most that a file, or the picture or array in it, may hold.
inline constexpr size_t kMaxBytes = (size_t{1} << 31) - 1;

Bytes readFile(const std::string& path, size_t maxBytes = kMaxBytes);
std::string readText(const std::string& path, size_t maxBytes = kMaxBytes);

/// Up to `count` bytes from the start of a regular file. Nothing for a pipe, which cannot be read twice, or on failure.
Bytes peekFile(const std::string& path, size_t count);

/// A path may end in a colon and a part of its file: an array as in `data.npz:ages`, columns of CSV, a layer or
/// channels of EXR, or a page of TIFF.
struct FileAndPart {
  std::string file;
  std::string part;  ///< Empty where the path names none.
};
FileAndPart splitPart(std::string_view path);

/// Whether both are one regular file, also through links. Their parts do not count.
bool isSameFile(const std::string& first, const std::string& second);

/// The file's, in lower case, with its dot; empty where there is none.
std::string extensionOf(std::string_view path);

/// Files that are written together or not at all. Nothing at their paths changes before `commit`, so an output may
/// replace an input, and a full disk or a kill damages no existing file.
class OutputFiles {
 public:
  /// Writes a temporary file beside `path`, and makes missing folders. A link is followed. A stream, which is a
  /// device, a pipe or an open descriptor such as /dev/stdout, is never replaced, and is written at `commit`.
  void stage(const std::string& path, std::span<const std::byte> contents);
  void stage(const std::string& path, std::string_view text) { stage(path, std::as_bytes(std::span(text))); }
  void commit();

 private:
  struct Stream {
    std::string path;
    std::optional<int> descriptor;  ///< Where this process has it open already.
    Bytes contents;
  };
  std::deque<StagedFile> replacements_;
  std::vector<Stream> streams_;
  std::set<std::string> targets_;
};

/// One file, whole or not at all.
void writeFile(const std::string& path, std::span<const std::byte> contents);
inline void writeFile(const std::string& path, std::string_view text) {
  writeFile(path, std::as_bytes(std::span(text)));
}

}  // namespace wavelane::io
