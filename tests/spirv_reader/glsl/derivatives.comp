#version 450
#extension GL_NV_compute_shader_derivatives : require
layout(local_size_x = 4, local_size_y = 2) in;
layout(derivative_group_quadsNV) in;
layout(binding = 0) uniform sampler2D levels;
layout(binding = 2) uniform texture2D again;
layout(binding = 3) uniform sampler nearest;
layout(binding = 1) buffer Out { vec4 results[]; };

void main() {
  vec2 at = vec2(gl_LocalInvocationID.xy);
  float product = at.x * at.x * (at.y + 1);
  vec4 slopes = vec4(dFdxFine(product), dFdyFine(product), dFdxCoarse(product), fwidthFine(product));
  // Neighbours are two texels apart, which picks mip 1.
  vec4 samples = vec4(texture(levels, at / 2).x, texture(levels, at / 2, 1).x, textureQueryLod(levels, at / 2));
  vec4 between = vec4(textureQueryLod(levels, at * 0.75), textureQueryLod(sampler2D(again, nearest), at * 0.75));
  if (gl_LocalInvocationIndex == 7) {
    results[0] = slopes;
    results[1] = samples;
    results[2] = between;
  }
}
