// Small helpers for words and numbers in text.
#pragma once

#include <cctype>
#include <charconv>
#include <optional>
#include <string>
#include <string_view>

namespace wavelane {

/// The number that the whole text is, as std::from_chars reads it.
template <class T, class... Base>
std::optional<T> parseAs(std::string_view text, Base... base) {
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base...);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

/// These two change ASCII's letters alone. The C library's follow the locale, and in Turkish 'I' is no capital 'i'.
template <class Text>
std::string inLowerCase(const Text& given) {
  std::string text(given);
  for (char& letter : text) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return text;
}

inline std::string inUpperCase(std::string_view given) {
  std::string text(given);
  for (char& letter : text) {
    if (letter >= 'a' && letter <= 'z') letter -= 'a' - 'A';
  }
  return text;
}

template <class Words>
std::string joined(const Words& words, std::string_view separator = ", ") {
  std::string text;
  for (std::string_view before; const auto& word : words) {
    text.append(before).append(word);
    before = separator;
  }
  return text;
}

}  // namespace wavelane
