// Reads Radiance pictures: lines of text, and then rows of three 8-bit mantissas with a shared exponent.
#include <algorithm>
#include <cmath>
#include <sstream>

#include "io/pictures/pictures.h"

namespace wavelane::io {
namespace {

using Rgbe = std::array<uint8_t, 4>;

[[noreturn]] void refuseRuns() { throw InputError("the picture is damaged: a run does not fit its row"); }

std::string_view takeLine(Contents& contents) {
  const size_t end = textOf(contents).find('\n');
  if (end == std::string_view::npos) throw InputError(kTruncated);
  std::string_view line = textOf(takeBytes(contents, end + 1)).substr(0, end);
  if (line.ends_with('\r')) line.remove_suffix(1);
  return line;
}

/// Whether a line of the header says that the stored values have been scaled.
bool isExposure(std::string_view line) {
  constexpr std::string_view kKey = "EXPOSURE=";
  if (!line.starts_with(kKey)) return false;
  double factor = 1;
  std::istringstream(std::string(line.substr(kKey.size()))) >> factor;
  return factor != 1;
}

/// The usual form: each of the four components in turn, in runs.
void takeComponents(Contents& contents, std::span<Rgbe> row) {
  constexpr size_t kMaxLiteral = 128;
  for (size_t component = 0; component < 4; ++component) {
    for (std::span<Rgbe> rest = row; !rest.empty();) {
      const size_t code = take<uint8_t>(contents);
      const bool repeats = code > kMaxLiteral;
      const size_t count = repeats ? code - kMaxLiteral : code;
      if (count == 0 || count > rest.size()) refuseRuns();
      const Contents values = takeBytes(contents, repeats ? 1 : count);
      for (size_t x = 0; x < count; ++x) rest[x][component] = std::to_integer<uint8_t>(values[repeats ? 0 : x]);
      rest = rest.subspan(count);
    }
  }
}

/// The old form: whole texels, where (1, 1, 1, n) repeats the last one. Such counts in a row are digits in base 256.
void takeTexels(Contents& contents, std::span<Rgbe> row) {
  unsigned shift = 0;
  for (size_t x = 0; x < row.size();) {
    const auto texel = take<Rgbe>(contents);
    if (texel[0] != 1 || texel[1] != 1 || texel[2] != 1) {
      row[x++] = texel;
      shift = 0;
      continue;
    }
    const size_t count = size_t{texel[3]} << shift;
    if (x == 0 || shift > 8 || count > row.size() - x) refuseRuns();
    std::fill_n(&row[x], count, row[x - 1]);
    x += count;
    shift += 8;
  }
}

void takeRow(Contents& contents, std::span<Rgbe> row) {
  Contents rest = contents;
  const auto start = take<Rgbe>(rest);
  const bool hasComponents = row.size() >= 8 && start[0] == 2 && start[1] == 2 && start[2] < 128;
  if (!hasComponents) return takeTexels(contents, row);
  if (size_t{start[2]} * 256 + start[3] != row.size()) refuseRuns();
  contents = rest;
  takeComponents(contents, row);
}

}  // namespace

Image decodeHdr(Contents contents) {
  bool hasExposure = false;
  for (std::string_view line = takeLine(contents); !line.empty(); line = takeLine(contents)) {
    hasExposure |= isExposure(line);
    if (line.starts_with("FORMAT=") && line.find("rgbe") == std::string_view::npos) {
      refuse("it has {:.40}, and only RGB is read", line);
    }
  }
  // As in "-Y 480 +X 640": the axis along which rows follow each other, and then that of a row. Y points up.
  std::istringstream words{std::string(takeLine(contents))};
  std::string slow;
  std::string fast;
  uint32_t rows = 0;
  uint32_t length = 0;
  words >> slow >> rows >> fast >> length;
  const bool transposed = slow.ends_with('X');
  const std::string& x = transposed ? slow : fast;
  const std::string& y = transposed ? fast : slow;
  if (!words || (x != "+X" && x != "-X") || (y != "+Y" && y != "-Y")) throw InputError("its HDR header is damaged");

  Image image = emptyPicture(Format::R32G32B32A32_FLOAT, length, rows, 3);
  if (hasExposure) image.leftOut = "its exposure";
  image.bytes.reserve(image.mipOffset(1));
  std::vector<Rgbe> row(length);
  std::vector<std::array<float, 4>> light(length);
  for (uint32_t done = 0; done < rows; ++done) {
    takeRow(contents, row);
    std::ranges::transform(row, light.begin(), [](Rgbe texel) {
      const float scale = texel[3] == 0 ? 0 : std::ldexp(1.0F, texel[3] - 128 - 8);
      return std::array{texel[0] * scale, texel[1] * scale, texel[2] * scale, 1.0F};
    });
    append(image.bytes, light.data(), std::span(light).size_bytes());
  }
  return upright(std::move(image), orientationOf(x == "-X", y == "+Y", transposed));
}

}  // namespace wavelane::io
