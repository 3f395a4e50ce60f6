// Source text, and four-byte locations in it that remember includes and macro expansions.
#pragma once

#include <compare>
#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

namespace wavelane {

/// A position in a SourceMap. The bytes of one file have consecutive locations; 0 is nowhere.
struct Location {
  uint32_t raw = 0;

  explicit operator bool() const { return raw != 0; }
  Location operator+(size_t bytes) const { return {raw + static_cast<uint32_t>(bytes)}; }
  auto operator<=>(const Location&) const = default;
};

/// What a `#line` says of the lines after it.
struct LineMark {
  uint32_t after = 0;  ///< The directive's own line in the file.
  uint32_t next = 0;
  std::string_view name;
};

struct SourceFile {
  std::string name;
  std::string text;
  Location start;
  Location includedFrom;
  std::vector<uint32_t> lineStarts;
  std::vector<LineMark> marks;
};

/// One token that a macro produced.
struct Expansion {
  Location spelling;  ///< In the macro's definition.
  Location use;       ///< Where the macro was invoked, perhaps inside another expansion.
  std::string_view macro;
};

struct Position {
  const SourceFile* file = nullptr;
  std::string_view name;  ///< Like `line`, it follows any `#line`.
  uint32_t line = 0;
  uint32_t column = 0;  ///< In bytes, from 1.
  std::string_view lineText;
};

class SourceMap {
 public:
  /// The file lives as long as the map, so views of its text stay valid.
  const SourceFile& addFile(std::string name, std::string text, Location includedFrom = {});
  Location addExpansion(const Expansion& expansion);
  /// The line after that of `location` is now line `next` of `name`, which must outlive the map. Calls for one file
  /// come in its order.
  void renumber(Location location, uint32_t next, std::string_view name);

  const Expansion* expansionAt(Location location) const;
  /// Where the user sees it: for a macro's token, the outermost invocation.
  Position position(Location location) const;
  const std::deque<SourceFile>& files() const { return files_; }

 private:
  std::deque<SourceFile> files_;
  std::vector<Expansion> expansions_;
  uint32_t next_ = 1;
};

}  // namespace wavelane
