#include "io/data_files.h"

#include <filesystem>
#include <utility>

#include "io/codecs.h"

namespace wavelane::io {

namespace fs = std::filesystem;

void DataFiles::stage(const std::string& path, Bytes contents, const std::string& name, bool wasRead) {
  const FileAndPart target = splitPart(path);
  if (extensionOf(path) != ".npz") {
    if (!target.part.empty()) refuse("cannot write '{}': only a .npz file can be written in parts", path);
    files_.stage(target.file, contents);
    return;
  }

  Archive& archive = archives_[fs::path(target.file).lexically_normal()];
  const std::string& arrayName = target.part.empty() ? name : target.part;
  if (!archive.arrays.emplace(arrayName, std::move(contents)).second) {
    refuse("cannot write '{}': two outputs are called '{}' in it", target.file, arrayName);
  }
  std::error_code missing;
  const bool mayKeep = wasRead || !target.part.empty();
  if (!mayKeep || !archive.earlier.empty() || !fs::is_regular_file(target.file, missing)) return;
  Bytes earlier = readFile(target.file);
  if (earlier.empty()) return;
  const size_t arrays = naming("add to", target.file, [&] { return namesInNpz(earlier).size(); });
  if (!target.part.empty() || arrays > 1) archive.earlier = std::move(earlier);
}

void DataFiles::commit() {
  for (const auto& [path, archive] : archives_) {
    files_.stage(path, naming("write", path, [&] { return encodeNpz(archive.arrays, archive.earlier); }));
  }
  archives_.clear();
  files_.commit();
}

void writeDataFile(const std::string& path, Bytes contents) {
  DataFiles files;
  files.stage(path, std::move(contents));
  files.commit();
}

void checkNothingIsLost(const std::string& path, const std::string& leftOut) {
  if (leftOut.empty()) return;
  refuse("cannot write '{}' in place, as it would lose {}; write to another file", path, leftOut);
}

}  // namespace wavelane::io
