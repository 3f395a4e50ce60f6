#include "io/pictures/tiff_file.h"

#include <cstdarg>
#include <cstdio>

/// Takes the place of libtiff's JBIG codec, which would link a library under the GPL into the program.
extern "C" int TIFFInitJBIG(TIFF*, int) { return 1; }

namespace wavelane::io {
namespace {

std::string formatted(const char* format, va_list arguments) {
  char text[256];
  std::vsnprintf(text, sizeof(text), format, arguments);
  return text;
}

}  // namespace

TiffFile::TiffFile() { open("wl"); }

// "m" keeps it from mapping the file.
TiffFile::TiffFile(Contents contents) : memory_(contents) { open("rm"); }

void TiffFile::open(const char* mode) {
  const TIFFErrorHandlerExtR onError = [](TIFF*, void* self, const char*, const char* format, va_list arguments) {
    static_cast<TiffFile*>(self)->complaint_ = formatted(format, arguments);
    return 1;
  };
  // Most warnings are about tags that it does not know. libjpeg's are about damaged data.
  const TIFFErrorHandlerExtR onWarning = [](TIFF*, void* self, const char* module, const char* format,
                                            va_list arguments) {
    if (module != nullptr && std::string_view(module) == "JPEGLib") {
      static_cast<TiffFile*>(self)->complaint_ = formatted(format, arguments);
      static_cast<TiffFile*>(self)->madeUpTexels_ = true;
    }
    return 1;
  };
  const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(TIFFOpenOptionsAlloc(),
                                                                                 TIFFOpenOptionsFree);
  if (!options) throw std::bad_alloc();
  TIFFOpenOptionsSetMaxSingleMemAlloc(options.get(), kMaxBytes);
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), onError, this);
  TIFFOpenOptionsSetWarningHandlerExtR(options.get(), onWarning, this);
  tiff_.reset(TIFFClientOpenExt(
      "TIFF", mode, &memory_,
      [](void* file, void* to, tmsize_t size) -> tmsize_t { return MemoryFile::at(file).read(to, size); },
      [](void* file, void* from, tmsize_t size) -> tmsize_t { return MemoryFile::at(file).write(from, size); },
      [](void* file, toff_t offset, int origin) { return MemoryFile::at(file).seek(offset, origin); },
      [](void*) { return 0; }, [](void* file) { return MemoryFile::at(file).size(); }, nullptr, nullptr,
      options.get()));
  check(tiff_ != nullptr);
}

void TiffFile::check(bool good) const {
  // libtiff lets a directory end early, which would drop its last tags or the pages after it.
  if (memory_.overrun()) throw InputError(kTruncated);
  if (good && !madeUpTexels_) return;
  refuse("the TIFF is damaged, truncated or of a rare kind{}{}", complaint_.empty() ? "" : ": ", complaint_);
}

Bytes TiffFile::finish() {
  tiff_.reset();
  return memory_.takeWritten();
}

}  // namespace wavelane::io
