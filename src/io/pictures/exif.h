// Exif, which JPEG and PNG carry. Damaged Exif says nothing, and is no error.
#pragma once

#include <cstdint>

#include "io/codecs.h"

namespace wavelane::io {

/// Comes before the TIFF structure in a JPEG, and in some programs' PNG.
inline constexpr std::string_view kExifName("Exif\0\0", 6);

uint32_t exifOrientation(Contents exif);

/// For the picture once it has been turned upright and edited: the same, but upright and without the old thumbnail.
Bytes exifAfterEditing(Contents exif);

}  // namespace wavelane::io
