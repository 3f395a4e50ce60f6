#include "support/diagnostics.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "support/diagnostic_kinds.h"
#include "support/edit_distance.h"
#include "support/severity.h"

namespace wavelane {
namespace {

constexpr size_t kMaxOrigins = 8;

enum class Marks : uint8_t { Caret, Underline };

std::string renderOne(const SourceMap& sources, Severity severity, const Span& span, std::string_view message,
                      Marks marks) {
  const Position at = sources.position(span.caret);
  if (at.file == nullptr) return fmt::format("{}: {}\n", nameOf(severity), message);
  return fmt::format("{}:{}:{}: {}: {}\n{}", at.name, at.line, at.column, nameOf(severity), message,
                     drawLine(at, marks == Marks::Underline ? underlineOf(sources, span) : Underline()));
}

/// With a note for each macro and include on the way to it.
std::string render(const SourceMap& sources, Severity severity, const Span& span, std::string_view message,
                   Marks marks) {
  std::string text = renderOne(sources, severity, span, message, marks);
  const Expansion* expansion = sources.expansionAt(span.caret);
  for (size_t shown = 0; expansion != nullptr && shown < kMaxOrigins; ++shown) {
    text += renderOne(sources, Severity::Note, expansion->spelling,
                      fmt::format("expanded from macro '{}'", expansion->macro), marks);
    expansion = sources.expansionAt(expansion->use);
  }
  for (Position from = sources.position(span.caret); from.file != nullptr && from.file->includedFrom;) {
    from = sources.position(from.file->includedFrom);
    text += fmt::format("{}:{}:{}: note: included from here\n", from.name, from.line, from.column);
  }
  return text;
}

std::string joinTexts(const std::vector<Diagnostic>& diagnostics) {
  std::string text;
  for (const Diagnostic& diagnostic : diagnostics) text += diagnostic.text;
  if (text.ends_with('\n')) text.pop_back();
  return text;
}

}  // namespace

CompileError::CompileError(std::vector<Diagnostic> diagnostics)
    : InputError(joinTexts(diagnostics)), diagnostics_(std::move(diagnostics)) {}

Diagnostic describe(const SourceMap& sources, Severity severity, Location location, std::string message) {
  const Position at = sources.position(location);
  std::string text = render(sources, severity, location, message, Marks::Caret);
  return {severity, std::move(message), std::string(at.name), at.line, at.column, std::move(text)};
}

Diagnostic describe(const SourceMap& sources, DiagnosticKind kind, const Span& span, std::string message) {
  const auto [name, severity] = infoOf(kind);
  const Position at = sources.position(span.caret);
  const std::string labelled = fmt::format("{} [{}{}]", message, severity == Severity::Warning ? "-W" : "", name);
  return {.severity = severity,
          .message = std::move(message),
          .file = std::string(at.name),
          .line = at.line,
          .column = at.column,
          .text = render(sources, severity, span, labelled, Marks::Underline),
          .kindName = std::string(name),
          .range = underlineOf(sources, span).range};
}

bool Diagnostics::add(DiagnosticKind kind, const Span& span, std::string message) {
  Diagnostic diagnostic = describe(sources_, kind, span, std::move(message));
  latestDropped_ = std::ranges::any_of(all_, [&](const Diagnostic& d) { return d.text.starts_with(diagnostic.text); });
  if (!latestDropped_) all_.push_back(std::move(diagnostic));
  return !latestDropped_;
}

void Diagnostics::error(DiagnosticKind kind, const Span& span, std::string message) {
  if (!add(kind, span, std::move(message))) return;
  if (++errors_ == kMaxErrors) throwIfErrors();
}

void Diagnostics::warning(DiagnosticKind kind, const Span& span, std::string message) {
  latestDropped_ = true;
  if (warnings_[kind] == kMaxWarningsOfKind) return;
  if (add(kind, span, std::move(message))) ++warnings_[kind];
}

void Diagnostics::note(Location location, std::string_view message) {
  if (!latestDropped_) all_.back().text += render(sources_, Severity::Note, location, message, Marks::Underline);
}

void Diagnostics::fatal(DiagnosticKind kind, const Span& span, std::string message) {
  add(kind, span, std::move(message));
  throw CompileError(all_);
}

void Diagnostics::throwIfErrors() const {
  if (hasErrors()) throw CompileError(all_);
}

std::string suggestName(std::string_view name, const std::vector<std::string>& candidates) {
  const std::string* nearest = nullptr;
  size_t limit = std::min<size_t>(name.size() / 3 + 2, 8);
  for (const std::string& candidate : candidates) {
    if (std::max(name.size(), candidate.size()) - std::min(name.size(), candidate.size()) >= limit) continue;
    const size_t distance = editDistance(name, candidate);
    if (distance < limit && distance < name.size()) {
      limit = distance;
      nearest = &candidate;
    }
  }
  return nearest != nullptr ? fmt::format("; did you mean '{}'?", *nearest) : "";
}

}  // namespace wavelane
