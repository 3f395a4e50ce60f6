#include "io/file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <system_error>
#include <utility>

#include "support/refuse.h"
#include "support/text.h"

namespace wavelane::io {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail(const char* verb, const std::string& path, int error = errno) {
  refuse("cannot {} '{}': {}", verb, path, std::generic_category().message(error));
}

class Descriptor {
 public:
  Descriptor(const std::string& path, int flags) : number_(::open(path.c_str(), flags | O_CLOEXEC, 0666)) {}
  Descriptor(const Descriptor&) = delete;
  ~Descriptor() { close(); }

  int number() const { return number_; }
  bool close() { return number_ < 0 || ::close(std::exchange(number_, -1)) == 0; }

 private:
  int number_;
};

template <class Contents>
Contents readWhole(const std::string& path, size_t maxBytes) {
  const Descriptor file(path, O_RDONLY);
  struct stat status{};
  if (file.number() < 0 || fstat(file.number(), &status) != 0) fail("read", path);
  // A pipe has no size, so read until the end. One byte to spare shows the end without growing.
  Contents contents;
  size_t filled = 0;
  for (auto known = static_cast<size_t>(status.st_size); known <= maxBytes; known = std::max(known, filled)) {
    if (filled == contents.size()) contents.resize(std::min(std::max(known, filled * 2), maxBytes) + 1);
    const ssize_t count = ::read(file.number(), contents.data() + filled, contents.size() - filled);
    if (count < 0 && errno != EINTR) fail("read", path);
    if (count > 0) filled += count;
    if (count == 0) {
      contents.resize(filled);
      return contents;
    }
  }
  refuse("cannot read '{}': it is over the limit of {} bytes", path, maxBytes);
}

/// Makes a failure of the system's an InputError that names the path.
template <class Step>
void writing(const std::string& path, const Step& step) {
  try {
    step();
  } catch (const std::system_error& error) {
    fail("write", path, error.code().value());
  }
}

void append(const std::string& path, std::span<const std::byte> contents) {
  Descriptor file(path, O_WRONLY | O_APPEND);
  if (file.number() < 0) fail("write", path);
  writing(path, [&] { writeAll(file.number(), contents); });
  if (!file.close()) fail("write", path);
}

/// Such as /proc/12/fd/1, where /dev/stdout and /dev/fd/1 lead.
bool namesDescriptor(const fs::path& path) {
  return path.native().starts_with("/proc/") && path.parent_path().filename() == "fd";
}

/// Where the path's links lead, even if no file is there yet. They are followed no further than a descriptor.
fs::path followLinks(const std::string& path) {
  constexpr int kMaxLinks = 40;
  std::error_code error;
  fs::path target = fs::absolute(path, error);
  for (int links = 0; links < kMaxLinks && !error; ++links) {
    target = fs::weakly_canonical(target.parent_path(), error) / target.filename();
    if (error) break;
    if (std::error_code missing; namesDescriptor(target) || !fs::is_symlink(target, missing)) return target;
    target = target.parent_path() / fs::read_symlink(target, error);
  }
  fail("write", path, error ? error.value() : ELOOP);
}

/// The descriptor of this process that the target names, or that sends standard output or error to it.
std::optional<int> descriptorFor(const fs::path& target) {
  std::error_code error;
  if (namesDescriptor(target) && fs::equivalent(target.parent_path(), "/proc/self/fd", error)) {
    return parseAs<int>(target.filename().native());
  }
  for (const int descriptor : {STDOUT_FILENO, STDERR_FILENO}) {
    if (isSameFile(target, fmt::format("/proc/self/fd/{}", descriptor))) return descriptor;
  }
  return std::nullopt;
}

}  // namespace

Bytes readFile(const std::string& path, size_t maxBytes) { return readWhole<Bytes>(path, maxBytes); }

std::string readText(const std::string& path, size_t maxBytes) { return readWhole<std::string>(path, maxBytes); }

Bytes peekFile(const std::string& path, size_t count) {
  if (std::error_code missing; !fs::is_regular_file(path, missing)) return {};
  Bytes start(count);
  start.resize(std::max<ssize_t>(::read(Descriptor(path, O_RDONLY).number(), start.data(), count), 0));
  return start;
}

FileAndPart splitPart(std::string_view path) {
  const std::string lower = inLowerCase(path);
  for (const std::string_view ending : {".npz:", ".csv:", ".exr:", ".tif:", ".tiff:"}) {
    const size_t found = lower.find(ending);
    if (found == std::string::npos) continue;
    const size_t colon = found + ending.size() - 1;
    return {std::string(path.substr(0, colon)), std::string(path.substr(colon + 1))};
  }
  return {std::string(path)};
}

bool isSameFile(const std::string& first, const std::string& second) {
  const std::string file = splitPart(first).file;
  std::error_code missing;
  return fs::is_regular_file(file, missing) && fs::equivalent(file, splitPart(second).file, missing);
}

std::string extensionOf(std::string_view path) { return inLowerCase(fs::path(splitPart(path).file).extension()); }

void OutputFiles::stage(const std::string& path, std::span<const std::byte> contents) {
  struct stat existing{};
  const bool exists = stat(path.c_str(), &existing) == 0;
  if ((exists && S_ISDIR(existing.st_mode)) || path.ends_with('/')) fail("write", path, EISDIR);
  const fs::path target = followLinks(path);
  const std::optional<int> descriptor = descriptorFor(target);
  if (!descriptor && exists && access(path.c_str(), W_OK) != 0) fail("write", path);
  if (descriptor || namesDescriptor(target) || (exists && !S_ISREG(existing.st_mode))) {
    if (!exists) fail("write", path, EBADF);
    streams_.push_back({path, descriptor, Bytes(contents.begin(), contents.end())});
    return;
  }

  std::error_code error;
  fs::create_directories(target.parent_path(), error);
  if (error) fail("write", path, error.value());
  if (!targets_.insert(target).second) refuse("cannot write '{}': two outputs have that path", path);

  const auto permissions = exists ? std::optional(existing.st_mode & ACCESSPERMS) : std::nullopt;
  writing(path, [&] { replacements_.emplace_back(target, contents, permissions); });
}

void OutputFiles::commit() {
  // Streams first: they can still fail, which a rename hardly does.
  for (const Stream& stream : streams_) {
    // What the program has printed comes first, in case it goes to the same place.
    std::fflush(stdout);
    if (stream.descriptor) {
      writing(stream.path, [&] { writeAll(*stream.descriptor, stream.contents); });
    } else {
      append(stream.path, stream.contents);
    }
  }
  for (StagedFile& file : replacements_) writing(file.target(), [&] { file.commit(); });
  streams_.clear();
  replacements_.clear();
  targets_.clear();
}

void writeFile(const std::string& path, std::span<const std::byte> contents) {
  OutputFiles files;
  files.stage(path, contents);
  files.commit();
}

}  // namespace wavelane::io
