#include "back/cpu/dispatch/float_mode.h"

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

namespace wavelane::cpu {
namespace {

#if defined(__x86_64__)

constexpr unsigned long kDefaultFloatControl = 0x1F80;
constexpr unsigned long kFlushDenormals = 0x8040;
unsigned long floatControl() { return _mm_getcsr(); }
void setFloatControl(unsigned long bits) { _mm_setcsr(static_cast<unsigned>(bits)); }

#elif defined(__aarch64__)

constexpr unsigned long kDefaultFloatControl = 0;
constexpr unsigned long kFlushDenormals = 1UL << 24;
unsigned long floatControl() {
  unsigned long bits = 0;
  asm volatile("mrs %0, fpcr" : "=r"(bits));
  return bits;
}
void setFloatControl(unsigned long bits) { asm volatile("msr fpcr, %0" : : "r"(bits)); }

#else
#error "The CPU device knows x86-64 and AArch64."
#endif

}  // namespace

FloatMode::FloatMode(bool flushDenormals) : saved_(floatControl()) {
  setFloatControl(kDefaultFloatControl | (flushDenormals ? kFlushDenormals : 0));
}

FloatMode::~FloatMode() { setFloatControl(saved_); }

}  // namespace wavelane::cpu
