// Writes TIFF: a page for each layer, in deflated strips.
#include <algorithm>

#include "io/pictures/pictures.h"
#include "io/pictures/tiff_file.h"

namespace wavelane::io {
namespace {

uint16_t sampleFormatOf(Number type) {
  if (isFloat(type)) return SAMPLEFORMAT_IEEEFP;
  return isSigned(type) ? SAMPLEFORMAT_INT : SAMPLEFORMAT_UINT;
}

uint16_t extraSampleFor(Alpha alpha) {
  if (alpha == Alpha::Straight) return EXTRASAMPLE_UNASSALPHA;
  return alpha == Alpha::Premultiplied ? EXTRASAMPLE_ASSOCALPHA : EXTRASAMPLE_UNSPECIFIED;
}

bool isBlock(uint32_t tag) { return tag == TIFFTAG_ICCPROFILE || tag == TIFFTAG_XMLPACKET; }

/// The resolution, the colour profile, and the tags that are text.
void copyTags(const TiffFile& from, const TiffFile& to) {
  for (const uint32_t tag : {TIFFTAG_XRESOLUTION, TIFFTAG_YRESOLUTION}) {
    if (float value = 0; TIFFGetField(from.get(), tag, &value) != 0 && value > 0) to.set(tag, double{value});
  }
  to.set(TIFFTAG_RESOLUTIONUNIT, from.number<uint16_t>(TIFFTAG_RESOLUTIONUNIT));
  for (int index = 0; index < TIFFGetTagListCount(from.get()); ++index) {
    const uint32_t tag = TIFFGetTagListEntry(from.get(), index);
    if (!isCopiedTag(from, tag)) continue;
    uint32_t size = 0;
    const char* data = nullptr;
    if (isBlock(tag) && TIFFGetField(from.get(), tag, &size, &data) != 0) to.set(tag, size, data);
    if (!isBlock(tag) && TIFFGetField(from.get(), tag, &data) != 0) to.set(tag, data);
  }
}

void writePage(const TiffFile& file, const Pixels& pixels, uint32_t layer) {
  constexpr size_t kStripBytes = size_t{256} << 10;
  constexpr int kFastest = 1;
  const uint32_t height = pixels.height / pixels.layers;
  const size_t rowBytes = size_t{pixels.width} * pixels.channels * sizeOf(pixels.type);
  const auto stripRows = static_cast<uint32_t>(std::clamp<size_t>(kStripBytes / rowBytes, 1, height));
  file.set(TIFFTAG_IMAGEWIDTH, pixels.width);
  file.set(TIFFTAG_IMAGELENGTH, height);
  file.set(TIFFTAG_SAMPLESPERPIXEL, pixels.channels);
  file.set(TIFFTAG_BITSPERSAMPLE, static_cast<int>(8 * sizeOf(pixels.type)));
  file.set(TIFFTAG_SAMPLEFORMAT, sampleFormatOf(pixels.type));
  file.set(TIFFTAG_PHOTOMETRIC, pixels.channels < 3 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB);
  file.set(TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
  const uint16_t extraSample = extraSampleFor(pixels.alpha);
  if (pixels.channels % 2 == 0) file.set(TIFFTAG_EXTRASAMPLES, 1, &extraSample);
  file.set(TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE);
  file.set(TIFFTAG_ZIPQUALITY, kFastest);
  // Several readers lack the predictor for floats.
  if (!isFloat(pixels.type)) file.set(TIFFTAG_PREDICTOR, PREDICTOR_HORIZONTAL);
  file.set(TIFFTAG_ROWSPERSTRIP, stripRows);

  for (uint32_t row = 0; row < height; row += stripRows) {
    const Contents rows =
        Contents(pixels.bytes)
            .subspan((size_t{layer} * height + row) * rowBytes, std::min(stripRows, height - row) * rowBytes);
    // libtiff may change what it is given.
    Bytes strip(rows.begin(), rows.end());
    file.check(TIFFWriteEncodedStrip(file.get(), row / stripRows, strip.data(), std::ssize(strip)) >= 0);
  }
  file.check(TIFFWriteDirectory(file.get()) != 0);
}

}  // namespace

bool isCopiedTag(const TiffFile& file, uint32_t tag) {
  // A profile of inks would be wrong for the colours that they become.
  if (tag == TIFFTAG_ICCPROFILE) return file.number<uint16_t>(TIFFTAG_PHOTOMETRIC) <= PHOTOMETRIC_PALETTE;
  const TIFFField* field = TIFFFindField(file.get(), tag, TIFF_ANY);
  return isBlock(tag) || (field != nullptr && TIFFFieldDataType(field) == TIFF_ASCII && TIFFFieldPassCount(field) == 0);
}

Bytes encodeTiff(const Pixels& pixels) {
  TiffFile file;
  if (!pixels.original.empty()) copyTags(TiffFile(pixels.original), file);
  for (uint32_t layer = 0; layer < pixels.layers; ++layer) writePage(file, pixels, layer);
  return file.finish();
}

}  // namespace wavelane::io
