# Push constants are packed tightly. A struct's resources take consecutive registers of each class, and the register
# of an unused resource is free for another.
flags: [-T, cs_6_0]
source: |
  struct Push { uint first[2]; [[vk::offset(16)]] uint far; uint last; };
  [[vk::push_constant]] Push push;
  struct Pair { StructuredBuffer<uint> a; RWStructuredBuffer<uint> sum; StructuredBuffer<uint> b; };
  Pair pair : register(t3) : register(u1);
  RWStructuredBuffer<uint> unused : register(u0);
  RWStructuredBuffer<uint> pushed;
  [numthreads(1, 1, 1)]
  void main() {
    pair.sum[0] = 10 * pair.a[0] + pair.b[0];
    pushed[0] = 100 * push.first[1] + 10 * push.far + push.last;
  }
resources:
  push: {type: uint, data: [1, 2, 3, 4, 5, 6]}
  one: {data: [1]}
  two: {data: [2]}
  x: {count: 1}
  y: {count: 1}
steps:
  - {dispatch: main, groups: [1, 1, 1], bind: {t3: one, t4: two, u1: x, u0: y}}
expect:
  x: {data: [12]}
  y: {data: [256]}
