#include "front/glsl/files.h"

#include <fmt/core.h>

#include "support/encoding.h"

namespace wavelane::glsl {
namespace {

constexpr size_t kMaxDepth = 64;
/// A file counts each time that it is included, and as no less than kLeastBytes, so repeats cannot take long.
constexpr size_t kMaxIncludedBytes = size_t{64} << 20;
constexpr size_t kLeastBytes = 1024;

}  // namespace

Files::Files(const std::string& name, std::string text, const CompileOptions& options) : finder_(options) {
  byIdentity_[hlsl::fileIdentity(name)] = &sources_.addFile(name, decodeText(std::move(text)));
}

Files::IncludeResult* Files::failure(std::string why) {
  latestFailure_ = std::move(why);
  return new IncludeResult("", latestFailure_.data(), latestFailure_.size(), nullptr);
}

Files::IncludeResult* Files::includeSystem(const char* name, const char* includer, size_t depth) {
  if (depth > kMaxDepth) return failure(fmt::format("includes may be nested {} deep", kMaxDepth));
  const std::optional<hlsl::IncludedFile> found = finder_.find(name, {includer, main().name});
  if (!found) return failure("cannot find the file");
  const SourceFile*& file = byIdentity_[found->identity];
  if (file == nullptr) {
    std::optional<std::string> text = hlsl::readInclude(found->path, kMaxIncludedBytes + 1);
    if (!text) return failure("cannot read the file");
    file = &sources_.addFile(found->path, decodeText(std::move(*text)));
  }
  includedBytes_ += std::max(file->text.size(), kLeastBytes);
  if (includedBytes_ > kMaxIncludedBytes)
    return failure(fmt::format("a shader may include {} MiB in all", kMaxIncludedBytes >> 20));
  return new IncludeResult(file->name, file->text.data(), file->text.size(), nullptr);
}

}  // namespace wavelane::glsl
