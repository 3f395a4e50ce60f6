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

  Operand evaluate(const Expr& expr);
  Values value(const Expr& expr);
  Operand convert(Operand from, const Type* to);
  /// Completes the kernel. There is an argument for each parameter.
  void lowerEntry(const Function& function, std::vector<Operand> arguments);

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
    Operand from;
    Operand to;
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
    Operand argument;
    Operand given;
    bool writesBack = false;
  };
  struct Frame {
    const Function* function = nullptr;
    ir::Inst* exit = nullptr;
    std::optional<Operand> result;  ///< For a value too large to be the construct's results.
    ir::Inst* breakTarget = nullptr;
    ir::Inst* continueTarget = nullptr;
  };

  void step(Location location);
  void within(ir::Region& region, const std::function<void()>& body);

  // lower_expressions.cpp
  Operand dispatch(const Expr& expr);
  Operand part(const Expr& expr);
  Operand indexed(const Expr& expr, Operand base);
  Operand element(const Expr& expr);
  Operand convertNumeric(Operand from, const Type* to);
  Operand construct(const Expr& expr);
  Operand unary(const Expr& expr);
  Operand binary(const Expr& expr);
  Operand logical(const Expr& expr);
  Operand conditional(const Expr& expr);
  Operand destination(const Expr& expr, bool isRead, WriteBacks& pending);
  void writeBack(const WriteBacks& pending);
  Operand assign(const Expr& expr);
  Operand update(const Expr& expr);
  /// `skipped` says that a constant condition passes it over.
  Deferred defer(const Expr& expr, bool skipped);
  Values append(const Deferred& deferred);
  bool mayRunBoth(const Expr& expr, std::initializer_list<const Deferred*> operands) const;

  // lower_calls.cpp
  Operand callThroughInterface(const Expr& expr);
  /// `object` stands for the first operand.
  Operand call(const Expr& expr, const Function& function, const Operand* object = nullptr);
  Passed pass(const Expr& call, size_t position, const Variable& parameter, Operand argument);
  void chooseCopying(Passed& passed, const std::vector<Passed>& all);
  Operand receive(const Passed& passed);
  Operand lowerCallee(const Function& function, const std::vector<Passed>& arguments, Values& outputs);
  Operand intrinsic(const Expr& expr);
  Operand runBody(const Function& function);

  // lower_variables.cpp
  const Operand& operandOf(const Variable& variable);
  Operand allocate(const Variable& variable, ir::Space space = ir::Space::Private);
  Operand hold(const Variable& variable, Operand initial);
  void inPrologue(const std::function<void()>& body);
  Operand visibleEverywhere(const Variable& variable, Operand operand);
  Operand startStatic(const Variable& variable);
  void declare(const Variable& variable);
  void declareStaticLocal(const Variable& variable);
  void markStatic(const Operand& operand);
  bool isOwnVariable(const Operand& operand) const;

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
  std::unordered_map<const ir::Inst*, Operand> results_;
  ir::Region prologue_;  ///< Initialises the statics that turn out to be used.
  std::unordered_map<const Variable*, Operand> variables_;
  std::unordered_map<const Variable*, Operand> guards_;
  std::unordered_set<uint32_t> statics_;
  std::unordered_set<const void*> active_;  ///< Functions being lowered, and statics being initialised.
  Frame frame_;
  Location quadUse_;
  size_t depth_ = 0;
  size_t steps_ = 0;
  bool skipping_ = false;  ///< In an operand that a constant condition passes over.
};

}  // namespace wavelane::hlsl
