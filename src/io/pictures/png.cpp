// libpng reads. Writing goes straight to libdeflate, which is several times as fast as zlib.
#include <libdeflate.h>
#include <png.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>
#include <optional>
#include <sstream>

#include "io/pictures/exif.h"
#include "io/pictures/pictures.h"
#include "support/text.h"

namespace wavelane::io {
namespace {

struct PngReader {
  explicit PngReader(Contents contents) : rest(contents) {
    if (info == nullptr) throw std::bad_alloc();
    png_set_read_fn(png, this, [](png_structp png, png_bytep to, size_t count) {
      Contents& rest = static_cast<PngReader*>(png_get_io_ptr(png))->rest;
      std::memcpy(to, takeBytes(rest, count).data(), count);
    });
  }
  PngReader(const PngReader&) = delete;
  ~PngReader() { png_destroy_read_struct(&png, &info, nullptr); }

  static void fail(png_structp, const char* cause) { throw InputError(std::string("the PNG is damaged: ") + cause); }

  Contents rest;
  png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, fail, [](png_structp, const char*) {});
  png_infop info = png_create_info_struct(png);
};

using BigEndian = std::array<uint8_t, 4>;

BigEndian bigEndian(uint32_t value) {
  return {uint8_t(value >> 24), uint8_t(value >> 16), uint8_t(value >> 8), uint8_t(value)};
}

struct Chunk {
  std::string_view name;
  Contents data;
};

/// Of a file whose texels libpng has read. It may end after any whole chunk, as some programs write no IEND.
std::vector<Chunk> chunksOf(Contents file) {
  constexpr size_t kSignatureBytes = 8;
  constexpr size_t kChecksumBytes = 4;
  std::vector<Chunk> chunks;
  takeBytes(file, kSignatureBytes);
  while (!file.empty() && (chunks.empty() || chunks.back().name != "IEND")) {
    const auto length = take<BigEndian>(file);
    const std::string_view name = textOf(takeBytes(file, 4));
    chunks.push_back({name, takeBytes(file, uint32_t{length[0]} << 24 | length[1] << 16 | length[2] << 8 | length[3])});
    takeBytes(file, kChecksumBytes);
  }
  return chunks;
}

/// The keyword, with its terminator, under which ImageMagick keeps Exif as text.
constexpr std::string_view kExifKeyword("Raw profile type exif\0", 22);

bool isExifText(const Chunk& chunk) {
  return (chunk.name == "tEXt" || chunk.name == "zTXt" || chunk.name == "iTXt") &&
         textOf(chunk.data).starts_with(kExifKeyword);
}

/// Empty if the stream is damaged, or far longer than any Exif.
std::string inflated(std::string_view stream) {
  constexpr size_t kMostBytes = size_t{16} << 20;
  const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> decompressor(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  if (!decompressor) throw std::bad_alloc();
  const auto text = std::make_unique_for_overwrite<char[]>(kMostBytes);
  size_t size = 0;
  const libdeflate_result result =
      libdeflate_zlib_decompress(decompressor.get(), stream.data(), stream.size(), text.get(), kMostBytes, &size);
  return result == LIBDEFLATE_SUCCESS ? std::string(text.get(), size) : "";
}

/// What follows the keyword of a chunk that `isExifText`. Empty if it is damaged.
std::string exifTextOf(const Chunk& chunk) {
  std::string_view rest = textOf(chunk.data).substr(kExifKeyword.size());
  if (chunk.name == "tEXt") return std::string(rest);
  if (rest.size() < 2) return "";
  if (chunk.name == "zTXt") return inflated(rest.substr(1));
  // iTXt has a flag and a method of compression, then a language and a translated keyword, each with a terminator.
  const bool isCompressed = rest[0] != 0;
  rest.remove_prefix(2);
  for (int field = 0; field < 2; ++field) rest.remove_prefix(rest.find('\0') + 1);
  return isCompressed ? inflated(rest) : std::string(rest);
}

/// The text is a name, a count of bytes, and lines of those in hexadecimal. Empty if it is damaged.
Bytes exifFromText(const std::string& text) {
  std::istringstream words(text);
  std::string name;
  size_t count = 0;
  words >> name >> count;
  Bytes exif;
  for (char high = 0, low = 0; exif.size() < count && words >> high >> low;) {
    const std::optional<uint8_t> byte = parseAs<uint8_t>(std::string{high, low}, 16);
    if (!byte) break;
    exif.push_back(std::byte{*byte});
  }
  return exif.size() == count ? exif : Bytes();
}

/// From the eXIf chunk, or else from ImageMagick's text. Empty if there is none.
Bytes exifOf(std::span<const Chunk> chunks) {
  const auto binary = std::ranges::find(chunks, "eXIf", &Chunk::name);
  if (binary != chunks.end()) return {binary->data.begin(), binary->data.end()};
  const auto text = std::ranges::find_if(chunks, isExifText);
  return text == chunks.end() ? Bytes() : exifFromText(exifTextOf(*text));
}

/// Whether the chunk still holds once the texels have changed: it is about colours, or its name marks it safe to copy.
bool outlivesEditing(const Chunk& chunk) {
  constexpr std::string_view kAboutColours[] = {"iCCP", "sRGB", "gAMA", "cHRM", "cICP"};
  // Exif would keep the old orientation and thumbnail.
  if (chunk.name == "eXIf" || isExifText(chunk)) return false;
  const bool isSafeToCopy = chunk.name[0] >= 'a' && chunk.name[3] >= 'a';
  return isSafeToCopy || std::ranges::count(kAboutColours, chunk.name) != 0;
}

void appendChunk(Bytes& file, std::string_view name, const void* data, size_t size) {
  append(file, bigEndian(size).data(), 4);
  const size_t start = file.size();
  append(file, name.data(), name.size());
  append(file, data, size);
  append(file, bigEndian(libdeflate_crc32(0, &file[start], file.size() - start)).data(), 4);
}

/// What still holds of the file that was edited. Its Exif becomes one eXIf chunk, in whichever form it came.
void appendKeptChunks(Bytes& file, Contents original) {
  const std::vector<Chunk> chunks = chunksOf(original);
  for (const Chunk& chunk : chunks) {
    if (outlivesEditing(chunk)) appendChunk(file, chunk.name, chunk.data.data(), chunk.data.size());
  }
  const Bytes exif = exifAfterEditing(exifOf(chunks));
  const size_t start = textOf(exif).starts_with(kExifName) ? kExifName.size() : 0;
  if (start < exif.size()) appendChunk(file, "eXIf", &exif[start], exif.size() - start);
}

/// Each row has `step` zeros before it. Sixteen-bit arithmetic lets the loop vectorise.
void filterPaeth(const uint8_t* row, const uint8_t* above, size_t step, size_t count, uint8_t* __restrict out) {
  const auto magnitude = [](int16_t value) { return std::max(value, int16_t(-value)); };
  for (size_t index = 0; index < count; ++index) {
    const int16_t left = row[index];
    const int16_t up = above[index + step];
    const int16_t corner = above[index];
    const int16_t toLeft = magnitude(int16_t(up - corner));
    const int16_t toUp = magnitude(int16_t(left - corner));
    const int16_t toCorner = magnitude(int16_t(left + up - 2 * corner));
    const int16_t other = toUp <= toCorner ? up : corner;
    out[index] = row[index + step] - (toLeft <= std::min(toUp, toCorner) ? left : other);
  }
}

std::vector<uint8_t> filterRows(const Pixels& pixels) {
  constexpr uint8_t kPaeth = 4;
  const size_t step = pixels.channels * sizeOf(pixels.type);
  const size_t rowBytes = pixels.width * step;
  std::vector<uint8_t> filtered((rowBytes + 1) * pixels.height, kPaeth);
  std::vector<uint8_t> row(step + rowBytes);
  std::vector<uint8_t> above(row);
  for (size_t y = 0; y < pixels.height; ++y) {
    std::memcpy(&row[step], &pixels.bytes[y * rowBytes], rowBytes);
    for (size_t at = step; pixels.type == Number::UInt16 && at < row.size(); at += 2) std::swap(row[at], row[at + 1]);
    filterPaeth(row.data(), above.data(), step, rowBytes, &filtered[y * (rowBytes + 1) + 1]);
    row.swap(above);
  }
  return filtered;
}

}  // namespace

Image decodePng(Contents contents) {
  PngReader reader(contents);
  png_structp png = reader.png;
  png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
  png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
  png_read_info(png, reader.info);

  const int colourType = png_get_color_type(png, reader.info);
  const bool hasAlpha = (colourType & PNG_COLOR_MASK_ALPHA) != 0 || png_get_valid(png, reader.info, PNG_INFO_tRNS) != 0;
  Image image =
      blankPicture(png_get_bit_depth(png, reader.info) == 16 ? Format::R16G16B16A16_UNORM : Format::R8G8B8A8_UNORM,
                   png_get_image_width(png, reader.info), png_get_image_height(png, reader.info),
                   ((colourType & PNG_COLOR_MASK_COLOR) != 0 ? 3 : 1) + (hasAlpha ? 1 : 0));
  png_set_expand(png);
  png_set_gray_to_rgb(png);
  png_set_add_alpha(png, 0xffff, PNG_FILLER_AFTER);
  png_set_swap(png);
  png_set_interlace_handling(png);

  const size_t rowBytes = image.bytes.size() / image.size[1];
  std::vector<png_bytep> rows;
  for (size_t y = 0; y < image.size[1]; ++y) rows.push_back(&numbersIn<png_byte>(image.bytes)[y * rowBytes]);
  png_read_image(png, rows.data());
  const std::vector<Chunk> chunks = chunksOf(contents);
  if (chunks.back().name == "IEND") png_read_end(png, nullptr);

  const Bytes exif = exifOf(chunks);
  if (exif.empty() && std::ranges::any_of(chunks, isExifText)) image.leftOut = "its damaged Exif";
  if (std::ranges::count(chunks, "acTL", &Chunk::name) != 0) image.leftOut = "the other frames of an animation";
  return upright(std::move(image), exifOrientation(exif));
}

Bytes encodePng(const Pixels& pixels) {
  constexpr int kFastest = 1;
  constexpr size_t kChunkBytes = 1 << 20;
  constexpr uint8_t kColourTypes[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GA, PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGBA};
  const std::vector<uint8_t> filtered = filterRows(pixels);
  const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> compressor(
      libdeflate_alloc_compressor(kFastest), libdeflate_free_compressor);
  if (!compressor) throw std::bad_alloc();
  const size_t bound = libdeflate_zlib_compress_bound(compressor.get(), filtered.size());
  const auto stream = std::make_unique_for_overwrite<uint8_t[]>(bound);
  const size_t size = libdeflate_zlib_compress(compressor.get(), filtered.data(), filtered.size(), stream.get(), bound);

  const struct {
    BigEndian width, height;
    uint8_t bits, colourType, compression = 0, filter = 0, interlace = 0;
  } header = {bigEndian(pixels.width), bigEndian(pixels.height), uint8_t(sizeOf(pixels.type) * 8),
              kColourTypes[pixels.channels - 1]};
  Bytes file;
  file.reserve(size + size / 1024 + 1024);
  append(file, "\x89PNG\r\n\x1a\n", 8);
  appendChunk(file, "IHDR", &header, sizeof(header));
  if (!pixels.original.empty()) appendKeptChunks(file, pixels.original);
  for (size_t at = 0; at < size; at += kChunkBytes)
    appendChunk(file, "IDAT", &stream[at], std::min(kChunkBytes, size - at));
  appendChunk(file, "IEND", "", 0);
  return file;
}

}  // namespace wavelane::io
