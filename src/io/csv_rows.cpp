#include "io/csv_rows.h"

#include <algorithm>

#include "support/refuse.h"

namespace wavelane::io {
namespace {

constexpr std::string_view kCommentMark = "# ";

std::string_view withoutLastComments(std::string_view text) {
  for (;;) {
    text = text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
    const size_t lastLine = text.find_last_of("\r\n") + 1;
    if (!text.substr(lastLine).starts_with(kCommentMark)) return text;
    text = text.substr(0, lastLine);
  }
}

/// By the last line that is no comment, as the first may be a title. Where there are semicolons or tabs, a comma is a
/// decimal comma.
char guessSeparator(std::string_view text) {
  const std::string_view lines = withoutLastComments(text);
  std::string seen;
  bool quoted = false;
  for (auto c = lines.rbegin(); c != lines.rend() && (quoted || (*c != '\r' && *c != '\n')); ++c) {
    if (*c == '"') quoted = !quoted;
    if (!quoted) seen += *c;
  }
  std::ranges::reverse(seen);
  const auto has = [&](std::string_view part) { return seen.find(part) != std::string::npos; };
  if (has(";")) return ';';
  return has("\t") && !has(",\t") ? '\t' : ',';
}

}  // namespace

CsvRows::CsvRows(std::string_view text) : text_(text) {
  if (text.starts_with("sep=") && text.size() > 4) {
    separator_ = text[4];
    next();
  } else {
    separator_ = guessSeparator(text);
  }
}

size_t CsvRows::mostCells() const {
  return std::ranges::count(text_, separator_) +
         std::max(std::ranges::count(text_, '\n'), std::ranges::count(text_, '\r')) + 1;
}

bool CsvRows::accept(std::string_view start) {
  const bool found = text_.starts_with(start);
  if (found) text_.remove_prefix(start.size());
  return found;
}

void CsvRows::acceptLineEnd() {
  ++line_;
  // Python's csv module writes the first on Windows, unless it is told not to.
  for (const std::string_view end : {"\r\r\n", "\r\n", "\r", "\n"}) {
    if (accept(end)) return;
  }
}

std::string CsvRows::takeQuoted() {
  std::string text;
  for (;;) {
    const size_t end = text_.find('"');
    if (end == std::string_view::npos) refuse("line {} opens a quote that is never closed", line_);
    text += text_.substr(0, end);
    text_.remove_prefix(end + 1);
    if (!accept("\"")) break;
    text += '"';
  }
  line_ += std::ranges::count(text, '\n');
  return text;
}

/// A quote counts only at the start of a cell, and not in a comment, so that a stray one swallows no rows.
std::string CsvRows::takeCell(bool inComment) {
  while (separator_ != ' ' && text_.starts_with(' ')) text_.remove_prefix(1);
  std::string text;
  if (!inComment && accept("\"")) text = takeQuoted();
  const auto end = std::ranges::find_if(text_, [&](char c) { return c == separator_ || c == '\r' || c == '\n'; });
  text.append(text_.begin(), end);
  text_.remove_prefix(end - text_.begin());
  text.erase(text.find_last_not_of(" \t") + 1);
  text.erase(0, text.find_first_not_of(" \t"));
  return text;
}

std::optional<CsvRow> CsvRows::next() {
  if (text_.empty()) return std::nullopt;
  CsvRow row{.line = line_};
  const std::string_view start = text_;
  const bool isComment = accept(kCommentMark);
  do {
    row.cells.push_back(takeCell(isComment));
  } while (accept({&separator_, 1}));
  const std::string_view line = start.substr(0, start.size() - text_.size());
  acceptLineEnd();

  row.written = row.cells.size();
  while (!row.cells.empty() && row.cells.back().empty()) row.cells.pop_back();
  if (isComment) {
    row.kind = CsvRow::Kind::Comment;
  } else if (!row.cells.empty()) {
    row.kind = CsvRow::Kind::Cells;
    // A spreadsheet quotes a comment that has a separator in it.
    if (row.cells[0].starts_with(kCommentMark)) {
      row.kind = CsvRow::Kind::Comment;
      row.cells[0].erase(0, kCommentMark.size());
    }
  } else if (row.written > 1 || line.find('"') != std::string_view::npos) {
    row.kind = CsvRow::Kind::EmptyCells;
  }
  return row;
}

}  // namespace wavelane::io
