#pragma once

#include <map>
#include <unordered_map>
#include <vector>

#include "front/hlsl/tree/ast.h"
#include "front/hlsl/tree/patterns.h"

namespace wavelane::hlsl {

/// A template is kept as tokens, and parsed anew for each instance with its parameters bound in a scope.
struct Template {
  /// A Member defines a method or a static member of a struct template, outside that struct.
  enum class Kind : uint8_t { Function, Struct, Alias, Variable, Member };
  struct Parameter {
    Name* name = nullptr;
    const Token* type = nullptr;  ///< Null for a parameter that is a type or a template.
    const Token* fallback = nullptr;
    bool isTemplate = false;
  };

  Kind kind = Kind::Function;
  Token name;
  std::vector<Parameter> parameters;
  Scope* scope = nullptr;
  const Token* declaration = nullptr;  ///< What follows `template<...>`.
  /// The `(` of a function's parameters, or the `<` of the arguments of a specialisation or of a Member's struct.
  const Token* pattern = nullptr;
  std::optional<Patterns> patterns;   ///< What stands there.
  const Token* afterName = nullptr;   ///< Of a variable.
  const Template* promise = nullptr;  ///< An earlier declaration of a function.
  bool defined = false;
  bool isBufferPointer = false;
  std::optional<Failure> rejection;        ///< Why its signature last failed to parse.
  std::vector<Template*> specializations;  ///< The partial ones.
  std::map<TemplateArguments, Template*> fullSpecializations;
  std::vector<Template*> members;
  std::vector<Type*> promisedInstances;  ///< Named before the struct was defined.
  /// A struct's instances, each with the template or specialisation that it was made from.
  std::vector<std::pair<const Type*, Template*>> instances;
  std::map<TemplateArguments, Function*> functions;
  std::map<TemplateArguments, const Type*> types;
  std::map<TemplateArguments, Variable*> variables;

  /// Whether one of its parameters is among the tokens.
  bool isMentioned(const Token* first, const Token* end) const;
};

/// Of parameters, or of arguments.
template <class Items>
std::vector<const Type*> canonicalTypes(const Items& items) {
  std::vector<const Type*> types;
  for (const auto* item : items) types.push_back(item->type->canonical);
  return types;
}

/// The same, with null for each type that is not a struct.
template <class Items>
std::vector<const Type*> structsAmong(const Items& items) {
  std::vector<const Type*> types;
  for (const auto* item : items) types.push_back(item->type->isStruct() ? item->type->canonical : nullptr);
  return types;
}

/// All that one name means in one scope.
struct Symbol {
  Variable* variable = nullptr;
  Expr* constant = nullptr;     ///< An enumerator, or a template's argument.
  const Type* owner = nullptr;  ///< Of a field, which is number `field`, and perhaps number `bitField` in that.
  uint32_t field = 0;
  std::optional<uint32_t> bitField;
  const Type* type = nullptr;
  bool isConst = false;  ///< `type` is a template's argument, and was written with `const`.
  Template* typeTemplate = nullptr;
  Template* variableTemplate = nullptr;
  Scope* space = nullptr;
  std::vector<Function*> functions;
  std::map<std::vector<const Type*>, std::vector<Function*>> byParameters;  ///< The same, by canonicalTypes.
  std::map<std::vector<const Type*>, std::vector<Function*>> byStructs;     ///< And by structsAmong each arity's.
  std::vector<Template*> functionTemplates;

  bool leaked = false;  ///< `variable` is that of a `for` loop that has ended.
  Location hides;       ///< The declaration that the name would mean, had it not leaked.

  void add(Function* function);
  /// For `using`. Functions join the overloads that are here.
  void include(const Symbol& other);

  bool isValue() const { return variable != nullptr || constant != nullptr || owner != nullptr; }
  bool isCallable() const { return !functions.empty() || !functionTemplates.empty(); }
  bool isType() const { return type != nullptr || typeTemplate != nullptr; }
  bool isScope() const { return isType() || space != nullptr; }
  bool isAnything() const { return isValue() || isCallable() || isScope() || variableTemplate != nullptr; }
};

struct Scope {
  using Filter = bool (Symbol::*)() const;

  Scope* parent = nullptr;
  const Type* record = nullptr;  ///< The struct whose members these are.
  std::string prefix;            ///< Such as "Lighting::".
  std::vector<Scope*> imports;   ///< Base structs, and `using namespace`.
  std::unordered_map<const Name*, Symbol> symbols;
  bool holdsParameters = false;  ///< Those of a template.
  bool reached = false;          ///< By the search in progress.

  void import(Scope& other, Location location);
  /// Here or in the imports.
  Symbol* member(const Name* name, Filter filter = &Symbol::isAnything);
  /// Here or further out.
  Symbol* find(const Name* name, Filter filter = &Symbol::isAnything);
  /// For suggestions.
  std::vector<std::string> names(bool withParents) const;
};

}  // namespace wavelane::hlsl
