shader: address_aliases.spv
resources:
  source: {data: [1, 2, 3, 4]}
  target: {count: 4}
  result: {count: 4}
set: {sourceAgain: source, targetAgain: target, turns: 2}
steps:
  - {dispatch: main, groups: 1}
expect:
  # 4 * source + (0 + 10 + 10 + 20) + (0 + 1000 + 1000 + 2000)
  result: {data: [4044, 4048, 4052, 4056]}
  source: {data: [21, 22, 23, 24]}
