shader: buffers.spv
flags: [--specialize, "0=2", --specialize, kCopies=3, --specialize, "2=0.5"]
resources:
  points: {type: float, data: [1, 0, 0, 0,  0, 1, 0, 0]}
  words: {type: uint, data: [0, 0, 0, 0, 0]}
set: {columns: [1, 2, 3, 4, 5, 6], rows: [1, 0, 0, 0, 0, 1], weights: [2, 4], bias: 190}
steps:
  - {dispatch: main, groups: [1, 1, 1], bind: {"0.4": words}}
expect:
  # The items are 754 * 4 / 2 + 190 = 1698 and 322 * 2 / 2 + 190 = 512.
  words: {type: uint, data: [20, 3, 0x44d44000, 0x44000000, 0]}
