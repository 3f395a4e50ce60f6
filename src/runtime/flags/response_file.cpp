// Response files: flags apart by white space or on lines of their own, quoted as on Windows, where they come from.
#include <cctype>
#include <sstream>

#include "runtime/flags/parse.h"
#include "runtime/source_file.h"
#include "support/encoding.h"
#include "support/refuse.h"

namespace wavelane::runtime {
namespace {

/// This also ends a file that names itself.
constexpr size_t kMaxFiles = 100;

/// Double quotes keep spaces in a word. A backslash is only special before a quote, so that paths need no escapes.
void splitLine(std::string_view line, const std::string& path, std::vector<std::string>& words) {
  bool inWord = false;
  bool inQuotes = false;
  for (size_t at = 0; at < line.size(); ++at) {
    if (!inQuotes && std::isspace(static_cast<unsigned char>(line[at])) != 0) {
      inWord = false;
      continue;
    }
    if (!inWord && line[at] == '#') return;
    if (!inWord) words.emplace_back();
    inWord = true;
    if (line.substr(at).starts_with("\\\"")) {
      words.back() += '"';
      ++at;
    } else if (line[at] == '"') {
      inQuotes = !inQuotes;
    } else {
      words.back() += line[at];
    }
  }
  if (inQuotes) refuse("{}: a quote is not closed in: {}", path, line);
}

void expand(const std::string& path, size_t& files, std::vector<std::string>& words) {
  if (++files > kMaxFiles) refuse("{}: response files name more than {} others, or themselves", path, kMaxFiles);
  std::vector<std::string> own;
  std::istringstream text(decodeText(readSource(path)));
  for (std::string line; std::getline(text, line);) splitLine(line, path, own);
  for (std::string& word : own) {
    if (word.starts_with('@')) {
      expand(word.substr(1), files, words);
    } else {
      words.push_back(std::move(word));
    }
  }
}

}  // namespace

std::vector<std::string> readResponseFile(const std::string& path) {
  std::vector<std::string> words;
  size_t files = 0;
  expand(path, files, words);
  return words;
}

}  // namespace wavelane::runtime
