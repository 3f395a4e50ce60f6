// The syntax of Effects: techniques and their passes, state blocks, and annotations.
#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "front/hlsl/parse/cursor.h"
#include "front/hlsl/parse/scopes.h"

namespace wavelane::hlsl {

class Parser;

class EffectsReader {
 public:
  EffectsReader(Parser& parser, Cursor& in, Scopes& scopes, Checker& check, Program& program, Names& names,
                Diagnostics& diagnostics)
      : parser_(parser),
        in_(in),
        scopes_(scopes),
        check_(check),
        program_(program),
        names_(names),
        diagnostics_(diagnostics) {}

  /// Takes a technique or a group of them, and says whether one was next.
  bool declaration(const std::string& group = {});
  /// Passes over `<...>` after a name, if it is there.
  void annotations();
  /// Takes a state block, or an initialiser that is not an ordinary value, and says whether there was one.
  bool initializer(Variable& variable);
  void skipStateBlock();

 private:
  void technique(const std::string& group);
  void pass(TechniqueInfo& technique, size_t number);
  std::optional<EntryPoint> compiledShader();
  bool startsEffectValue() const;
  void samplerDefault(Variable& variable);
  Sampler samplerState();
  void samplerSetting(Sampler& sampler, bool& anisotropic);
  std::vector<float> floats(uint32_t count);

  Parser& parser_;
  Cursor& in_;
  Scopes& scopes_;
  Checker& check_;
  Program& program_;
  Names& names_;
  Diagnostics& diagnostics_;
  /// What each `ComputeShader` variable holds.
  std::unordered_map<const Variable*, std::optional<EntryPoint>> compiledShaders_;
};

}  // namespace wavelane::hlsl
