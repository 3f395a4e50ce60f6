#include "support/diagnostics.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <numeric>
#include <utility>

#include "support/severity.h"

namespace wavelane {
namespace {

constexpr size_t kMaxWarnings = 100;
constexpr size_t kMaxOrigins = 8;
constexpr size_t kContextBytes = 120;

bool continuesCharacter(char byte) { return (byte & 0xC0) == 0x80; }

std::string render(const Position& at, Severity severity, std::string_view message) {
  if (at.file == nullptr) return fmt::format("{}: {}\n", nameOf(severity), message);
  const size_t caret = std::min<size_t>(at.column - 1, at.lineText.size());
  const size_t first = caret > kContextBytes ? caret - kContextBytes : 0;
  std::string indent;
  for (char byte : at.lineText.substr(first, caret - first)) {
    if (!continuesCharacter(byte)) indent += byte == '\t' ? '\t' : ' ';
  }
  return fmt::format("{}:{}:{}: {}: {}\n{}\n{}^\n", at.name, at.line, at.column, nameOf(severity), message,
                     at.lineText.substr(first, caret - first + kContextBytes), indent);
}

std::string joinTexts(const std::vector<Diagnostic>& diagnostics) {
  std::string text;
  for (const Diagnostic& diagnostic : diagnostics) text += diagnostic.text;
  if (text.ends_with('\n')) text.pop_back();
  return text;
}

size_t editDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (unsigned char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= b.size(); ++j) {
      const bool same = std::tolower(letter) == std::tolower(static_cast<unsigned char>(b[j - 1]));
      diagonal = std::exchange(row[j], std::min({row[j] + 1, row[j - 1] + 1, diagonal + (same ? 0 : 1)}));
    }
  }
  return row.back();
}

}  // namespace

CompileError::CompileError(std::vector<Diagnostic> diagnostics)
    : InputError(joinTexts(diagnostics)), diagnostics_(std::move(diagnostics)) {}

Diagnostic describe(const SourceMap& sources, Severity severity, Location location, std::string message) {
  const Position at = sources.position(location);
  std::string text = render(at, severity, message);
  const Expansion* expansion = sources.expansionAt(location);
  for (size_t shown = 0; expansion != nullptr && shown < kMaxOrigins; ++shown) {
    text += render(sources.position(expansion->spelling), Severity::Note,
                   fmt::format("expanded from macro '{}'", expansion->macro));
    expansion = sources.expansionAt(expansion->use);
  }
  for (Position from = at; from.file != nullptr && from.file->includedFrom;) {
    from = sources.position(from.file->includedFrom);
    text += fmt::format("{}:{}:{}: note: included from here\n", from.name, from.line, from.column);
  }
  return {severity, std::move(message), std::string(at.name), at.line, at.column, std::move(text)};
}

bool Diagnostics::add(Severity severity, Location location, std::string message) {
  Diagnostic diagnostic = describe(sources_, severity, location, std::move(message));
  latestDropped_ = std::ranges::any_of(all_, [&](const Diagnostic& d) { return d.text.starts_with(diagnostic.text); });
  if (!latestDropped_) all_.push_back(std::move(diagnostic));
  return !latestDropped_;
}

void Diagnostics::error(Location location, std::string message) {
  if (add(Severity::Error, location, std::move(message)) && ++errors_ == kMaxErrors) throwIfErrors();
}

void Diagnostics::warning(Location location, std::string message, std::string_view category) {
  latestDropped_ = true;
  if (all_.size() >= kMaxWarnings) return;
  if (add(Severity::Warning, location, std::move(message))) all_.back().kindName = category;
}

void Diagnostics::note(Location location, std::string message) {
  if (!latestDropped_) all_.back().text += describe(sources_, Severity::Note, location, std::move(message)).text;
}

void Diagnostics::fatal(Location location, std::string message) {
  add(Severity::Error, location, std::move(message));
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
