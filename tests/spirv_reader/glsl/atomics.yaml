shader: atomics.spv
resources:
  Halves: {count: 16, fill: 1}
  Singles: {count: 16, fill: 1}
  Doubles: {count: 16, fill: 1}
  Longs: {data: [1, 1]}
  picture: {size: [4, 1], fill: 1}
steps: [{dispatch: main, groups: 1}]
expect:
  Halves: {data: [16, -3.5, 3.5, 1.5,  16, -3.5, 3.5, 1.5,  1, 1.5, 2, 2.5, 3, 3.5, 4, 4.5]}
  Singles: {data: [16, -3.5, 3.5, 1.5,  16, -3.5, 3.5, 1.5,  1, 1.5, 2, 2.5, 3, 3.5, 4, 4.5]}
  Doubles: {data: [16, -3.5, 3.5, 1.5,  16, -3.5, 3.5, 1.5,  1, 1.5, 2, 2.5, 3, 3.5, 4, 4.5]}
  Longs: {data: [0x1c00000001, -7696581394432]}
  picture: {data: [15, -3.5, 3.5, 1.5]}
