#version 460
#extension GL_EXT_buffer_reference : require

layout(local_size_x = 4) in;

layout(buffer_reference, buffer_reference_align = 4) buffer Words { uint at[]; };
layout(binding = 0) buffer Source { uint source[]; };
layout(binding = 1) buffer Target { uint target[]; };
layout(binding = 2) buffer Result { uint result[]; };
layout(push_constant) uniform Constants {
  Words sourceAgain;
  Words targetAgain;
  uint turns;
};

// Each load follows a store to the same word by the other route.
void main() {
  const uint id = gl_LocalInvocationIndex;
  uint sum = 0;
  for (uint turn = 0; turn < turns; ++turn) {
    sum += source[id];
    sourceAgain.at[id] += 10;
    sum += source[id];
    sum += targetAgain.at[id];
    target[id] += 1000;
    sum += targetAgain.at[id];
  }
  result[id] = sum;
}
