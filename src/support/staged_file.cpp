#include "support/staged_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <system_error>
#include <utility>

namespace wavelane {
namespace {

[[noreturn]] void fail() { throw std::system_error(errno, std::generic_category()); }

}  // namespace

StagedFile::StagedFile(std::filesystem::path target, std::span<const std::byte> contents,
                       std::optional<mode_t> permissions)
    : target_(std::move(target)) {
  // The name may be taken by a process that was killed, or by one with the same number in another container.
  static std::atomic<unsigned> serial;
  int descriptor = -1;
  while (descriptor < 0) {
    temporary_ = target_.parent_path() / fmt::format("{}{}-{}.tmp", kPrefix, getpid(), serial++);
    descriptor = open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor < 0 && errno != EEXIST) fail();
  }
  try {
    if (permissions) fchmod(descriptor, *permissions);
    writeAll(descriptor, contents);
    if (close(std::exchange(descriptor, -1)) != 0) fail();
  } catch (const std::system_error&) {
    if (descriptor >= 0) close(descriptor);
    unlink(temporary_.c_str());
    throw;
  }
}

StagedFile::~StagedFile() {
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void StagedFile::commit() {
  std::filesystem::rename(temporary_, target_);
  temporary_.clear();
}

void writeAll(int descriptor, std::span<const std::byte> contents) {
  while (!contents.empty()) {
    const ssize_t count = write(descriptor, contents.data(), contents.size());
    if (count < 0 && errno != EINTR) fail();
    if (count > 0) contents = contents.subspan(count);
  }
}

}  // namespace wavelane
