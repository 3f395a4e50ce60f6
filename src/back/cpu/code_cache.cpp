#include "back/cpu/code_cache.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/BLAKE3.h>
#include <llvm/Support/CachePruning.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/raw_ostream.h>
#include <unistd.h>

namespace wavelane::cpu {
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
  llvm::consumeError(llvm::writeToOutput(path, [&](llvm::raw_ostream& file) {
    file << digest(name + contents) << contents;
    file.flush();
    auto& stream = static_cast<llvm::raw_fd_ostream&>(file);
    const std::error_code failure = stream.error();
    stream.clear_error();
    return llvm::errorCodeToError(failure);
  }));
  llvm::CachePruningPolicy policy;
  policy.Interval = limit.checkedEvery;
  policy.Expiration = std::chrono::seconds(0);
  policy.MaxSizePercentageOfAvailableSpace = 0;
  policy.MaxSizeBytes = limit.bytes;
  llvm::pruneCache(folder, policy);
  return contents;
}

}  // namespace wavelane::cpu
