// The jobs in ../jobs as a perfect compiler would emit them for AVX-512: same algorithm and group shape,
// 16 threads to a vector, groupshared arrays split by component. It estimates the ceiling for the CPU device.
// It only times: its outputs are not checked.
// `bench/run --ceiling` builds it with g++.
#include <immintrin.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <random>
#include <vector>

using F = __m512;
using I = int __attribute__((vector_size(64)));
using U = unsigned __attribute__((vector_size(64)));
constexpr I kLane{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
constexpr int W = 1920, H = 1080;
#define GROUPS _Pragma("omp parallel for schedule(dynamic, 16)")

template <class T>
T* random(size_t n) {
  T* p = static_cast<T*>(aligned_alloc(64, n * sizeof(T) + 64));
  std::mt19937 rng(n);
  for (size_t i = 0; i < n; ++i) p[i] = std::is_floating_point_v<T> ? T(rng() * 0x1p-32) : T(rng());
  return p;
}
template <class V>
V load(const void* p) {
  V v;
  memcpy(&v, p, 64);
  return v;
}
template <class V>
void store(void* p, V v) {
  memcpy(p, &v, 64);
}
F toFloat(I v) { return __builtin_convertvector(v, F); }
I toInt(F v) { return __builtin_convertvector(v, I); }
F unorm(U texels, int c) { return toFloat(I(texels >> 8 * c & 255)) * (1.f / 255); }
U pack(F v, int c) { return U(toInt(_mm512_min_ps(_mm512_max_ps(v, F{}), F{} + 1) * 255 + .5f)) << 8 * c; }
I clamp(I v, int hi) {
  v = v < 0 ? 0 : v;
  return v > hi ? hi : v;
}
U gather(const unsigned* p, I i) { return U(_mm512_i32gather_epi32(__m512i(i), p, 4)); }

void time(const char* job, auto run) {
  std::vector<double> ms;
  for (int i = 0; i < 16; ++i) {
    auto start = std::chrono::steady_clock::now();
    run();
    ms.push_back(std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
  }
  std::sort(ms.begin(), ms.end());
  printf("{\"job\": \"%s\", \"median_ms\": %.3f, \"min_ms\": %.3f}\n", job, ms[8], ms[0]);
}

int main() {
  auto *a = random<float>(W * H * 4), *b = random<float>(W * H * 4 + 1), *c = random<float>(W * H * 4 + 2);
  auto *u = random<unsigned>(1 << 22), *v = random<unsigned>((1 << 22) + 1), *w = random<unsigned>((1 << 22) + 2);
  const float* weights = a;

  time("add_structs", [&] {
    GROUPS for (int g = 0; g < 5120; ++g) for (int i = g * 1024; i < g * 1024 + 1024; i += 16)
        store(c + i, load<F>(a + i) + load<F>(b + i));
  });
  time("add_textures", [&] {
    GROUPS for (int y = 0; y < H; ++y) for (int i = y * W; i < y * W + W; i += 16) {
      U p = load<U>(u + i), q = load<U>(v + i), r{};
      for (int k = 0; k < 4; ++k) r |= pack(unorm(p, k) + unorm(q, k), k);
      store(w + i, r);
    }
  });
  time("bitonic", [&] {
    GROUPS for (int g = 0; g < 2048; ++g) {
      U key[32], run[32];
      memcpy(key, u + g * 512, 2048);
      for (int size = 2; size <= 512; size <<= 1)
        for (int gap = size >> 1; gap; gap >>= 1) {
          memcpy(run, key, 2048);
          for (int s = 0; s < 32; ++s) {
            I lane = kLane + s * 16;
            U other = U(_mm512_permutexvar_epi32(__m512i(kLane ^ (gap & 15)), __m512i(run[s ^ gap >> 4])));
            key[s] = ((lane & gap) == 0) == ((lane & size) == 0) ? (key[s] < other ? key[s] : other)
                                                                 : (key[s] > other ? key[s] : other);
          }
        }
      memcpy(w + g * 512, key, 2048);
    }
  });
  time("blur8", [&] {
    GROUPS for (int y = 0; y < H; ++y) for (int x0 = 0; x0 < W; x0 += 256) {
      alignas(64) float line[4][272];
      for (int s = 0; s < 272; s += 16) {
        int x = x0 + s - 5;
        U t = x >= 0 && x + 16 <= W ? load<U>(u + y * W + x) : gather(u + y * W, clamp(kLane + x, W - 1));
        for (int k = 0; k < 4; ++k) store(line[k] + s, unorm(t, k));
      }
      for (int s = 0; s < 256 && x0 + s < W; s += 16) {
        U r{};
        for (int k = 0; k < 4; ++k) {
          F sum{};
          for (int i = 0; i < 11; ++i) sum += weights[i] * load<F>(line[k] + s + i);
          r |= pack(sum, k);
        }
        store(v + y * W + x0 + s, r);
      }
    }
    GROUPS for (int g = 0; g < 600; ++g) {  // lanes span 16 neighbouring 1x256 groups
      int x = g % 120 * 16, y0 = g / 120 * 256, rows = std::min(256, H - y0);
      F line[266][4];
      for (int s = 0; s < rows + 10; ++s) {
        U t = load<U>(v + std::clamp(y0 + s - 5, 0, H - 1) * W + x);
        for (int k = 0; k < 4; ++k) line[s][k] = unorm(t, k);
      }
      for (int s = 0; s < rows; ++s) {
        U r{};
        for (int k = 0; k < 4; ++k) {
          F sum{};
          for (int i = 0; i < 11; ++i) sum += weights[i] * line[s + i][k];
          r |= pack(sum, k);
        }
        store(w + (y0 + s) * W + x, r);
      }
    }
  });
  time("blur32", [&] {  // texels stay interleaved: four to a vector
    GROUPS for (int y = 0; y < H; ++y) for (int x0 = 0; x0 < W; x0 += 256) {
      alignas(64) float line[266 * 4];
      for (int s = 0; s < 266; ++s) memcpy(line + 4 * s, a + 4 * (y * W + std::clamp(x0 + s - 5, 0, W - 1)), 16);
      for (int s = 0; s < 256 && x0 + s < W; s += 4) {
        F sum{};
        for (int i = 0; i < 11; ++i) sum += weights[i] * load<F>(line + 4 * (s + i));
        store(b + 4 * (y * W + x0 + s), sum);
      }
    }
    GROUPS for (int g = 0; g < 600; ++g) {
      int x = g % 120 * 16, y0 = g / 120 * 256, rows = std::min(256, H - y0);
      F line[266][4];
      for (int s = 0; s < rows + 10; ++s) memcpy(line[s], b + 4 * (std::clamp(y0 + s - 5, 0, H - 1) * W + x), 256);
      for (int s = 0; s < rows; ++s)
        for (int k = 0; k < 4; ++k) {
          F sum{};
          for (int i = 0; i < 11; ++i) sum += weights[i] * line[s + i][k];
          store(c + 4 * ((y0 + s) * W + x) + 16 * k, sum);
        }
    }
  });
  time("histogram", [&] {
    static std::atomic<unsigned> bins[256];
    GROUPS for (int g = 0; g < 120 * 68; ++g) {
      unsigned local[256] = {};
      for (int y = 0; y < 16; ++y) {
        U t = load<U>(u + (g / 120 * 16 + y) * W + g % 120 * 16);
        I bin = toInt((unorm(t, 0) * .25f + unorm(t, 1) * .625f + unorm(t, 2) * .125f) * 255 + .0625f);
        for (int l = 0; l < 16; ++l) ++local[bin[l]];
      }
      for (int i = 0; i < 256; ++i)
        if (local[i]) bins[i].fetch_add(local[i], std::memory_order_relaxed);
    }
  });
  time("mandelbrot", [&] {
    GROUPS for (int g = 0; g < 128 * 128; ++g) {  // the four vectors of a group advance together
      F cx = toFloat((kLane & 7) + g % 128 * 8) * (3.f / 1024) - 2, cy[4], x[4]{}, y[4]{};
      I n[4]{};
      __mmask16 live[4];
      for (int s = 0; s < 4; ++s)
        cy[s] = toFloat((kLane >> 3) + g / 128 * 8 + 2 * s) * (3.f / 1024) - 1.5f, live[s] = 0xffff;
      for (int i = 0; i < 256 && (live[0] | live[1] | live[2] | live[3]); ++i)
        for (int s = 0; s < 4; ++s) {
          live[s] = _mm512_mask_cmp_ps_mask(live[s], x[s] * x[s] + y[s] * y[s], F{} + 4, _CMP_LE_OQ);
          F t = x[s] * x[s] - y[s] * y[s] + cx;
          y[s] = 2 * x[s] * y[s] + cy[s];
          x[s] = t;
          n[s] = I(_mm512_mask_add_epi32(__m512i(n[s]), live[s], __m512i(n[s]), __m512i(I{} + 1)));
        }
      for (int r = 0; r < 8; ++r)
        memcpy(w + (g / 128 * 8 + r) * 1024 + g % 128 * 8, reinterpret_cast<int*>(n) + 8 * r, 32);
    }
  });
  time("matmul", [&] {
    GROUPS for (int g = 0; g < 1024; ++g) {
      F sum[16]{}, tileB[16];
      alignas(64) float tileA[16][16];
      int x = g % 32 * 16, y = g / 32 * 16;
      for (int start = 0; start < 512; start += 16) {
        for (int r = 0; r < 16; ++r)
          store(tileA[r], load<F>(a + (y + r) * 512 + start)), tileB[r] = load<F>(b + (start + r) * 512 + x);
        for (int r = 0; r < 16; ++r)
          for (int k = 0; k < 16; ++k) sum[r] += tileA[r][k] * tileB[k];
      }
      for (int r = 0; r < 16; ++r) store(c + (y + r) * 512 + x, sum[r]);
    }
  });
  time("nbody", [&] {
    GROUPS for (int s = 0; s < 512; ++s) {
      F p[3], total[3]{};
      for (int k = 0; k < 3; ++k) p[k] = _mm512_i32gather_ps(__m512i((kLane + s * 16) * 4 + k), a, 4);
      for (int j = 0; j < 8192; ++j) {
        F d[3];
        for (int k = 0; k < 3; ++k) d[k] = a[4 * j + k] - p[k];
        F r2 = d[0] * d[0] + d[1] * d[1] + d[2] * d[2] + .01f, r = _mm512_rsqrt14_ps(r2);
        r *= 1.5f - .5f * r2 * r * r;
        for (int k = 0; k < 3; ++k) total[k] += d[k] * (a[4 * j + 3] * r * r * r);
      }
      for (int k = 0; k < 3; ++k) _mm512_i32scatter_ps(c, __m512i((kLane + s * 16) * 4 + k), total[k], 4);
    }
  });
  time("particles", [&] {
    std::atomic<int> consumed = 1 << 19, appended = 0;  // half the job, run twice: the arrays here are smaller
    for (int half = 0; half < 2; ++half, consumed = 1 << 19, appended = 0) GROUPS for (int g = 0; g < 8192; ++g) {
        const float* in = a + 8 * (consumed.fetch_sub(64) - 64);
        __m256 out[64];
        int alive = 0;
        for (int i = 0; i < 64; ++i) {
          __m128 p = _mm_load_ps(in + 8 * i), speed = _mm_load_ps(in + 8 * i + 4) - __m128{0, 9.81f * .25f, 0, 0};
          p += _mm_blend_ps(speed, (__m128{0, 0, 0, -1}), 8) * .25f;
          out[alive] = _mm256_set_m128(speed, p);
          alive += p[3] > 0;
        }
        memcpy(c + 8 * appended.fetch_add(alive), out, 32 * alive);
      }
  });
  time("reduce", [&] {
    GROUPS for (int g = 0; g < 16384; ++g) {
      alignas(64) float partial[256];
      memcpy(partial, a + g * 256, 1024);
      for (int width = 128; width; width >>= 1)
        for (int s = 0; s < width; s += 16)
          _mm512_mask_storeu_ps(partial + s, width >= 16 ? 0xffff : (1 << width) - 1,
                                load<F>(partial + s) + load<F>(partial + s + width));
      c[g] = partial[0];
    }
  });
  time("resample", [&] {
    GROUPS for (int y = 0; y < H; ++y) for (int x = 0; x < W; x += 16) {
      F px = (toFloat(kLane + x) + .5f) / W - .5f;
      float py = (y + .5f) / H - .5f;
      F s = (px * .78f - py * .16f + .5f) * W - .5f, t = (px * .16f + py * .78f + .5f) * H - .5f,
        s0 = _mm512_floor_ps(s), t0 = _mm512_floor_ps(t);
      U q[4], r{};
      for (int i = 0; i < 4; ++i)
        q[i] = gather(u, clamp(toInt(t0) + i / 2, H - 1) * W + clamp(toInt(s0) + i % 2, W - 1));
      for (int k = 0; k < 4; ++k) {
        F top = unorm(q[0], k) + (s - s0) * (unorm(q[1], k) - unorm(q[0], k)),
          bottom = unorm(q[2], k) + (s - s0) * (unorm(q[3], k) - unorm(q[2], k));
        r |= pack(top + (t - t0) * (bottom - top), k);
      }
      store(w + y * W + x, r);
    }
  });
  time("scan", [&] {
    GROUPS for (int g = 0; g < 16384; ++g) {
      U sum[16];
      alignas(64) unsigned running[512];
      memcpy(sum, u + g * 256, 1024);
      for (int reach = 1; reach < 256; reach <<= 1) {
        memcpy(running + 256, sum, 1024);
        for (int s = 0; s < 16; ++s) sum[s] += kLane + s * 16 >= reach ? load<U>(running + 256 + s * 16 - reach) : 0;
      }
      memcpy(w + g * 256, sum, 1024);
    }
  });
  volatile float keep = c[17] + w[17];
  (void)keep;
}
