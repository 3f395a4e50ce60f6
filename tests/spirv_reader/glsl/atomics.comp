#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_atomic_float : require
#extension GL_EXT_shader_atomic_float2 : require
#extension GL_EXT_shader_atomic_int64 : require
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 8) in;

// Of each: a sum, a minimum, a maximum, and an exchange. Then the same from shared memory, and a sum for each thread.
layout(binding = 0) buffer Halves { float16_t halves[]; };
layout(binding = 1) buffer Singles { float singles[]; };
layout(binding = 2) buffer Doubles { double doubles[]; };
layout(binding = 3) buffer Longs { int64_t longs[]; };
layout(binding = 4, r32f) uniform image2D picture;

shared float16_t sharedHalves[4];
shared float sharedSingles[4];
shared double sharedDoubles[4];

#define UPDATE(T, to)                           \
  atomicAdd(to[0], T(x));                       \
  atomicMin(to[1], T(-x));                      \
  atomicMax(to[2], T(x));                       \
  if (i == 3) atomicAdd(to[0], atomicExchange(to[3], T(x)))

#define TEST(T, inBuffer, inGroup)              \
  if (i < 4) inGroup[i] = T(1);                 \
  barrier();                                    \
  UPDATE(T, inBuffer);                          \
  UPDATE(T, inGroup);                           \
  atomicAdd(inBuffer[8 + i], T(x));             \
  barrier();                                    \
  if (i < 4) atomicStore(inBuffer[4 + i], atomicLoad(inGroup[i], gl_ScopeWorkgroup, 0, 0), gl_ScopeDevice, 0, 0)

void main() {
  uint i = gl_LocalInvocationIndex;
  float x = 0.5 * i;
  TEST(float16_t, halves, sharedHalves);
  TEST(float, singles, sharedSingles);
  TEST(double, doubles, sharedDoubles);

  atomicAdd(longs[0], int64_t(i) << 32);
  atomicMin(longs[1], -(int64_t(i) << 40));
  imageAtomicAdd(picture, ivec2(0, 0), x);
  imageAtomicMin(picture, ivec2(1, 0), -x);
  imageAtomicMax(picture, ivec2(2, 0), x);
  if (i == 3) imageAtomicExchange(picture, ivec2(3, 0), x);
}
