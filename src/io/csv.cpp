// CSV as spreadsheets save it: any of their separators, decimal commas, quotes, byte-order marks and line ends.
#include <algorithm>
#include <bit>
#include <charconv>
#include <numeric>
#include <optional>
#include <utility>
#include <variant>

#include "io/codecs.h"
#include "io/columns.h"
#include "support/encoding.h"
#include "support/text.h"

namespace wavelane::io {
namespace {

using Row = std::vector<std::string>;
using Cell = std::variant<int64_t, uint64_t, double>;

constexpr std::string_view kCommentMark = "# ";

std::string_view withoutLastComments(std::string_view text) {
  for (;;) {
    text = text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
    const size_t lastLine = text.find_last_of("\r\n") + 1;
    if (!text.substr(lastLine).starts_with(kCommentMark)) return text;
    text = text.substr(0, lastLine);
  }
}

class RowReader {
 public:
  explicit RowReader(std::string_view text) : text_(text) {
    if (text.starts_with("sep=") && text.size() > 4) {
      separator_ = text[4];
      next();
    } else {
      separator_ = guessSeparator();
    }
  }

  size_t line() const { return line_; }
  bool hasDecimalCommas() const { return separator_ != ','; }
  /// An upper bound on the cells that are left.
  size_t mostCells() const { return std::ranges::count(text_, separator_) + std::ranges::count(text_, '\n') + 1; }

  /// The next row that is not blank, without its empty cells at the end; an empty one when the text is over.
  Row next() {
    Row row;
    while (row.empty() && !text_.empty()) {
      ++line_;
      do row.push_back(cell());
      while (accept(separator_));
      accept('\r');
      accept('\n');
      while (!row.empty() && row.back().empty()) row.pop_back();
    }
    return row;
  }

 private:
  /// By the last line that is no comment, as the first may be a title. Where there are semicolons or tabs, a comma is a
  /// decimal comma.
  char guessSeparator() const {
    const std::string_view lines = withoutLastComments(text_);
    std::string seen;
    bool quoted = false;
    for (auto c = lines.rbegin(); c != lines.rend() && (quoted || (*c != '\r' && *c != '\n')); ++c) {
      if (*c == '"') quoted = !quoted;
      if (!quoted) seen += *c;
    }
    std::ranges::reverse(seen);
    const auto has = [&](std::string_view part) { return seen.find(part) != std::string::npos; };
    return has(";") ? ';' : has("\t") && !has(",\t") ? '\t' : ',';
  }

  bool accept(char c) {
    const bool found = text_.starts_with(c);
    if (found) text_.remove_prefix(1);
    return found;
  }

  std::string cell() {
    std::string text;
    for (bool quoted = false; !text_.empty(); text_.remove_prefix(1)) {
      const char c = text_.front();
      if (!quoted && (c == separator_ || c == '\r' || c == '\n')) break;
      if (c == '"' && quoted && text_.starts_with("\"\"")) {
        text += c;
        text_.remove_prefix(1);
      } else if (c == '"') {
        quoted = !quoted;
      } else {
        text += c;
      }
    }
    text.erase(text.find_last_not_of(" \t") + 1);
    return text.erase(0, text.find_first_not_of(" \t"));
  }

  std::string_view text_;
  char separator_ = ',';
  size_t line_ = 0;
};

std::optional<Cell> parseCell(std::string text, bool decimalCommas) {
  text = inLowerCase(text);
  if (decimalCommas) std::ranges::replace(text, ',', '.');
  if (text == "true" || text == "false") return int64_t{text == "true"};
  if (text.starts_with('+')) text.erase(0, 1);
  if (text == "-0") return -0.0;
  if (text.starts_with("0x")) return parseAs<uint64_t>(text.substr(2), 16);
  if (const auto cell = parseAs<int64_t>(text)) return cell;
  if (const auto cell = parseAs<uint64_t>(text)) return cell;
  return parseAs<double>(text);
}

/// The narrowest of Int64, UInt64 and Float64 that holds every cell.
Number commonType(const std::vector<Cell>& cells) {
  bool negative = false;
  bool huge = false;
  for (const Cell& cell : cells) {
    if (std::holds_alternative<double>(cell)) return Number::Float64;
    negative |= std::holds_alternative<int64_t>(cell) && std::get<int64_t>(cell) < 0;
    huge |= std::holds_alternative<uint64_t>(cell) && std::get<uint64_t>(cell) > INT64_MAX;
  }
  return !huge ? Number::Int64 : negative ? Number::Float64 : Number::UInt64;
}

class TableReader {
 public:
  TableReader(std::string_view text, std::span<const std::string> fields) : rows_(text), row_(rows_.next()) {
    checkArrayBytes(static_cast<double>(rows_.mostCells() * sizeof(uint64_t)));
    const Row heading = takeHeading();
    width_ = heading.empty() ? row_.size() : heading.size();
    // Data frames write their row numbers under no name.
    const size_t first = !heading.empty() && heading[0].empty() ? 1 : 0;
    columns_.resize(width_ - first);
    std::iota(columns_.begin(), columns_.end(), first);
    if (auto named = columnsByName(heading, fields)) columns_ = std::move(*named);
  }

  size_t width() const { return columns_.size(); }

  std::vector<Cell> cells() {
    std::vector<Cell> cells;
    for (; !row_.empty(); row_ = rows_.next()) {
      if (isComment(row_)) continue;
      if (row_.size() > width_) refuseWidth();
      for (const size_t column : columns_) cells.push_back(number(column));
    }
    return cells;
  }

 private:
  /// A row of missing numbers, as spreadsheets and data frames write them, is no heading.
  bool isText(const Row& row) const {
    const auto isMissing = [](const std::string& cell) { return cell == "NA" || cell == "N/A" || cell == "#N/A"; };
    return !std::ranges::all_of(row, isMissing) && std::ranges::none_of(row, [&](const std::string& cell) {
      return parseCell(cell, rows_.hasDecimalCommas()).has_value();
    });
  }

  static bool isComment(const Row& row) { return !row.empty() && row[0].starts_with(kCommentMark); }

  /// Comments and shorter titles may come before it. NumPy writes the heading itself as a comment.
  Row takeHeading() {
    Row heading;
    while (isComment(row_) || (isText(row_) && (isComment(heading) || heading.size() < row_.size()))) {
      Row row = std::exchange(row_, rows_.next());
      if (!isComment(row) || heading.empty() || isComment(heading)) heading = std::move(row);
    }
    if (!isComment(heading)) return heading;
    heading[0].erase(0, kCommentMark.size());
    return heading.size() == row_.size() ? heading : Row();
  }

  [[noreturn]] void refuseWidth() const {
    refuse("line {} has {} cells, but the first has {}{}", rows_.line(), row_.size(), width_,
           width_ == 1 && !rows_.hasDecimalCommas() ? "; for decimal commas, start the file with the line sep=;" : "");
  }

  Cell number(size_t column) {
    if (column >= row_.size()) refuseWidth();
    const std::string& text = row_[column];
    const std::optional<Cell> cell = parseCell(text, rows_.hasDecimalCommas());
    if (!cell) {
      const bool hasComma = parseCell(text, true).has_value();
      refuse("line {}, column {}: '{}' is not a number{}", rows_.line(), column + 1, text.substr(0, 40),
             hasComma ? "; its comma could group thousands or mark decimals, so save the file with plain numbers" : "");
    }
    // With both marks in one file, one of them may well group thousands.
    const size_t mark = text.find_first_of(".,");
    if (mark != std::string::npos && std::exchange(decimalMark_, text[mark]) == (text[mark] == '.' ? ',' : '.')) {
      refuse(
          "line {}, column {}: '{}' has another decimal mark than the numbers before it; save them with no thousands "
          "separators",
          rows_.line(), column + 1, text.substr(0, 40));
    }
    return *cell;
  }

  RowReader rows_;
  Row row_;
  size_t width_ = 0;
  std::vector<size_t> columns_;  ///< Those that are read, in the order of the result.
  char decimalMark_ = 0;
};

std::string quoted(const std::string& name) {
  if (name.find_first_of(",;\"\t\r\n") == std::string::npos) return name;
  std::string text = "\"";
  for (const char c : name) text.append(c == '"' ? 2 : 1, c);
  return text + '"';
}

}  // namespace

Array decodeCsv(Contents contents, std::span<const std::string> fields) {
  const std::string text = decodeText(std::string(textOf(contents)));
  if (text.find('\0') != std::string::npos) throw InputError("it is not text; have the spreadsheet save it as CSV");
  TableReader reader(text, fields);
  const std::vector<Cell> cells = reader.cells();
  if (cells.empty()) throw InputError("it holds no numbers");

  Array array{commonType(cells), {cells.size() / reader.width(), reader.width()}};
  array.bytes.resize(cells.size() * sizeof(uint64_t));
  std::ranges::transform(cells, numbersIn<uint64_t>(array.bytes).begin(), [&](const Cell& cell) {
    return std::visit(
        [&](auto value) { return isFloat(array.type) ? std::bit_cast<uint64_t>(double(value)) : uint64_t(value); },
        cell);
  });
  return array;
}

Bytes encodeCsv(const Array& array) {
  if (array.type == Number::Float16) return encodeCsv(convert(array, Number::Float32));
  std::string text;
  for (const std::string& name : array.columns) text += quoted(name) + (&name == &array.columns.back() ? '\n' : ',');
  const size_t width = array.shape.size() > 1 ? array.shape.back() : 1;
  withType(array.type, [&]<class T>(T) {
    if constexpr (!std::is_same_v<T, _Float16>) {
      size_t column = 0;
      for (const T value : numbersIn<T>(array.bytes)) {
        char digits[32];
        text.append(digits, std::to_chars(digits, std::end(digits), value).ptr);
        text += ++column % width == 0 ? '\n' : ',';
      }
    }
  });
  Bytes file;
  append(file, text.data(), text.size());
  return file;
}

}  // namespace wavelane::io
