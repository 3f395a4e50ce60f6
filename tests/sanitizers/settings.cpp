// A sanitiser build links this into every program.
#pragma GCC visibility push(default)

extern "C" {

// A report ends the program with a status that no test expects.
const char* __asan_default_options() { return "exitcode=66:allocator_may_return_null=1"; }
const char* __ubsan_default_options() { return "exitcode=66:print_stacktrace=1"; }
const char* __tsan_default_options() { return "exitcode=66:allocator_may_return_null=1"; }

/// These libraries are not instrumented, so TSan sees their calls of malloc, memcpy and pthreads, but not the atomics
/// that order those. A race between two accesses of ours has neither library on a stack, so it is still reported.
const char* __tsan_default_suppressions() {
  return "race:libvulkan_lvp.so\n"
         "race:libVkLayer_khronos_validation.so\n";
}

/// What these allocate and lose. The validation layers themselves report any Vulkan object that we fail to destroy.
const char* __lsan_default_suppressions() {
  return "leak:libvulkan_lvp.so\n"
         "leak:libVkLayer_khronos_validation.so\n";
}
const char* __lsan_default_options() { return "print_suppressions=0"; }

/// Libraries stay loaded. What a Vulkan driver keeps in its statics would look leaked once it was gone.
int dlclose(void* /*library*/) { return 0; }
}

#pragma GCC visibility pop
