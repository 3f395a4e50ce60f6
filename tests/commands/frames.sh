#!/usr/bin/env bash
. "$(dirname "$0")/common.sh"
unset DISPLAY

cat >clock.hlsl <<'END'
cbuffer Frame { float iTime; uint g_frame; float2 Resolution; };
RWTexture2D<float4> picture;
[numthreads(8, 8, 1)]
void main(uint2 id : SV_DispatchThreadID) { picture[id] = float4(iTime, g_frame, Resolution); }
END
"$wavelane" view clock.hlsl --frames 3 --fps 4 --window 2,1 -o 'frame%02d.csv' --out picture=last.csv
same "$(paste -sd ' ' frame00.csv frame02.csv)" $'0,0,2,1 0,0,2,1\n0.5,2,2,1 0.5,2,2,1'
cmp frame02.csv last.csv
"$wavelane" view clock.hlsl --frames 2 --window 1,1 --set iTime=7 -o fixed.csv
same "$(cat fixed.csv)" 7,1,1,1

cat >half.yaml <<'END'
shader: clock.hlsl
resources: {picture: {size: [8, 8], window: 0.5}}
steps: [{dispatch: main, threads: picture}]
END
"$wavelane" view half.yaml --frames 1 --window 31,20 -o half.png
same "$(header half.png)" '16 10 8 6'

refused "no texture 'other'" view half.yaml --frames 1 --show other -o other.png
refused '--frames' view half.yaml -o half.png
