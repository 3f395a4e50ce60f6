#pragma once

#include <optional>
#include <string>
#include <vector>

#include "wavelane/compile_options.h"

namespace wavelane::hlsl {

struct IncludedFile {
  std::string path;
  std::string identity;  ///< The same however the file is reached.
};

/// Looks in the mapped prefixes, beside each of the including files, and in the include folders. As on Windows,
/// a backslash separates folders and letter case may be wrong.
std::optional<IncludedFile> findInclude(std::string name, const std::vector<std::string>& includers,
                                        const CompileOptions& options);

std::string fileIdentity(const std::string& path);

/// At most `limit` bytes of a file, or nothing if it cannot be read.
std::optional<std::string> readInclude(const std::string& path, size_t limit);

}  // namespace wavelane::hlsl
