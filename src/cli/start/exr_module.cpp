#include "cli/start/exr_module.h"

const wavelane::cli::ExrFunctions wavelaneExr = {wavelane::io::decodeExr, wavelane::io::editExr,
                                                 wavelane::io::encodeExr};
