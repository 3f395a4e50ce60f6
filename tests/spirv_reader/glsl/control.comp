#version 450
layout(local_size_x = 6) in;
layout(binding = 0) buffer Results { ivec4 results[]; };

int classify(int n, out int twice) {
  twice = 2 * n;
  int sum = 0;
  switch (n) {
    case 0: sum += 1;
    default: sum += 10;
    case 1: sum += 100; break;
    case 2:
    case 3: if (n == 3) return -1;
    case 4: sum += 1000;
  }
  return sum;
}

void main() {
  int n = int(gl_LocalInvocationIndex);
  int twice;
  int kind = classify(n, twice);
  int a = 0, b = 1, odd = 0;
  for (int i = 0;; ++i) {
    if (i == n) break;
    int old = a;
    a = b;
    b += old;
    switch (i & 1) { case 0: continue; }
    odd += i;
  }
  int root = 0;
  do ++root; while (root * root < twice && n != 5);
  results[n] = ivec4(kind, a, odd, root);
}
