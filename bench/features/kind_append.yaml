# Every survivor is the same, so that the order of appending cannot show.
source: |
  StructuredBuffer<uint> gInput;
  AppendStructuredBuffer<uint> gOutput;

  [numthreads(64, 1, 1)]
  void main(uint id : SV_DispatchThreadID) { if (gInput[id] % 3 == 0) gOutput.Append(7); }
resources:
  gInput: {count: 1048576, fill: random}
  gOutput: {count: 1048576}
steps: [{dispatch: main, threads: gInput, counters: {gOutput: 0}}]
