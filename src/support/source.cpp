#include "support/source.h"

#include <algorithm>

#include "wavelane/error.h"

namespace wavelane {
namespace {

constexpr uint32_t kExpansionBit = 1U << 31;

template <class Files>
auto& fileAt(Files& files, Location location) {
  return *std::prev(std::ranges::upper_bound(files, location, {}, &SourceFile::start));
}

/// From 1, whatever `#line` says.
uint32_t lineAt(const SourceFile& file, Location location) {
  return std::ranges::upper_bound(file.lineStarts, location.raw - file.start.raw) - file.lineStarts.begin();
}

}  // namespace

const SourceFile& SourceMap::addFile(std::string name, std::string text, Location includedFrom) {
  if (text.size() >= kExpansionBit - next_) throw InputError(name + ": the sources exceed 2 GiB");
  SourceFile& file = files_.emplace_back(SourceFile{std::move(name), std::move(text), {next_}, includedFrom, {0}});
  for (size_t i = 0; i < file.text.size(); ++i) {
    const bool loneReturn = file.text[i] == '\r' && file.text[i + 1] != '\n';
    if (file.text[i] == '\n' || loneReturn) file.lineStarts.push_back(static_cast<uint32_t>(i + 1));
  }
  next_ += static_cast<uint32_t>(file.text.size()) + 1;
  return file;
}

Location SourceMap::addExpansion(const Expansion& expansion) {
  expansions_.push_back(expansion);
  return {kExpansionBit | static_cast<uint32_t>(expansions_.size() - 1)};
}

void SourceMap::renumber(Location location, uint32_t next, std::string_view name) {
  SourceFile& file = fileAt(files_, location);
  file.marks.push_back({lineAt(file, location), next, name});
}

const Expansion* SourceMap::expansionAt(Location location) const {
  return (location.raw & kExpansionBit) != 0 ? &expansions_[location.raw & ~kExpansionBit] : nullptr;
}

Position SourceMap::position(Location location) const {
  while (const Expansion* expansion = expansionAt(location)) location = expansion->use;
  if (!location || location.raw >= next_) return {};
  const SourceFile& file = fileAt(files_, location);
  const uint32_t line = lineAt(file, location);
  const uint32_t start = file.lineStarts[line - 1];
  const size_t end = line < file.lineStarts.size() ? file.lineStarts[line] : file.text.size();
  std::string_view text = std::string_view(file.text).substr(start, end - start);
  while (text.ends_with('\n') || text.ends_with('\r')) text.remove_suffix(1);
  const auto later = std::ranges::lower_bound(file.marks, line, {}, &LineMark::after);
  const LineMark mark = later != file.marks.begin() ? *std::prev(later) : LineMark{0, 1, file.name};
  return {&file, mark.name, mark.next + (line - mark.after - 1), location.raw - file.start.raw - start + 1, text};
}

}  // namespace wavelane
