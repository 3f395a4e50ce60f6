# Integer rounds over a private message schedule.
source: |
  ByteAddressBuffer gBlocks;
  RWByteAddressBuffer gDigests;
  uint Rotate(uint x, uint n) { return x >> n | x << (32 - n); }

  [numthreads(64, 1, 1)]
  void main(uint3 id : SV_DispatchThreadID)
  {
      uint w[16];
      for (uint i = 0; i < 16; i++) w[i] = gBlocks.Load(id.x * 64 + i * 4);
      uint4 s = uint4(0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a);
      for (uint r = 0; r < 64; r++)
      {
          w[r & 15] += Rotate(w[(r + 1) & 15], 7) ^ w[(r + 9) & 15] ^ (w[(r + 14) & 15] >> 10);
          uint t = s.w + (Rotate(s.x, 6) ^ Rotate(s.x, 25)) + ((s.x & s.y) ^ (~s.x & s.z)) + w[r & 15];
          s = uint4(t, s.xyz);
      }
      gDigests.Store4(id.x * 16, s);
  }
resources:
  gBlocks: {count: 4194304, fill: random}
  gDigests: {count: 1048576}
steps: [{dispatch: main, groups: [4096, 1, 1]}]
