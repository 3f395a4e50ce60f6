# Each of Unity's kernels has its own macros, and a sampler's name gives its state.
shader: kernels.compute
resources:
  Source: {format: R32_FLOAT, size: [2, 1], data: [100, 200]}
  Values: {count: 2}
set: {offset: 0.5}
steps:
  - {dispatch: Small, groups: [1, 1, 1]}
  - {dispatch: Large, groups: [1, 1, 1]}
expect:
  Values: {data: [101.5, 221]}
