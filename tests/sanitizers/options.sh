# Sourced from the top of the tree. A report ends the program with a status that no test expects.
export ASAN_OPTIONS="exitcode=66:allocator_may_return_null=1"
export UBSAN_OPTIONS="exitcode=66:print_stacktrace=1"
export TSAN_OPTIONS="exitcode=66:allocator_may_return_null=1:suppressions='$PWD/tests/sanitizers/tsan-suppressed.txt'"
