#include <utility>

#include "front/hlsl/lower/lowerer.h"

namespace wavelane::hlsl {
namespace {

using Kind = Stmt::Kind;
using ir::Inst;
using ir::Op;

Value* either(ir::Builder& b, Value* x, Value* y) {
  return x->is(0) || y->is(1) ? y : y->is(0) || x->is(1) ? x : b(Op::Or, x, y);
}

}  // namespace

void Lowerer::run(std::span<Stmt* const> stmts) {
  for (const Stmt* stmt : stmts) {
    if (!b_.terminated()) run(*stmt);
  }
}

void Lowerer::run(const Stmt& stmt) {
  const Depth depth(depth_);
  step(stmt.location);
  switch (stmt.kind) {
    case Kind::Block:
    case Kind::Section: return run(stmt.children);
    case Kind::Expression: evaluate(*stmt.expr); return;
    case Kind::Declare: return declare(*stmt.variable);
    case Kind::If: return branch(stmt);
    case Kind::Loop: return loop(stmt);
    case Kind::Switch: return select(stmt);
    case Kind::Break: return b_.exit(frame_.breakTarget);
    case Kind::Continue: return b_.exit(frame_.continueTarget);
    case Kind::Return: return leave(stmt);
    case Kind::Discard: fail(diag::NotInCompute, stmt.location, "'discard' is not available in a compute shader");
  }
}

Values Lowerer::decide(const Expr& expr) {
  Values values = value(expr);
  if (values[0]->isConstant() && expr.kind != Expr::Kind::Literal) calls_.relyOnConstant();
  return values;
}

void Lowerer::branch(const Stmt& stmt) {
  Value* condition = decide(*stmt.expr)[0];
  const auto arm = [&](size_t index) {
    return [&, index](Inst*) {
      if (index < stmt.children.size()) run(*stmt.children[index]);
      return Values{};
    };
  };
  if (condition->isConstant()) {
    arm(condition->is(0) ? 1 : 0)(nullptr);
  } else {
    b_.branch(condition, arm(0), arm(1))->hint = stmt.hint;
  }
}

void Lowerer::loop(const Stmt& stmt) {
  Inst* const outerBreak = frame_.breakTarget;
  Inst* const outerContinue = frame_.continueTarget;
  Value* most = stmt.mostTurns != nullptr ? value(*stmt.mostTurns)[0] : b_.u32(0);
  const auto body = [&](Inst* block) {
    frame_.continueTarget = block;
    run(*stmt.children[0]);
    return Values{};
  };
  const auto test = [&](Inst* loop) {
    if (stmt.variable != nullptr) declare(*stmt.variable);
    Value* stop = b_(Op::Not, decide(*stmt.expr)[0]);
    if (stop->is(1)) b_.exit(loop);
    if (!stop->isConstant()) b_.exitIf(stop, loop);
  };
  const auto iteration = [&](Inst* loop) {
    frame_.breakTarget = loop;
    if (stmt.expr != nullptr && stmt.testsFirst) test(loop);
    if (b_.terminated()) return Values{};
    Values turns = loop->parameters;
    for (Value*& turn : turns) {
      b_.exitIf(b_(Op::IEq, turn, most), loop);
      turn = b_(Op::IAdd, turn, b_.u32(1));
    }
    if (stmt.continued) {
      b_.block(body);
    } else {
      body(nullptr);
    }
    b_.location = stmt.location;
    if (stmt.step != nullptr && !b_.terminated()) evaluate(*stmt.step);
    if (!stmt.testsFirst && !b_.terminated()) test(loop);
    return turns;
  };
  b_.loop(Values(most->isConstant() && !most->is(0) ? 1 : 0, b_.u32(0)), iteration)->hint = stmt.hint;
  frame_.breakTarget = outerBreak;
  frame_.continueTarget = outerContinue;
}

/// One If for each section, in a row. A thread that ran a section and is still here has fallen through.
void Lowerer::select(const Stmt& stmt) {
  Value* selector = decide(*stmt.expr)[0];
  const auto matches = [&](const Stmt& section) {
    Value* match = b_.boolean(false);
    for (uint64_t label : section.labels)
      match = either(b_, match, b_(Op::IEq, selector, b_.constant(selector->type, label)));
    return match;
  };
  Inst* const outerBreak = frame_.breakTarget;
  b_.block([&](Inst* block) {
    frame_.breakTarget = block;
    Value* fell = b_.boolean(false);
    for (const Stmt* section : stmt.children) {
      if (b_.terminated()) break;
      b_.location = section->location;
      if (section->fallsThrough)
        fail(diag::InvalidStatement, section->location,
             "this case needs a 'break', as FXC lets none run on into the next");
      Value* enters = b_.boolean(false);
      if (section->isDefault) {
        // Threads that matched an earlier section have left, or are falling through.
        for (auto later = stmt.children.rbegin(); *later != section; ++later)
          enters = either(b_, enters, matches(**later));
      }
      enters = either(b_, fell, section->isDefault ? b_(Op::Not, enters) : matches(*section));
      const auto body = [&] {
        run(*section);
        fell = b_.terminated() ? b_.boolean(false) : enters;
      };
      if (enters->is(1)) body();
      if (!enters->isConstant()) b_.when(enters, body)->hint = stmt.hint;
    }
    return Values{};
  });
  frame_.breakTarget = outerBreak;
}

void Lowerer::leave(const Stmt& stmt) {
  Values results;
  if (frame_.result) {
    const Operand from = evaluate(*stmt.expr);
    memory_.copy(*frame_.result, from);
  } else if (stmt.expr != nullptr) {
    results = value(*stmt.expr);
  }
  b_.exit(frame_.exit, std::move(results));
}

}  // namespace wavelane::hlsl
