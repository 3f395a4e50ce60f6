// Writing a file whole or not at all. Each failure is a std::system_error.
#pragma once

#include <sys/types.h>

#include <cstddef>
#include <filesystem>
#include <optional>
#include <span>
#include <string_view>

namespace wavelane {

/// A file's next contents, in a temporary file beside it. A full disk or a kill leaves the file as it was.
class StagedFile {
 public:
  /// How the names of the temporary files start.
  static constexpr std::string_view kPrefix = ".wavelane-";

  /// With no permissions, it gets those of a new file.
  StagedFile(std::filesystem::path target, std::span<const std::byte> contents, std::optional<mode_t> permissions = {});
  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;
  /// Removes what was not committed.
  ~StagedFile();

  const std::filesystem::path& target() const { return target_; }
  /// Replaces the file, in one step.
  void commit();

 private:
  std::filesystem::path target_;
  std::filesystem::path temporary_;
};

/// Goes on after a short write, and after a signal.
void writeAll(int descriptor, std::span<const std::byte> contents);

}  // namespace wavelane
