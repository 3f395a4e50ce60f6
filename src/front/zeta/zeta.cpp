#include "front/zeta/zeta.h"

#include <fmt/core.h>

#include <algorithm>

#include "front/group_limits.h"
#include "front/zeta/checker.h"
#include "front/zeta/lower.h"
#include "support/encoding.h"
#include "support/refuse.h"

namespace wavelane::zeta {
namespace {

bool isEntryPoint(const Function& function) {
  return (function.isPublic || function.groupSize || function.name == "main") && !function.owner && !function.result &&
         function.generics.empty();
}

class ZetaModule : public front::Module {
 public:
  ZetaModule(std::string name, std::string text, const CompileOptions& options)
      : file_(sources_->addFile(std::move(name), decodeText(std::move(text)))),
        groupSize_(options.groupSize),
        source_(parseSource(file_, diagnostics_)),
        checker_(source_, diagnostics_) {
    for (const auto& [constant, value] : options.defines) redefine(constant, value);
    for (const auto& [constant, value] : options.specializations) {
      if (!redefine(constant, value)) refuse("{} has no constant '{}'", file_.name, constant);
    }
    checker_.checkAll();
    for (const Function& function : source_.functions) {
      if (isEntryPoint(function)) entryPoints_.emplace_back(function.name);
    }
  }

  const std::vector<std::string>& entryPoints() const override { return entryPoints_; }

  ir::Kernel lower(const std::string& entryPoint) override {
    const Function* function = checker_.findFunction(entryPoint);
    Diagnostics diagnostics(*sources_);
    if (function == nullptr || !isEntryPoint(*function))
      diagnostics.fatal(diag::InvalidEntryPoint, {}, fmt::format("there is no entry point '{}'", entryPoint));
    const std::optional<Size3> size = groupSize_ ? groupSize_ : checker_.groupSizeOf(*function);
    if (!size) {
      diagnostics.fatal(
          diag::GroupSize, function->location,
          fmt::format("'{}' needs a group size: write #[group_size(X, Y, Z)] before it, or pass --group-size X,Y,Z",
                      entryPoint));
    }
    front::checkGroupSize(*size, groupSize_ ? function->location : function->groupSize.location, diagnostics);
    diagnostics.throwIfErrors();
    ir::Kernel kernel = lowerEntryPoint(checker_.instanceOf(*function), *size, diagnostics);
    kernel.sources = sources_;
    front::measureGroupMemory(kernel, diagnostics);
    diagnostics.throwIfErrors();
    return kernel;
  }

  std::vector<Diagnostic> warnings() const override { return diagnostics_.all(); }
  std::vector<std::string> dependencies() const override { return {file_.name}; }

 private:
  /// Whether there is such a constant.
  bool redefine(const std::string& name, const std::string& value) {
    const auto global = std::ranges::find(source_.globals, name, &Expr::text);
    if (global == source_.globals.end() || global->kind != Kind::Const) return false;
    global->parts[1] = parseExpression(sources_->addFile("<command line>", value), diagnostics_);
    return true;
  }

  std::shared_ptr<SourceMap> sources_ = std::make_shared<SourceMap>();
  Diagnostics diagnostics_{*sources_};
  const SourceFile& file_;
  std::optional<Size3> groupSize_;
  Source source_;
  Checker checker_;
  std::vector<std::string> entryPoints_;
};

}  // namespace

std::unique_ptr<front::Module> load(std::string name, std::string text, const CompileOptions& options) {
  return std::make_unique<ZetaModule>(std::move(name), std::move(text), options);
}

}  // namespace wavelane::zeta
