#include "resolver/fill.h"

#include <algorithm>
#include <cstring>

#include "support/refuse.h"
#include "wavelane/texels.h"

namespace wavelane::resolver {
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

}  // namespace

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

}  // namespace wavelane::resolver
