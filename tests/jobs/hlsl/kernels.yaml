# Each of Unity's kernels has its own macros, and a sampler's name gives its state.
# A thread that assigns to a uniform changes only its own copy.
shader: kernels.compute
resources:
  Source: {format: R32_FLOAT, size: [2, 1], data: [100, 200]}
  Legacy: {format: R32_FLOAT, size: [2, 1], data: [1000, 2000]}
  Legacy_sampler: {filter: point}
  Values: {count: 4}
set: {offset: 0.5, gain: 20, _ZBufferParams: [4, 2, 0, 0]}
steps:
  - {dispatch: Small, groups: [1, 1, 1]}
  - {dispatch: Large, groups: [1, 1, 1]}
expect:
  Values: {data: [101.5, 221, 2041.25, 2050.25]}
