#version 460
#extension GL_EXT_buffer_reference2 : require
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_shader_explicit_arithmetic_types : require

layout(local_size_x = 4) in;

layout(buffer_reference) buffer Node;
layout(buffer_reference, scalar, buffer_reference_align = 8) buffer Node {
  Node next;
  uint value;
  uint unused;
};
layout(buffer_reference, scalar, buffer_reference_align = 4) buffer Words { uint at[]; };
layout(buffer_reference, scalar, buffer_reference_align = 4) buffer Word { uint value; };
layout(buffer_reference, scalar, buffer_reference_align = 8) buffer Mixed {
  double wide;
  uint64_t big;
  layout(row_major) mat2 matrix;
  f16vec2 halves;
  int16_t shorts[2];
};
struct Pair {
  Words first;
  Words second;
};

layout(push_constant, scalar) uniform Constants {
  Node head;
  Pair pair;
  Words result;
  uvec2 split;
  Mixed mixed;
  Word total;
};

Words pick(Pair from, bool second) { return second ? from.second : from.first; }

Node skip(Node node, const uint count) {
  for (uint i = 0; i < count; ++i) node = node.next;
  return node;
}

void main() {
  const uint id = gl_LocalInvocationIndex;
  uint sum = 0;
  for (Node node = skip(head, id); uint64_t(node) != 0; node = node.next) sum += node.value;
  result.at[id] = sum;

  // Neighbouring threads read different buffers.
  result.at[4 + id] = pick(pair, id % 2 == 1).at[id];
  Words both[2] = {pair.first, pair.second};
  result.at[8 + id] = both[id / 2].at[3 - id];

  // A base before the buffer, and one past its end, which the index brings back.
  result.at[12 + id] = Words(uint64_t(pair.first) - 400).at[100 + id] + Words(uint64_t(pair.second) + 16).at[-1 - int(id)];
  result.at[16 + id] = (Word(split) + id).value;
  result.at[20 + id] = uvec2(Word(split) + id).x - split.x;
  // From one buffer to the other by arithmetic.
  const uint64_t gap = uint64_t(pair.second) - uint64_t(pair.first);
  result.at[24 + id] = Words(uint64_t(pair.first) + gap * (id & 1)).at[0];

  atomicAdd(total.value, id + 1);
  if (id == 0) {
    mixed.wide = 2.5;
    mixed.big = 0x100000002ul;
    mixed.matrix = mat2(1, 2, 3, 4);
    mixed.halves = f16vec2(1, 2);
    mixed.shorts[1] = int16_t(-2);
    result.at[28] = uint(mixed.matrix[1][0] * mixed.wide * mixed.halves.y) + uint(mixed.big >> 32) - mixed.shorts[1];
  }
}
