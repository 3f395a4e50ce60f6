#version 450
// Functions at the ends of their domains. Each result is divided by its true value.
layout(binding = 0) readonly buffer In { float one; };
layout(binding = 1) writeonly buffer Out { float ratios[]; };

void main() {
  ratios[0] = ldexp(0.25 * one, 128) / 4.0e37 / 2.1267648;
  ratios[1] = asinh(1e-10 * one) / 1e-10;
  ratios[2] = asinh(-0.24 * one) / -0.23775375;
  ratios[3] = asinh(1e30 * one) / 69.770700;
  ratios[4] = acosh(1e30 * one) / 69.770700;
  ratios[5] = acosh(1.5 * one) / 0.96242365;
  ratios[6] = atanh(-1e-10 * one) / -1e-10;
  ratios[7] = atanh(0.24 * one) / 0.24477411;
  ratios[8] = atanh(0.75 * one) / 0.97295507;
  ratios[9] = mix(1e10 * one, 3, one) / 3;
}
