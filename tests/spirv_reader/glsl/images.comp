#version 450
layout(binding = 0) uniform sampler2D picture;
layout(binding = 1) uniform texture2D again;
layout(binding = 2) uniform sampler nearest;
layout(binding = 3, r32ui) uniform uimage1DArray layers;
layout(binding = 4) buffer Out { vec4 results[]; };

vec4 middle(sampler2D source) { return textureLod(source, vec2(0.5), 0); }

void main() {
  results[0] = vec4(middle(picture).x, texelFetchOffset(picture, ivec2(0, 1), 0, ivec2(1, 0)).x, textureSize(picture, 0));
  results[1] = textureGather(picture, vec2(0.5));
  imageStore(layers, ivec2(1, 1), uvec4(5));
  results[2] = vec4(textureLod(sampler2D(again, nearest), vec2(1.6, 0.1), 0).x, imageAtomicAdd(layers, ivec2(2, 0), 3), imageSize(layers));
}
