#version 450
#extension GL_KHR_shader_subgroup_basic : require
// Each subgroup sums its own part of shared memory, whatever its size, with no barrier for the workgroup until the end.
layout(local_size_x = 64) in;
layout(binding = 0) buffer Out { uint total[]; };
shared uint sums[64];

void main() {
  uint i = gl_LocalInvocationID.x;
  sums[i] = i + 1;
  for (uint reach = gl_SubgroupSize / 2; reach > 0; reach /= 2) {
    subgroupBarrier();
    if (gl_SubgroupInvocationID < reach) sums[i] += sums[i + reach];
  }
  barrier();
  if (i == 0) {
    for (uint first = 0; first < 64; first += gl_SubgroupSize) total[0] += sums[first];
  }
}
