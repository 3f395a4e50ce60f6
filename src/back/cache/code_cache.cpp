// An entry is a file that is named by a hash of its key. It holds a checksum, the key's length, the key, and the
// contents. A hit compares the whole key, so two keys with one hash cost time but never mix up their code.
#include "back/cache/code_cache.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <optional>
#include <system_error>
#include <vector>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "support/staged_file.h"

namespace wavelane {
namespace {

namespace fs = std::filesystem;

/// Pruning leaves other files alone. Every release uses these names, so that an older one's entries are pruned too.
constexpr std::string_view kEntryPrefix = "llvmcache-";
constexpr std::string_view kStampName = "llvmcache.timestamp";
constexpr size_t kHashLetters = 32;

std::string hashOf(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

bool makeFolder(const fs::path& folder) {
  if (mkdir(folder.c_str(), S_IRWXU) == 0 || errno == EEXIST) return true;
  const fs::path parent = folder.parent_path();
  if (errno != ENOENT || parent.empty() || !makeFolder(parent)) return false;
  return mkdir(folder.c_str(), S_IRWXU) == 0 || errno == EEXIST;
}

/// What is in the folder gets executed.
bool isPrivate(const fs::path& folder) {
  struct stat status{};
  if (stat(folder.c_str(), &status) != 0) return false;
  return status.st_uid == geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

/// A file's time says when it was last used.
void touch(const fs::path& path) { utimensat(AT_FDCWD, path.c_str(), nullptr, 0); }

std::string headerFor(const std::string& key) { return fmt::format("{}\n{}", key.size(), key); }

std::optional<std::string> load(const fs::path& path, const std::string& header) {
  std::error_code missing;
  const uintmax_t size = fs::file_size(path, missing);
  if (missing || size < kHashLetters) return std::nullopt;
  std::string entry(size, '\0');
  std::ifstream(path, std::ios::binary).read(entry.data(), std::ssize(entry));
  const std::string_view body = std::string_view(entry).substr(kHashLetters);
  if (!body.starts_with(header) || !entry.starts_with(hashOf(body))) return std::nullopt;
  touch(path);
  return std::string(body.substr(header.size()));
}

void store(const fs::path& path, const std::string& body) {
  const std::string entry = hashOf(body) + body;
  // Passing `ulimit -f` would send the host a signal that ends it.
  if (rlimit limit{}; getrlimit(RLIMIT_FSIZE, &limit) == 0 && entry.size() > limit.rlim_cur) return;
  StagedFile(path, std::as_bytes(std::span(entry))).commit();
}

/// Whether the folder is due to be pruned. If so, it is not due again for the interval.
bool takeTurnToPrune(const fs::path& folder, std::chrono::seconds interval) {
  const fs::path stamp = folder / kStampName;
  std::error_code missing;
  const fs::file_time_type last = fs::last_write_time(stamp, missing);
  if (!missing && std::chrono::abs(fs::file_time_type::clock::now() - last) < interval) return false;
  StagedFile(stamp, {}).commit();
  return true;
}

/// Temporary files that a kill left behind count as entries, and go in their turn.
void prune(const fs::path& folder, uint64_t mostBytes) {
  struct File {
    fs::file_time_type used;
    uintmax_t bytes;
    fs::path path;
  };
  std::vector<File> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with(kEntryPrefix) && !name.starts_with(StagedFile::kPrefix)) continue;
    std::error_code gone;
    const fs::file_time_type used = entry.last_write_time(gone);
    const uintmax_t bytes = entry.file_size(gone);
    if (!gone) files.push_back({used, bytes, entry.path()});
  }
  std::ranges::sort(files, std::greater(), &File::used);
  uint64_t total = 0;
  for (const File& file : files) {
    total += file.bytes;
    if (total > mostBytes) unlink(file.path.c_str());
  }
}

}  // namespace

std::string cached(const std::string& folder, const std::string& key, const std::function<std::string()>& make,
                   const CacheLimit& limit) {
  if (!makeFolder(folder) || !isPrivate(folder)) return make();
  const fs::path path = fs::path(folder) / (std::string(kEntryPrefix) + hashOf(key));
  const std::string header = headerFor(key);
  if (std::optional<std::string> contents = load(path, header)) return std::move(*contents);
  std::string contents = make();
  try {
    store(path, header + contents);
    if (takeTurnToPrune(folder, limit.checkedEvery)) prune(folder, limit.bytes);
  } catch (const std::system_error&) {
    // A folder that cannot be written only costs time.
  }
  return contents;
}

}  // namespace wavelane
