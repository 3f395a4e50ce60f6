// libFuzzer's entry points. `--parser=NAME` chooses a parser, and `--samples=FOLDER` writes its good inputs there
// first.
#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include "fuzz/parsers.h"
#include "io/file.h"

namespace {

const wavelane::fuzz::Parser* chosen = nullptr;

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  std::string folder;
  for (const std::string argument : std::span(*argv, *argc)) {
    if (argument.starts_with("--samples=")) folder = argument.substr(argument.find('=') + 1);
    for (const wavelane::fuzz::Parser& parser : wavelane::fuzz::parsers()) {
      if (argument == std::string("--parser=") + parser.name) chosen = &parser;
    }
  }
  if (chosen == nullptr) {
    for (const wavelane::fuzz::Parser& parser : wavelane::fuzz::parsers()) std::puts(parser.name);
    std::exit(*argc == 1 ? 0 : 2);
  }
  if (folder.empty()) return 0;
  for (size_t number = 0; const std::string& sample : chosen->samples()) {
    wavelane::io::writeFile(folder + "/sample" + std::to_string(number++), sample);
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  chosen->accepts({data, data + size});
  return 0;
}
