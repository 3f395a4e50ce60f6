# The CPU multiplies a byte of a word in one instruction, whose factor is a signed byte. These lie on both sides of that.
source: |
  StructuredBuffer<uint> Words;
  RWStructuredBuffer<uint> Seen;
  [numthreads(2, 1, 1)]
  void main(uint i : SV_DispatchThreadID)
  {
      const uint word = Words[i];
      Seen[i] = (word & 0xFF) * 127;
      Seen[i + 2] = (word >> 8 & 0xFF) * 129;
      Seen[i + 4] = (word & 0xFF0000) * 127;
      Seen[i + 6] = (word >> 8 & 0xFF0000) * 3;
      Seen[i + 8] = (word >> 16 & 0xFF) * 5;
      Seen[i + 10] = (word & 0xFF00) * 3;
  }
resources:
  Words: {data: [0xFFFFFFFF, 0x04030201]}
  Seen: {count: 12}
steps: [{dispatch: main, groups: 1}]
expect:
  Seen: {data: [32385, 127, 32895, 258, 0x7E810000, 0x17D0000, 0x2FD0000, 0xC0000, 1275, 15, 0x2FD00, 0x600]}
