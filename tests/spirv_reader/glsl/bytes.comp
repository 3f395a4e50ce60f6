#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_null_initializer : require
#extension GL_EXT_scalar_block_layout : require
layout(local_size_x = 16) in;
layout(constant_id = 0) const int8_t kBias = int8_t(-1);

struct Block {
  uint8_t scale;
  i8vec2 weights;
};
layout(binding = 0, scalar) readonly buffer Blocks { Block blocks[]; };
layout(binding = 1) buffer Sparse { uint8_t sparse[]; };
layout(binding = 2, scalar) buffer Quads { int8_t header; u8vec4 quads[]; };
layout(binding = 3, scalar) uniform Tables { uint8_t step; int8_t table[6]; };
layout(push_constant) uniform Pushed { int8_t first; u8vec2 pair; };
layout(binding = 4) buffer Sums { int sums[]; };

shared uint8_t staged[16];
shared int8_t wide[200] = {};
const int8_t kLevels[5] = int8_t[](int8_t(-128), int8_t(-3), int8_t(0), int8_t(9), int8_t(127));

void main() {
  uint i = gl_LocalInvocationIndex;
  staged[i] = uint8_t(i * 20);
  if (i == 0) wide[199] = int8_t(-7);
  barrier();

  // Neighbouring bytes belong to other threads, or to none.
  if (i % 3 != 1) sparse[i] = staged[15 - i] + step;
  if (i < 2) quads[1 - i] = quads[1 - i].wzyx + pair[i];
  if (i >= 5) return;
  Block block = blocks[4 - i];
  sums[i] = int(block.scale) * (int(block.weights.x) + int(block.weights[1])) + table[i + 1] + kLevels[i];
  if (i != 0) return;
  sums[5] = sparse.length();
  sums[6] = wide[uint8_t(197) + step] + wide[100];
  switch (int(first + kBias)) {
    case -4: header = int8_t(-100); break;
    default: header = int8_t(1);
  }
}
