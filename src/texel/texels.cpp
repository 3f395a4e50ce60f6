// Each channel is converted in a loop of its own, with the choice of encoding outside it.
#include "wavelane/texels.h"
#include "process/modes.h"

#include <algorithm>
#include <cstring>

#include "ir/meaning.h"
#include "support/refuse.h"
#include "texel/check_bytes.h"
#include "texel/srgb.h"

namespace wavelane {
namespace {

constexpr size_t kAlpha = 3;
/// Texels that stay in the first-level cache while all of their channels are converted.
constexpr size_t kChunk = 256;

/// The same field of a run of texels, and the numbers that go with it.
struct Run {
  Encoding encoding;
  Channel field;
  size_t count;
  size_t texelBytes;
  size_t numberStride;

  uint32_t mask() const { return UINT32_MAX >> (32 - field.bits); }
};

/// Calls `visit(run, firstTexelByte, firstNumber)` for every channel that the format has, chunk by chunk.
template <class Visitor>
void forEachRun(const FormatInfo& info, size_t count, const Visitor& visit) {
  // Four like channels in order are one long run, whose loop vectorises.
  const uint8_t bits = info.channels[0].bits;
  if (info.encoding != Encoding::Srgb && findFormat(info.encoding, bits, 4) == info.format && bits >= 8) {
    visit(Run{info.encoding, info.channels[0], count * 4, bits / 8U, 1}, 0, 0);
    return;
  }
  for (size_t first = 0; first < count; first += kChunk) {
    for (size_t channel = 0; channel < 4; ++channel) {
      if (info.channels[channel].bits == 0) continue;
      const Encoding encoding = info.encoding == Encoding::Srgb && channel == kAlpha ? Encoding::Unorm : info.encoding;
      visit(Run{encoding, info.channels[channel], std::min(kChunk, count - first), info.bytes, 4}, first * info.bytes,
            first * 4 + channel);
    }
  }
}

/// Calls `visit(Word{}, byteOffset, numberIndex)` for each texel of a run, where a Word at that offset holds the field.
template <class Visitor>
void forEachWord(const Run& run, const Visitor visit) {
  const auto loop = [count = run.count, start = size_t{run.field.shift} / 32 * 4, bytes = run.texelBytes,
                     stride = run.numberStride, visit](auto word) {
    if (stride == 1) {
      for (size_t index = 0; index < count; ++index) visit(word, index * sizeof(word), index);
    } else {
      for (size_t index = 0; index < count; ++index) visit(word, start + index * bytes, index * stride);
    }
  };
  run.texelBytes == 1 ? loop(uint8_t{}) : run.texelBytes == 2 ? loop(uint16_t{}) : loop(uint32_t{});
}

template <class Real>
void decodeRun(const Run& run, const std::byte* __restrict texels, Real* __restrict numbers) {
  const uint32_t mask = run.mask();
  const unsigned shift = run.field.shift % 32;
  const unsigned bits = run.field.bits;
  const auto each = [&](auto decode) {
    forEachWord(run, [=](auto word, size_t offset, size_t index) {
      std::memcpy(&word, texels + offset, sizeof(word));
      numbers[index] = static_cast<Real>(decode(word >> shift & mask, word));
    });
  };
  const auto extended = [bits](uint32_t code) { return static_cast<int32_t>(code << (32 - bits)) >> (32 - bits); };
  switch (run.encoding) {
    case Encoding::UInt: return each([](uint32_t code, uint32_t) { return code; });
    case Encoding::SInt: return each([=](uint32_t code, uint32_t) { return extended(code); });
    case Encoding::Unorm: return each([=](uint32_t code, uint32_t) { return Real(int32_t(code)) / Real(mask); });
    case Encoding::Snorm:
      return each([=](uint32_t code, uint32_t) { return std::max(Real(extended(code)) / Real(mask >> 1), Real(-1)); });
    case Encoding::Srgb:
      return each([table = texel::srgbTable().data()](uint32_t code, uint32_t) { return table[code]; });
    case Encoding::Float:
      if (bits == 32) return each([](uint32_t code, uint32_t) { return std::bit_cast<float>(code); });
      return each(
          [widen = bits == 16 ? 0 : 15 - bits](uint32_t code, uint32_t) { return ir::halfToFloat(code << widen); });
    case Encoding::SharedExponent:
      return each([](uint32_t code, uint32_t word) { return std::ldexp(float(code), int(word >> 27) - 24); });
  }
}

/// NaN gives 0.
template <class Real>
Real clamped(Real value, Real low, Real high) {
  return std::isnan(value) ? 0 : std::min(std::max(value, low), high);
}

uint32_t nearestInteger(double value, double low, double high) {
  return static_cast<uint32_t>(static_cast<int64_t>(std::nearbyint(clamped(value, low, high))));
}

template <class Real>
void encodeRun(const Run& run, const Real* __restrict numbers, std::byte* __restrict texels) {
  const uint32_t mask = run.mask();
  const unsigned shift = run.field.shift % 32;
  const unsigned bits = run.field.bits;
  const auto each = [&](auto encode) {
    forEachWord(run, [=](auto word, size_t offset, size_t index) {
      std::memcpy(&word, texels + offset, sizeof(word));
      word |= (static_cast<uint32_t>(encode(numbers[index])) & mask) << shift;
      std::memcpy(texels + offset, &word, sizeof(word));
    });
  };
  const auto nearestCode = [](Real value, uint32_t steps) {
    return static_cast<int32_t>(clamped<Real>(value, 0, 1) * Real(steps) + Real(0.5));
  };
  switch (run.encoding) {
    case Encoding::UInt: return each([=](Real value) { return nearestInteger(value, 0, mask); });
    case Encoding::SInt: return each([=](Real value) { return nearestInteger(value, -1.0 - (mask >> 1), mask >> 1); });
    case Encoding::Unorm: return each([=](Real value) { return nearestCode(value, mask); });
    case Encoding::Snorm:
      return each([=](Real value) { return nearestCode(std::abs(value), mask >> 1) * (value < 0 ? -1 : 1); });
    case Encoding::Srgb:
      return each([encoder = &texel::SrgbEncoder::instance()](Real value) {
        return encoder->codeOf(clamped<Real>(value, 0, 1));
      });
    case Encoding::Float:
      if (bits == 32) return each([](Real value) { return std::bit_cast<uint32_t>(float(value)); });
      if (bits == 16) return each([](Real value) { return ir::halfTowardZero(float(value)); });
      return each([=](Real value) { return ir::halfTowardZero(value < 0 ? 0 : float(value)) >> (15 - bits); });
    case Encoding::SharedExponent: break;
  }
}

/// The largest of the three picks the exponent.
uint32_t encodeSharedExponent(std::array<double, 3> colour) {
  constexpr double kLargest = 511 * 128;
  for (double& value : colour) value = clamped(value, 0.0, kLargest);
  const auto mantissa = [](double value, int exponent) {
    return uint32_t(std::lround(std::ldexp(value, 24 - exponent)));
  };
  const double brightest = std::ranges::max(colour);
  int exponent = std::max(std::ilogb(brightest), -16) + 16;
  if (mantissa(brightest, exponent) == 512) ++exponent;
  uint32_t word = exponent;
  for (const size_t channel : {2, 1, 0}) word = word << 9 | mantissa(colour[channel], exponent);
  return word;
}

size_t checkedCount(const FormatInfo& info, size_t bytes, size_t numbers) {
  if (info.compressed()) refuse("{} is compressed, so it has no separate texels", info.name);
  if (numbers % 4 != 0 || bytes != numbers / 4 * info.bytes)
    refuse("{} numbers do not match {} bytes of {}: each texel takes four", numbers, bytes, info.name);
  return numbers / 4;
}

template <class Real>
void decode(Format format, std::span<const std::byte> texels, std::span<Real> rgba) {
  const process::StandardFloats floats;
  const FormatInfo& info = formatInfo(format);
  const size_t count = checkedCount(info, texels.size(), rgba.size());
  if (info.channelCount() < 4) {
    for (size_t index = 0; index < rgba.size(); ++index) rgba[index] = index % 4 == kAlpha ? 1 : 0;
  }
  forEachRun(info, count, [&](const Run& run, size_t byte, size_t number) {
    decodeRun(run, texels.data() + byte, rgba.data() + number);
  });
}

template <class Real>
void encode(Format format, std::span<const Real> rgba, std::span<std::byte> texels) {
  const process::StandardFloats floats;
  const FormatInfo& info = formatInfo(format);
  const size_t count = checkedCount(info, texels.size(), rgba.size());
  if (info.encoding == Encoding::SharedExponent) {
    for (size_t index = 0; index < count; ++index) {
      const uint32_t word = encodeSharedExponent({rgba[index * 4], rgba[index * 4 + 1], rgba[index * 4 + 2]});
      std::memcpy(&texels[index * 4], &word, sizeof(word));
    }
    return;
  }
  std::ranges::fill(texels, std::byte{0});
  forEachRun(info, count, [&](const Run& run, size_t byte, size_t number) {
    encodeRun(run, rgba.data() + number, texels.data() + byte);
  });
}

template <class Real>
void convert(const FormatInfo& from, std::span<const std::byte> texels, const FormatInfo& to,
             std::span<std::byte> out) {
  constexpr size_t kBatch = 1024;
  std::vector<Real> rgba(kBatch * 4);
  const size_t total = texels.size() / from.bytes;
  for (size_t first = 0; first < total; first += kBatch) {
    const size_t count = std::min(kBatch, total - first);
    const std::span numbers = std::span(rgba).first(count * 4);
    decode(from.format, texels.subspan(first * from.bytes, count * from.bytes), numbers);
    encode<Real>(to.format, numbers, out.subspan(first * to.bytes, count * to.bytes));
  }
}

}  // namespace

void decodeTexels(Format format, std::span<const std::byte> texels, std::span<float> rgba) {
  decode(format, texels, rgba);
}

void decodeTexels(Format format, std::span<const std::byte> texels, std::span<double> rgba) {
  decode(format, texels, rgba);
}

void encodeTexels(Format format, std::span<const float> rgba, std::span<std::byte> texels) {
  encode(format, rgba, texels);
}

void encodeTexels(Format format, std::span<const double> rgba, std::span<std::byte> texels) {
  encode(format, rgba, texels);
}

Format withoutSrgb(Format format) {
  const FormatInfo& info = formatInfo(format);
  if (info.encoding != Encoding::Srgb) return format;
  return *findFormat(info.name.substr(0, info.name.rfind("_SRGB")));
}

std::vector<std::byte> convertTexels(Format from, Format to, Size3 size, std::span<const std::byte> texels) {
  const process::StandardFloats floats;
  const FormatInfo& source = formatInfo(from);
  const FormatInfo& target = formatInfo(to);
  texel::checkBytes(source, size, texels.size());
  if (from == to) return {texels.begin(), texels.end()};
  if (target.compressed()) refuse("Wavelane reads {} but cannot compress to it", target.name);
  if (source.compressed()) {
    std::vector<std::byte> decoded(formatInfo(source.decoded).byteCount(size));
    decompress(from, size, texels, decoded);
    return source.decoded == to ? decoded : convertTexels(source.decoded, to, size, decoded);
  }
  std::vector<std::byte> converted(target.byteCount(size));
  if (source.integer()) {
    convert<double>(source, texels, target, converted);
  } else {
    convert<float>(source, texels, target, converted);
  }
  return converted;
}

}  // namespace wavelane
