#version 450
// An index out of range reads 0 and writes nothing, though its address would be that of another member.
layout(local_size_x = 4) in;
layout(binding = 0) buffer Headed { uint count; uint data[]; };
layout(binding = 2) uniform Constants { uvec4 lead; uvec4 table[2]; } constants;
layout(binding = 3) buffer Out { uint results[]; };
shared uvec4 components[1];

void main() {
  int i = int(gl_LocalInvocationID.x);
  data[i - 1] = 50 + i;
  data[0x40000000 + i] = 99;  // Four times this wraps to the start of the array.
  // Each thread has its own component, so there is no race.
  components[0][i] = i + 1;
  results[i] = components[0][i];
  results[4 + i] = constants.table[i - 1].x;
}
