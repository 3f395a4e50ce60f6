#!/usr/bin/env bash
# `wavelane exec` around programs that use no Vulkan. tests/driver/inspection has those that do.
source "$(dirname "$0")/common.sh"

# status EXPECTED ARGUMENT...
status() {
  local got=0
  "$wavelane" exec "${@:2}" 2>message || got=$?
  same "$got" "$1"
}

status 0 -- true
same "$(cat message)" ''
status 7 sh -c 'exit 7'
status 137 -- sh -c 'kill -KILL $$'
status 127 -- ./missing
touch plain
status 126 -- ./plain
status 1 --timeout 0.1 -- sleep 60
grep -q 'stopped at its timeout' message || fail "no word of the timeout"
status 0 --device check -- true
grep -q 'dispatched nothing' message || fail "an empty check passed in silence"

# The program's words and its standard input are its own.
same "$(echo in | "$wavelane" exec -- sh -c 'cat; printf "[%s]" "$@"' sh --json '' -- 'a b' | tr '\n' ' ')" 'in [--json][][--][a b]'

# Ours is the only driver.
manifest=$(VK_DRIVER_FILES=/other.json "$wavelane" exec -- printenv VK_DRIVER_FILES)
same "$manifest" "$(dirname "$(realpath "$wavelane")")/wavelane_icd.json"
VK_ADD_DRIVER_FILES=/other.json status 1 -- printenv VK_ADD_DRIVER_FILES

# A signal reaches the program, which decides what comes of it.
mkfifo ready
"$wavelane" exec --json ended.json -- sh -c 'trap "kill \$!; exit 5" TERM; sleep 60 & echo >ready; wait' &
read -r <ready
kill -TERM $!
got=0
wait $! || got=$?
same "$got" 5
grep -q "exit status was 5" ended.json || fail "the results lack the program's ending"

# Bad settings never start the program.
refused 'power of two' exec --wave-size 3 -- touch started
refused "not on 'gpu'" exec --device gpu -- touch started
refused 'shared memory' exec --shared-memory 5 -- touch started
refused "'shaderMagic'" exec --without shaderMagic -- touch started
refused "no kind of finding 'races'" exec --allow races -- touch started
refused 'no folder' exec --capture-dispatch k -- touch started
refused 'PIPELINE#N' exec --capture jobs --capture-dispatch 'k#0' -- touch started
refused 'cannot watch' exec --device check --watch 'a[' -- touch started
refused 'need --device check' exec --first-nan -- touch started
refused 'plain' exec --junit plain/results.xml -- touch started
refused 'plain' exec --capture plain -- touch started
WAVELANE_PROFILE=yes refused 'must be 0 or 1' exec -- touch started
refused 'needs a program' exec --
[ ! -e started ] || fail "a refused program ran"
