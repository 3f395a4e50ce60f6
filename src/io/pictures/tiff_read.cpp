// Reads TIFF. libtiff decompresses each strip or tile. This file gathers their samples at their full depth, which
// libtiff's own conversion to RGBA would cut to 8 bits, and uses that conversion only for YCbCr, which has no more.
#include <algorithm>
#include <limits>
#include <memory>

#include "io/pictures/pictures.h"
#include "io/pictures/tiff_file.h"
#include "support/text.h"
#include "texel/limits.h"

namespace wavelane::io {
namespace {

/// How the current directory stores its picture.
struct Layout {
  explicit Layout(const TiffFile& file)
      : width(file.number<uint32_t>(TIFFTAG_IMAGEWIDTH)),
        height(file.number<uint32_t>(TIFFTAG_IMAGELENGTH)),
        samples(file.number<uint16_t>(TIFFTAG_SAMPLESPERPIXEL)),
        bits(file.number<uint16_t>(TIFFTAG_BITSPERSAMPLE)),
        sampleFormat(file.number<uint16_t>(TIFFTAG_SAMPLEFORMAT)),
        photometric(file.number<uint16_t>(TIFFTAG_PHOTOMETRIC, samples < 3 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB)),
        isPlanar(file.number<uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE) {}

  bool isCmyk() const { return photometric == PHOTOMETRIC_SEPARATED; }
  bool hasPalette() const { return photometric == PHOTOMETRIC_PALETTE; }
  /// Once a palette's indices or inks have become colours.
  uint32_t channels() const {
    if (hasPalette()) return samples + 2;
    return isCmyk() ? samples - 1 : samples;
  }

  /// The narrowest that holds a sample.
  Number type() const {
    using enum Number;
    const bool isUnsigned = sampleFormat == SAMPLEFORMAT_UINT || sampleFormat == SAMPLEFORMAT_VOID;
    if (isUnsigned && bits >= 1 && bits <= 16) return bits <= 8 ? UInt8 : UInt16;
    for (const Number type : {UInt32, UInt64}) {
      if (isUnsigned && bits == 8 * sizeOf(type)) return type;
    }
    for (const Number type : {Int8, Int16, Int32, Int64, Float16, Float32, Float64}) {
      if (sampleFormat == (isFloat(type) ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_INT) && bits == 8 * sizeOf(type))
        return type;
    }
    refuse("its samples are of a rare kind: {} bits in TIFF's format {}", bits, sampleFormat);
  }

  uint32_t width;
  uint32_t height;
  uint32_t samples;
  uint32_t bits;
  uint16_t sampleFormat;
  uint16_t photometric;
  bool isPlanar;
  /// For a later slice of a Stack: the file from as far in as that slice lies past the first.
  Contents shiftedFile;
};

/// A strip or a tile, of all the samples or of one.
struct Block {
  uint32_t width;
  uint32_t height;
  uint32_t samples;
  size_t rowBytes;
};

Block blockOf(const TiffFile& file, const Layout& layout) {
  Block block{layout.width, std::min(file.number<uint32_t>(TIFFTAG_ROWSPERSTRIP), layout.height),
              layout.isPlanar ? 1 : layout.samples};
  if (TIFFIsTiled(file.get()) != 0) {
    block.width = file.number<uint32_t>(TIFFTAG_TILEWIDTH);
    block.height = file.number<uint32_t>(TIFFTAG_TILELENGTH);
  }
  file.check(block.width != 0 && block.height != 0 && block.width <= texel::kMaxSide &&
             block.height <= texel::kMaxSide);
  block.rowBytes = (size_t{block.width} * block.samples * layout.bits + 7) / 8;
  checkArrayBytes(static_cast<double>(block.rowBytes * block.height));
  return block;
}

/// Copies `count` samples of a block's row to every `step`th number from `to` on.
void copySamples(Contents row, size_t count, unsigned bits, size_t size, std::byte* to, size_t step) {
  if (bits == 8 * size && step == 1) {
    std::memcpy(to, row.data(), count * size);
    return;
  }
  for (size_t index = 0; index < count; ++index, to += step * size) {
    if (bits == 8 * size) {
      std::memcpy(to, &row[index * size], size);
    } else {
      const uint32_t value = bitsAt(row, index, bits);
      std::memcpy(to, &value, size);
    }
  }
}

/// Decodes a strip or a tile, and gives its size in bytes.
tmsize_t readBlock(const TiffFile& file, const Layout& layout, uint32_t index, size_t bytes, Bytes& buffer) {
  TIFF* tiff = file.get();
  if (layout.shiftedFile.empty()) {
    return (TIFFIsTiled(tiff) != 0 ? TIFFReadEncodedTile : TIFFReadEncodedStrip)(tiff, index, buffer.data(),
                                                                                 std::ssize(buffer));
  }
  Contents rest = layout.shiftedFile;
  takeBytes(rest, TIFFGetStrileOffset(tiff, index));
  const Contents stored = takeBytes(rest, bytes);
  // libtiff may change what it is given.
  Bytes copy(stored.begin(), stored.end());
  const tmsize_t size = std::ssize(copy);
  file.check(TIFFReadFromUserBuffer(tiff, index, copy.data(), size, buffer.data(), size) != 0);
  return size;
}

/// Height x width x samples.
Array readSamples(const TiffFile& file, const Layout& layout) {
  TIFF* tiff = file.get();
  const bool isTiled = TIFFIsTiled(tiff) != 0;
  const Block block = blockOf(file, layout);
  const size_t size = sizeOf(layout.type());
  const size_t bytes = size_t{layout.height} * layout.width * layout.samples * size;
  checkArrayBytes(static_cast<double>(bytes));
  Array array{layout.type(), {layout.height, layout.width, layout.samples}, Bytes(bytes)};
  Bytes buffer(block.rowBytes * block.height);
  for (uint32_t plane = 0; plane < layout.samples; plane += block.samples) {
    for (uint32_t top = 0; top < layout.height; top += block.height) {
      for (uint32_t left = 0; left < layout.width; left += block.width) {
        const size_t rows = std::min(block.height, layout.height - top);
        const size_t columns = std::min(block.width, layout.width - left);
        const uint32_t index =
            isTiled ? TIFFComputeTile(tiff, left, top, 0, plane) : TIFFComputeStrip(tiff, top, plane);
        // A sparse file leaves out the blocks that are all zeros.
        if (TIFFGetStrileByteCount(tiff, index) == 0 && TIFFGetStrileOffset(tiff, index) == 0) continue;
        const tmsize_t read = readBlock(file, layout, index, rows * block.rowBytes, buffer);
        file.check(std::cmp_greater_equal(read, rows * block.rowBytes));
        for (size_t row = 0; row < rows; ++row) {
          const size_t first = ((top + row) * layout.width + left) * layout.samples + plane;
          copySamples(Contents(buffer).subspan(row * block.rowBytes), columns * block.samples, layout.bits, size,
                      &array.bytes[first * size], layout.samples / block.samples);
        }
      }
    }
  }
  return array;
}

/// Makes unsigned samples fill their type's range, with 0 for no light.
template <class Code>
void normalise(std::span<Code> codes, const Layout& layout) {
  constexpr uint32_t kOne = std::numeric_limits<Code>::max();
  const uint32_t most = (1U << layout.bits) - 1;
  if (most != kOne) {
    for (Code& code : codes) code = (code * kOne + most / 2) / most;
  }
  if (layout.photometric == PHOTOMETRIC_MINISWHITE) {
    for (size_t at = 0; at < codes.size(); at += layout.samples) codes[at] = kOne - codes[at];
  }
}

template <class Code>
Array inksToColours(const Array& inks, const Layout& layout) {
  constexpr uint32_t kOne = std::numeric_limits<Code>::max();
  Array colours{inks.type,
                {layout.height, layout.width, layout.channels()},
                Bytes(inks.bytes.size() / layout.samples * layout.channels())};
  Code* to = numbersIn<Code>(colours.bytes).data();
  for (std::span from = numbersIn<Code>(inks.bytes); !from.empty(); from = from.subspan(layout.samples)) {
    for (const Code ink : from.first(3)) *to++ = ((kOne - ink) * (kOne - from[3]) + kOne / 2) / kOne;
    if (layout.samples > 4) *to++ = from[4];
  }
  return colours;
}

/// The palette has 16 bits. The colours have 8 if that loses nothing, as when it was made from bytes.
Array indicesToColours(const TiffFile& file, Array stored, const Layout& layout) {
  std::array<const uint16_t*, 3> palette{};
  file.check(TIFFGetField(file.get(), TIFFTAG_COLORMAP, &palette[0], &palette[1], &palette[2]) != 0);
  const uint32_t most = (1U << layout.bits) - 1;
  bool isFromBytes = layout.bits <= 8;
  bool isUnscaled = true;  // Some old programs store the bytes themselves.
  for (const uint16_t* values : palette) {
    for (const uint16_t value : std::span(values, most + 1)) {
      isFromBytes &= value % 257 == 0 || value % 256 == 0;
      isUnscaled &= value < 256;
    }
  }
  const bool isNarrow = isFromBytes || (isUnscaled && layout.bits <= 8);
  const Array indices = convert(std::move(stored), Number::UInt16);
  Array colours{Number::UInt16,
                {layout.height, layout.width, layout.channels()},
                Bytes(indices.bytes.size() / layout.samples * layout.channels())};
  uint16_t* to = numbersIn<uint16_t>(colours.bytes).data();
  for (std::span from = numbersIn<uint16_t>(indices.bytes); !from.empty(); from = from.subspan(layout.samples)) {
    for (const uint16_t* values : palette) *to++ = isFromBytes ? values[from[0]] >> 8 : values[from[0]];
    if (layout.samples > 1) *to++ = from[1] * (isNarrow ? 255U : 65535U) / most;
  }
  return convert(std::move(colours), isNarrow ? Number::UInt8 : Number::UInt16);
}

/// Height x width x channels, of grey or RGB with any alpha after it.
Array readChannels(const TiffFile& file, const Layout& layout) {
  const bool isCodes = layout.type() == Number::UInt8 || layout.type() == Number::UInt16;
  if (!isCodes && layout.photometric != PHOTOMETRIC_MINISBLACK && layout.photometric != PHOTOMETRIC_RGB) {
    refuse("its samples are {}, which are read only as RGB, or as grey with 0 for black", nameOf(layout.type()));
  }
  Array array = readSamples(file, layout);
  if (!isCodes) return array;
  if (layout.hasPalette()) return indicesToColours(file, std::move(array), layout);
  if (array.type == Number::UInt8) {
    normalise(numbersIn<uint8_t>(array.bytes), layout);
    if (layout.isCmyk()) return inksToColours<uint8_t>(array, layout);
  } else {
    normalise(numbersIn<uint16_t>(array.bytes), layout);
    if (layout.isCmyk()) return inksToColours<uint16_t>(array, layout);
  }
  return array;
}

Image toRgba(Array array) {
  const size_t channels = array.shape.back();
  const size_t size = sizeOf(array.type);
  if (channels < 3) {
    std::vector<size_t> offsets = {0, 0, 0};
    if (channels == 2) offsets.push_back(size);
    array.bytes = pickBytes(array.bytes, channels * size, offsets, size);
    array.shape.back() = offsets.size();
  }
  Image image = toImage(array);
  image.fileChannels = channels;
  return image;
}

Image readYCbCr(const TiffFile& file, const Layout& layout) {
  Image image = blankPicture(Format::R8G8B8A8_UNORM, layout.width, layout.height, 3);
  blockOf(file, layout);
  // Asked for the orientation that the file has, it leaves the texels in their stored order.
  file.check(TIFFReadRGBAImageOriented(file.get(), layout.width, layout.height, numbersIn<uint32_t>(image.bytes).data(),
                                       file.number<uint16_t>(TIFFTAG_ORIENTATION), 1) != 0);
  return image;
}

Alpha alphaOf(const TiffFile& file) {
  uint16_t count = 0;
  const uint16_t* kinds = nullptr;
  if (TIFFGetField(file.get(), TIFFTAG_EXTRASAMPLES, &count, &kinds) == 0 || count == 0) return Alpha::Straight;
  if (kinds[count - 1] == EXTRASAMPLE_UNSPECIFIED) return Alpha::Unrelated;
  return kinds[count - 1] == EXTRASAMPLE_ASSOCALPHA ? Alpha::Premultiplied : Alpha::Straight;
}

/// Such as GeoTIFF's, which place a picture on the Earth.
std::string otherTags(const TiffFile& file) {
  constexpr uint32_t kFirstPrivateTag = 32768;
  std::vector<std::string> tags;
  for (int index = 0; index < TIFFGetTagListCount(file.get()); ++index) {
    const uint32_t tag = TIFFGetTagListEntry(file.get(), index);
    if (tag >= kFirstPrivateTag && !isCopiedTag(file, tag)) tags.push_back(std::to_string(tag));
  }
  return tags.empty() ? "" : "its tags " + joined(tags);
}

std::string_view descriptionOf(const TiffFile& file) {
  const char* text = nullptr;
  return TIFFGetField(file.get(), TIFFTAG_IMAGEDESCRIPTION, &text) != 0 && text != nullptr ? text : "";
}

/// ImageJ may write a directory for only the first slice of a stack. The description then counts the slices, which
/// lie one after another, uncompressed.
struct Stack {
  uint32_t slices = 1;
  size_t sliceBytes = 0;
  bool mayHaveMore = false;  ///< There is room for slices that it does not count.
};

Stack stackOf(const TiffFile& file) {
  constexpr std::string_view kCount = "\nimages=";
  TIFF* tiff = file.get();
  std::string_view text = descriptionOf(file);
  const size_t at = text.find(kCount);
  if (!text.starts_with("ImageJ=") || at == std::string_view::npos || TIFFLastDirectory(tiff) == 0) return {};
  text.remove_prefix(at + kCount.size());
  const Layout layout(file);
  const Block block = blockOf(file, layout);
  const Stack stack{parseAs<uint32_t>(text.substr(0, text.find_first_of("\r\n"))).value_or(1),
                    block.rowBytes * layout.height * (layout.isPlanar ? layout.samples : 1)};
  // Other programs keep the description when they save a single slice. They give themselves away by storing it as
  // ImageJ does not, or by putting the directory where the other slices would be.
  const bool isPlain = file.number<uint16_t>(TIFFTAG_COMPRESSION) == COMPRESSION_NONE && TIFFIsTiled(tiff) == 0 &&
                       layout.photometric != PHOTOMETRIC_YCBCR;
  if (!isPlain || stack.slices < 2 || stack.sliceBytes == 0) return {};
  const uint64_t start = TIFFGetStrileOffset(tiff, 0);
  const uint64_t directory = TIFFCurrentDirOffset(tiff);
  if (directory < start) return stack;
  // A tag editor moves the directory of a whole stack to just after its last slice.
  constexpr size_t kAlignment = 8;
  const uint64_t room = directory - start;
  if (room / stack.sliceBytes < stack.slices) return {};
  return room - stack.sliceBytes * stack.slices < kAlignment ? stack : Stack{.mayHaveMore = true};
}

Image readPage(const TiffFile& file, Contents shiftedFile = {}) {
  Layout layout(file);
  layout.shiftedFile = shiftedFile;
  const auto compression = file.number<uint16_t>(TIFFTAG_COMPRESSION);
  if (compression == COMPRESSION_JBIG || TIFFIsCODECConfigured(compression) == 0) {
    refuse("it is compressed in a rare way, which TIFF numbers {}", compression);
  }
  if (file.number<uint32_t>(TIFFTAG_IMAGEDEPTH, 1) > 1)
    throw InputError("it is a volume in one page; save a page for each slice");
  if (layout.photometric == PHOTOMETRIC_YCBCR && compression == COMPRESSION_JPEG && !layout.isPlanar) {
    file.set(TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
    layout.photometric = PHOTOMETRIC_RGB;
  }
  if (layout.isCmyk() && layout.samples < 4) throw InputError("its inks are not CMYK");
  if (layout.channels() > 4) refuse("it has {} channels, and a texture has at most 4", layout.channels());

  Image image;
  if (layout.photometric <= PHOTOMETRIC_PALETTE || layout.isCmyk()) {
    const Format widest = *findFormat(Encoding::UInt, 8 * std::min<uint32_t>(sizeOf(layout.type()), 4), 4);
    emptyPicture(widest, layout.width, layout.height, 0);
    image = toRgba(readChannels(file, layout));
    image.alpha = alphaOf(file);
  } else if (layout.photometric == PHOTOMETRIC_YCBCR) {
    image = readYCbCr(file, layout);
  } else {
    refuse("its colours are in a space such as Lab, which TIFF numbers {}; save it as RGB", layout.photometric);
  }
  image.leftOut = otherTags(file);
  if (descriptionOf(file).find("\"truncated\": true") != std::string_view::npos) {
    image.leftOut = "the slices that tifffile wrote without directories";
  }
  if (layout.isCmyk()) image.leftOut = "its CMYK inks";
  if (layout.bits == 64) image.leftOut = "the precision of its 64-bit samples";
  return upright(std::move(image), file.number<uint16_t>(TIFFTAG_ORIENTATION));
}

/// Goes to the next directory that is a page, and not a thumbnail, an overview or a mask of one.
bool findNextPage(const TiffFile& file, std::string& leftOut) {
  while (TIFFLastDirectory(file.get()) == 0) {
    file.check(TIFFReadDirectory(file.get()) != 0);
    if ((file.number<uint32_t>(TIFFTAG_SUBFILETYPE) & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) == 0) return true;
    leftOut = "its overviews or masks";
  }
  return false;
}

Image readSlice(const TiffFile& file, Contents contents, const Stack& stack, size_t slice) {
  if (slice == 0) return readPage(file);
  const uint64_t start = TIFFGetStrileOffset(file.get(), 0);
  if (start > contents.size() || (contents.size() - start) / stack.sliceBytes <= slice) {
    refuse("its ImageJ description counts {} slices, but it ends within slice {}; for only the first, write .tif:0",
           stack.slices, slice);
  }
  return readPage(file, contents.subspan(slice * stack.sliceBytes));
}

void appendLayer(Image& image, const Image& page) {
  if (page.format != image.format || page.fileChannels != image.fileChannels || page.size[0] != image.size[0] ||
      page.size[1] != image.size[1]) {
    throw InputError("its pages differ in size or depth; number one after a colon, as in .tif:0");
  }
  image.kind = ResourceKind::Texture2DArray;
  ++image.size[2];
  checkSize(image);
  append(image.bytes, page.bytes.data(), page.bytes.size());
}

Image readOnePage(const TiffFile& file, Contents contents, std::string_view part) {
  const std::optional<size_t> wanted = parseAs<size_t>(part);
  if (!wanted) refuse("'{}' is not the number of a page", part);
  if (const Stack stack = stackOf(file); stack.slices > 1 || stack.mayHaveMore) {
    if (*wanted >= stack.slices) refuse("its last page is {}, counting from 0", stack.slices - 1);
    Image image = readSlice(file, contents, stack, *wanted);
    image.leftOut = "its other pages";
    return image;
  }
  std::string skipped;
  for (size_t page = 0; page < *wanted; ++page) {
    if (!findNextPage(file, skipped)) refuse("its last page is {}, counting from 0", page);
  }
  Image image = readPage(file);
  if (*wanted != 0 || TIFFLastDirectory(file.get()) == 0) image.leftOut = "its other pages";
  return image;
}

}  // namespace

Image decodeTiff(Contents contents, std::string_view part) {
  const TiffFile file(contents);
  if (!part.empty()) return readOnePage(file, contents, part);
  Image image = readPage(file);
  const Stack stack = stackOf(file);
  if (stack.mayHaveMore) image.leftOut = "what may be the other slices of an ImageJ stack";
  for (size_t slice = 1; slice < stack.slices; ++slice) appendLayer(image, readSlice(file, contents, stack, slice));
  while (findNextPage(file, image.leftOut)) appendLayer(image, readPage(file));
  return image;
}

}  // namespace wavelane::io
