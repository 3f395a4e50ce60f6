// A line of glslang's log reads "ERROR: FILE:LINE: 'TOKEN' : MESSAGE". The place and the token may be missing.
#include "front/glsl/messages.h"

#include <algorithm>
#include <charconv>
#include <sstream>

#include "support/diagnostic_kinds.h"

namespace wavelane::glsl {
namespace {

bool skip(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

/// In that line: the token that the message quotes, or else the first that there is.
Location locate(const SourceFile& file, size_t line, std::string_view message) {
  const size_t start = file.lineStarts[line - 1];
  const std::string_view text = std::string_view(file.text).substr(start, file.text.find('\n', start) - start);
  size_t column = std::string_view::npos;
  if (skip(message, "'") && !message.starts_with('\'')) column = text.find(message.substr(0, message.find('\'')));
  if (column == std::string_view::npos) column = std::min(text.find_first_not_of(" \t"), text.size());
  return file.start + start + column;
}

/// Takes the place off the front of the message, if it is a line of one of the files. After a `#line` it may not be.
Location takePlace(std::string_view& message, const SourceMap& sources) {
  for (const SourceFile& file : sources.files()) {
    std::string_view rest = message;
    if (!skip(rest, file.name) || !skip(rest, ":")) continue;
    size_t line = 0;
    rest.remove_prefix(std::from_chars(rest.begin(), rest.end(), line).ptr - rest.begin());
    if (line == 0 || line > file.lineStarts.size() || !skip(rest, ": ")) continue;
    message = rest;
    return locate(file, line, message);
  }
  return {};
}

Diagnostic diagnosticOf(std::string_view message, DiagnosticKind kind, const SourceMap& sources) {
  const Location location = takePlace(message, sources);
  skip(message, "'' : ");
  message.remove_prefix(std::min(message.find_first_not_of(' '), message.size()));
  const std::string text(message.substr(0, message.find_last_not_of(' ') + 1));
  return describe(sources, kind, location, location ? text : sources.files().front().name + ": " + text);
}

bool onlySumsUp(std::string_view line) {
  return line.find("compilation terminated") != std::string_view::npos || line.ends_with("No code generated.");
}

}  // namespace

void takeMessages(std::string_view log, bool succeeded, const SourceMap& sources, std::vector<Diagnostic>& warnings) {
  std::vector<Diagnostic> errors;
  std::istringstream lines{std::string(log)};
  for (std::string line; std::getline(lines, line);) {
    std::string_view message = line;
    if (skip(message, "WARNING: ")) {
      warnings.push_back(diagnosticOf(message, diag::Glsl, sources));
    } else if (skip(message, "ERROR: ") && !onlySumsUp(message) && errors.size() < Diagnostics::kMaxErrors) {
      errors.push_back(diagnosticOf(message, diag::InvalidGlsl, sources));
    }
  }
  if (succeeded) return;
  if (errors.empty()) errors.push_back(diagnosticOf(log.substr(0, log.find('\n')), diag::InvalidGlsl, sources));
  throw CompileError(std::move(errors));
}

}  // namespace wavelane::glsl
