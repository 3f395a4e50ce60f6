#version 450
// A fan of triangles with gaps between them, each of its own colour.
layout(location = 0) out vec3 colour;

void main() {
  int triangle = gl_VertexIndex / 3, corner = gl_VertexIndex % 3;
  float angle = triangle * 1.047 + corner * 0.7;
  gl_Position = vec4(corner == 0 ? vec2(0) : 0.9 * vec2(cos(angle), sin(angle)), 0, 1);
  colour = 0.5 + 0.5 * cos(triangle + vec3(0, 2, 4));
}
