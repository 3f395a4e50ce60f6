#pragma once

#include <cctype>
#include <string>
#include <string_view>

namespace wavelane::cli {

/// The nearest name that C and C++ accept.
inline std::string identifier(std::string name) {
  // Those that a shader may use as names.
  constexpr std::string_view kKeywords =
      " alignas alignof and asm auto bitand bitor catch char compl concept constexpr decltype delete explicit friend "
      "goto long mutable new noexcept not nullptr or private protected public requires short signed this throw try "
      "typeid union using virtual xor ";
  std::erase(name, '$');
  for (char& letter : name) letter = std::isalnum(static_cast<unsigned char>(letter)) != 0 ? letter : '_';
  if (name.empty() || std::isdigit(static_cast<unsigned char>(name[0])) != 0) return "_" + name;
  return kKeywords.find(" " + name + " ") != std::string_view::npos ? name + "_" : name;
}

}  // namespace wavelane::cli
