#!/usr/bin/env bash
# Drives the viewer in a real window, on an X server of its own.
. "$(dirname "$0")/common.sh"

eventually() {
  for _ in $(seq 300); do
    "$@" && return
    sleep 0.1
  done
  fail "timed out: $*"
}

paint() {
  echo "RWTexture2D<float4> picture;
        [numthreads(8, 8, 1)] void main(uint2 id : SV_DispatchThreadID) { picture[id] = $1; }" >next.hlsl
  mv next.hlsl paint.hlsl
}

# The colour of a pixel of the screen that is clear of the text, as blue, green and red.
shows() {
  local header colours
  header=$(od -An -tu4 --endian=big -N4 Xvfb_screen0)
  colours=$(od -An -tu4 --endian=big -j76 -N4 Xvfb_screen0)
  [ "$(od -An -tu1 -j$((header + 12 * colours + 4 * (640 * $2 + $1))) -N3 Xvfb_screen0 | xargs)" = "$3" ]
}

Xvfb -displayfd 3 -screen 0 640x480x24 -fbdir . -nolisten tcp 3>display 2>/dev/null &
eventually test -s display
DISPLAY=:$(cat display)
export DISPLAY

paint 'float4(1, 0, 0, 1)'
"$wavelane" view paint.hlsl --window 320,240 --fps 20 2>log &
viewer=$!
eventually shows 300 220 '0 0 255'

xdotool search --name Wavelane windowsize 500 400 mousemove 100 200
eventually shows 480 380 '0 0 255'
xdotool key s
eventually test -e picture-1.png
same "$(header picture-1.png)" '500 400 8 6'

paint 'nonsense'
eventually grep -q "error: .*nonsense" log
shows 480 380 '0 0 255' || fail 'the last good program should stay'
paint 'float4(0, 0, 1, 1)'
eventually shows 480 380 '255 0 0'

xdotool key q
wait "$viewer"
