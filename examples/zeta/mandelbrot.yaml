# The data of bench/jobs/mandelbrot.yaml.
shader: mandelbrot.zeta
resources:
  gSteps: {count: 1048576}
  settings: {data: [1024, 256]}
steps:
  - {dispatch: main, groups: [128, 128, 1], bind: {steps: gSteps}}
