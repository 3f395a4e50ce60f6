shader: language.zeta
resources:
  x: {data: [-1, 1, 4000000000, 0.5]}
  ofNumbers: {count: 1}
  ofControl: {count: 1}
steps:
  - {dispatch: numbers, groups: [1, 1, 1], bind: {report: ofNumbers}}
  - {dispatch: control, groups: [1, 1, 1], bind: {report: ofControl}}
expect:
  ofNumbers: {data: [0, 18]}
  ofControl: {data: [0, 12]}
