shader: overlap.spv
resources:
  input: {type: uint, data: [1, 2, 3, 4]}
  output: {type: uint, data: [0, 0, 0, 0]}
  both: {type: uint, data: [1, 2, 3, 4]}
  seenApart: {type: uint, data: [0, 0, 0, 0]}
  seenInPlace: {type: uint, data: [0, 0, 0, 0]}
set: {turns: 3}
steps:
  - {dispatch: main, groups: [1, 1, 1], bind: {source: input, target: output, seen: seenApart}}
  - {dispatch: main, groups: [1, 1, 1], bind: {source: both, target: both, seen: seenInPlace}}
expect:
  output: {type: uint, data: [2, 3, 4, 5]}
  seenApart: {type: uint, data: [101, 202, 303, 404]}
  both: {type: uint, data: [9, 17, 25, 33]}
  seenInPlace: {type: uint, data: [908, 1716, 2524, 3332]}
