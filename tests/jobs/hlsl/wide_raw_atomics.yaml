# In SPIR-V, the words and the 64-bit integers are two views of one buffer.
source: |
  RWByteAddressBuffer bytes;
  [numthreads(1, 1, 1)]
  void main() {
    bytes.Store(0, bytes.Load(4));
    uint64_t old;
    bytes.InterlockedAdd64(8, 1, old);
  }
flags: [-T, cs_6_6]
resources:
  bytes: {data: [0, 7, 0xffffffff, 2]}
steps:
  - {dispatch: main, groups: [1, 1, 1]}
expect:
  bytes: {data: [7, 7, 0, 3]}
