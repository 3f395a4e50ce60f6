// Parses tokens into a checked Program, in one pass, by recursive descent. A method's body is parsed when its struct is
// complete, and a template when it is used, by going back to their tokens.
//
// Parser itself has the grammar that HLSL shares with C++, a file for each part of it. It hands each expression to the
// Checker as it reads it, and leaves the rest to parts with state of their own:
//
//   Cursor             the position in the tokens
//   Scopes             name lookup
//   Templates          declarations of templates, with Instances and PatternReader
//   EffectsReader      techniques and state blocks
//   SuffixReader       semantics and registers
//   VulkanAttributes   `[[vk::...]]`
#pragma once

#include <functional>
#include <map>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "front/hlsl/check/checker.h"
#include "front/hlsl/parse/cursor.h"
#include "front/hlsl/parse/effects.h"
#include "front/hlsl/parse/scopes.h"
#include "front/hlsl/parse/specifiers.h"
#include "front/hlsl/parse/suffixes.h"
#include "front/hlsl/parse/vulkan_attributes.h"
#include "front/hlsl/templates/templates.h"
#include "wavelane/compile_options.h"

namespace wavelane::hlsl {

/// The constructs that the parser is inside.
struct Context {
  Function* function = nullptr;
  Stmt* loop = nullptr;
  const ConstantBuffer* buffer = nullptr;
  bool breakable = false;
  bool inAngles = false;  ///< `>` ends the expression.
  bool inTemplate = false;
  Location instantiatedAt;
};

/// Puts the parser in another scope and context while it lives, and then back, also when a failure is thrown.
class Excursion {
 public:
  /// With `at`, the cursor also goes there and comes back. Without, it stays wherever parsing has taken it.
  Excursion(Parser& parser, const Token* at, Scope* scope, Context context);
  Excursion(const Excursion&) = delete;
  ~Excursion();

 private:
  Parser& parser_;
  const Token* outerAt_;
  Scope* outerScope_;
  Context outerContext_;
};

class Parser {
 public:
  Parser(Program& program, Names& names, Diagnostics& diagnostics, const CompileOptions& options);

  /// Reports errors, and goes on after each.
  void parse(const Tokens& tokens);

  // The rest of what is public is for the parts.
  const Context& context() const { return context_; }
  /// Goes to a template's tokens, or an attribute's. An error there gets a note at `use`.
  Excursion visit(const Token* at, Scope* scope, Location use = {});

  // Each of these reads the piece of grammar that it names, from the cursor on.
  Attributes attributes();
  std::vector<uint32_t> attributeNumbers(const Attribute& attribute, size_t least, size_t most);
  bool qualifier(Specifiers& specifiers);
  Specifiers specifiers();
  Path path();
  Path templateName(const Template& generic);
  bool startsDecltype() const;
  const Type* tryBareType();
  const Type* type();
  TemplateArguments templateArguments();
  TemplateArgument templateArgument();
  void recordBody(Type& type, Scope* parent);
  void declaration();
  Variable* variable(const Specifiers& specifiers);
  Variable* variable(const Specifiers& specifiers, const Path& name);
  Expr* initialValue(const Type* type);
  Path functionName();
  Function* signature(const Specifiers& specifiers, const Path& name);
  Function* merge(Symbol& symbol, Function* function);
  void body(Function& function, Location use);
  Expr* assignment();
  Expr* conditional();
  Expr* stringLiteral();
  Exprs arguments();

 private:
  friend class Excursion;

  Excursion enter(Scope* scope);
  void recovering(const std::function<void()>& parse);

  // parse_builtins.cpp
  void provideBuiltin(const Token& name);
  const Type* builtinTemplate(const Token& name);
  const Type* objectType(const ObjectInfo& object, const TemplateArguments& arguments, const Token& name);

  // parse_pointers.cpp
  void declareBufferPointer(const Token& name);
  Expr* pointee(Expr* pointer);
  Expr* pointerCast(const Token& name);
  Expr* addressFunction(const Path& path);

  // parse_types.cpp
  const Type* qualified(const Type* type, const Specifiers& specifiers);
  const Type* stored(const Type* type);
  const Type* namedType(const Path& path);
  const Type* declaredType();
  const Type* tryType();
  const Type* dimensions(const Type* element);
  Template* tryTemplateName();

  // parse_records.cpp
  bool startsRecord() const;
  const Type* record();
  const Type* promisedRecord();
  void inherit(Type& type);
  void field(Type& type, const Specifiers& specifiers);
  void bitField(Type& type, const Token* name, const Type* declared);
  const Type* enumeration();

  // parse_declarations.cpp
  void declarationsUntil(std::string_view end);
  bool typeDeclaration();
  void nameSpace();
  void usingDeclaration();
  void staticAssertion();
  void constantBuffer(const Attributes& attributes);
  const Type* aliased(const Type* type);
  void aliases(const Specifiers& specifiers);
  void variables(const Specifiers& specifiers, std::vector<Stmt*>* stmts);
  void checkQualifiers(const Specifiers& specifiers, const Token& name) const;
  Variable* staticMember(const Path& name);
  Expr* deducingValue(const Token& name);
  void chooseStorage(Variable& variable, const Specifiers& specifiers);
  void initializer(Variable& variable);
  void memberInitializer(Variable& member);
  void listItems(Exprs& items);

  // parse_functions.cpp
  bool startsFunction();
  void function(const Specifiers& specifiers);
  Variable* parameter();
  Expr* defaultArgument(const Type* type);
  void groupSize(Function& function, const Attribute& attribute);
  void functionAttributes(Function& function, const Attributes& attributes);
  void checkDefaults(const Function& function) const;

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
  Expr* binary(int precedence);
  Expr* unary();
  Expr* tryCast();
  Expr* sizeOf(Location location);
  Expr* postfix();
  /// Records that the expression covers the tokens from `first` to the one last taken.
  Expr* startingAt(const Token& first, Expr* expr) const;
  Expr* memberAccess(Expr* object);
  Expr* primary();
  Expr* decltypeMember();
  Expr* named();
  Expr* valueOf(const Symbol& symbol, const Token& name);
  Expr* namedCall(const Path& path, Symbol* symbol);
  Expr* self(Location location);

  Program& program_;
  Types& types_;
  Names& names_;
  Diagnostics& diagnostics_;
  const CompileOptions& options_;

  Cursor in_;
  Scopes scopes_;
  PatternReader patterns_;
  Instances instances_;
  Checker check_;
  Templates templates_;
  EffectsReader effects_;
  SuffixReader suffixes_;
  VulkanAttributes vulkan_;

  Context context_;
  std::unordered_map<const Type*, Type*> incomplete_;  ///< The structs that are declared, and not yet defined.
  /// Lists of template arguments, and where each ends. Trying a type and then a value would be exponential without it.
  std::map<std::pair<const Token*, const Scope*>, std::pair<TemplateArguments, const Token*>> argumentLists_;
  std::vector<Function*> waitingMethods_;  ///< Their bodies are parsed when the outermost open struct is complete.
  size_t openRecords_ = 0;
  size_t inheritedFields_ = 0;
};

}  // namespace wavelane::hlsl
