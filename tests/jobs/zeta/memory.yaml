# The buffers are bound by position, and the group size comes from a flag.
shader: memory.zeta
flags: [--group-size, "4,1,1"]
resources:
  first: {type: float, data: [0, 0, 0, 2, 1, 2, 3, 0,  9, 0, 0, -2, 1, 2, 3, 0,  0, 0, 0, 0, 1, 2, 3, 0]}
  second: {data: [0, 0, 0, 0, 7]}
steps:
  - {dispatch: main, groups: [1, 1, 1], bind: {0: first, 1: second}}
expect:
  first: {data: [1, 2, 3, 4, 5,  0, -2, -1, 0, 1,  1, 0, 1, 2, 3]}
  second: {data: [101, 102, -2, 7, 4]}
