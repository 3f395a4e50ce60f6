shader: blocks.spv
resources:
  Out: {count: 7}
steps: [{dispatch: main, groups: 1}]
expect:
  Out: {data: [0x13121110, 0x17161514, 0x16151413, 0, 0x3f80, 0, 0xc000]}
