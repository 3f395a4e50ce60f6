# Views of mips, layers and formats, with copies, clears and generated mips.
source: |
  Texture2D<float> gFine;
  RWTexture2D<float> gCoarse;
  [numthreads(2, 1, 1)] void Pick(uint x : SV_GroupIndex) { gCoarse[uint2(x, 0)] = gFine[uint2(2 * x + 1, 1)]; }

  RWTexture2D<uint> gBits;
  [numthreads(1, 1, 1)] void Poke() { gBits[uint2(1, 0)] = 0xFF0033FF; }
resources:
  chain: {format: R32_FLOAT, size: [4, 2], mips: all, data: [0, 1, 2, 3, 4, 5, 6, 7]}
  top: {view: chain, mip: 0}
  second: {view: chain, mip: 1}
  third: {view: chain, mip: 2}
  means: {like: second}
  stack: {format: R16_SINT, size: [1, 1, 3], fill: -4}
  layer: {view: stack, layer: 1}
  colours: {format: R8G8B8A8_UNORM, size: [2, 1]}
  gBits: {view: colours, format: R32_UINT}
  codes: {format: R8G8_UNORM, size: [1, 1], type: uint8, data: [51, 128]}
steps:
  - generate_mips: chain
  - copy: {from: second, to: means}
  - {dispatch: Pick, groups: 1, bind: {gFine: top, gCoarse: second}}
  - {clear: layer, value: 9}
  - {clear: colours, value: [0, 0.2, 0.4, 1]}
  - {dispatch: Poke, groups: 1}
  - generate_mips: codes
expect:
  means: {data: [2.5, 4.5]}
  second: {data: [5, 7]}
  third: {data: [3.5]}
  stack: {data: [-4, 9, -4]}
  colours: {type: uint8, data: [0, 51, 102, 255, 255, 51, 0, 255]}
  codes: {data: [0.2, 0.5], tolerance: 0.002}
