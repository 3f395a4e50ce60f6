#version 450
layout(local_size_x = 2) in;

layout(binding = 0) buffer Points { uvec3 points[]; };
layout(binding = 1) readonly buffer Quads { uvec4 quads[]; };
layout(binding = 1) readonly buffer Words { uint words[]; };
layout(binding = 2) readonly buffer Singles { uint singles[]; };
layout(binding = 2) readonly buffer Pairs { uvec2 pairs[]; };

// `points` lacks its last element's padding, and `words` goes on past the last of `quads`.
void main() {
  uint i = gl_LocalInvocationID.x;
  points[i] += uvec3(quads[0].w + words[4 + i], singles[i] * pairs[i].y, words.length() * 10 + quads.length());
}
