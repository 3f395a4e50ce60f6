// Tables of numbers in CSV. Titles, comments and a heading may come before the numbers. No line that could be data is
// passed over: where a line might be either, as an empty row might, the file is refused.
#include <algorithm>
#include <bit>
#include <charconv>
#include <iterator>
#include <numeric>
#include <optional>
#include <utility>
#include <variant>

#include "io/codecs.h"
#include "io/columns.h"
#include "io/csv_names.h"
#include "io/csv_rows.h"
#include "support/diagnostics.h"
#include "support/encoding.h"
#include "support/text.h"

namespace wavelane::io {
namespace {

using Names = std::vector<std::string>;
using Cell = std::variant<int64_t, uint64_t, double>;
using Kind = CsvRow::Kind;

std::optional<Cell> parseCell(std::string text, bool decimalCommas) {
  constexpr std::string_view kMinusSign = "\xE2\x88\x92";
  text = inLowerCase(text);
  if (decimalCommas) std::ranges::replace(text, ',', '.');
  for (size_t at = text.find(kMinusSign); at != std::string::npos; at = text.find(kMinusSign, at)) {
    text.replace(at, kMinusSign.size(), "-");
  }
  if (text == "true" || text == "false") return int64_t{text == "true"};
  if (text.starts_with('+') && !text.starts_with("+-")) text.erase(0, 1);
  if (text == "-0") return -0.0;
  if (text.starts_with("0x")) return parseAs<uint64_t>(text.substr(2), 16);
  if (const auto cell = parseAs<int64_t>(text)) return cell;
  if (const auto cell = parseAs<uint64_t>(text)) return cell;
  return parseAs<double>(text);
}

/// As spreadsheets, databases and data frames write a number that is missing, or that they failed to calculate.
bool isMissing(const std::string& cell) {
  constexpr std::string_view kWords[] = {"na",   "n/a",  "n.a.", "#n/a", "#na",     "#nv",      "<na>",
                                         "null", "none", "nil",  "\\n",  "missing", "undefined"};
  const bool isError =
      (cell.starts_with('#') && (cell.ends_with('!') || cell.ends_with('?'))) || cell.starts_with("Err:");
  return isError || std::ranges::count(kWords, inLowerCase(cell)) != 0;
}

/// Whether the cell is words, and not a number in some spelling such as "1 000", "$4", "2.5f" or "50 %".
bool isName(const std::string& cell) {
  constexpr size_t kWordLetters = 4;
  if (isMissing(cell) || parseCell(cell, true)) return false;
  const auto letter = std::ranges::find_if(cell, startsLetter);
  if (letter < std::ranges::find_if(cell, isDigit)) return true;
  return !std::ranges::search_n(cell, kWordLetters, true, {}, startsLetter).empty();
}

bool isMadeOfNames(const Names& cells) {
  const auto isNumber = [](const std::string& cell) { return parseCell(cell, true).has_value(); };
  return std::ranges::any_of(cells, isName) && std::ranges::none_of(cells, isNumber);
}

/// Whether the cells are 0, 1, 2 and so on, which is how data frames head columns that have no names.
bool countsFromZero(std::span<const std::string> cells) {
  for (size_t index = 0; index < cells.size(); ++index) {
    if (cells[index] != std::to_string(index)) return false;
  }
  return true;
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
  if (!huge) return Number::Int64;
  return negative ? Number::Float64 : Number::UInt64;
}

template <class T>
uint64_t bitsOf(T value, Number type) {
  if (!isFloat(type)) return static_cast<uint64_t>(value);
  const auto rounded = static_cast<double>(value);
  if constexpr (std::is_integral_v<T>) {
    if (static_cast<__int128>(rounded) != value) {
      refuse(
          "its columns mix types, so they are read as doubles, and none holds {}; use a .bin file, or write it with a "
          "decimal point to have it rounded",
          value);
    }
  }
  return std::bit_cast<uint64_t>(rounded);
}

bool isFraction(const Cell& cell) { return std::holds_alternative<double>(cell); }

/// The blank lines and the rows of empty cells since the last row that had something.
struct Gaps {
  void add(const CsvRow& row) {
    if (row.kind == Kind::Blank && blankLine == 0) blankLine = row.line;
    if (row.kind != Kind::EmptyCells) return;
    ++emptyRows;
    if (row.written >= fewestCells) return;
    fewestCells = row.written;
    emptyRow = row.line;
  }

  size_t blankLine = 0;  ///< The first, or 0.
  size_t emptyRows = 0;
  size_t fewestCells = SIZE_MAX;
  size_t emptyRow = 0;  ///< The line of the first that has so few.
};

class TableReader {
 public:
  explicit TableReader(std::string_view text) : rows_(text) {
    checkArrayBytes(static_cast<double>(rows_.mostCells() * sizeof(uint64_t)));
    takeHeading();
    if (!row_) throw InputError("it holds no numbers");
    width_ = heading_.empty() ? row_->cells.size() : heading_.size();
    // Data frames write their row numbers under no name.
    const size_t first = !heading_.empty() && heading_[0].empty() ? 1 : 0;
    columns_.resize(width_ - first);
    std::iota(columns_.begin(), columns_.end(), first);
  }

  void chooseByFields(std::span<const std::string> fields) {
    if (auto named = columnsByName(heading_, fields)) columns_ = std::move(*named);
  }

  void chooseByList(std::string_view list) {
    if (heading_.empty()) refuse("it has no header in which to find '{}'", list);
    columns_.clear();
    for (const std::string& name : splitAtCommas(list)) {
      const auto count = std::ranges::count(heading_, name);
      if (count == 0)
        refuse("it has no column '{}', only {:.400}{}", name, joined(heading_), suggestName(name, heading_));
      if (count > 1) refuse("it has {} columns called '{}'", count, name);
      columns_.push_back(std::ranges::find(heading_, name) - heading_.begin());
    }
  }

  Array read() {
    const std::vector<Cell> cells = takeCells();
    Array array{
        commonType(cells), {cells.size() / columns_.size(), columns_.size()}, Bytes(cells.size() * sizeof(uint64_t))};
    std::ranges::transform(cells, numbersIn<uint64_t>(array.bytes).begin(), [&](const Cell& cell) {
      return std::visit([&](auto value) { return bitsOf(value, array.type); }, cell);
    });
    if (heading_.empty()) return array;
    for (const size_t column : columns_) array.columns.push_back(heading_[column]);
    array.leftOut = otherColumns(heading_, columns_);
    return array;
  }

 private:
  /// Leaves `row_` at the first row of numbers. Comments and shorter titles may come before the heading, and NumPy
  /// writes the heading itself as a comment.
  void takeHeading() {
    Names comment;
    CsvRow headingRow;
    for (row_ = rows_.next(); row_; row_ = rows_.next()) {
      const Names& cells = row_->cells;
      if (row_->kind == Kind::Comment) {
        comment = cells;
      } else if (row_->kind != Kind::Cells) {
        gaps_.add(*row_);
      } else if (heading_.size() < cells.size() &&
                 (isMadeOfNames(cells) || (cells[0].empty() && countsFromZero(std::span(cells).subspan(1))))) {
        heading_ = cells;
        headingRow = *row_;
        gaps_ = {};
      } else {
        break;
      }
    }
    if (!heading_.empty()) refuseNumberWithWords(headingRow);
    const bool headingIsComment =
        row_ && heading_.empty() && comment.size() == row_->cells.size() && isMadeOfNames(comment);
    if (headingIsComment) heading_ = std::move(comment);
    if (heading_.empty()) gaps_.blankLine = 0;
  }

  /// pandas writes a row of NaN as empty cells, and a spreadsheet writes a missing number of a single column as a blank
  /// line. Rows of more empty cells than the table has columns, and other blank lines, only make space.
  void refuseGaps() {
    if (gaps_.blankLine != 0 && width_ == 1) refuseEmptyRow(gaps_.blankLine);
    if (gaps_.emptyRows != 0 && gaps_.fewestCells <= width_) refuseEmptyRow(gaps_.emptyRow);
    gaps_ = {};
  }

  /// A spreadsheet saves its unused rows after the table. Several are taken for that if the table has an integer, which
  /// no data frame writes in a column that has NaN.
  void refuseGapsAtEnd(std::span<const Cell> cells) {
    gaps_.blankLine = 0;
    if (gaps_.emptyRows < 2 || std::ranges::all_of(cells, isFraction)) refuseGaps();
  }

  [[noreturn]] static void refuseEmptyRow(size_t line) {
    refuse("line {} is an empty row; delete it, or write nan where a number is missing", line);
  }

  static void refuseNumberWithWords(const CsvRow& row) {
    Names worded;
    std::ranges::copy_if(row.cells, std::back_inserter(worded), isName);
    if (const std::string* cell = findNumberWithWords(worded, row.cells.size())) {
      refuse("line {}: '{}' could be a header or a number; write a plain number, or start the line with '# '", row.line,
             cell->substr(0, 40));
    }
  }

  std::vector<Cell> takeCells() {
    const CsvRow first = *row_;
    std::vector<Cell> cells;
    for (; row_; row_ = rows_.next()) {
      gaps_.add(*row_);
      if (row_->kind != Kind::Cells) continue;
      refuseGaps();
      if (row_->cells.size() > width_) refuseWidth();
      for (const size_t column : columns_) cells.push_back(number(column));
    }
    refuseGapsAtEnd(cells);
    if (heading_.empty()) refuseColumnNumbers(first, std::span(cells).subspan(width_));
    return cells;
  }

  /// "0,1,2" above nothing but fractions is more likely a data frame's heading than data.
  static void refuseColumnNumbers(const CsvRow& first, std::span<const Cell> rest) {
    constexpr size_t kEnoughFractions = 6;
    if (first.cells.size() < 2 || !countsFromZero(first.cells)) return;
    if (rest.size() < kEnoughFractions || !std::ranges::all_of(rest, isFraction)) return;
    refuse("line {} could be data or the numbers of the columns; delete it, or write its 0 as 0.0", first.line);
  }

  [[noreturn]] void refuseWidth() const {
    refuse("line {} has {} cells, but the first has {}{}", row_->line, row_->cells.size(), width_,
           width_ == 1 && !rows_.hasDecimalCommas() ? "; for decimal commas, start the file with the line sep=;" : "");
  }

  [[noreturn]] void refuseCell(size_t column, const std::string& text, std::string_view cause) const {
    refuse("line {}, column {}: '{}' {}", row_->line, column + 1, text.substr(0, 40), cause);
  }

  Cell number(size_t column) {
    if (column >= row_->written) refuseWidth();
    static const std::string kEmpty;
    const std::string& text = column < row_->cells.size() ? row_->cells[column] : kEmpty;
    const std::optional<Cell> cell = parseCell(text, rows_.hasDecimalCommas());
    if (!cell) {
      if (text.empty() || isMissing(text)) refuseCell(column, text, "is not a number; write nan where one is missing");
      if (!parseCell(text, true)) refuseCell(column, text, "is not a number");
      refuseCell(
          column, text,
          "is not a number; its comma could group thousands or mark decimals, so save the file with plain numbers");
    }
    // With both marks in one file, one of them may well group thousands.
    if (const size_t mark = text.find_first_of(".,"); mark != std::string::npos) {
      if (decimalMark_ != 0 && decimalMark_ != text[mark]) {
        refuseCell(column, text,
                   "has another decimal mark than the numbers before it; save them with no thousands separators");
      }
      decimalMark_ = text[mark];
    }
    return *cell;
  }

  CsvRows rows_;
  std::optional<CsvRow> row_;
  Names heading_;
  Gaps gaps_;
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

Array decodeCsv(Contents contents, std::span<const std::string> fields, std::string_view part) {
  const std::string text = decodeText(std::string(textOf(contents)));
  if (text.find('\0') != std::string::npos) throw InputError("it is not text; have the spreadsheet save it as CSV");
  TableReader reader(text);
  if (part.empty()) {
    reader.chooseByFields(fields);
  } else {
    reader.chooseByList(part);
  }
  return reader.read();
}

Bytes encodeCsv(const Array& array) {
  if (array.type == Number::Float16) return encodeCsv(convert(array, Number::Float32));
  std::string text;
  for (const std::string& name : array.columns) text += quoted(name) + ',';
  if (!text.empty()) text.back() = '\n';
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
