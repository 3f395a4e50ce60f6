#include "front/hlsl/preprocess/includes.h"

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "support/text.h"

namespace wavelane::hlsl {

namespace fs = std::filesystem;

std::string IncludeFinder::spelling(const std::string& folder, const std::string& name) {
  std::error_code error;
  if (fs::exists(fs::path(folder) / name, error)) return name;
  const auto [listing, added] = listings_.try_emplace(folder);
  if (added) {
    for (const fs::directory_entry& entry : fs::directory_iterator(folder.empty() ? "." : folder, error)) {
      const std::string own = entry.path().filename().string();
      std::string& known = listing->second[inLowerCase(own)];
      if (known.empty() || own < known) known = own;
    }
  }
  const auto found = listing->second.find(inLowerCase(name));
  return found != listing->second.end() ? found->second : name;
}

std::optional<IncludedFile> IncludeFinder::findIn(const std::string& folder, const std::string& name) {
  fs::path path = folder;
  for (const fs::path& part : fs::path(name).lexically_normal()) path /= spelling(path.string(), part.string());
  std::error_code error;
  if (!fs::is_regular_file(path, error)) return std::nullopt;
  return IncludedFile{path.string(), fileIdentity(path.string())};
}

/// A package is in the project's `Packages`, in its cache under a version, or in a folder of its name above the shader.
std::optional<IncludedFile> IncludeFinder::findInUnityProject(const std::string& shader, const std::string& name) {
  const bool inPackage = name.starts_with("Packages/");
  if (!inPackage && !name.starts_with("Assets/")) return std::nullopt;
  const std::string rest = name.substr(name.find('/') + 1);
  const std::string package = rest.substr(0, rest.find('/'));
  std::error_code error;
  for (fs::path folder = fs::absolute(shader, error).lexically_normal(); folder.has_relative_path();) {
    folder = folder.parent_path();
    if (auto found = findIn(folder.string(), name)) return found;
    if (!inPackage) continue;
    if (auto found = findIn(folder.string(), rest)) return found;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder / "Library" / "PackageCache", error)) {
      if (entry.path().filename().string().starts_with(package + "@"))
        return findIn(entry.path().string(), "." + rest.substr(package.size()));
    }
  }
  return std::nullopt;
}

std::optional<IncludedFile> IncludeFinder::find(std::string name, const std::vector<std::string>& includers) {
  std::ranges::replace(name, '\\', '/');
  for (const auto& [prefix, folder] : options_.includePrefixes) {
    if (!name.starts_with(prefix)) continue;
    if (auto found = findIn(folder, fs::path(name.substr(prefix.size())).relative_path().string())) return found;
  }
  const std::string relative = fs::path(name).relative_path().string();
  for (const std::string& includer : includers) {
    if (auto found = findIn(fs::path(includer).parent_path().string(), relative)) return found;
  }
  for (const std::string& folder : options_.includeFolders) {
    if (auto found = findIn(folder, relative)) return found;
  }
  return fs::path(name).is_absolute() ? findIn({}, name) : findInUnityProject(includers.back(), name);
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
