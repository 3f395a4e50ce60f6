// Compiled with no optimisation, this keeps images, samplers and buffers in structs, locals and parameters.
Texture2D<float4> dark, light;
SamplerState nearest;
RWByteAddressBuffer shades, ones;

struct Material {
  Texture2D<float4> picture;
  SamplerState filter;
  float gain;
};

Texture2D<float4> pick(bool bright) {
  if (bright) return light;
  return dark;
}

float shade(Material material) { return material.picture.SampleLevel(material.filter, 0.5, 0).x * material.gain; }

void put(RWByteAddressBuffer target, uint index, float value) { target.Store(4 * index, uint(value)); }

[numthreads(4, 1, 1)]
void main(uint id : SV_DispatchThreadID) {
  Material material;
  material.picture = pick(id % 2 == 1);
  material.filter = nearest;
  material.gain = id + 1;
  put(shades, id, shade(material));
  put(ones, id, 1);
}
