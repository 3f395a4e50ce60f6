#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "wavelane/compile_options.h"

namespace wavelane::hlsl {

struct IncludedFile {
  std::string path;
  std::string identity;  ///< The same however the file is reached.
};

/// Looks in the mapped prefixes, beside each of the including files, in the include folders, and in the Unity project
/// around the shader. As on Windows, a backslash separates folders, letter case may be wrong, and `..` may follow a
/// folder that does not exist.
class IncludeFinder {
 public:
  explicit IncludeFinder(const CompileOptions& options) : options_(options) {}

  std::optional<IncludedFile> find(std::string name, const std::vector<std::string>& includers);

 private:
  std::optional<IncludedFile> findIn(const std::string& folder, const std::string& name);
  std::optional<IncludedFile> findInUnityProject(const std::string& shader, const std::string& name);
  /// The folder's own spelling of a name.
  std::string spelling(const std::string& folder, const std::string& name);

  const CompileOptions& options_;
  /// The entries of each folder that was listed, by their names in lower case.
  std::unordered_map<std::string, std::unordered_map<std::string, std::string>> listings_;
};

std::string fileIdentity(const std::string& path);

/// At most `limit` bytes of a file, or nothing if it cannot be read.
std::optional<std::string> readInclude(const std::string& path, size_t limit);

}  // namespace wavelane::hlsl
