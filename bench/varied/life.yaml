# Neighbours that wrap around by a remainder, in a flat buffer.
source: |
  cbuffer Settings { uint gSide; };
  StructuredBuffer<uint> gNow;
  RWStructuredBuffer<uint> gNext;

  [numthreads(64, 1, 1)]
  void main(uint3 id : SV_DispatchThreadID)
  {
      if (id.x >= gSide * gSide) return;
      uint x = id.x % gSide, y = id.x / gSide, alive = 0;
      for (uint j = 0; j < 3; ++j)
          for (uint i = 0; i < 3; ++i)
              if (i != 1 || j != 1) alive += gNow[(y + gSide + j - 1) % gSide * gSide + (x + gSide + i - 1) % gSide] & 1;
      gNext[id.x] = alive == 3 || (alive == 2 && (gNow[id.x] & 1)) ? 1 : 0;
  }
resources:
  gNow: {count: 1000000, fill: random}
  gNext: {count: 1000000}
set: {gSide: 1000}
steps: [{dispatch: main, threads: [1000000, 1, 1]}]
