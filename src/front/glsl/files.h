#pragma once

#include <glslang/Public/ShaderLang.h>

#include <map>
#include <string>

#include "front/hlsl/preprocess/includes.h"
#include "support/source.h"

namespace wavelane::glsl {

/// A shader's file, and those that it includes. They are found as HLSL's are, and each is read once.
class Files : public glslang::TShader::Includer {
 public:
  Files(const std::string& name, std::string text, const CompileOptions& options);

  const SourceMap& sources() const { return sources_; }
  const SourceFile& main() const { return sources_.files().front(); }

  /// glslang also asks this one for a name in quotes, as there is no includeLocal. A result with no name holds an
  /// error.
  IncludeResult* includeSystem(const char* name, const char* includer, size_t depth) override;
  void releaseInclude(IncludeResult* result) override { delete result; }

 private:
  IncludeResult* failure(std::string why);

  hlsl::IncludeFinder finder_;
  SourceMap sources_;
  std::map<std::string, const SourceFile*> byIdentity_;
  size_t includedBytes_ = 0;
  std::string latestFailure_;
};

}  // namespace wavelane::glsl
