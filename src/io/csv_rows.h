// CSV text as rows of cells, with any of the separators, quotes and line ends that spreadsheets save.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace wavelane::io {

struct CsvRow {
  /// A line that starts with "# " is a Comment, and one of only separators or quotes has EmptyCells.
  enum class Kind : uint8_t { Cells, Comment, EmptyCells, Blank };

  Kind kind = Kind::Blank;
  size_t line = 0;
  std::vector<std::string> cells;  ///< Trimmed, and without the empty ones at the end.
  size_t written = 0;              ///< How many cells the line has, with those.
};

class CsvRows {
 public:
  /// The text must outlive it.
  explicit CsvRows(std::string_view text);

  bool hasDecimalCommas() const { return separator_ != ','; }
  /// An upper bound on the cells that are left.
  size_t mostCells() const;
  std::optional<CsvRow> next();

 private:
  bool accept(std::string_view start);
  void acceptLineEnd();
  std::string takeQuoted();
  std::string takeCell(bool inComment);

  std::string_view text_;
  char separator_ = ',';
  size_t line_ = 1;
};

}  // namespace wavelane::io
