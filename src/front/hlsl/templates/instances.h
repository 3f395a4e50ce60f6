// The instances of templates. Each is made by going back to the template's tokens, and parsing them in a scope where
// the parameters name the arguments. So a template is checked only when it is used, and only for those arguments.
#pragma once

#include <optional>

#include "front/hlsl/check/checker.h"
#include "front/hlsl/templates/pattern_reader.h"

namespace wavelane::hlsl {

class Parser;

/// Gives a function that was declared, and perhaps called, its definition.
void fulfil(Function& promised, const Function& definition);

class Instances final : public Instantiator {
 public:
  Instances(Parser& parser, Cursor& in, Scopes& scopes, Checker& check, PatternReader& patterns, Types& types,
            Names& names)
      : parser_(parser), in_(in), scopes_(scopes), check_(check), patterns_(patterns), types_(types), names_(names) {}

  /// A scope in which the parameters name the arguments, to which it adds the defaults.
  Scope* bind(const Template& generic, TemplateArguments& arguments, Location use);

  const Type* instantiateType(Template& generic, TemplateArguments arguments, Location use);
  /// Parses a struct's members. It stays incomplete, and must be tried again, while its template is only declared.
  void defineInstance(Type& instance, Location use);
  /// `source` is the template or specialisation that the instance was made from. The member may belong to another.
  void defineMember(Template& member, const Type& instance, Template& source);

  Variable* instantiateVariable(Template& generic, TemplateArguments arguments, Location use);

  /// A function whose body is still to be parsed.
  Function* templateSignature(const Template& generic, TemplateArguments arguments);
  /// The same from this one declaration, with its parameters already bound.
  Function* signatureIn(const Template& generic, Scope* scope);
  Function* instantiate(Template& generic, const TemplateArguments& given, const Exprs& arguments) override;
  bool isMoreSpecialized(Template& first, Template& second) override;
  void define(Function& function, Location use) override;

 private:
  /// A template or a specialisation, with its parameters bound.
  struct Choice {
    Template* generic;
    Scope* scope;
  };

  void countInstance(Location use);
  Symbol bindOne(const Template::Parameter& parameter, TemplateArgument& argument, Scope* scope, Location use);
  Scope* bindToMatch(Template& candidate, const Template& primary, const TemplateArguments& arguments, Location use);
  Choice chooseSpecialization(Choice primary, const TemplateArguments& arguments, Location use);
  std::optional<TemplateArguments> deduceCall(Template& generic, const TemplateArguments& given,
                                              const Exprs& arguments);

  Parser& parser_;
  Cursor& in_;
  Scopes& scopes_;
  Checker& check_;
  PatternReader& patterns_;
  Types& types_;
  Names& names_;
  size_t count_ = 0;
};

}  // namespace wavelane::hlsl
