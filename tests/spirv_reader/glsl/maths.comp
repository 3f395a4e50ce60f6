#version 450
#extension GL_ARB_gpu_shader_int64 : require
layout(binding = 0) readonly buffer In { float one; int unit; };
layout(binding = 1) writeonly buffer Reals { float reals[]; };
layout(binding = 2) writeonly buffer Words { uint words[]; };

int r = 0, w = 0;
void put(float x) { reals[r++] = x; }
void put(vec2 v) { put(v.x); put(v.y); }
void word(uint x) { words[w++] = x; }

void main() {
  mat3 m = mat3(2, 0, 0, 1, 4, 0, 0, 0, one);
  put(determinant(m));
  put(inverse(m)[1].xy);
  put((vec3(1, 2, 3) * m).xy);
  put((transpose(mat2x3(m)) * outerProduct(vec3(1, 1, 0), vec2(1, 3)))[1]);
  put(vec2(mod(-7 * one, 3), mix(2, 4, one / 4)));
  put(reflect(vec2(1, -one), vec2(0, 1)));
  put(refract(vec2(0.6, -0.8 * one), vec2(0, 1), 4.0 / 3));
  put(cross(vec3(one, 2, 3), vec3(4, 5, 6)).xy);
  put(vec2(asinh(0.75 * one), atan(-one, -one)));
  int exponent;
  put(vec2(frexp(-12 * one, exponent), ldexp(3, -2 * unit)));
  put(unpackSnorm4x8(0x7f80 * unit).xy);
  word(exponent);
  word(-7 * unit % 3);
  word(packUnorm4x8(vec4(0.2, 2, -1, one)));
  word(packHalf2x16(vec2(one, 1.9999)));
  word(bitfieldExtract(0x1c0 * unit, 6, 3));
  word(bitfieldInsert(0xffff * unit, 0x12, 4, 8));
  word(bitfieldExtract(uint(-unit), 0, 32));
  word(findMSB(-5 * unit));
  uint carry, low;
  word(uaddCarry(uint(-unit), 3, carry) + 16 * carry);
  umulExtended(0x80000001u * unit, 6, carry, low);
  word(carry * 16 + low);
  word(unpackUint2x32(packUint2x32(uvec2(1, unit)) << 33 * unit).y);
}
