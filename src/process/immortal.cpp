// A thread of the host's may still be compiling when another calls exit(). If that destroyed our statics and LLVM's,
// the process would crash on its way out. So the shared library and the Python extension are never unloaded, and the
// linker sends their registrations of destructors here. So does the command's, to end sooner. See
// wavelane_keep_statics in cmake/components.cmake.

extern "C" int __wrap___cxa_atexit(void (* /*destructor*/)(void*), void* /*object*/, void* /*library*/) { return 0; }
