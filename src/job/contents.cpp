#include "job/contents.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "wavelane/texels.h"

namespace wavelane::job {
namespace {

/// SplitMix64, by Steele, Lea and Flood.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  uint64_t bits() {
    uint64_t mixed = state_ += 0x9e3779b97f4a7c15;
    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
    return mixed ^ mixed >> 31;
  }

  float fraction() { return static_cast<float>(bits() >> 40) * 0x1p-24F; }

  void fill(ScalarType scalar, std::byte* to) {
    const auto put = [to](auto value) { std::memcpy(to, &value, sizeof value); };
    if (scalar == ScalarType::Float32) return put(fraction());
    if (scalar == ScalarType::Float64) return put(static_cast<double>(bits() >> 11) * 0x1p-53);
    if (scalar == ScalarType::Float16) return Number(static_cast<double>(bits() >> 53) * 0x1p-11).store(scalar, to);
    const uint64_t value = scalar == ScalarType::Bool ? bits() & 1 : bits();
    std::memcpy(to, &value, sizeOf(scalar));
  }

 private:
  uint64_t state_;
};

void fillTexels(io::Image& image, Random& random) {
  const FormatInfo& format = formatInfo(image.format);
  std::span<std::byte> rest = image.bytes;
  if (format.compressed() || (format.encoding != Encoding::Float && format.encoding != Encoding::SharedExponent)) {
    for (size_t at = 0; at < rest.size(); at += 8) {
      const uint64_t bits = random.bits();
      std::memcpy(&rest[at], &bits, std::min<size_t>(8, rest.size() - at));
    }
    return;
  }
  std::vector<float> values;
  while (!rest.empty()) {
    const size_t texels = std::min<size_t>(rest.size() / format.bytes, 1024);
    values.resize(4 * texels);
    for (float& value : values) value = random.fraction();
    encodeTexels(image.format, values, rest.first(texels * format.bytes));
    rest = rest.subspan(texels * format.bytes);
  }
}

void repeat(std::span<const std::byte> element, io::Bytes& bytes) {
  for (size_t at = 0; at + element.size() <= bytes.size(); at += element.size()) {
    std::memcpy(&bytes[at], element.data(), element.size());
  }
}

/// Bytes that need no converting: a .bin file's, or the words of a `type`.
std::optional<io::Bytes> rawBytes(const Source& source) {
  if (source.data) return source.type ? std::optional(arrayOf(*source.data, *source.type).bytes) : std::nullopt;
  if (io::extensionOf(source.file) == ".bin") return io::readFile(source.file);
  if (source.type && !io::isPicturePath(source.file))
    return io::convert(io::readArray(source.file), *source.type).bytes;
  return std::nullopt;
}

Table loadElements(const Source& source, const Table& form) {
  if (std::optional<io::Bytes> bytes = rawBytes(source)) return form.with(std::move(*bytes));
  if (source.data) return form.with(*source.data);
  if (io::isPicturePath(source.file)) refuse("{} is a picture, which cannot fill a buffer", source.file);
  return form.with(io::readArray(source.file));
}

/// A typed buffer, or a 1D texture, is as long as its data. Anything else needs a size.
void settleSize(io::Image& image, size_t texels) {
  if (image.size[0] != 0) return;
  if (image.kind > ResourceKind::Texture1D) refuse("these contents need a 'size'");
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
    if (bits != 0) checkRange(format, bits, rgba[at] = values[next++].toDouble());
  }
  io::Bytes bytes(texels * format.bytes);
  encodeTexels(image.format, rgba, bytes);
  return fromBytes(std::move(image), std::move(bytes));
}

io::Image fromPicture(const io::Image& form, io::Image picture) {
  if (form.format != Format::Unknown && form.format != picture.format) {
    // An integer format takes the stored codes.
    const bool codes = formatInfo(form.format).integer() && !formatInfo(picture.format).integer();
    io::Array stored = codes ? io::toArray(picture) : io::Array();
    if (codes) {
      const Format all = *findFormat(Encoding::UInt, 32, static_cast<uint32_t>(stored.shape.back()));
      picture = io::toImage(stored, picture.kind, all);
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

io::Image fromArray(const io::Image& form, io::Array array) {
  const std::optional<Format> format = form.format != Format::Unknown ? std::optional(form.format) : std::nullopt;
  const size_t texels = size_t{form.size[0]} * form.size[1] * form.size[2];
  // A list of texels, as a CSV file is, takes the shape that the job gives.
  if (texels > 1 && array.shape.size() <= 2 && !array.shape.empty() && array.shape[0] == texels) {
    io::Image image = io::toImage(array, ResourceKind::TypedBuffer, format);
    image.kind = form.kind;
    image.size = form.size;
    return image;
  }
  return io::toImage(array, form.kind, format);
}

io::Image loadTexels(const Source& source, const io::Image& form) {
  if (std::optional<io::Bytes> bytes = rawBytes(source)) return fromBytes(form, std::move(*bytes));
  if (source.data) return fromValues(form, *source.data);
  const std::string extension = io::extensionOf(source.file);
  if (extension == ".npy" || extension == ".csv") return fromArray(form, io::readArray(source.file));
  return fromPicture(form, io::readImage(source.file));
}

}  // namespace

io::Bytes& bytesOf(Contents& contents) {
  return std::visit([](auto& held) -> io::Bytes& { return held.bytes; }, contents);
}

Table tableOf(Contents contents) {
  if (auto* table = std::get_if<Table>(&contents)) return std::move(*table);
  return Table(std::get<io::Image>(contents));
}

Contents load(const Source& source, const Contents& form) {
  if (const auto* table = std::get_if<Table>(&form)) return loadElements(source, *table);
  return loadTexels(source, std::get<io::Image>(form));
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

void fillRandomly(Contents& contents, uint64_t seed) {
  Random random(seed);
  if (auto* image = std::get_if<io::Image>(&contents)) return fillTexels(*image, random);
  auto& table = std::get<Table>(contents);
  for (size_t at = 0; at + table.stride <= table.bytes.size(); at += table.stride) {
    for (const Field& field : table.columns) random.fill(field.scalar, &table.bytes[at + field.offset]);
  }
}

void fill(Contents& contents, std::span<const Number> value) {
  if (auto* image = std::get_if<io::Image>(&contents)) {
    const FormatInfo& format = formatInfo(image->format);
    if (format.compressed()) refuse("the compressed format {} cannot be filled with a value", format.name);
    io::Bytes texel(format.bytes);
    encodeTexels(image->format, colourOf(image->format, value), texel);
    return repeat(texel, image->bytes);
  }
  auto& table = std::get<Table>(contents);
  std::vector<Number> element(value.begin(), value.end());
  if (value.size() == 1) element.resize(table.columns.size(), value[0]);
  if (element.size() != table.columns.size()) {
    refuse("give one number, or the {} of an element, not {}", table.columns.size(), value.size());
  }
  repeat(table.with(element).bytes, table.bytes);
}

std::array<double, 4> colourOf(Format format, std::span<const Number> value) {
  const FormatInfo& info = formatInfo(format);
  if (value.size() > 1 && value.size() != 4 && value.size() != info.channelCount()) {
    refuse("give one number, or one for each channel of {}, not {}", info.name, value.size());
  }
  std::array<double, 4> colour{};
  for (size_t channel = 0; channel < 4 && !value.empty(); ++channel)
    colour[channel] = value[channel % value.size()].toDouble();
  return colour;
}

}  // namespace wavelane::job
