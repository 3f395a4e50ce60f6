shader: subgroup_barriers.spv
resources: {Out: {count: 1}}
steps: [{dispatch: main, groups: 1}]
expect: {Out: {data: [2080]}}
