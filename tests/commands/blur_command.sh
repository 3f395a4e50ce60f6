#!/usr/bin/env bash
. "$(dirname "$0")/common.sh"

# picture FILE FORMAT DATA: three texels in a row.
picture() {
  echo "{resources: {p: {format: $2, size: [3, 1], data: $3}}, steps: [], save: {p: $1}}" >job.yaml
  "$wavelane" run job.yaml
}

# Red, then transparent green twice. A huge sigma makes the three weights equal.
picture in/edge.png R8G8B8A8_UNORM '[1, 0, 0, 1, 0, 1, 0, 0, 0, 1, 0, 0]'
picture in/deep.png R16_UNORM '[0, 1, 0]'
"$wavelane" blur in/edge.png in/deep.png out/ --sigma 10000,0 --radius 1
same "$(texels out/edge.png)" '255,0,0,170 255,0,0,85 0,0,0,0'
same "$(header out/deep.png)" '3 1 16 0'
same "$(texels out/deep.png | cut -d, -f1 | cut -d' ' -f1)" 21845

# A texture blurred in place keeps its mips.
echo '{resources: {p: {format: R8_UNORM, size: [4, 4], mips: all, fill: 1}}, steps: [], save: {p: a.dds}}' >job.yaml
"$wavelane" run job.yaml
cp a.dds before.dds
"$wavelane" blur a.dds a.dds --sigma 1
cmp a.dds before.dds

printf 'a,b\n1,2\n' >named.csv
refused 'names of its columns' blur named.csv named.csv --sigma 1
refused 'need a folder' blur in/edge.png in/deep.png third.png --sigma 1
refused 'sigma' blur in/edge.png out.png --sigma -1
head -c 40 in/edge.png >in/cut.png
refused 'truncated' blur in/cut.png in/deep.png rest/ --sigma 1
same "$(ls rest)" deep.png

# The colours of an EXR already have their alpha in them, so light with no alpha is not lost.
picture glow.exr R32G32B32A32_FLOAT '[3, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 1]'
"$wavelane" blur glow.exr glow.exr --sigma 1 --radius 0
same "$(texels glow.exr)" '3,0,0,0 0,0,0,1 0,0,0,1'
