// Parses tokens into a checked Program, in one pass. A method's body is parsed when its struct is complete, and a
// template when it is used, by going back to their tokens.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <unordered_map>
#include <unordered_set>

#include "front/hlsl/bounds.h"
#include "front/hlsl/checker.h"
#include "wavelane/compile_options.h"

namespace wavelane::hlsl {

class Parser final : Instantiator {
 public:
  Parser(Program& program, Names& names, Diagnostics& diagnostics, const CompileOptions& options);

  /// Reports errors, and goes on after each.
  void parse(const Tokens& tokens);

 private:
  /// Where the parser is, and in what.
  struct State {
    const Token* at = nullptr;
    Scope* scope = nullptr;
    Function* function = nullptr;
    Stmt* loop = nullptr;
    const ConstantBuffer* buffer = nullptr;
    bool breakable = false;
    bool inAngles = false;  ///< `>` ends the expression.
    bool inTemplate = false;
    Location instantiatedAt;
  };
  /// Changes the state while it lives. It puts all of it back, but for the position where `advances` is set.
  class Excursion {
   public:
    Excursion(Parser& parser, State state, bool advances = false);
    Excursion(const Excursion&) = delete;
    ~Excursion();

   private:
    Parser& parser_;
    State outer_;
    bool advances_;
  };
  struct Attribute {
    std::string name;  ///< In lower case.
    Location location;
    const Token* arguments = nullptr;
  };
  using Attributes = std::vector<Attribute>;
  struct Specifiers {
    Attributes attributes;
    const Type* type = nullptr;
    MatrixOrder order = MatrixOrder::Unstated;
    bool isStatic = false;
    bool isConst = false;
    bool isConstexpr = false;
    bool isTypedef = false;
    bool isAuto = false;  ///< `type` is then void.
    bool groupShared = false;
    bool uniform = false;
    bool in = false;
    bool out = false;
    bool precise = false;
    bool coherent = false;
    bool normalized = false;  ///< `unorm` or `snorm`.
  };
  /// A name, perhaps after `A::B::`.
  struct Path {
    Token name;
    Scope* qualifier = nullptr;
  };
  struct Suffixes {
    Token semantic;
    Placement placement;
    Location packOffset;
  };
  /// The name in a template's declaration.
  struct Declarator {
    Token name;
    const Token* path = nullptr;       ///< The first token of `A<T>::B::name`.
    const Token* last = nullptr;       ///< Its last.
    const Token* arguments = nullptr;  ///< A `<` after that.
    const Token* end = nullptr;
    bool isFunction = false;
  };
  /// A template or a specialisation, with its parameters bound.
  struct Choice {
    Template* generic;
    Scope* scope;
  };

  // parser.cpp: tokens, scopes and recovery
  static bool isReserved(const Token& token);
  const Token& peek(size_t ahead = 0) const;
  const Token& take();
  bool accept(std::string_view text);
  const Token& expect(std::string_view text);
  const Token& expectName(std::string_view what);
  [[noreturn]] void unexpected(std::string_view wanted) const;
  void skipBrackets();
  /// Tokens that are in no file, all at one location.
  const Token* tokensOf(std::string text, Location location);
  void skipUntil(std::string_view stops);
  Depth nest();
  Scope* newScope(Scope* parent, std::string prefix = {});
  Excursion enter(Scope* scope);
  Excursion visit(const Token* at, Scope* scope);
  Symbol* lookUp(const Path& path, Scope::Filter filter);
  Symbol& declare(const Token& name, Scope::Filter clashes);
  void recovering(const std::function<void()>& parse);
  void skipStatement();

  // parse_builtins.cpp
  void provideBuiltin(const Token& name);
  const Type* builtinTemplate(const Token& name);
  const Type* objectType(const ObjectInfo& object, const TemplateArguments& arguments, const Token& name);
  void refuseOtherStages(const Path& path);
  [[noreturn]] void undeclared(const Path& path, std::string_view what);

  // parse_types.cpp
  Attributes attributes();
  std::vector<uint32_t> attributeNumbers(const Attribute& attribute, size_t least, size_t most);
  bool qualifier(Specifiers& specifiers);
  Specifiers specifiers();
  const Type* qualified(const Type* type, const Specifiers& specifiers);
  const Type* stored(const Type* type);
  Path path();
  const Type* namedType(const Path& path);
  bool startsDecltype() const;
  const Type* declaredType();
  const Type* tryBareType();
  const Type* tryType();
  const Type* type();
  const Type* dimensions(const Type* element);
  TemplateArguments templateArguments();
  Template* tryTemplateName();
  TemplateArgument templateArgument();

  // parse_records.cpp
  bool startsRecord() const;
  const Type* record();
  const Type* promisedRecord();
  void recordBody(Type& type, Scope* parent);
  void inherit(Type& type);
  void field(Type& type, const Specifiers& specifiers);
  void bitField(Type& type, const Token* name, const Type* declared);
  const Type* enumeration();

  // parse_declarations.cpp
  void declarationsUntil(std::string_view end);
  void declaration();
  bool typeDeclaration();
  void nameSpace();
  void usingDeclaration();
  void staticAssertion();
  void constantBuffer(const Attributes& attributes);
  const Type* aliased(const Type* type);
  void aliases(const Specifiers& specifiers);
  void variables(const Specifiers& specifiers, std::vector<Stmt*>* stmts);
  Variable* variable(const Specifiers& specifiers);
  Variable* variable(const Specifiers& specifiers, const Path& name);
  void checkQualifiers(const Specifiers& specifiers, const Token& name) const;
  Variable* staticMember(const Path& name);
  Expr* deducingValue(const Token& name);
  void chooseStorage(Variable& variable, const Specifiers& specifiers);
  void initializer(Variable& variable);
  Expr* initialValue(const Type* type);
  void listItems(Exprs& items);

  // parse_vulkan.cpp
  Attributes vulkanAttributesFor(const Attributes& attributes, uint32_t subjects);
  std::string attributeText(const Attribute& attribute);
  void applyVulkanAttribute(const Attribute& attribute, Placement& placement);
  void applyVulkanAttributes(const Attributes& attributes, ConstantBuffer& buffer);
  void applyVulkanAttributes(const Attributes& attributes, Variable& variable);
  void applyVulkanAttributes(const Attributes& attributes, Field& field);
  void applyVulkanAttributes(const Attributes& attributes, Function& function);
  void applyVulkanParameterAttributes(const Attributes& attributes, Variable& parameter);
  Token builtinSemantic(const Attribute& attribute);
  void specialize(Variable& variable);

  // parse_functions.cpp
  bool startsFunction();
  void function(const Specifiers& specifiers);
  Path functionName();
  Function* signature(const Specifiers& specifiers, const Path& name);
  Variable* parameter();
  Expr* defaultArgument(const Type* type);
  void groupSize(Function& function, const Attribute& attribute);
  void functionAttributes(Function& function, const Attributes& attributes);
  Function* merge(Symbol& symbol, Function* function);
  void checkDefaults(const Function& function) const;
  void body(Function& function, Location use);

  // parse_templates.cpp
  Template::Parameter templateParameter();
  std::vector<Template::Parameter> templateParameters();
  void templateDeclaration();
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
  Function* templateSignature(const Template& generic, TemplateArguments arguments);
  Function* signatureIn(const Template& generic, Scope* scope);
  std::optional<TemplateArguments> argumentsThatGive(const Function& function, Template& generic,
                                                     const TemplateArguments& given);
  void specializeFunction(const Template& specialization);

  // parse_patterns.cpp
  void skipTemplateArgument();
  void skipTemplateArguments();
  void skipTypeName();
  Path templateName();
  Pattern knownPattern(const Token* first, bool mayBeValue);
  Pattern dependentPattern(const Template& generic, const Token* end);
  Pattern typePattern(const Template& generic);
  Pattern arrayPattern(const Template& generic, Pattern element);
  Pattern argumentPattern(const Template& generic);
  Patterns argumentPatterns(const Template& generic);
  Patterns parameterPatterns(const Template& generic);
  const Patterns& patternsOf(Template& generic);
  bool covers(Template& general, Template& specific);
  bool isMoreSpecialized(Template& first, Template& second) override;
  bool haveSamePatterns(Template& first, Template& second);

  // parse_instances.cpp
  void countInstance(Location use);
  Symbol bindOne(const Template::Parameter& parameter, TemplateArgument& argument, Scope* scope, Location use);
  Scope* bind(const Template& generic, TemplateArguments& arguments, Location use);
  Scope* memberScope(Scope* qualifier);
  Scope* bindToMatch(Template& candidate, const Template& primary, const TemplateArguments& arguments, Location use);
  Choice chooseSpecialization(Choice primary, const TemplateArguments& arguments, Location use);
  Variable* instantiateVariable(Template& generic, TemplateArguments arguments, Location use);
  const Type* instantiateType(Template& generic, TemplateArguments arguments, Location use);
  void defineInstance(Type& instance, Location use);
  void defineMember(Template& member, const Type& instance, Template& source);
  std::optional<TemplateArguments> deduceCall(Template& generic, const TemplateArguments& given,
                                              const Exprs& arguments);
  Function* instantiate(Template& generic, const TemplateArguments& given, const Exprs& arguments) override;
  void define(Function& function, Location use) override;

  // parse_registers.cpp
  Suffixes suffixes();
  /// Those of something that is not in a constant buffer.
  Suffixes looseSuffixes();
  bool registerProfile();
  uint32_t registerNumber(const Token& word);
  void registerClause(Placement& placement);
  void packOffsetClause(Placement& placement);

  // parse_effects.cpp
  bool effectDeclaration(const std::string& group = {});
  void technique(const std::string& group);
  void pass(TechniqueInfo& technique, size_t number);
  std::optional<EntryPoint> compiledShader();
  void annotations();
  bool effectInitializer(Variable& variable);
  bool startsEffectValue() const;
  void skipStateBlock();
  void samplerDefault(Variable& variable);
  Sampler samplerState();
  void samplerSetting(Sampler& sampler, bool& anisotropic);
  std::vector<float> floats(uint32_t count);

  // parse_statements.cpp
  Stmt* newStmt(Stmt::Kind kind, Location location);
  static ir::Hint hintOf(const Attributes& attributes);
  Stmt* block();
  Stmt* statements();
  void statementInto(std::vector<Stmt*>& stmts);
  Stmt* statement();
  Stmt* subStatement();
  Stmt* simpleStatement();
  bool startsParameter();
  bool startsDeclaration();
  Expr* bracketedCondition(std::vector<Stmt*>& before);
  void loopCondition(Stmt& loop);
  Stmt* ifStatement(Location location, ir::Hint hint);
  Stmt* newLoop(Location location, const Attributes& attributes);
  Stmt* forStatement(Stmt* loop);
  Stmt* whileStatement(const Token& keyword, Stmt* loop);
  void loopBody(Stmt& loop);
  void leakVariables(const Scope& loop);
  Stmt* switchStatement(Location location, ir::Hint hint);
  void sections(Stmt& choice, std::unordered_set<uint64_t>& seen);
  void caseLabel(Stmt& choice, std::unordered_set<uint64_t>& seen);
  Stmt* jump(const Token& keyword);

  // parse_expressions.cpp
  Expr* expression();
  Expr* assignment();
  Expr* conditional();
  Expr* binary(int precedence);
  Expr* unary();
  Expr* tryCast();
  Expr* sizeOf(Location location);
  Expr* postfix(Expr* expr);
  Expr* memberAccess(Expr* object);
  Expr* primary();
  Expr* stringLiteral();
  Expr* decltypeMember();
  Expr* named();
  Expr* valueOf(const Symbol& symbol, const Token& name);
  void addOverloads(Callee& callee, const Exprs& given) const;
  Expr* namedCall(const Path& path, Symbol* symbol);
  Expr* self(Location location);
  Exprs arguments();

  Program& program_;
  Types& types_;
  Names& names_;
  Diagnostics& diagnostics_;
  const CompileOptions& options_;
  Checker check_;

  State state_;
  std::deque<Scope> scopes_;
  Scope* builtins_;
  Scope* globals_;
  std::deque<Template> templates_;
  std::unordered_set<const Name*> triedBuiltins_;
  std::deque<Tokens> madeTokens_;
  std::unordered_map<const Type*, Type*> incomplete_;
  std::unordered_map<const Variable*, std::optional<EntryPoint>> compiledShaders_;
  /// The methods and static members that `template<>` defines for one instance.
  std::unordered_set<const void*> specializedMembers_;
  /// Lists of template arguments, and where each ends. Trying a type and then a value would be exponential without it.
  std::map<std::pair<const Token*, const Scope*>, std::pair<TemplateArguments, const Token*>> argumentLists_;
  std::vector<Function*> waitingMethods_;
  size_t openRecords_ = 0;
  size_t depth_ = 0;
  size_t taken_ = 0;
  size_t instances_ = 0;
  size_t inheritedFields_ = 0;
};

}  // namespace wavelane::hlsl
