// Writes what `encodeImage` and `encodeArray` give.
#pragma once

#include <map>
#include <string>

#include "io/file.h"

namespace wavelane::io {

/// Files that are written together or not at all. The arrays that go to one .npz file make one archive.
class DataFiles {
 public:
  /// In an archive, the array has the name of the path's part, or else `name`. An archive that exists keeps its other
  /// arrays if the path has a part, or if it `wasRead` and has several.
  void stage(const std::string& path, Bytes contents, const std::string& name = "arr_0", bool wasRead = false);
  void commit();

 private:
  struct Archive {
    std::map<std::string, Bytes> arrays;
    Bytes earlier;
  };

  OutputFiles files_;
  std::map<std::string, Archive> archives_;
};

/// One such file.
void writeDataFile(const std::string& path, Bytes contents);

/// For an output that would replace an input: throws InputError unless the input's `leftOut` is empty.
void checkNothingIsLost(const std::string& path, const std::string& leftOut);

}  // namespace wavelane::io
