#include "support/source.h"

#include <algorithm>

#include "wavelane/error.h"

namespace wavelane {
namespace {

constexpr uint32_t kExpansionBit = 1U << 31;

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

const Expansion* SourceMap::expansionAt(Location location) const {
  return (location.raw & kExpansionBit) != 0 ? &expansions_[location.raw & ~kExpansionBit] : nullptr;
}

Position SourceMap::position(Location location) const {
  while (const Expansion* expansion = expansionAt(location)) location = expansion->use;
  if (!location || location.raw >= next_) return {};
  const SourceFile& file = *std::prev(std::ranges::upper_bound(files_, location, {}, &SourceFile::start));
  const uint32_t offset = location.raw - file.start.raw;
  const auto line = std::prev(std::ranges::upper_bound(file.lineStarts, offset));
  const size_t end = std::next(line) != file.lineStarts.end() ? *std::next(line) : file.text.size();
  std::string_view text = std::string_view(file.text).substr(*line, end - *line);
  while (text.ends_with('\n') || text.ends_with('\r')) text.remove_suffix(1);
  return {&file, static_cast<uint32_t>(line - file.lineStarts.begin()) + 1, offset - *line + 1,
          text};
}

}  // namespace wavelane
