#version 450
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
layout(local_size_x = 4) in;

layout(binding = 0) readonly buffer Given { float given[]; };
layout(binding = 1) writeonly buffer Results { vec4 results[]; };
layout(push_constant) uniform Push { uint turns; };

shared f16vec2 tile[4];

void main() {
  uint i = gl_LocalInvocationID.x;
  tile[i] = f16vec2(given[i], i);
  barrier();
  float16_t sum = 0.0hf;
  for (uint turn = 0; turn < turns; ++turn) sum = fma(tile[turn].y, tile[i].y, sum);
  // Halves are 2 apart from 2,048 on. A conversion rounds, and so does each precise operation.
  precise float16_t stuck = (tile[i].x + 0.5hf) + 0.75hf;
  results[i] = vec4(sum, tile[3 - i].x, stuck, packFloat2x16(f16vec2(sum + 1.0hf, 0)));
}
