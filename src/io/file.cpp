#include "io/file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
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

void writeAndClose(Descriptor& file, std::span<const std::byte> contents, const std::string& path) {
  if (file.number() < 0) fail("write", path);
  while (!contents.empty()) {
    const ssize_t count = ::write(file.number(), contents.data(), contents.size());
    if (count < 0 && errno != EINTR) fail("write", path);
    if (count > 0) contents = contents.subspan(count);
  }
  if (!file.close()) fail("write", path);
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

bool isSameFile(const std::string& first, const std::string& second) {
  std::error_code missing;
  return fs::is_regular_file(first, missing) && fs::equivalent(first, second, missing);
}

std::string extensionOf(std::string_view path) { return inLowerCase(fs::path(path).extension()); }

OutputFiles::~OutputFiles() {
  for (const Staged& file : staged_) {
    if (!file.temporary.empty()) unlink(file.temporary.c_str());
  }
}

void OutputFiles::stage(const std::string& path, std::span<const std::byte> contents) {
  struct stat existing{};
  const bool exists = stat(path.c_str(), &existing) == 0;
  if (exists && S_ISDIR(existing.st_mode)) fail("write", path, EISDIR);
  if (exists && access(path.c_str(), W_OK) != 0) fail("write", path);
  if (exists && !S_ISREG(existing.st_mode)) {
    staged_.push_back({.path = path, .contents = Bytes(contents.begin(), contents.end())});
    return;
  }

  // Through any link, so that the link stays one.
  std::error_code error;
  const fs::path target = fs::weakly_canonical(fs::absolute(path, error), error);
  if (!error) fs::create_directories(target.parent_path(), error);
  if (error) fail("write", path, error.value());

  if (!targets_.insert(target).second) refuse("cannot write '{}': two outputs have that path", path);

  static std::atomic<unsigned> serial;
  const std::string temporary =
      target.parent_path() / (".wavelane-" + std::to_string(getpid()) + "-" + std::to_string(serial++) + ".tmp");
  unlink(temporary.c_str());
  Descriptor file(temporary, O_WRONLY | O_CREAT | O_EXCL);
  if (exists && file.number() >= 0) fchmod(file.number(), existing.st_mode & ACCESSPERMS);
  try {
    writeAndClose(file, contents, path);
  } catch (const InputError&) {
    unlink(temporary.c_str());
    throw;
  }
  staged_.push_back({.path = target, .temporary = temporary});
}

void OutputFiles::commit() {
  // Devices first: they can still fail, which a rename hardly does.
  for (const Staged& file : staged_) {
    if (!file.temporary.empty()) continue;
    Descriptor device(file.path, O_WRONLY);
    writeAndClose(device, file.contents, file.path);
  }
  for (const Staged& file : staged_) {
    if (!file.temporary.empty() && rename(file.temporary.c_str(), file.path.c_str()) != 0) fail("write", file.path);
  }
  staged_.clear();
  targets_.clear();
}

void writeFile(const std::string& path, std::span<const std::byte> contents) {
  OutputFiles files;
  files.stage(path, contents);
  files.commit();
}

}  // namespace wavelane::io
