// Turns checked functions into IR.
#pragma once

#include <functional>
#include <unordered_map>
#include <unordered_set>

#include "front/calls.h"
#include "front/hlsl/bounds.h"
#include "front/hlsl/lower/memory.h"
#include "front/hlsl/tree/ast.h"

namespace wavelane::hlsl {

class Bindings;

/// Its functions throw Failure.
class Lowerer {
 public:
  /// Without bindings it serves constant expressions, and fails on any variable that is not `const`.
  Lowerer(Program& program, ir::Kernel& kernel, Bindings* bindings);

  ir::Builder& builder() { return b_; }
  Memory& memory() { return memory_; }
  /// Where a quad operation or a derivative was first needed, if one was.
  Location quadUse() const { return quadUse_; }

  Place evaluate(const Expr& expr);
  Values value(const Expr& expr);
  Place convert(Place from, const Type* to);
  /// Completes the kernel. There is an argument for each parameter.
  void lowerEntry(const Function& function, std::vector<Place> arguments);

 private:
  /// An operand that has been lowered, but not yet put anywhere.
  struct Deferred {
    ir::Region region;
    Values values;
    bool cheap = true;  ///< It may as well run where it is not needed.
    bool convergent = false;
    Location effect;  ///< Of a write that outlasts it.
  };
  /// A cast that is assigned to is a temporary, which is then copied to what was cast.
  struct WriteBack {
    Place from;
    Place to;
  };
  using WriteBacks = std::vector<WriteBack>;
  /// How one argument reaches its parameter.
  struct Passed {
    enum class Mode : uint8_t {
      Value,   ///< The callee holds `given`.
      Shared,  ///< The parameter is `given`.
      Copied,  ///< The callee has a variable of its own, and returns what that holds at the end if it `writesBack`.
    };

    const Variable* parameter;
    Mode mode;
    Place argument;
    Place given;
    bool writesBack = false;
  };
  struct Frame {
    const Function* function = nullptr;
    ir::Inst* exit = nullptr;
    std::optional<Place> result;  ///< For a value too large to be the construct's results.
    ir::Inst* breakTarget = nullptr;
    ir::Inst* continueTarget = nullptr;
  };

  void step(Location location);
  void within(ir::Region& region, const std::function<void()>& body);

  // lower_expressions.cpp
  Place dispatch(const Expr& expr);
  Place part(const Expr& expr);
  Place indexed(const Expr& expr, Place base);
  Place element(const Expr& expr);
  Place convertNumeric(Place from, const Type* to);
  Place construct(const Expr& expr);
  Place unary(const Expr& expr);
  Place binary(const Expr& expr);
  Place logical(const Expr& expr);
  Place conditional(const Expr& expr);
  Place destination(const Expr& expr, bool isRead, WriteBacks& pending);
  void writeBack(const WriteBacks& pending);
  Place assign(const Expr& expr);
  Place update(const Expr& expr);
  /// `skipped` says that a constant condition passes it over.
  Deferred defer(const Expr& expr, bool skipped);
  Values place(const Deferred& deferred);
  bool mayRunBoth(const Expr& expr, std::initializer_list<const Deferred*> operands) const;

  // lower_calls.cpp
  Place callThroughInterface(const Expr& expr);
  /// `object` stands for the first operand.
  Place call(const Expr& expr, const Function& function, const Place* object = nullptr);
  Passed pass(const Expr& call, size_t position, const Variable& parameter, Place argument);
  void chooseCopying(Passed& passed, const std::vector<Passed>& all);
  Place receive(const Passed& passed);
  Place lowerCallee(const Function& function, const std::vector<Passed>& arguments, Values& outputs);
  Place intrinsic(const Expr& expr);
  Place runBody(const Function& function);

  // lower_variables.cpp
  const Place& placeOf(const Variable& variable);
  Place allocate(const Variable& variable, ir::Space space = ir::Space::Private);
  Place hold(const Variable& variable, Place initial);
  void inPrologue(const std::function<void()>& body);
  Place visibleEverywhere(const Variable& variable, Place place);
  Place startStatic(const Variable& variable);
  void declare(const Variable& variable);
  void declareStaticLocal(const Variable& variable);
  void markStatic(const Place& place);
  bool isOwnVariable(const Place& place) const;

  // lower_statements.cpp
  void run(const Stmt& stmt);
  void run(std::span<Stmt* const> stmts);
  /// The value of a condition or a selector, which leaves code out if it is a constant.
  Values decide(const Expr& expr);
  void branch(const Stmt& stmt);
  void loop(const Stmt& stmt);
  void select(const Stmt& stmt);
  void leave(const Stmt& stmt);

  Program& program_;
  ir::Kernel& kernel_;
  Bindings* bindings_;
  ir::Builder b_;
  Memory memory_;
  front::Calls calls_;
  /// What each IR function returns, with the values that it has inside.
  std::unordered_map<const ir::Inst*, Place> results_;
  ir::Region prologue_;  ///< Initialises the statics that turn out to be used.
  std::unordered_map<const Variable*, Place> places_;
  std::unordered_map<const Variable*, Place> guards_;
  std::unordered_set<uint32_t> statics_;
  std::unordered_set<const void*> active_;  ///< Functions being lowered, and statics being initialised.
  Frame frame_;
  Location quadUse_;
  size_t depth_ = 0;
  size_t steps_ = 0;
  bool skipping_ = false;  ///< In an operand that a constant condition passes over.
};

}  // namespace wavelane::hlsl
