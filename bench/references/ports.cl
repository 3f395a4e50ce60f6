// Line-for-line OpenCL ports of the jobs in ../jobs.
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)
#define ID get_global_id
#define LOCAL get_local_id
float4 unpack(uchar4 t) { return convert_float4(t) * (1.f / 255); }
uchar4 pack(float4 v) { return convert_uchar4(clamp(v, 0.f, 1.f) * 255 + .5f); }
#define SAME(x) (x)
#define FETCH(load, p) load(in[clamp((p).y, 0, 1079) * 1920 + clamp((p).x, 0, 1919)])
#define BLUR(name, T, load, store, axis, d) kernel void name(global const T* in, global T* out, constant float* w) { \
  local float4 line[266]; int lane = LOCAL(d); int2 p = (int2)(ID(0), ID(1)); line[lane + 5] = FETCH(load, p); \
  if (lane < 5) line[lane] = FETCH(load, p - 5 * axis); if (lane >= 251) line[lane + 10] = FETCH(load, p + 5 * axis); SYNC; \
  float4 sum = 0; _Pragma("unroll") for (int i = 0; i < 11; ++i) sum += w[i] * line[lane + i]; \
  if (p.x < 1920 && p.y < 1080) out[p.y * 1920 + p.x] = store(sum); }
BLUR(h8, uchar4, unpack, pack, (int2)(1, 0), 0) BLUR(v8, uchar4, unpack, pack, (int2)(0, 1), 1)
BLUR(h32, float4, SAME, SAME, (int2)(1, 0), 0) BLUR(v32, float4, SAME, SAME, (int2)(0, 1), 1)
kernel void add_textures(global const uchar4* a, global const uchar4* b, global uchar4* c) {
  int i = ID(1) * 1920 + ID(0); if (ID(1) < 1080) c[i] = pack(unpack(a[i]) + unpack(b[i])); }
kernel void add_structs(global const float* a, global const float* b, global float* c) {
  for (int k = 0; k < 5; ++k) c[ID(0) * 5 + k] = a[ID(0) * 5 + k] + b[ID(0) * 5 + k]; }
kernel void particles(global const float4* in, global float4* out, global int* count) {
  int i = (atomic_dec(count) - 1) & 1048575; float4 p = in[2 * i], v = in[2 * i + 1]; v.y -= 9.81f * .25f; p += (float4)(v.xyz, -1) * .25f;
  if (p.w > 0) { int o = atomic_inc(count + 64) & 1048575; out[2 * o] = p; out[2 * o + 1] = v; } }
kernel void resample(global const uchar4* in, global uchar4* out) {
  float2 size = (float2)(1920, 1080), p = ((float2)(ID(0), ID(1)) + .5f) * (1 / size) - .5f;
  float2 t = ((float2)(p.x * .78f - p.y * .16f, p.x * .16f + p.y * .78f) + .5f) * size - .5f, f = t - floor(t); int2 q = convert_int2(floor(t));
  out[ID(1) * 1920 + ID(0)] = pack(mix(mix(FETCH(unpack, q), FETCH(unpack, q + (int2)(1, 0)), f.x), mix(FETCH(unpack, q + (int2)(0, 1)), FETCH(unpack, q + 1), f.x), f.y)); }
kernel void reduce(global const float* in, global float* out) {
  local float part[256]; uint l = LOCAL(0); part[l] = in[ID(0)]; SYNC;
  for (uint w = 128; w; w >>= 1) { if (l < w) part[l] += part[l + w]; SYNC; } if (!l) out[get_group_id(0)] = part[0]; }
kernel void scan(global const uint* in, global uint* out) {
  local uint run[256]; uint l = LOCAL(0), sum = in[ID(0)];
  for (uint r = 1; r < 256; r <<= 1) { run[l] = sum; SYNC; if (l >= r) sum += run[l - r]; SYNC; } out[ID(0)] = sum; }
kernel void histogram(global const uchar4* in, global uint* bins) {
  local uint mine[256]; uint l = LOCAL(1) * 16 + LOCAL(0); mine[l] = 0; SYNC;
  atomic_inc(mine + (uint)(dot(unpack(in[ID(1) * 1920 + ID(0)]).xyz, (float3)(.25f, .625f, .125f)) * 255 + .0625f)); SYNC;
  if (mine[l]) atomic_add(bins + l, mine[l]); }
kernel void matmul(global const float* a, global const float* b, global float* c) {
  local float ta[16][16], tb[16][16]; uint x = LOCAL(0), y = LOCAL(1); float sum = 0;
  for (uint s = 0; s < 512; s += 16) { ta[y][x] = a[ID(1) * 512 + s + x]; tb[y][x] = b[(s + y) * 512 + ID(0)]; SYNC;
    for (uint k = 0; k < 16; ++k) sum += ta[y][k] * tb[k][x]; SYNC; } c[ID(1) * 512 + ID(0)] = sum; }
kernel void nbody(global const float4* in, global float4* out) {
  local float4 tile[128]; float3 here = in[ID(0)].xyz, total = 0;
  for (uint s = 0; s < 8192; s += 128) { tile[LOCAL(0)] = in[s + LOCAL(0)]; SYNC;
    for (uint j = 0; j < 128; ++j) { float3 d = tile[j].xyz - here; float r = rsqrt(dot(d, d) + .01f); total += d * (tile[j].w * r * r * r); } SYNC; }
  out[ID(0)] = (float4)(total, 0); }
kernel void mandelbrot(global uint* out) {
  float2 c = (float2)(ID(0), ID(1)) * (3.f / 1024) - (float2)(2, 1.5f), z = 0; uint n = 0;
  while (n < 256 && dot(z, z) <= 4) { z = (float2)(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c; ++n; } out[ID(1) * 1024 + ID(0)] = n; }
kernel void bitonic(global const uint* in, global uint* out) {
  local uint run[512]; uint l = LOCAL(0), key = in[ID(0)];
  for (uint size = 2; size <= 512; size <<= 1) for (uint gap = size >> 1; gap; gap >>= 1) {
    run[l] = key; SYNC; uint other = run[l ^ gap]; key = ((l & gap) == 0) == ((l & size) == 0) ? min(key, other) : max(key, other); SYNC; }
  out[ID(0)] = key; }
