# cmake -DOUTPUT=FILE -DSOURCES=LIST -DTOOLS=TEXT -P identity.cmake
# Writes the C++ that defines cpu::kCompilerIdentity, so that no build takes another's machine code from the cache.
set(digests ${TOOLS})
foreach(source IN LISTS SOURCES)
  file(SHA256 ${source} digest)
  string(APPEND digests ${digest})
endforeach()
string(SHA256 identity "${digests}")
file(WRITE ${OUTPUT} "namespace wavelane::cpu {\nextern const char* const kCompilerIdentity = \"${identity}\";\n}\n")
