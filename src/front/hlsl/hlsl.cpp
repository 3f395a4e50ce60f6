#include "front/hlsl/hlsl.h"

#include <algorithm>
#include <map>
#include <unordered_set>

#include <unordered_map>
#include "front/hlsl/lower/entry.h"
#include "front/hlsl/parse/parser.h"
#include "front/hlsl/preprocess/preprocessor.h"
#include "front/hlsl/preprocess/unity.h"
#include "support/encoding.h"
#include "support/refuse.h"

namespace wavelane::hlsl {
namespace {

/// The source map has views of macros' names.
struct Texts {
  SourceMap sources;
  Names names;
};

/// The file, checked under one set of macros.
struct Unit {
  std::shared_ptr<Texts> texts = std::make_shared<Texts>();
  Diagnostics diagnostics{texts->sources};
  Program program;
  std::unordered_map<std::string_view, EntryPoint> entryPoints;  ///< Its passes and shaders.
};

class HlslModule final : public front::Module {
 public:
  HlslModule(std::string name, std::string text, const CompileOptions& options)
      : name_(std::move(name)), text_(decodeText(std::move(text))), options_(options) {
    if (text_.size() <= kMaxSourceBytes) unity_ = readUnityPragmas(name_, text_, options_);
    if (unity_.usesDxc && options_.profile.empty() && options_.hlslVersion == 0) options_.hlslVersion = 2018;
    dialect_ = chooseDialect(name_, options_);
    dialect_.writableGlobals |= !unity_.kernels.empty();
    first_ = &unit(unity_.kernels.empty() ? "" : unity_.kernels.front().macros);
    entryPoints_ = findEntryPoints();
    const std::vector<std::string>& known = first_->program.specializationNames;
    for (const auto& [key, value] : options_.specializations) {
      if (std::ranges::count(known, key) == 0) {
        refuse("{} has no specialisation constant '{}'{}", name_, key, suggestName(key, known));
      }
    }
  }

  const std::vector<std::string>& entryPoints() const override { return entryPoints_; }

  std::vector<TechniqueInfo> techniques() const override { return first_->program.techniques; }

  ir::Kernel lower(const std::string& entryPoint) override { return lower(entryPoint, false); }
  ir::Kernel lowerUnspecialized(const std::string& entryPoint) override { return lower(entryPoint, true); }

  ir::Kernel lower(const std::string& entryPoint, bool unspecialized) {
    const auto kernel = std::ranges::find(unity_.kernels, entryPoint, &UnityKernel::name);
    const bool isKernel = kernel != unity_.kernels.end();
    Unit& unit = isKernel ? this->unit(kernel->macros) : *first_;
    Diagnostics diagnostics(unit.texts->sources);
    try {
      EntryPoint entry =
          find(unit, entryPoint, isKernel ? kernel->function : entryPoint, isKernel ? kernel->location : Location());
      entry.unspecialized = unspecialized;
      ir::Kernel lowered = lowerEntryPoint(unit.program, entry, options_.strictFloats, diagnostics);
      lowered.sources = {unit.texts, &unit.texts->sources};
      return lowered;
    } catch (const Failure& failure) {
      failure.report(diagnostics);
      throw CompileError(diagnostics.all());
    } catch (const Excess& excess) {
      diagnostics.fatal(diag::Limit, excess.location, excess.message);
    }
  }

  std::vector<Diagnostic> warnings() const override {
    std::vector<Diagnostic> all;
    std::unordered_set<std::string_view> seen;
    for (const auto& [macros, unit] : units_) {
      for (const Diagnostic& warning : unit->diagnostics.all()) {
        if (seen.insert(warning.text).second) all.push_back(warning);
      }
    }
    return all;
  }

  std::vector<std::string> dependencies() const override {
    std::vector<std::string> paths = {name_};
    std::unordered_set<std::string_view> seen = {name_};
    for (const auto& [macros, unit] : units_) {
      for (const SourceFile& file : unit->texts->sources.files()) {
        if (file.includedFrom && seen.insert(file.name).second) paths.push_back(file.name);
      }
    }
    return paths;
  }

 private:
  std::vector<std::string> findEntryPoints() const {
    std::vector<std::string> names;
    for (const UnityKernel& kernel : unity_.kernels) names.push_back(kernel.name);
    if (!names.empty()) return names;
    std::unordered_set<std::string> seen;
    const auto add = [&](const std::string& name) {
      if (seen.insert(name).second) names.push_back(name);
    };
    for (const Function* shader : first_->program.shaders) add(shader->name);
    for (const EntryPoint& pass : first_->program.passes) add(pass.name);
    return names;
  }

  Unit& unit(const std::string& macros) {
    if (const auto known = units_.find(macros); known != units_.end()) return *known->second;
    units_.emplace(macros, checkWithEitherPasting(macros));
    return *units_.at(macros);
  }

  /// With no dialect given, a file that has errors as DXC pastes may be one for FXC.
  std::unique_ptr<Unit> checkWithEitherPasting(const std::string& macros) const {
    Pasting pasting{.expands = dialect_.fxc || options_.legacyMacroExpansion || !unity_.kernels.empty()};
    pasting.expandsBody = pasting.expands && unity_.kernels.empty();
    pasting.expandsPragmas = !dialect_.fxc;
    try {
      return check(macros, pasting);
    } catch (const CompileError& first) {
      if (dialect_.rule != Dialect::Rule::Either || pasting.expands || !pasting.mattered) throw;
      pasting.expands = true;
      pasting.expandsBody = true;
      try {
        return check(macros, pasting);
      } catch (const CompileError& second) {
        throw second.diagnostics().size() < first.diagnostics().size() ? second : first;
      }
    }
  }

  std::unique_ptr<Unit> check(const std::string& macros, Pasting& pasting) const {
    auto unit = std::make_unique<Unit>();
    auto& [sources, names] = *unit->texts;
    unit->program.dialect = dialect_;
    unit->program.types.bufferLayout = dialect_.layout;
    unit->program.keywords = unity_.keywords;
    const Tokens tokens =
        preprocess(sources.addFile(name_, text_), dialect_.predefinedMacros() + unity_.macros + macros, options_,
                   pasting, sources, names, unit->diagnostics);
    try {
      Parser(unit->program, names, unit->diagnostics, options_).parse(tokens);
    } catch (const Excess& excess) {
      unit->diagnostics.fatal(diag::Limit, excess.location, excess.message);
    }
    unit->diagnostics.throwIfErrors();
    for (Variable* uniform : unit->program.uniforms) {
      if (!unity_.kernels.empty() && uniform->type->isObject(kSampler) && !uniform->sampler)
        uniform->sampler = samplerFromName(uniform->name->text);
    }
    for (const EntryPoint& pass : unit->program.passes) unit->entryPoints.emplace(pass.name, pass);
    for (Function* shader : unit->program.shaders)
      unit->entryPoints.emplace(shader->name, EntryPoint{shader->name, shader});
    return unit;
  }

  EntryPoint find(Unit& unit, const std::string& name, const std::string& function, Location location) const {
    if (const auto known = unit.entryPoints.find(function); known != unit.entryPoints.end())
      return {name, known->second.function, known->second.arguments};
    Program& program = unit.program;
    const auto other = std::ranges::find(program.functions, function, &Function::name);
    if (other == program.functions.end())
      fail(diag::InvalidEntryPoint, location, "{} has no function '{}'{}", name_, function,
           location ? "" : suggestName(function, entryPoints()));
    return {name, &*other};
  }

  std::string name_;
  std::string text_;
  CompileOptions options_;
  Dialect dialect_;
  UnityFile unity_;
  std::map<std::string, std::unique_ptr<Unit>> units_;
  Unit* first_ = nullptr;
  std::vector<std::string> entryPoints_;
};

}  // namespace

std::unique_ptr<front::Module> load(std::string name, std::string text, const CompileOptions& options) {
  return std::make_unique<HlslModule>(std::move(name), std::move(text), options);
}

}  // namespace wavelane::hlsl
