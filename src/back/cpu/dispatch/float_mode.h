#pragma once

namespace wavelane::cpu {

/// While it lives, this thread's float arithmetic rounds to nearest, traps nothing, and flushes denormals or not.
class FloatMode {
 public:
  explicit FloatMode(bool flushDenormals);
  ~FloatMode();
  FloatMode(const FloatMode&) = delete;
  FloatMode& operator=(const FloatMode&) = delete;

 private:
  unsigned long saved_;
};

}  // namespace wavelane::cpu
