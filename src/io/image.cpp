#include "io/image.h"

#include <algorithm>

#include "io/data_files.h"
#include "io/pictures/pictures.h"
#include "texel/limits.h"
#include "wavelane/texels.h"

namespace wavelane::io {
namespace {

using namespace std::string_view_literals;

/// The numbers that a type of file can hold.
enum class Depth : uint8_t { Eight, EightOrSixteen, Any, Float, HalfOrFloat };

struct PictureType {
  std::string_view extension;
  std::string_view signature;  ///< Empty for TGA, which has none.
  Image (*decode)(Contents, std::string_view part);
  Bytes (*encode)(const Pixels&);  ///< Null for DDS, which takes the whole image.
  Depth depth = Depth::Eight;
  bool hasAlpha = true;
  bool hasGreyWithAlpha = true;
};

template <Image (*decode)(Contents)>
Image whole(Contents contents, std::string_view part) {
  if (!part.empty()) refuse("it is a picture of another type, which has no part '{}'", part);
  return decode(contents);
}

constexpr PictureType kPictureTypes[] = {
    {".png", "\x89PNG", whole<decodePng>, encodePng, Depth::EightOrSixteen},
    {".jpg", "\xff\xd8\xff", whole<decodeJpeg>, encodeJpeg, Depth::Eight, false},
    {".jpeg", "\xff\xd8\xff", whole<decodeJpeg>, encodeJpeg, Depth::Eight, false},
    // Either byte order, and then the same for BigTIFF.
    {".tif", "II*\0"sv, decodeTiff, encodeTiff, Depth::Any},
    {".tiff", "MM\0*"sv, decodeTiff, encodeTiff, Depth::Any},
    {".tif", "II+\0"sv, decodeTiff, encodeTiff, Depth::Any},
    {".tiff", "MM\0+"sv, decodeTiff, encodeTiff, Depth::Any},
    {".exr", "v/1\x01", decodeExr, encodeExr, Depth::HalfOrFloat},
    {".hdr", "#?", whole<decodeHdr>, encodeHdr, Depth::Float, false},
    {".bmp", "BM", whole<decodeBmp>, encodeBmp, Depth::Eight, true, false},
    {".tga", "", whole<decodeTga>, encodeTga},
    {".dds", "DDS ", whole<decodeDds>, nullptr},
};

constexpr const char* kKnownTypes =
    "a texture's file must end in .png, .jpg, .tif, .exr, .hdr, .tga, .bmp, .dds, .npy, .npz, .csv or .bin";

const PictureType* typeNamed(std::string_view path) {
  const auto* found = std::ranges::find(kPictureTypes, extensionOf(path), &PictureType::extension);
  return found != std::end(kPictureTypes) ? found : nullptr;
}

/// Pictures often have the wrong extension, so their first bytes count for more.
const PictureType& typeOfPicture(std::string_view path, Contents contents) {
  for (const PictureType& type : kPictureTypes) {
    if (!type.signature.empty() && textOf(contents).starts_with(type.signature)) return type;
  }
  const PictureType* named = typeNamed(path);
  if (named == nullptr) throw InputError(kKnownTypes);
  if (contents.empty()) throw InputError("the file is empty");
  if (named->signature.starts_with(textOf(contents))) throw InputError(kTruncated);
  if (!named->signature.empty()) refuse("it does not start as a {} file does", named->extension);
  return *named;
}

/// Mip 0 as RGBA of the type that suits the file.
Array rgbaFor(Depth depth, const Image& image) {
  const FormatInfo& info = formatInfo(image.format);
  const auto as = [&](Format from, Format to, Number type) {
    return Array{.type = type, .bytes = convertTexels(from, to, image.size, image.mip(0))};
  };
  const unsigned bits = info.channels[0].bits;
  const bool isFloat = info.encoding == Encoding::Float || info.encoding == Encoding::SharedExponent;
  const bool isSigned = info.encoding == Encoding::SInt || info.encoding == Encoding::Snorm;
  if ((depth == Depth::HalfOrFloat || depth == Depth::Any) && info.encoding == Encoding::Float && bits <= 16) {
    return as(image.format, Format::R16G16B16A16_FLOAT, Number::Float16);
  }
  // A float holds 24 bits, and EXR has unsigned integers for more.
  if (depth == Depth::HalfOrFloat && info.encoding == Encoding::UInt && bits > 24) {
    return as(image.format, Format::R32G32B32A32_UINT, Number::UInt32);
  }
  if (depth >= Depth::Float || (depth == Depth::Any && isFloat)) {
    return as(image.format, Format::R32G32B32A32_FLOAT, Number::Float32);
  }

  const bool sixteen = depth != Depth::Eight && bits > 8;
  const bool keepsSign = depth == Depth::Any && isSigned;
  const Number narrow =
      keepsSign ? (sixteen ? Number::Int16 : Number::Int8) : (sixteen ? Number::UInt16 : Number::UInt8);
  if (info.integer()) {
    const Array values = isSigned ? as(image.format, Format::R32G32B32A32_SINT, Number::Int32)
                                  : as(image.format, Format::R32G32B32A32_UINT, Number::UInt32);
    return depth == Depth::Any && bits > 16 ? values : convert(values, narrow);
  }
  if (keepsSign) return as(image.format, sixteen ? Format::R16G16B16A16_SNORM : Format::R8G8B8A8_SNORM, narrow);
  if (sixteen && !isFloat) return as(image.format, Format::R16G16B16A16_UNORM, Number::UInt16);
  return as(withoutSrgb(image.format), Format::R8G8B8A8_UNORM, Number::UInt8);
}

/// Where RGBA numbers of `size` bytes hold a file's channels.
std::vector<size_t> channelOffsets(uint32_t fileChannels, size_t size) {
  std::vector<size_t> offsets = {0, fileChannels == 2 ? 3 * size : size, 2 * size, 3 * size};
  offsets.resize(fileChannels);
  return offsets;
}

Pixels pixelsFor(const PictureType& type, const Image& image) {
  const FormatInfo& info = formatInfo(image.format);
  uint32_t channels = image.fileChannels;
  if (channels == 0) channels = info.channels[3].bits != 0 ? 4 : info.channelCount() == 1 ? 1 : 3;
  if (channels % 2 == 0 && !type.hasAlpha) --channels;
  if (channels == 2 && !type.hasGreyWithAlpha) channels = 4;

  Array rgba = rgbaFor(type.depth, image);
  const size_t size = sizeOf(rgba.type);
  if (channels != 4) rgba.bytes = pickBytes(rgba.bytes, 4 * size, channelOffsets(channels, size), size);
  return {image.size[0], image.size[1] * image.size[2], channels, rgba.type, std::move(rgba.bytes), image.size[2],
          image.alpha};
}

/// Without the channels that reading it added.
Array arrayForFile(const Image& image) {
  Array array = toArray(image);
  const size_t size = sizeOf(array.type);
  if (image.fileChannels == 0 || image.fileChannels > array.shape.back() ||
      (image.fileChannels == 2 && array.shape.back() != 4))
    return array;
  array.bytes = pickBytes(array.bytes, array.shape.back() * size, channelOffsets(image.fileChannels, size), size);
  array.shape.back() = image.fileChannels;
  if (image.fileChannels == 1) array.shape.pop_back();
  return array;
}

/// `original` is as in Pixels.
Bytes encodeLike(Contents original, const std::string& path, const Image& image) {
  return naming("write", path, [&] {
    const std::string extension = extensionOf(path);
    if (extension == ".bin") return image.bytes;
    if (isNumPyPath(path)) return encodeNpy(arrayForFile(image));
    if (extension == ".csv") {
      Array array = toArray(image);
      if (array.shape.back() == 1) array.shape.pop_back();
      return encodeCsv(array);
    }
    const PictureType* type = typeNamed(path);
    if (type == nullptr) throw InputError(kKnownTypes);
    if (type->encode == nullptr) return encodeDds(image);
    Pixels pixels = pixelsFor(*type, image);
    pixels.original = original;
    return type->encode(pixels);
  });
}

}  // namespace

size_t Image::mipOffset(uint32_t mip) const {
  size_t offset = 0;
  for (uint32_t before = 0; before < mip; ++before) offset += formatInfo(format).byteCount(mipSize(kind, size, before));
  return offset;
}

std::span<const std::byte> Image::mip(uint32_t mip) const {
  return std::span(bytes).subspan(mipOffset(mip), mipOffset(mip + 1) - mipOffset(mip));
}

void checkSize(const Image& image) {
  const auto [width, height, depth] = image.size;
  const std::string size =
      depth == 1 ? fmt::format("{} x {}", width, height) : fmt::format("{} x {} x {}", width, height, depth);
  if (width == 0 || height == 0 || depth == 0) refuse("its size is {}", size);
  const bool hasSides = image.kind != ResourceKind::TypedBuffer;
  if (hasSides && (width > texel::kMaxSide || height > texel::kMaxSide || depth > texel::kMaxDepth)) {
    refuse("its size, {}, is over the limit of {} a side and {} layers", size, texel::kMaxSide, texel::kMaxDepth);
  }
  if (image.mips > fullMipCount(image.kind, image.size)) {
    refuse("a size of {} cannot have {} mips", size, image.mips);
  }
  if (image.mipOffset(image.mips) > kMaxBytes) {
    refuse("{} texels of {} are over the limit of 2 GiB", size, formatInfo(image.format).name);
  }
}

Bytes pickBytes(Contents from, size_t stride, const std::vector<size_t>& offsets, size_t size) {
  if (offsets.size() * size == stride && std::ranges::is_sorted(offsets)) return {from.begin(), from.end()};
  std::vector<size_t> sources;
  for (const size_t offset : offsets) {
    for (size_t byte = 0; byte < size; ++byte) sources.push_back(offset + byte);
  }
  Bytes picked(from.size() / stride * sources.size());
  std::byte* to = picked.data();
  for (size_t start = 0; start < from.size(); start += stride) {
    for (const size_t source : std::span(sources)) *to++ = from[start + source];
  }
  return picked;
}

bool isPicturePath(std::string_view path) { return typeNamed(path) != nullptr; }

Image readImage(const std::string& path) { return decodeImage(path, readFile(splitPart(path).file)); }

Image decodeImage(const std::string& path, std::span<const std::byte> contents) {
  const bool isCsv = extensionOf(path) == ".csv";
  if (isCsv || isNumPyPath(path)) {
    Array array = decodeArray(path, contents);
    if (array.leftOut.empty() && !array.columns.empty()) array.leftOut = "the names of its columns";
    return naming("read", path,
                  [&] { return toImage(isCsv ? convert(std::move(array), Number::Float32) : std::move(array)); });
  }
  return naming("read", path, [&] { return typeOfPicture(path, contents).decode(contents, splitPart(path).part); });
}

Bytes encodeImage(const std::string& path, const Image& image) { return encodeLike({}, path, image); }

void editImage(const std::string& input, const std::string& output, const Edit& edit) {
  const Bytes contents = readFile(splitPart(input).file);
  const PictureType* from = nullptr;
  if (isPicturePath(input)) from = naming("read", input, [&] { return &typeOfPicture(input, contents); });
  const PictureType* to = typeNamed(output);
  const bool sameType = from != nullptr && to != nullptr && from->decode == to->decode;
  if (sameType && from->decode == decodeExr) {
    const auto edited = naming("read", input, [&] { return editExr(contents, splitPart(input).part, edit); });
    if (edited) return writeDataFile(output, *edited);
  }

  Image image = decodeImage(input, contents);
  const bool inPlace = isSameFile(input, output);
  if (inPlace) checkNothingIsLost(output, image.leftOut);
  // An array goes back to where it came from.
  const bool sameArray = inPlace && extensionOf(output) == ".npz" && splitPart(output).part.empty();
  const std::string& target = sameArray ? input : output;
  writeDataFile(target, encodeLike(sameType ? Contents(contents) : Contents(), target, edit(std::move(image))));
}

Image convert(Image image, Format format) {
  if (image.format == format) return image;
  const FormatInfo& source = formatInfo(image.format);
  const FormatInfo& target = formatInfo(format);
  checkSize({format, image.kind, image.size, image.mips});
  Format from = image.format;
  Format to = format;
  if (source.encoding != Encoding::Float && target.encoding != Encoding::Float) {
    from = withoutSrgb(from);
    to = withoutSrgb(to);
  }
  // An integer texture takes a picture's codes.
  if (target.integer() && (from == Format::R8G8B8A8_UNORM || from == Format::R16G16B16A16_UNORM)) {
    from = *findFormat(Encoding::UInt, source.channels[0].bits, 4);
  }
  Bytes converted;
  for (uint32_t mip = 0; mip < image.mips; ++mip) {
    Bytes texels = convertTexels(from, to, mipSize(image.kind, image.size, mip), image.mip(mip));
    if (mip == 0) {
      converted = std::move(texels);
    } else {
      append(converted, texels.data(), texels.size());
    }
  }
  if (target.channelCount() < 3) image.fileChannels = 0;
  image.format = format;
  image.bytes = std::move(converted);
  return image;
}

}  // namespace wavelane::io
