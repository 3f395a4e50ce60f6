#version 450
#extension GL_EXT_shared_memory_block : require
#extension GL_EXT_shader_atomic_float : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 8) in;
layout(binding = 0) buffer Out { uint results[]; };

shared Parts { uint8_t bytes[8]; uint count; float sum; uint untouched; } parts;
shared Words { uint words[5]; } view;

void main() {
  uint i = gl_LocalInvocationIndex;
  if (i < 5) view.words[i] = 0;
  barrier();
  if (i != 2) parts.bytes[i] = uint8_t(0x10 + i);
  atomicAdd(parts.count, i);
  atomicAdd(parts.sum, 0.25);
  barrier();
  if (i < 5) results[i] = view.words[i];
  if (i == 5) results[5] = parts.bytes[7];
}
