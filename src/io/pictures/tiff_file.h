// libtiff, on a file in memory.
#pragma once

#include <tiffio.h>

#include <memory>
#include <span>
#include <string>

#include "io/memory_file.h"

namespace wavelane::io {

class TiffFile {
 public:
  /// To write.
  TiffFile();
  /// To read, at its first directory.
  explicit TiffFile(Contents contents);

  TIFF* get() const { return tiff_.get(); }
  size_t size() const { return memory_.size(); }
  /// Throws an InputError with libtiff's complaint, unless all is well and it has had to make up no texels.
  void check(bool good) const;

  /// A tag of the current directory that has one number, or else its default, or else `missing`.
  template <class T>
  T number(uint32_t tag, T missing = 0) const {
    TIFFGetFieldDefaulted(get(), tag, &missing);
    return missing;
  }

  template <class... Values>
  void set(uint32_t tag, Values... values) const {
    check(TIFFSetField(get(), tag, values...) != 0);
  }

  /// Ends the writing.
  Bytes finish();

 private:
  void open(const char* mode);

  MemoryFile memory_;
  std::string complaint_;
  bool madeUpTexels_ = false;
  std::unique_ptr<TIFF, decltype(&TIFFClose)> tiff_{nullptr, TIFFClose};
};

/// Whether `encodeTiff` copies the tag from an original.
bool isCopiedTag(const TiffFile& file, uint32_t tag);

}  // namespace wavelane::io
