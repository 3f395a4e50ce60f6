#version 450
#extension GL_EXT_shared_memory_block : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 8) in;
layout(binding = 0) buffer Out { uint results[]; };

shared Bytes { uint8_t bytes[8]; };
shared Words { uint words[2]; layout(offset = 16) vec2 pair; };
shared Long { uint64_t whole; uint16_t halves[8]; };

void main() {
  uint i = gl_LocalInvocationIndex;
  bytes[i] = uint8_t(0x10 + i);
  if (i == 5) pair = vec2(1, -2);
  barrier();
  if (i < 2) results[i] = words[i];
  if (i == 2) results[2] = uint(whole >> 24);
  if (i >= 4) results[i - 1] = halves[i];
}
