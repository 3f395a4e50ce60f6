// Each command returns its exit status, or throws.
#pragma once

#include "cli/arguments.h"

namespace wavelane::cli {

int runCommand(const Arguments& arguments);
int checkCommand(const Arguments& arguments);
int testCommand(const Arguments& arguments);
int benchCommand(const Arguments& arguments);
int diffCommand(const Arguments& arguments);
int compileCommand(const Arguments& arguments);
int reflectCommand(const Arguments& arguments);
int blurCommand(const Arguments& arguments);
int viewCommand(const Arguments& arguments);
int execCommand(const Arguments& arguments);
int devicesCommand(const Arguments& arguments);

}  // namespace wavelane::cli
