shader: addresses.spv
resources:
  # The list is 1, 20, 300, 4000, over two buffers.
  near: {type: uint, data: [0, 0, 1, 0,  0, 0, 300, 0], addresses: {0: far + 16, 16: far}}
  far: {type: uint, data: [0, 0, 4000, 0,  0, 0, 20, 0], addresses: {16: near + 16}}
  tens: {type: uint, data: [10, 20, 30, 40]}
  ones: {type: uint, data: [1, 2, 3, 4]}
  out: {type: uint, count: 29}
  fields: {type: uint, count: 10}
  sum: {type: uint, data: [7, 100]}
set: {head: near, pair: [tens, ones], result: out, split: tens, mixed: fields, total: sum + 4}
steps:
  - {dispatch: main, groups: 1}
expect:
  out:
    type: uint
    data: [4321, 4320, 4300, 4000,  10, 2, 30, 4,  40, 30, 2, 1,  14, 23, 32, 41,  10, 20, 30, 40,  0, 4, 8, 12,
           10, 1, 10, 1,  18]
  fields: {type: uint, data: [0, 0x40040000, 2, 1, 0x3f800000, 0x40400000, 0x40000000, 0x40800000, 0x40003c00, 0xfffe0000]}
  sum: {type: uint, data: [7, 110]}
