# Blurs one bright texel across into a second texture, and down back into the first.
# A texture cannot be the input and the output of one dispatch, so the two take turns.
shader: 07_blur.fx
resources:
  picture:
    format: R32_FLOAT
    size: [5, 5]
    data: [[0, 0, 0, 0, 0], [0, 0, 0, 0, 0], [0, 0, 256, 0, 0], [0, 0, 0, 0, 0], [0, 0, 0, 0, 0]]
  scratch: {like: picture}
steps:
  - {dispatch: Across, threads: [5, 5, 1], bind: {gInput: picture, gOutput: scratch}}
  - {dispatch: Down, threads: [5, 5, 1], bind: {gInput: scratch, gOutput: picture}}
expect:
  picture:
    data:  # The products of the weights 1, 4, 6, 4, 1.
      - [1, 4, 6, 4, 1]
      - [4, 16, 24, 16, 4]
      - [6, 24, 36, 24, 6]
      - [4, 16, 24, 16, 4]
      - [1, 4, 6, 4, 1]
