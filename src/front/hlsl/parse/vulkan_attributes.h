// DXC's `[[vk::...]]` attributes. Each is obeyed, or refused where the entry point reaches it, or belongs to another
// stage. One that is unknown or in the wrong place gets a message.
#pragma once

#include <cstdint>
#include <string>

#include "front/hlsl/parse/cursor.h"
#include "front/hlsl/parse/scopes.h"
#include "front/hlsl/parse/specifiers.h"
#include "wavelane/compile_options.h"

namespace wavelane::hlsl {

class Parser;

class VulkanAttributes {
 public:
  VulkanAttributes(Parser& parser, Cursor& in, Scopes& scopes, Checker& check, Program& program, Names& names,
                   Diagnostics& diagnostics, const CompileOptions& options)
      : parser_(parser),
        in_(in),
        scopes_(scopes),
        check_(check),
        program_(program),
        names_(names),
        diagnostics_(diagnostics),
        options_(options) {}

  void apply(const Attributes& attributes, ConstantBuffer& buffer);
  void apply(const Attributes& attributes, Variable& variable);
  void apply(const Attributes& attributes, Field& field);
  void apply(const Attributes& attributes, Function& function);
  void applyToParameter(const Attributes& attributes, Variable& parameter);
  /// A specialisation constant is a static constant. One that the options give a value to is nothing more.
  void specialize(Variable& variable);

 private:
  Attributes fittingOf(const Attributes& attributes, uint32_t subjects);
  std::string attributeText(const Attribute& attribute);
  void applyToPlacement(const Attribute& attribute, Placement& placement);
  Token builtinSemantic(const Attribute& attribute);

  Parser& parser_;
  Cursor& in_;
  Scopes& scopes_;
  Checker& check_;
  Program& program_;
  Names& names_;
  Diagnostics& diagnostics_;
  const CompileOptions& options_;
};

}  // namespace wavelane::hlsl
