# YAML's words for true and false mean the same in a macro and in a number. Quotes keep one as text.
source: |
  #define ON 7
  RWStructuredBuffer<uint> result;
  bool flag;
  [numthreads(1, 1, 1)] void main() {
  #if A && B && C && !D && !E
    result[0] = 1;
  #endif
    result[1] = MODE;
    result[2] = flag;
  }
defines: {A: True, B: yes, C: ON, D: False, E: off, MODE: "ON"}
set: {flag: yes}
resources: {result: {count: 3}}
steps: [{dispatch: main, groups: 1}]
expect: {result: {data: [1, 7, 1]}}
