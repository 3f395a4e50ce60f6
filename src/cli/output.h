// What goes to standard output and standard error.
#pragma once

#include <cstdio>
#include <span>
#include <string_view>

#include "cli/arguments.h"
#include "cli/writers/json.h"

namespace wavelane::cli {

void printWarnings(std::span<const Diagnostic> warnings);
void print(std::string_view text, FILE* stream = stdout);
/// Prints an outcome in the form that was asked for, and gives its status.
int conclude(const Arguments& arguments, const Outcome& outcome, const Timing* timing = nullptr);

}  // namespace wavelane::cli
