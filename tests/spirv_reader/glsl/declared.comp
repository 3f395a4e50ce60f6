#version 450
layout(binding = 0, rgba8) uniform image2D picture;
layout(binding = 1, std430) buffer Ball { vec4 centre; float radius; } ball;
layout(binding = 2) buffer Out { float results[]; };

void main() {
  imageStore(picture, ivec2(0), vec4(2.5, -1, 0.2, 1));
  memoryBarrierImage();
  vec4 stored = imageLoad(picture, ivec2(0));
  for (int i = 0; i < 3; ++i) results[i] = stored[i];
  ball.radius += ball.centre.w;
}
