shader: components.zeta
flags: [--group-size, "4,1,1"]
resources: {results: {count: 4}}
steps: [{dispatch: main, groups: 1}]
expect: {results: {data: [1, 2, 3, 4]}}
