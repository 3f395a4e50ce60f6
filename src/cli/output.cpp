#include "cli/output.h"

#include "cli/writers/json.h"

namespace wavelane::cli {

void printWarnings(std::span<const Diagnostic> warnings) {
  for (const Diagnostic& warning : warnings) print(warning.text, stderr);
}

void print(std::string_view text, FILE* stream) {
  if (stream == stderr) std::fflush(stdout);
  std::fwrite(text.data(), 1, text.size(), stream);
}

int conclude(const Arguments& arguments, const Outcome& outcome, const Timing* timing) {
  if (arguments.json) print(toJson(outcome, timing));
  if (!arguments.json || outcome.errorStatus != kSuccess) print(outcome.messages(Severity::Note), stderr);
  return outcome.status();
}

}  // namespace wavelane::cli
