#version 450
layout(local_size_x_id = 0) in;
layout(constant_id = 1) const int kCopies = 1;
layout(constant_id = 2) const float kScale = 1;

layout(push_constant) uniform Push { float bias; } push;
layout(set = 1, binding = 0) uniform Transform { mat2x3 columns; layout(row_major) mat2x3 rows; float weights[2]; };
layout(set = 0, binding = 3) readonly buffer Points { vec3 points[]; };
layout(set = 0, binding = 4) buffer List { uint count; uint capacity; float items[]; } list;

shared float copies[kCopies * 2];

void main() {
  uint i = gl_LocalInvocationID.x;
  copies[i] = dot(columns * points[i].xy + rows[i], vec3(1, 10, 100)) * weights[i];
  barrier();
  list.items[i] = copies[1 - i] * kScale + push.bias;
  atomicAdd(list.count, gl_WorkGroupSize.x + copies.length() + points.length());
  if (i == 0) list.capacity = list.items.length();
}
