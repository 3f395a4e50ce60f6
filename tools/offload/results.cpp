// Printing and comparing a pipeline's buffers.
#include <fmt/core.h>

#include <cmath>
#include <cstring>

#include "pipeline.h"
#include "wavelane/data.h"

namespace wavelane::offload {
namespace {

using enum NumberFormat::Kind;

/// One number of a buffer.
struct Item {
  NumberFormat format;
  const std::byte* at;

  uint64_t bits() const {
    uint64_t word = 0;
    std::memcpy(&word, at, format.size);
    return word;
  }
  int64_t withSign() const { return static_cast<int64_t>(bits() << (64 - 8 * format.size)) >> (64 - 8 * format.size); }
  double real() const {
    const ScalarType type = format.size == 2   ? ScalarType::Float16
                            : format.size == 4 ? ScalarType::Float32
                                               : ScalarType::Float64;
    return Number::load(type, at).toDouble();
  }
  std::string text() const {
    if (format.kind == Unsigned) return std::to_string(bits());
    if (format.kind == Signed) return std::to_string(withSign());
    if (format.kind == Hex || format.size == 2) return fmt::format("0x{:X}", bits());
    return std::isnan(real()) ? "nan" : fmt::format("{:g}", real());
  }
};

bool agree(const Comparison& comparison, const Item& actual, const Item& expected) {
  if (comparison.rule == "BufferExact") return actual.bits() == expected.bits();
  const double x = actual.real();
  const double y = expected.real();
  if (x == y || std::isnan(x) || std::isnan(y)) return x == y || (std::isnan(x) && std::isnan(y));
  const bool denormal = actual.format.size != 2 && std::abs(y) < (actual.format.size == 4 ? FLT_MIN : DBL_MIN);
  const bool sameSign = std::signbit(x) == std::signbit(y);
  if (comparison.mayFlush && denormal && x == 0 && sameSign) return true;
  if (comparison.rule == "BufferFloatEpsilon") return std::abs(x - y) < comparison.tolerance;
  if (comparison.nearZero > 0 && std::min(std::abs(x), std::abs(y)) <= comparison.nearZero) {
    return std::abs(x - y) <= comparison.nearZero;
  }
  if (actual.format.size == 2 && !sameSign)
    return static_cast<double>(actual.bits() + expected.bits() - 0x7fff) <= comparison.tolerance;
  const uint64_t apart = std::max(actual.bits(), expected.bits()) - std::min(actual.bits(), expected.bits());
  return sameSign && static_cast<double>(apart) <= comparison.tolerance;
}

/// A list in brackets, on the line that `out` ends with, wrapped where LLVM's YAML writer wraps it.
void printList(std::string& out, const NumberFormat& format, std::span<const std::byte> bytes) {
  constexpr size_t kWrapColumn = 70;
  const auto column = [&] { return out.size() - out.rfind('\n') - 1; };
  const size_t indent = column();
  out += "[ ";
  for (size_t offset = 0; offset + format.size <= bytes.size(); offset += format.size) {
    if (offset != 0) out += ", ";
    if (column() > kWrapColumn) out += '\n' + std::string(indent + 2, ' ');
    out += Item{format, &bytes[offset]}.text();
  }
  out += " ]\n";
}

}  // namespace

std::string Pipeline::print() const {
  std::string out = "---\n";
  const auto put = [&](std::string_view indent, std::string_view key, const auto& value) {
    out += fmt::format("{}{:17}{}\n", indent, key, value);
  };
  const auto open = [&](std::string_view key) { out += fmt::format("    {:17}", key); };
  out += "Shaders:\n";
  put("  - ", "Stage:", "Compute");
  put("    ", "Entry:", entryPoint);
  out += "Buffers:\n";
  for (const Data& data : buffers) {
    const bool single = data.arrays.size() == 1;
    put("  - ", "Name:", data.name);
    put("    ", "Format:", data.format.name);
    if (data.channels != 1) put("    ", "Channels:", data.channels);
    if (data.stride != 0) put("    ", "Stride:", data.stride);
    if (!single) put("    ", "ArraySize:", data.arrays.size());
    if (single && !data.counters.empty()) put("    ", "Counter:", data.counters[0]);
    if (!single && !data.counters.empty()) {
      open("Counters:");
      printList(out, {"", Unsigned, 4}, std::as_bytes(std::span(data.counters)));
    }
    single ? open("Data:") : void(out += "    Data:\n");
    for (const Bytes& bytes : data.arrays) {
      if (!single) out += "      - ";
      printList(out, data.format, bytes);
    }
    out += "    OutputProps:\n";
    put("      ", "Height:", data.size[1]);
    put("      ", "Width:", data.size[0]);
    put("      ", "Depth:", data.size[2]);
  }
  return out + "...\n";
}

void Pipeline::compare(const Comparison& comparison) {
  const Data& actual = buffer(comparison.actual);
  const Data& expected = buffer(comparison.expected);
  const bool exact = comparison.rule == "BufferExact";
  const bool ofFloats = comparison.rule == "BufferFloatULP" || comparison.rule == "BufferFloatEpsilon";
  if (!exact && (!ofFloats || actual.format.kind != Float))
    throw Skip("unknown rule " + comparison.rule + " for " + actual.name);
  for (size_t array = 0; array < actual.arrays.size(); ++array) {
    const Bytes& got = actual.arrays[array];
    if (actual.arrays.size() != expected.arrays.size() || got.size() != expected.arrays[array].size()) {
      throw Failure(actual.name + " and " + expected.name + " differ in size");
    }
    const NumberFormat format = got.size() % actual.format.size == 0 ? actual.format : NumberFormat{"", Hex, 1};
    for (size_t offset = 0; offset < got.size(); offset += format.size) {
      const Item x{format, &got[offset]};
      const Item y{format, &expected.arrays[array][offset]};
      if (agree(comparison, x, y)) continue;
      throw Failure(fmt::format("{}[{}] is {} ({:#x}), not {} ({:#x})", actual.name, offset / format.size, x.text(),
                                x.bits(), y.text(), y.bits()));
    }
  }
}

}  // namespace wavelane::offload
