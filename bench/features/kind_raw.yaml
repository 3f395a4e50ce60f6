source: |
  ByteAddressBuffer gInput;
  RWByteAddressBuffer gOutput;

  [numthreads(64, 1, 1)]
  void main(uint id : SV_DispatchThreadID) { gOutput.Store2(id * 8, gInput.Load2(id * 8).yx * 3); }
resources:
  gInput: {count: 2097152, fill: random}
  gOutput: {count: 2097152}
steps: [{dispatch: main, threads: [1048576, 1, 1]}]
