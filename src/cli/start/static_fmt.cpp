// Debian has fmt only as a shared library, which would bring in the shared C++ library too. Naming these functions
// makes the compiler put them in the command.
#undef FMT_SHARED
#define FMT_HEADER_ONLY
#include <fmt/format.h>

#include <cstdio>

namespace {

struct Functions {
  std::string (*format)(fmt::string_view, fmt::format_args);
  void (*formatTo)(fmt::detail::buffer<char>&, fmt::string_view, fmt::format_args, fmt::detail::locale_ref);
  void (*print)(fmt::string_view, fmt::format_args);
  void (*printTo)(std::FILE*, fmt::string_view, fmt::format_args);
  bool (*isPrintable)(uint32_t);
  void (*throwError)(const char*);
  void (*failAssertion)(const char*, int, const char*);
};

[[gnu::used]] constexpr Functions kFunctions = {
    fmt::vformat,
    fmt::detail::vformat_to,
    fmt::vprint,
    fmt::vprint,
    fmt::detail::is_printable,
    fmt::detail::throw_format_error,
    fmt::detail::assert_fail,
};

}  // namespace
