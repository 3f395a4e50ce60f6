#include "front/hlsl/includes.h"

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "front/hlsl/lexer.h"

namespace wavelane::hlsl {
namespace {

namespace fs = std::filesystem;

fs::path entryIgnoringCase(const fs::path& folder, const fs::path& name) {
  std::error_code error;
  if (fs::exists(folder / name, error)) return folder / name;
  fs::path found;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder.empty() ? "." : folder, error)) {
    const fs::path candidate = entry.path().filename();
    if (equalIgnoringCase(candidate.string(), name.string()) && (found.empty() || candidate < found)) found = candidate;
  }
  return folder / (found.empty() ? name : found);
}

std::optional<IncludedFile> findIn(fs::path path, const fs::path& name) {
  for (const fs::path& part : name) path = entryIgnoringCase(path, part);
  std::error_code error;
  if (!fs::is_regular_file(path, error)) return std::nullopt;
  return IncludedFile{path.string(), fileIdentity(path.string())};
}

}  // namespace

std::optional<IncludedFile> findInclude(std::string name, const std::vector<std::string>& includers,
                                        const CompileOptions& options) {
  std::ranges::replace(name, '\\', '/');
  for (const auto& [prefix, folder] : options.includePrefixes) {
    if (!name.starts_with(prefix)) continue;
    if (auto found = findIn(folder, fs::path(name.substr(prefix.size())).relative_path())) return found;
  }
  const fs::path relative = fs::path(name).relative_path();
  for (const std::string& includer : includers) {
    if (auto found = findIn(fs::path(includer).parent_path(), relative)) return found;
  }
  for (const std::string& folder : options.includeFolders) {
    if (auto found = findIn(folder, relative)) return found;
  }
  return fs::path(name).is_absolute() ? findIn({}, name) : std::nullopt;
}

std::string fileIdentity(const std::string& path) {
  std::error_code error;
  return fs::weakly_canonical(path, error).string();
}

std::optional<std::string> readInclude(const std::string& path, size_t limit) {
  std::error_code error;
  const uintmax_t size = fs::file_size(path, error);
  if (error) return std::nullopt;
  std::string text(std::min<uintmax_t>(size, limit), '\0');
  if (!std::ifstream(path, std::ios::binary).read(text.data(), std::ssize(text))) return std::nullopt;
  return text;
}

}  // namespace wavelane::hlsl
