// Settings of the calling thread that would change our results. Each class sets the standard ones for as long as it
// lives, and then puts the host's back.
#pragma once

#include <cfenv>
#include <clocale>

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

namespace wavelane::process {

/// Float arithmetic rounds to nearest, keeps denormals, and traps nothing.
///
/// The compiler keeps calls and accesses to memory within its life, but may move bare arithmetic out. Pass such
/// operands and results through `volatile` variables.
class StandardFloats {
 public:
  StandardFloats() : changes_(!isStandard()) {
    if (changes_) change();
  }
  ~StandardFloats() {
    if (changes_) restore();
  }
  StandardFloats(const StandardFloats&) = delete;
  StandardFloats& operator=(const StandardFloats&) = delete;

 private:
  /// A shortcut, which may say no.
  static bool isStandard() {
#if defined(__x86_64__)
    constexpr unsigned kStandard = 0x1F80;
    constexpr unsigned kRaisedFlags = 0x3F;
    return (_mm_getcsr() & ~kRaisedFlags) == kStandard;
#else
    return false;
#endif
  }
  void change();
  void restore() const;

  const bool changes_;
  femode_t saved_;
  int traps_;
};

/// The C library reads and writes numbers with a decimal point, and knows ASCII's letters alone.
class StandardLocale {
 public:
  StandardLocale();
  ~StandardLocale() { uselocale(saved_); }
  StandardLocale(const StandardLocale&) = delete;
  StandardLocale& operator=(const StandardLocale&) = delete;

 private:
  locale_t saved_;
};

}  // namespace wavelane::process
