#include "back/cpu/target.h"

#include <fmt/core.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/TargetParser/Host.h>

#include <algorithm>
#include <array>

#include "wavelane/error.h"

namespace wavelane::cpu {
namespace {

#if defined(__x86_64__)

Target detect(unsigned bits) {
  static const llvm::StringMap<bool> host = llvm::sys::getHostCPUFeatures();
  static const std::string processor = llvm::sys::getHostCPUName().str();
  const auto all = [](std::initializer_list<const char*> names) {
    return std::ranges::all_of(names, [](const char* name) { return host.lookup(name); });
  };
  const bool avx2 = bits >= 256 && all({"avx2", "fma", "f16c", "bmi", "bmi2", "lzcnt"});
  const bool avx512 = avx2 && bits >= 512 && all({"avx512f", "avx512vl", "avx512bw", "avx512dq", "avx512cd"});
  if (!all({"sse4.2", "popcnt"})) throw DeviceError("the cpu device needs a processor with SSE4.2");

  Target target{.processor = processor, .features = "+sse4.2,+popcnt", .name = "SSE4"};
  target.x86 = true;
  if (avx2) {
    target.name = "AVX2";
    target.features += ",+avx2,+fma,+f16c,+bmi,+bmi2,+lzcnt,+fast-gather";
    target.width = 8;
    target.gather = target.permute = target.fma = target.halfConversion = true;
  }
  if (avx512) {
    target.name = "AVX-512";
    target.features += ",+avx512f,+avx512vl,+avx512bw,+avx512dq,+avx512cd,+evex512";
    for (const char* extra : {"avx512vbmi", "avx512vbmi2", "avx512vpopcntdq", "gfni"}) {
      if (host.lookup(extra)) target.features += fmt::format(",+{}", extra);
    }
    target.width = 16;
    target.registers = 32;
    target.maskRegisters = true;
  }
  if (const char* dots = avx512 ? "avx512vnni" : "avxvnni"; avx2 && host.lookup(dots)) {
    target.features += fmt::format(",+{}", dots);
    target.byteDots = true;
  }
  return target;
}

#elif defined(__aarch64__)

Target detect(unsigned /*bits*/) {
  return {.processor = llvm::sys::getHostCPUName().str(),
          .features = "+neon",
          .name = "NEON",
          .registers = 32,
          .fma = true};
}

#else
#error "The CPU device knows x86-64 and AArch64."
#endif

}  // namespace

const Target& hostTarget(unsigned vectorBits) {
  static const std::array<Target, 3> targets = {detect(128), detect(256), detect(512)};
  switch (vectorBits) {
    case 128: return targets[0];
    case 256: return targets[1];
    case 0:
    case 512: return targets[2];
    default: throw InputError(fmt::format("vectors have 128, 256 or 512 bits, not {}", vectorBits));
  }
}

}  // namespace wavelane::cpu
