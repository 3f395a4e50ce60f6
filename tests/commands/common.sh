# Sourced by each test, which takes the program's path and works in a folder of its own.
set -euo pipefail
wavelane=$1
folder=$(mktemp -d)
trap 'kill $(jobs -p) 2>/dev/null || true; rm -rf "$folder"' EXIT
cd "$folder"
export WAVELANE_CACHE='' WAVELANE_DEVICE=cpu

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

same() { [ "$1" = "$2" ] || fail "'$1' should be '$2'"; }

# refused TEXT ARGUMENT...: the program says TEXT and exits with 2.
refused() {
  local status=0
  "$wavelane" "${@:2}" 2>message || status=$?
  same "$status" 2
  grep -qF -- "$1" message || fail "no '$1' in: $(cat message)"
}

# The file's texels on one line.
texels() {
  rm -f texels.csv
  "$wavelane" blur "$1" texels.csv --sigma 0 --premultiplied
  paste -sd ' ' texels.csv
}

# A PNG's width, height, bits and colour type.
header() { od -An -tu1 -j16 -N10 "$1" | awk '{print $3 * 256 + $4, $7 * 256 + $8, $9, $10}'; }
