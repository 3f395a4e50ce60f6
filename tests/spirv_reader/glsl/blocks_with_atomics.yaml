shader: blocks_with_atomics.spv
resources:
  Out: {count: 6, fill: 9}
steps: [{dispatch: main, groups: 1}]
expect:
  Out: {data: [0x13001110, 0x17161514, 28, 0x40000000, 0, 0x17]}
