#include "back/cache/code_cache.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/BLAKE3.h>
#include <llvm/Support/CachePruning.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/raw_ostream.h>
#include <unistd.h>

namespace wavelane {
namespace {

namespace fs = llvm::sys::fs;

std::string digest(llvm::StringRef bytes) {
  return llvm::toHex(llvm::BLAKE3::hash(llvm::arrayRefFromStringRef(bytes)), true);
}

// What is in the folder gets executed.
bool isPrivate(const std::string& folder) {
  fs::file_status status;
  return !fs::create_directories(folder, true, fs::owner_all) && !fs::status(folder, status) &&
         status.getUser() == geteuid() && (status.permissions() & (fs::group_write | fs::others_write)) == fs::no_perms;
}

/// LLVM's own writeToOutput would take over the signal handlers of the whole process. Pruning removes what a kill
/// leaves.
void writeWhole(const std::string& path, const std::string& contents) {
  int descriptor = -1;
  llvm::SmallString<256> temporary;
  if (fs::createUniqueFile(path + ".%%%%%%%%", descriptor, temporary)) return;
  llvm::raw_fd_ostream file(descriptor, /*shouldClose=*/true);
  file << contents;
  file.close();
  if (file.has_error() || fs::rename(temporary, path))
    llvm::consumeError(llvm::errorCodeToError(fs::remove(temporary)));
  file.clear_error();
}

}  // namespace

std::string cached(const std::string& folder, const std::string& key, const std::function<std::string()>& make,
                   const CacheLimit& limit) {
  if (!isPrivate(folder)) return make();
  // LLVM's pruning touches only files with this prefix. An entry is a digest of its name and contents, then those.
  const std::string name = digest(key);
  const std::string path = folder + "/llvmcache-" + name;
  if (const auto entry = llvm::MemoryBuffer::getFile(path, false, false, /*IsVolatile=*/true)) {
    std::string contents = (*entry)->getBuffer().substr(name.size()).str();
    if ((*entry)->getBuffer().starts_with(digest(name + contents))) return contents;
  }
  std::string contents = make();
  writeWhole(path, digest(name + contents) + contents);
  llvm::CachePruningPolicy policy;
  policy.Interval = limit.checkedEvery;
  policy.Expiration = std::chrono::seconds(0);
  policy.MaxSizePercentageOfAvailableSpace = 0;
  policy.MaxSizeBytes = limit.bytes;
  llvm::pruneCache(folder, policy);
  return contents;
}

}  // namespace wavelane
