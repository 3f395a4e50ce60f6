// OpenEXR comes only as shared libraries, which take longer to load than a small job takes to run. So the command
// keeps its EXR code in a module, which it loads when it meets such a file.
#pragma once

#include "io/pictures/pictures.h"

namespace wavelane::cli {

struct ExrFunctions {
  decltype(&io::decodeExr) decode;
  decltype(&io::editExr) edit;
  decltype(&io::encodeExr) encode;
};

}  // namespace wavelane::cli

/// The module's one export.
extern "C" [[gnu::visibility("default")]] const wavelane::cli::ExrFunctions wavelaneExr;
