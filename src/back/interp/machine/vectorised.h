// Compiles a function once for each width of vector, and picks the widest that this processor has.
#pragma once

namespace wavelane::interp {

#if defined(__x86_64__)
template <auto body, class Result, class... Arguments>
[[gnu::flatten, gnu::target("avx512f,avx512vl,avx512bw,avx512dq,avx512cd,fma,f16c,bmi,bmi2,popcnt")]] Result withAvx512(
    Arguments... arguments) {
  return body(arguments...);
}

template <auto body, class Result, class... Arguments>
[[gnu::flatten, gnu::target("avx2,fma,f16c,bmi,bmi2,popcnt")]] Result withAvx2(Arguments... arguments) {
  return body(arguments...);
}
#endif

/// Clang flattens only the function's direct calls, so deeper loops are marked always_inline.
template <auto body>
decltype(body) vectorised() {
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx512bw")) return withAvx512<body>;
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("fma"))
    return withAvx2<body>;
#endif
  return body;
}

}  // namespace wavelane::interp
