#include "cli/writers/identifier.h"

#include <algorithm>
#include <cctype>
#include <string_view>

namespace wavelane::cli {
namespace {

/// Each list has a space on both sides of each word.
constexpr std::string_view kKeywords =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t class "
    "co_await co_return co_yield compl concept const const_cast consteval constexpr constinit continue "
    "contract_assert decltype default delete do double dynamic_cast else enum explicit export extern false float for "
    "friend goto if inline int long mutable namespace new noexcept not not_eq nullptr operator or or_eq private "
    "protected public register reinterpret_cast requires return short signed sizeof static static_assert "
    "static_cast struct switch template this thread_local throw true try typedef typeid typename typeof "
    "typeof_unqual union unsigned using virtual void volatile wchar_t while xor xor_eq restrict _Accum _Alignas "
    "_Alignof _Atomic "
    "_BitInt _Bool _Complex _Decimal32 _Decimal64 _Decimal128 _ExtInt _Float16 _Float32 _Float32x _Float64 _Float64x "
    "_Float128 _Fract _Generic _Imaginary "
    "_Nonnull _Noreturn _Null_unspecified _Nullable _Nullable_result _Pragma _Sat _Static_assert _Thread_local ";

/// What compilers define unless they are told to be strict.
constexpr std::string_view kPredefined = " NULL i386 linux mips sparc sun unix ";

bool isAmong(std::string_view name, std::string_view words) {
  return words.find(" " + std::string(name) + " ") != std::string_view::npos;
}

bool isLimitOfStdint(std::string_view name) {
  const auto startsIt = [&](std::string_view start) { return name.starts_with(start); };
  constexpr std::string_view kStarts[] = {"INT8_",     "INT16_",  "INT32_",     "INT64_",   "INT_FAST",
                                          "INT_LEAST", "INTPTR_", "INTMAX_",    "PTRDIFF_", "SIZE_",
                                          "WCHAR_",    "WINT_",   "SIG_ATOMIC_"};
  if (name.starts_with("UINT")) name.remove_prefix(1);
  return std::ranges::any_of(kStarts, startsIt) &&
         (name.ends_with("_MIN") || name.ends_with("_MAX") || name.ends_with("_WIDTH"));
}

}  // namespace

std::string identifier(std::string name) {
  std::erase(name, '$');
  for (char& letter : name) letter = std::isalnum(static_cast<unsigned char>(letter)) != 0 ? letter : '_';
  if (name.empty() || std::isdigit(static_cast<unsigned char>(name[0])) != 0) return "_" + name;
  // The compiler's own names, which are too many to list, start with two underscores.
  const bool isTaken =
      name.starts_with("__") || isAmong(name, kKeywords) || isAmong(name, kPredefined) || isLimitOfStdint(name);
  return isTaken ? name + "_" : name;
}

}  // namespace wavelane::cli
