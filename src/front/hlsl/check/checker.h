// Builds expressions, and checks their types as it does. Its functions throw Failure.
#pragma once

#include <optional>
#include <unordered_map>

#include "front/hlsl/check/constants.h"
#include "front/hlsl/check/signatures.h"
#include "front/hlsl/tree/scope.h"

namespace wavelane::hlsl {

/// What the checker needs of the parser, which has the templates' tokens.
class Instantiator {
 public:
  /// Null when the template does not suit the arguments.
  virtual Function* instantiate(Template& generic, const TemplateArguments& given, const Exprs& arguments) = 0;
  virtual bool isMoreSpecialized(Template& first, Template& second) = 0;
  /// Parses an instance's body, unless that is done.
  virtual void define(Function& function, Location use) = 0;

 protected:
  ~Instantiator() = default;
};

struct Callee {
  Token name;
  std::vector<const Symbol*> symbols;
  Expr* object = nullptr;  ///< For methods.
  bool mayBeIntrinsic = false;
  std::optional<TemplateArguments> templateArguments;
};

/// The name under which a struct keeps its conversion operators.
inline constexpr std::string_view kConversionName = "operator T";

/// Whether it is made only of literals, `const` variables that are, and operators.
bool isSpelledOut(const Expr& expr);

[[noreturn]] void failUndeclared(DiagnosticKind kind, const Token& name, std::string_view what,
                                 const std::vector<std::string>& known);

class Checker {
 public:
  Checker(Program& program, Names& names, Diagnostics& diagnostics, Instantiator& instantiator)
      : constants(program),
        program_(program),
        types_(program.types),
        names_(names),
        diagnostics_(diagnostics),
        instantiator_(instantiator) {}

  Constants constants;
  /// Counts what may write to a global or a resource, so that a stretch of code can be asked whether it does.
  size_t effects = 0;

  // check_values.cpp
  Expr* number(const Token& token);
  Expr* literal(const Type* type, uint64_t bits, Location location);
  Expr* string(const Token& token);
  Expr* variable(Variable* variable, Location location);
  Expr* implicit(Expr* expr, const Type* type);
  Expr* cast(Expr* expr, const Type* type, Location location);
  Expr* condition(Expr* expr);
  /// Gives a literal an ordinary type, and opens a ConstantBuffer.
  Expr* settle(Expr* expr);
  Expr* construct(const Type* type, Exprs arguments, Location location);
  /// An array without a size gets it from the list.
  Expr* list(const Type* type, Exprs items, Location location);
  int64_t integerConstant(Expr* expr, std::string_view what);

  // check_operators.cpp. `scope` is where operator functions are looked for.
  Expr* unary(const Token& op, Expr* operand, Scope& scope);
  Expr* increment(const Token& op, Expr* operand, bool postfix);
  Expr* binary(Operator op, Location location, Expr* left, Expr* right, Scope& scope);
  Expr* conditional(Location location, Expr* condition, Expr* first, Expr* second);
  Expr* assign(Location location, Expr* target, Expr* value);
  Expr* update(Operator op, Location location, Expr* target, Expr* value, Scope& scope);
  Expr* comma(Expr* first, Expr* second) {
    return make(Expr::Kind::Comma, settle(second)->type, second->location, {first, settle(second)});
  }

  // check_members.cpp
  Expr* member(Expr* object, const Token& name);
  Expr* field(Expr* object, const Symbol& symbol, Location location);
  Expr* pointee(Expr* pointer, const Type* type);
  Expr* index(Expr* base, Expr* subscript, Location location);

  // check_calls.cpp
  Expr* call(const Callee& callee, Exprs arguments);
  Callee method(Expr* object, const Token& name);
  /// Null when no function has that operator's name.
  Expr* callOperator(std::string_view op, Location location, Exprs operands, Scope* scope = nullptr);
  /// Counts overloads or specialisations that are about to be tried.
  void countTrials(size_t count, Location location);
  /// Once every body is checked: an object is assigned to if any method that is called on it assigns to `this`.
  void finish();

 private:
  struct Candidate {
    Function* function = nullptr;
    Template* generic = nullptr;  ///< What `function` is an instance of.
    const Intrinsic* intrinsic = nullptr;
    Signature signature;
    uint64_t cost = 0;
    uint32_t preference = 0;  ///< Breaks ties.
  };

  Expr* make(Expr::Kind kind, const Type* type, Location location, Exprs operands = {});
  Expr* converted(Expr* expr, const Type* type, Location location = {});
  Expr* retyped(Expr* choice, const Type* scalar);
  Expr* opened(Expr* expr);
  Expr* userConversion(Expr* expr, const Type* type);

  Expr* foldLiterals(Operator op, Location location, const Expr& left, const Expr& right);
  Scalar shiftedScalar(const Expr& value, const Expr& count) const;
  Scalar workingScalar(Operator op, Location location, Expr* left, Expr* right);
  void refuseVectors(std::string_view op, std::string_view remedy, const Expr& operand) const;
  /// Null if the expression may be assigned to, and otherwise why not.
  const char* whyFixed(const Expr& target) const;
  static Variable* rootOf(const Expr& expr);
  /// With `converts`, as for FXC's `out` arguments, the target may be a cast that changes its scalars.
  void noteAssignment(Expr& target, bool converts = false);

  Expr* swizzle(Expr* object, const Token& name);
  void selectFrom(Expr& base) const;
  Expr* element(Expr* resource, Expr* subscript, Expr* level, Location location);

  void consider(std::vector<Candidate>& viable, Candidate candidate, std::optional<Signature> signature,
                const Exprs& arguments) const;
  void addFunctions(std::vector<Candidate>& viable, const Symbol& symbol, const Callee& callee, const Exprs& arguments);
  std::vector<Candidate> functionsFor(const Callee& callee, const Exprs& arguments);
  std::vector<Candidate> intrinsicsFor(const Callee& callee, const Exprs& arguments);
  const Candidate& bestFunction(const std::vector<Candidate>& viable, const Callee& callee, const Exprs& arguments);
  bool areIndistinct(const Candidate& a, const Candidate& b, const Exprs& arguments) const;
  bool prefersIntrinsic(const Candidate& intrinsic, const std::vector<Candidate>& functions, const Callee& callee,
                        const Exprs& arguments) const;
  std::optional<uint64_t> costOf(const Signature& signature, const Exprs& arguments) const;
  [[noreturn]] void failCall(DiagnosticKind kind, const Callee& callee, const Exprs& arguments);
  Expr* callFunction(Function& function, const Callee& callee, Exprs arguments);
  Expr* callIntrinsic(const Candidate& chosen, const Callee& callee, const Exprs& arguments);

  Program& program_;
  Types& types_;
  Names& names_;
  Diagnostics& diagnostics_;
  Instantiator& instantiator_;
  std::unordered_multimap<const Variable*, Variable*> loans_;  ///< From a `this` to what it may be.
  size_t trials_ = 0;
};

}  // namespace wavelane::hlsl
