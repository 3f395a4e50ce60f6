# Casts as targets, between structs that hold resources, and of bit-fields, which DXC casts as whole words.
flags: [-T, cs_6_0]
source: |
  #include "expect.hlsli"
  StructuredBuffer<int> Numbers;
  struct Row { float cells[4]; };
  RWStructuredBuffer<Row> Rows;
  struct Exact { StructuredBuffer<int> numbers; float scale; float rest; };
  struct Rough { StructuredBuffer<int> numbers; int scale; };
  struct Bytes { uint low : 8; uint high : 24; };
  void bump(inout int x) { x += 10; }

  [numthreads(1, 1, 1)]
  void main()
  {
      float head[2] = {70, 80};
      float grid[2][3] = {1, 2, 3, 4, 5, 6};
      float corner[2][2] = {10, 20, 30, 40};
      (float[2][2])grid = corner;
      EQUAL(float3(grid[0][2], grid[1][0], grid[1][1]), float3(30, 40, 5));
      (float[2])Rows[0].cells = head;
      float4 flat = 0;
      (float2x2)flat = float2x2(1, 2, 3, LIVE(4));
      EQUAL(flat, float4(1, 2, 3, 4));

      int n = LIVE(1);
      ++(++n);
      (n += 2) *= 3;
      bump(++n);
      EQUAL(n, 26);

      Exact exact = {Numbers, 4.5, 1};
      Rough rough = (Rough)exact;
      EQUAL(int2(rough.numbers[1], rough.scale), int2(5, 4));

      Bytes bytes = {LIVE(1), 2};
      EQUAL((uint)bytes, 513);
      bytes = (Bytes)LIVE(0x304);
      EQUAL(uint2(bytes.low, bytes.high), uint2(4, 3));
      FINISH;
  }
resources:
  Report: {count: 8}
  Numbers: {data: [4, 5]}
  Rows: {type: float, data: [1, 2, 3, 4]}
steps: [{dispatch: main, groups: [1, 1, 1]}]
expect:
  Report: {data: [1, 0, 0, 0, 0, 0, 0, 0]}
  Rows: {type: float, data: [70, 80, 3, 4]}
