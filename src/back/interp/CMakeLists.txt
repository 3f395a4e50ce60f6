wavelane_component(interp wl_debug Threads::Threads)
# The loops over lanes ask for vectors, and take scalars where the instruction set has none.
target_compile_options(wl_interp PRIVATE -fno-math-errno $<$<CXX_COMPILER_ID:Clang>:-Wno-pass-failed>)
