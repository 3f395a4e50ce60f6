// Tells the names in a CSV header from numbers that are written with words, such as "USD 4" or "12 meters".
#pragma once

#include <cctype>
#include <span>
#include <string>

namespace wavelane::io {

/// Counts the first byte of each letter of UTF-8. Those that start signs, punctuation and wide digits do not count.
inline bool startsLetter(unsigned char byte) {
  return byte < 0x80 ? std::isalpha(byte) != 0 : byte > 0xC2 && byte != 0xE2 && byte != 0xEF;
}

inline bool isDigit(char letter) { return letter >= '0' && letter <= '9'; }

/// The cell that makes a row of `width` cells as likely data as a header, or null. `worded` are its cells with words.
const std::string* findNumberWithWords(std::span<const std::string> worded, size_t width);

}  // namespace wavelane::io
