// CSV as spreadsheets save it: any of their separators, decimal commas, quotes, byte-order marks and line ends.
#include <algorithm>
#include <bit>
#include <cctype>
#include <charconv>
#include <optional>
#include <utility>
#include <variant>

#include "io/codecs.h"
#include "support/text.h"

namespace wavelane::io {
namespace {

using Row = std::vector<std::string>;
using Cell = std::variant<int64_t, uint64_t, double>;

/// Without its byte-order mark. Of UTF-16 only ASCII is kept, which is all that numbers need.
std::string plainText(std::string_view text) {
  if (text.starts_with("\xEF\xBB\xBF")) return std::string(text.substr(3));
  const bool bigEndian = text.starts_with("\xFE\xFF");
  if (!bigEndian && !text.starts_with("\xFF\xFE")) return std::string(text);
  std::string narrow;
  for (size_t at = 2; at + 1 < text.size(); at += 2) {
    const auto low = static_cast<unsigned char>(text[at + (bigEndian ? 1 : 0)]);
    narrow += text[at + (bigEndian ? 0 : 1)] == 0 && low < 0x80 ? static_cast<char>(low) : '?';
  }
  return narrow;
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
  /// Where there are semicolons or tabs, a comma is a decimal comma.
  char guessSeparator() const {
    std::string seen;
    bool quoted = false;
    for (const char c : text_.substr(std::min(text_.find_first_not_of(" \t\r\n"), text_.size()))) {
      if (c == '"') quoted = !quoted;
      if (!quoted && (c == '\r' || c == '\n')) break;
      if (!quoted) seen += c;
    }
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
  for (char& c : text) c = decimalCommas && c == ',' ? '.' : static_cast<char>(std::tolower(static_cast<uint8_t>(c)));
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

std::string quoted(const std::string& name) {
  if (name.find_first_of(",;\"\t\r\n") == std::string::npos) return name;
  std::string text = "\"";
  for (const char c : name) text.append(c == '"' ? 2 : 1, c);
  return text + '"';
}

}  // namespace

Array decodeCsv(Contents contents) {
  const std::string text = plainText(textOf(contents));
  RowReader reader(text);
  const auto parse = [&](const std::string& cell) { return parseCell(cell, reader.hasDecimalCommas()); };
  Array array;
  Row row = reader.next();
  const size_t width = row.size();
  if (std::ranges::none_of(row, [&](const std::string& cell) { return parse(cell).has_value(); })) {
    array.columns = std::exchange(row, reader.next());
  }

  std::vector<Cell> cells;
  for (; !row.empty(); row = reader.next()) {
    const auto fail = [&](const std::string& cause) {
      throw InputError("line " + std::to_string(reader.line()) + cause);
    };
    if (row.size() != width) {
      fail(" has " + std::to_string(row.size()) + " cells, but the first has " + std::to_string(width));
    }
    for (size_t column = 0; column < width; ++column) {
      const std::optional<Cell> cell = parse(row[column]);
      if (!cell)
        fail(", column " + std::to_string(column + 1) + ": '" + row[column].substr(0, 40) + "' is not a number");
      cells.push_back(*cell);
    }
  }
  if (cells.empty()) throw InputError("it holds no numbers");

  array.type = commonType(cells);
  array.shape = {cells.size() / width, width};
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
