#include "resolver/contents.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "support/refuse.h"
#include "wavelane/resources.h"
#include "wavelane/texels.h"

namespace wavelane::resolver {
namespace {

/// The numbers of a file that is to take `bytesEach` for each of them.
io::Array readNumbers(const Source& source, double bytesEach, std::span<const std::string> fields = {}) {
  const std::vector<size_t> shape = io::peekShape(source.file);
  io::checkArrayBytes(std::accumulate(shape.begin(), shape.end(), bytesEach, std::multiplies<double>()));
  return arrayIn(source, fields);
}

/// Bytes that need no converting: a .bin file's, or the words of a `type`.
std::optional<io::Bytes> rawBytes(const Source& source) {
  if (source.data) return source.type ? std::optional(arrayOf(*source.data, *source.type).bytes) : std::nullopt;
  if (io::extensionOf(source.file) == ".bin") return io::readFile(source.file);
  if (source.type && !io::isPicturePath(source.file))
    return io::convert(readNumbers(source, static_cast<double>(io::sizeOf(*source.type))), *source.type).bytes;
  return std::nullopt;
}

Table loadElements(const Source& source, const Table& form) {
  if (std::optional<io::Bytes> bytes = rawBytes(source)) return form.with(std::move(*bytes));
  if (source.data) return form.with(*source.data);
  if (io::isPicturePath(source.file)) refuse("{} is a picture, which cannot fill a buffer", source.file);
  const double bytesEach = static_cast<double>(form.stride) / static_cast<double>(form.columns.size());
  return form.with(readNumbers(source, bytesEach, form.names()));
}

/// A typed buffer, or a 1D texture, is as long as its data. Anything else needs a size.
void settleSize(io::Image& image, size_t texels) {
  if (image.size[0] != 0) return;
  if (isTexture(image.kind) && image.kind != ResourceKind::Texture1D) refuse("these contents need a 'size'");
  image.size = {static_cast<uint32_t>(texels), 1, 1};
}

io::Image fromBytes(io::Image image, io::Bytes bytes) {
  settleSize(image, bytes.size() / formatInfo(image.format).bytes);
  if (bytes.size() != image.mipOffset(image.mips)) image.mips = 1;
  if (bytes.size() != image.mipOffset(image.mips)) {
    refuse("{}x{}x{} texels of {} take {} bytes, not {}", image.size[0], image.size[1], image.size[2],
           formatInfo(image.format).name, image.mipOffset(1), bytes.size());
  }
  image.bytes = std::move(bytes);
  return image;
}

void checkRange(const FormatInfo& format, unsigned bits, double value) {
  const double range = std::ldexp(1.0, static_cast<int>(bits));
  bool fits = true;
  switch (format.encoding) {
    case Encoding::UInt: fits = value == std::trunc(value) && value >= 0 && value < range; break;
    case Encoding::SInt: fits = value == std::trunc(value) && value >= -range / 2 && value < range / 2; break;
    case Encoding::Snorm: fits = std::abs(value) <= 1; break;
    case Encoding::Srgb:
    case Encoding::Unorm: fits = value >= 0 && value <= 1; break;
    default: break;
  }
  if (fits) return;
  refuse("{} cannot hold {}{}", format.name, value,
         format.integer() ? "" : "; give the values that a shader sees, or stored codes with a 'type' such as uint8");
}

/// A number for each channel that the format has, texel after texel.
io::Image fromValues(io::Image image, std::span<const Number> values) {
  const FormatInfo& format = formatInfo(image.format);
  if (format.compressed()) refuse("{} is compressed, so give its blocks with a 'type'", format.name);
  const size_t texels = values.size() / format.channelCount();
  settleSize(image, texels);
  const auto needed = [&](uint32_t mips) { return image.mipOffset(mips) / format.bytes * format.channelCount(); };
  if (values.size() != needed(1) && values.size() != needed(image.mips)) {
    refuse("{}x{}x{} texels of {} take {} numbers, not {}", image.size[0], image.size[1], image.size[2], format.name,
           needed(1), values.size());
  }
  std::vector<double> rgba(4 * texels, 1.0);
  for (size_t at = 0, next = 0; at < rgba.size(); ++at) {
    const unsigned bits = format.channels[at % 4].bits;
    if (bits == 0) continue;
    rgba[at] = values[next++].toDouble();
    checkRange(format, bits, rgba[at]);
  }
  io::Bytes bytes(texels * format.bytes);
  encodeTexels(image.format, rgba, bytes);
  return fromBytes(std::move(image), std::move(bytes));
}

io::Image fromPicture(const io::Image& form, io::Image picture) {
  if (form.format != Format::Unknown && form.format != picture.format) {
    // An integer format takes the stored codes.
    if (formatInfo(form.format).integer() && !formatInfo(picture.format).integer()) {
      const io::Array codes = io::toArray(picture);
      const auto channels = static_cast<uint32_t>(codes.shape.back());
      picture = io::toImage(codes, picture.kind, findFormat(formatInfo(form.format).encoding, 32, channels));
    }
    picture = io::convert(std::move(picture), form.format);
  }
  // A picture holds layers or slices one under another.
  const bool stacked = picture.size[2] == 1 && picture.mips == 1 && form.size[0] == picture.size[0] &&
                       size_t{form.size[1]} * form.size[2] == picture.size[1];
  if (stacked) picture.size = form.size;
  if (stacked || (picture.size[2] == 1 && (picture.size[1] == 1 || dimensionsOf(form.kind) > 1)))
    picture.kind = form.kind;
  return picture;
}

/// A list of texels, as a CSV file is, takes the shape that the request gives.
ResourceKind kindOfArray(const io::Image& form, const std::vector<size_t>& shape) {
  const size_t texels = size_t{form.size[0]} * form.size[1] * form.size[2];
  const bool isList = texels > 1 && !shape.empty() && shape.size() <= 2 && shape[0] == texels;
  return isList ? ResourceKind::TypedBuffer : form.kind;
}

io::Image fromArray(const io::Image& form, const Source& source) {
  const std::optional<Format> format = form.format != Format::Unknown ? std::optional(form.format) : std::nullopt;
  if (const std::vector<size_t> shape = io::peekShape(source.file); !shape.empty()) {
    const ResourceKind kind = kindOfArray(form, shape);
    io::checkSize({format.value_or(Format::R8_UNORM), kind, io::gridOf(shape, kind).size});
  }
  const auto toImage = [&](const io::Array& array) {
    return io::toImage(array, kindOfArray(form, array.shape), format);
  };
  io::Image image = source.array ? toImage(*source.array) : toImage(arrayIn(source));
  if (image.kind != form.kind) image.size = form.size;
  image.kind = form.kind;
  return image;
}

io::Image loadTexels(const Source& source, const io::Image& form) {
  if (std::optional<io::Bytes> bytes = rawBytes(source)) return fromBytes(form, std::move(*bytes));
  if (source.data) return fromValues(form, *source.data);
  if (source.isTypedArray() || io::extensionOf(source.file) == ".csv") return fromArray(form, source);
  io::Image picture = io::readImage(source.file);
  // Only DDS says what kind of texture it holds. Pages may as well be slices or faces as layers.
  using enum ResourceKind;
  const bool hasRoom = form.kind == Texture2DArray || form.kind == Texture3D || form.kind == TextureCube ||
                       form.kind == TextureCubeArray || (form.kind == Texture1DArray && picture.size[1] == 1);
  if (picture.size[2] > 1 && hasRoom && io::extensionOf(source.file) != ".dds") picture.kind = form.kind;
  return fromPicture(form, std::move(picture));
}

}  // namespace

io::Bytes& bytesOf(Contents& contents) {
  return std::visit([](auto& held) -> io::Bytes& { return held.bytes; }, contents);
}

size_t elementBytes(const Contents& form) {
  const auto* table = std::get_if<Table>(&form);
  return table != nullptr ? table->stride : formatInfo(std::get<io::Image>(form).format).bytes;
}

io::Array arrayIn(const Source& source, std::span<const std::string> fields) {
  return source.array ? *source.array : io::readArray(source.file, fields, source.name);
}

Table tableOf(Contents contents) {
  if (auto* table = std::get_if<Table>(&contents)) return std::move(*table);
  return Table(std::get<io::Image>(contents));
}

Contents load(const Source& source, const Contents& form) {
  if (const auto* table = std::get_if<Table>(&form)) return loadElements(source, *table);
  return loadTexels(source, std::get<io::Image>(form));
}

std::string leftOutOf(const Source& source, const Contents& form) {
  if (io::isPicturePath(source.file)) return io::readImage(source.file).leftOut;
  if (io::extensionOf(source.file) == ".bin") return {};
  const auto* table = std::get_if<Table>(&form);
  const std::vector<std::string> fields =
      table != nullptr && !source.type ? table->names() : std::vector<std::string>();
  return arrayIn(source, fields).leftOut;
}

io::Bytes encode(const std::string& path, const Contents& contents) {
  if (const auto* table = std::get_if<Table>(&contents)) {
    return io::extensionOf(path) == ".bin" ? table->bytes : io::encodeArray(path, table->toArray());
  }
  const auto& image = std::get<io::Image>(contents);
  if (image.kind != ResourceKind::TypedBuffer || io::extensionOf(path) == ".bin") return io::encodeImage(path, image);
  io::Array array = io::toArray(image);
  if (array.shape.back() == 1) array.shape.pop_back();
  return io::encodeArray(path, array);
}

}  // namespace wavelane::resolver
