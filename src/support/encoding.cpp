#include "support/encoding.h"

#include <array>
#include <cstdint>

namespace wavelane {
namespace {

void appendUtf8(std::string& text, uint32_t code) {
  const int trailing = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  text += static_cast<char>(std::array{0x00U, 0xC0U, 0xE0U, 0xF0U}[trailing] | code >> (6 * trailing));
  for (int n = trailing - 1; n >= 0; --n) text += static_cast<char>(0x80 | (code >> (6 * n) & 0x3F));
}

}  // namespace

std::string decodeText(std::string bytes) {
  if (bytes.starts_with("\xEF\xBB\xBF")) return bytes.substr(3);
  const bool bigEndian = bytes.starts_with("\xFE\xFF");
  if (!bigEndian && !bytes.starts_with("\xFF\xFE")) return bytes;
  const auto unitAt = [&](size_t i) -> uint32_t {
    if (i + 1 >= bytes.size()) return 0;
    return static_cast<uint8_t>(bytes[i + (bigEndian ? 0 : 1)]) << 8 |
           static_cast<uint8_t>(bytes[i + (bigEndian ? 1 : 0)]);
  };
  std::string text;
  for (size_t i = 2; i + 1 < bytes.size(); i += 2) {
    uint32_t code = unitAt(i);
    const bool surrogates = (code & 0xFC00) == 0xD800 && (unitAt(i + 2) & 0xFC00) == 0xDC00;
    if (surrogates) code = 0x10000 + ((code & 0x3FF) << 10) + (unitAt(i += 2) & 0x3FF);
    appendUtf8(text, code);
  }
  return text;
}

}  // namespace wavelane
