#version 450
layout(local_size_x = 4) in;

layout(binding = 0) readonly buffer Source { uint source[]; };
layout(binding = 1) writeonly buffer Target { uint target[]; };
layout(binding = 2) writeonly buffer Seen { uint seen[]; };
layout(push_constant) uniform Push { uint turns; };

// Where `source` and `target` are one memory, each load must see the store before it.
void main() {
  uint i = gl_LocalInvocationID.x;
  for (uint turn = 0; turn < turns; ++turn) target[i] = source[i] * 2;
  uint before = source[i];
  target[i] = before + 1;
  seen[i] = source[i] * 100 + before;
}
