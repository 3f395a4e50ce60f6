# Thread 0's store needs the value that thread 1 loaded, so that load is over before the store on any GPU.
source: |
  RWStructuredBuffer<float> o;
  groupshared float s[4];
  [numthreads(4, 1, 1)]
  void main(uint t : SV_GroupIndex) {
    s[t] = t + 1;
    GroupMemoryBarrierWithGroupSync();
    float v = s[t];
    v += QuadReadAcrossX(v);
    if (t == 0) s[1] = v;
    GroupMemoryBarrierWithGroupSync();
    o[t] = s[t];
  }
flags: [-T, cs_6_0]
resources: {o: {count: 4}}
steps: [{dispatch: main, groups: 1}]
expect: {o: {data: [1, 3, 3, 4]}}
