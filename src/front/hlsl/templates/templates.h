// The declarations of templates. Little is checked here: it finds the name and the extent of each, and files it where
// instances.h will look.
#pragma once

#include <deque>
#include <optional>
#include <unordered_set>
#include <vector>

#include "front/hlsl/templates/instances.h"

namespace wavelane::hlsl {

class Parser;

class Templates {
 public:
  Templates(Parser& parser, Cursor& in, Scopes& scopes, PatternReader& patterns, Instances& instances, Types& types)
      : parser_(parser), in_(in), scopes_(scopes), patterns_(patterns), instances_(instances), types_(types) {}

  /// Takes a declaration that starts with `template`.
  void declaration();
  /// Whether `template<>` has defined this method or static member of one instance. The general definition then yields.
  bool isSpecialized(const void* member) const { return specializedMembers_.contains(member); }

 private:
  /// The name in a template's declaration.
  struct Declarator {
    Token name;
    const Token* path = nullptr;       ///< The first token of `A<T>::B::name`.
    const Token* last = nullptr;       ///< Its last.
    const Token* arguments = nullptr;  ///< A `<` after that.
    const Token* end = nullptr;
    bool isFunction = false;
  };

  Template::Parameter templateParameter();
  std::vector<Template::Parameter> templateParameters();
  void explicitInstantiation();
  Declarator declarator();
  bool skipDefinition(bool isFunction);
  Template* ownerOf(Template& generic, const Declarator& declared);
  void addMember(Template& owner, Template& member);
  Scope* qualifierOf(const Declarator& declared);
  void aliasTemplate(Template& generic);
  void structTemplate(Template& generic);
  void addSpecialization(Template& primary, Template& specialization);
  void variableTemplate(Template& generic, const Declarator& declared);
  void functionTemplate(Template& generic, const Declarator& declared);
  Template** findPromise(std::vector<Template*>& overloads, Template& generic, bool isQualified);
  std::optional<TemplateArguments> argumentsThatGive(const Function& function, Template& generic,
                                                     const TemplateArguments& given);
  void specializeFunction(const Template& specialization);

  Parser& parser_;
  Cursor& in_;
  Scopes& scopes_;
  PatternReader& patterns_;
  Instances& instances_;
  Types& types_;
  std::deque<Template> all_;
  std::unordered_set<const void*> specializedMembers_;
};

}  // namespace wavelane::hlsl
