// Resolves names and infers types. A generic function is checked anew for each list of arguments.
#pragma once

#include <deque>
#include <map>
#include <span>
#include <unordered_map>
#include <utility>

#include "front/zeta/syntax.h"
#include "front/zeta/types.h"

namespace wavelane::zeta {

/// A function with its generic arguments, checked. Its parameters are its first locals.
struct Instance {
  const Function* function = nullptr;
  std::vector<Type*> parameters;
  Type* result = nullptr;
  Expr body;
  bool finished = false;

  bool takesPlace(size_t i) const {
    return function->parameters[i].type.kind == Kind::Reference || parameters[i]->is(Type::Kind::Vec);
  }
};

/// A `const` or a `static`.
struct Global {
  std::string_view name;
  Location location;
  bool shared = false;
  Type* type = nullptr;
  std::vector<uint64_t> bits;  ///< Of each scalar, if it has an initialiser.
};

inline constexpr std::string_view kComponents = "xyzw";
/// The most scalars that a local variable, a constant or a copied value may hold.
inline constexpr uint64_t kMaxValueScalars = 16384;
/// Of expressions, counted through the calls between them.
inline constexpr uint32_t kMaxDepth = 500;

class Checker {
 public:
  Checker(const Source& source, Diagnostics& diagnostics);

  /// Checks all that is not generic. Throws CompileError.
  void checkAll();
  const Instance& instanceOf(const Function& function) { return instantiate(function, {}, function.location); }
  /// Not a method. Null if there is none.
  const Function* findFunction(std::string_view name) const;
  /// The attribute's, or nothing.
  std::optional<Size3> groupSizeOf(const Function& function) const;

 private:
  /// Abandons a statement or an item, whose error has been reported.
  struct Abandoned {};

  struct Symbol {
    enum class Kind : uint8_t { Local, Global, Generic, Broken };
    std::string_view name;
    Kind kind = Kind::Broken;
    Type* type = nullptr;  ///< A local's type, or a generic parameter's argument.
    uint32_t local = 0;
    const Global* global = nullptr;
    const Expr* numberType = nullptr;
    Expr* untyped = nullptr;  ///< The absent value of a bare `let x;`, which takes the type of the first assignment.
  };
  struct OpenLoop {
    std::string_view label;
    bool givesValue;
    std::vector<Expr*> breaks;
  };
  /// What a function's text sees.
  struct Frame {
    std::vector<Symbol> symbols;
    std::unordered_map<std::string_view, std::vector<size_t>> visible;
    std::vector<OpenLoop> loops;
    const Expr* self = nullptr;
    Type* result = nullptr;
    uint32_t locals = 0;
    uint32_t firstLocal = 0;  ///< A constant does not see the locals around it.
  };
  /// Sets a variable until the end of a scope.
  template <class T>
  class Scoped {
   public:
    Scoped(T& variable, T value) : variable_(variable), outer_(std::exchange(variable, std::move(value))) {}
    ~Scoped() { variable_ = std::move(outer_); }

   private:
    T& variable_;
    T outer_;
  };
  using Arguments = std::vector<Type*>;

  template <class Action>
  static bool attempt(Action&& action) try {
    action();
    return true;
  } catch (const Abandoned&) {
    return false;
  }
  [[noreturn]] void fail(DiagnosticKind kind, const Span& span, std::string message);
  [[noreturn]] void unknown(const Expr& name, std::string_view what, std::vector<std::string> candidates);
  Scoped<uint32_t> deeper(Location location);

  // check_items.cpp
  void declare(Symbol symbol);
  void forgetSymbols(size_t kept);
  const Symbol* findSymbol(std::string_view name) const;
  uint32_t declareLocal(std::string_view name, Type* type);
  Scoped<Frame> enter(const std::vector<Declarator>& generics, const Arguments& arguments, const Expr* self = nullptr);
  void requireDistinct(const std::vector<Declarator>& declarators);
  const Global* findGlobal(std::string_view name);
  const Global& define(const Expr& item);
  std::vector<uint64_t> evaluate(Expr& value, Type*& type);
  uint64_t evaluateNumber(Expr value);
  Type* resolve(const Expr& type);
  Type* resolveStored(const Expr& type);
  Type* resolveName(const Expr& name);
  Type* arrayOf(Type* element, const Expr& length);
  Type* structOf(const Struct& declaration, Arguments arguments, Location location);
  const Struct* findStruct(std::string_view name) const;
  void bindGenerics(const Expr& named, std::span<const Declarator> generics, std::span<Type*> arguments);
  void infer(const Expr& pattern, Type* actual, const std::vector<Declarator>& generics, Arguments& arguments);
  void requireInferred(const Expr& use, const std::vector<Declarator>& generics, const Arguments& arguments);
  const Instance& instantiate(const Function& function, const Arguments& arguments, Location use);
  void checkGroupSize(const Function& function);

  // check_expressions.cpp. A hint is the type that the context would like.
  Type* check(Expr& expr, Type* hint = nullptr);
  Type* dispatch(Expr& expr, Type* hint);
  void expect(Expr& expr, Type* type);
  void coerce(Expr& expr, Type* type);
  static void convert(Expr& expr, Type* type);
  Type* combine(std::span<Expr> operands, Location location, std::string_view what);
  Type* merge(const std::vector<Expr*>& alternatives);
  void requirePlace(const Expr& expr);
  Type* literal(Expr& expr, bool negated);
  Type* name(Expr& expr);
  Type* associatedConstant(Expr& expr);
  Type* unary(Expr& expr);
  Type* binary(Expr& expr);
  void convertCount(Expr& shift);
  Type* operands(Expr& expr);
  Type* assign(Expr& expr);
  Type* cast(Expr& expr);
  Type* field(Expr& expr);
  Type* index(Expr& expr);
  Type* array(Expr& expr, Type* hint);
  Type* structLiteral(Expr& expr, Type* hint);

  // check_statements.cpp
  Type* block(Expr& expr, Type* hint);
  Type* let(Expr& expr);
  Type* branch(Expr& expr, Type* hint);
  Type* loop(Expr& expr);
  Type* forLoop(Expr& expr);
  std::vector<Expr*> loopBody(Expr& loop, bool givesValue);
  Type* jump(Expr& expr);

  // check_calls.cpp
  Type* call(Expr& expr, Type* hint);
  Type* associatedCall(Expr& expr, const Expr& path, Type* hint);
  Type* methodCall(Expr& expr, Type* hint);
  const Function* findMethod(const Struct& owner, Type* type, std::string_view name, Arguments& arguments);
  Type* invoke(Expr& expr, const Function& function, Arguments arguments, Type* hint);
  Type* builtIn(Expr& expr);
  Type* intrinsicOperands(Expr& expr, const Intrinsic& intrinsic);
  Type* atomic(Expr& expr, size_t arity);
  Type* construct(Expr& expr, Type* hint);
  void requireArity(const Expr& call, size_t arity);

  const Source& source_;
  Diagnostics& diagnostics_;
  Types types_;
  Type* const unit_ = types_.add({});
  Type* const never_ = types_.add({.kind = Type::Kind::Never});
  Type* const bool_ = types_.scalar(ScalarType::Bool);
  Type* const u32_ = types_.scalar(ScalarType::UInt32);

  std::multimap<std::pair<std::string_view, std::string_view>, const Function*> functions_;  ///< By owner and name.
  std::unordered_map<std::string_view, const Struct*> structs_;
  std::unordered_map<std::string_view, const Expr*> globalItems_;
  std::unordered_map<const Expr*, const Global*> defined_;  ///< Null while being defined, or after an error.
  std::unordered_map<const Struct*, Type*> plainStructs_;
  std::map<std::pair<const Function*, std::string>, Instance> instances_;
  std::unordered_map<const Function*, Size3> groupSizes_;
  std::deque<Global> globals_;
  Frame frame_;
  uint32_t depth_ = 0;
  uint64_t work_ = 0;
};

/// The length of `vec2` to `vec4`, or 0.
constexpr unsigned vectorLength(std::string_view name) {
  return name == "vec2" ? 2 : name == "vec3" ? 3 : name == "vec4" ? 4 : 0;
}

}  // namespace wavelane::zeta
