shader: maths.spv
resources:
  In: {data: [1, 1]}
  Reals: {count: 21}
  Words: {count: 11}
steps:
  - {dispatch: main, groups: [1, 1, 1]}
expect:
  Reals:
    tolerance: 0.00001
    data: [8, -0.125, 0.25, 2, 9, 6, 15, 2, 2.5, 1, 1, 0.8, -0.6, -3, 6, 0.693147, -2.356194, -0.75, 0.75, -1, 1]
  Words: {data: [4, 2, 0xff00ff33, 0x40003c00, 0xffffffff, 0xf12f, 0xffffffff, 2, 18, 54, 2]}
