# `precise` reaches all that feeds a value. Each x * y rounds to exactly -z, so x * y + z is 0 unless it is fused.
source: |
  struct Pair { precise float member; float other; };
  StructuredBuffer<float3> In;
  RWStructuredBuffer<Pair> Pairs;
  RWStructuredBuffer<float> Out, Scratch;
  precise RWStructuredBuffer<float> Exact;
  RWStructuredBuffer<float> Lent;
  groupshared float tile[2];

  float sum(uint i) { return In[i].x * In[i].y + In[i].z; }
  precise float returned(uint i) { return sum(i); }
  float given(precise float x[1]) { return x[0]; }
  void put(RWStructuredBuffer<float> buffer, uint i) { buffer[1] = sum(i); }
  void putExactly(precise RWStructuredBuffer<float> buffer, uint i) { buffer[0] = sum(i); }
  float member(Pair pair) { return pair.member; }
  Pair made(uint i) { Pair pair = {sum(i), 0}; return pair; }
  float early(uint i) { if (sum(i) != 0) return 1; return 0; }

  [numthreads(1, 1, 1)]
  void main()
  {
      Pairs[0].member = sum(0);
      Exact[0] = sum(1);
      put(Exact, 2);
      putExactly(Lent, 3);

      precise float chosen = 0;
      if (sum(4) != 0) chosen = 1;
      Out[0] = chosen;
      precise float turns = 0;
      for (uint i = 0; i < 3; ++i) { if (sum(5) == 0) break; turns += 1; }
      Out[1] = turns;
      precise float left = early(6);
      Out[2] = left;

      Scratch[0] = sum(7);
      precise float throughBuffer = Scratch[0];
      Out[3] = throughBuffer;
      tile[0] = 0;
      tile[1] = 1;
      precise float throughIndex = tile[sum(8) != 0];
      Out[4] = throughIndex;

      float list[1] = {sum(9)};
      Out[5] = given(list);
      Out[6] = returned(10);
      Out[7] = member(made(11));
      Out[8] = member((Pair)float2(sum(12), 0));
  }
resources:
  In:
    data: [1.000244140625, 1.000244140625, -1.00048828125, 1.000244140625, 1.000244140625, -1.00048828125,
           1.000244140625, 1.000244140625, -1.00048828125, 1.000244140625, 1.000244140625, -1.00048828125,
           1.000244140625, 1.000244140625, -1.00048828125, 1.000244140625, 1.000244140625, -1.00048828125,
           1.000244140625, 1.000244140625, -1.00048828125, 1.000244140625, 1.000244140625, -1.00048828125,
           1.000244140625, 1.000244140625, -1.00048828125, 1.000244140625, 1.000244140625, -1.00048828125,
           1.000244140625, 1.000244140625, -1.00048828125, 1.000244140625, 1.000244140625, -1.00048828125,
           1.000244140625, 1.000244140625, -1.00048828125]
  Pairs: {count: 1}
  Out: {count: 9}
  Scratch: {count: 1}
  Exact: {count: 2}
  Lent: {count: 1}
steps: [{dispatch: main, groups: [1, 1, 1]}]
expect:
  Pairs: {data: [0, 0]}
  Out: {data: [0, 0, 0, 0, 0, 0, 0, 0, 0]}
  Exact: {data: [0, 0]}
  Lent: {data: [0]}
