#include <fmt/core.h>

#include <algorithm>

#include "front/zeta/checker.h"

namespace wavelane::zeta {

Type* Checker::block(Expr& expr, Type* hint) {
  const size_t outer = frame_.symbols.size();
  bool jumps = false;
  bool sound = true;
  for (Expr& statement : expr.parts) {
    const size_t symbols = frame_.symbols.size();
    const size_t loops = frame_.loops.size();
    if (attempt([&] { jumps |= check(statement, &statement == &expr.parts.back() ? hint : nullptr) == never_; }))
      continue;
    sound = false;
    forgetSymbols(symbols);
    frame_.loops.resize(loops);
    if (statement.kind >= Kind::Let && statement.kind <= Kind::Static) declare({statement.text});
  }
  forgetSymbols(outer);
  if (!sound) throw Abandoned{};
  return jumps && !expr.parts.back() ? never_ : expr.parts.back().type;
}

Type* Checker::let(Expr& expr) {
  const Expr& declared = expr.parts[0];
  Expr& value = expr.parts[1];
  if (!declared && !value) {
    expr.index = declareLocal(expr.text, unit_);
    frame_.symbols.back().untyped = &value;
    value.type = unit_;
    return unit_;
  }
  if (declared && (declared.kind == Kind::Reference) != (value.kind == Kind::Reference)) {
    fail(diag::InvalidDeclaration, expr.span(), "a reference needs '&' before both its type and its value");
  }
  Type* type = declared ? resolve(withoutReference(declared)) : nullptr;
  if (value) check(value, type);
  if (type == nullptr) type = value.type;
  if (value.kind == Kind::Reference && !unify(value.type, type)) {
    fail(diag::TypeMismatch, value.span(),
         fmt::format("expected a reference to {}, not to {}", nameOf(type), nameOf(value.type)));
  }
  if (value) coerce(value, type);
  if (!value && type->is(Type::Kind::Vec))
    fail(diag::InvalidDeclaration, expr.span(), "a Vec can only come from a parameter");
  expr.index = declareLocal(expr.text, type);
  value.type = type;
  return unit_;
}

Type* Checker::branch(Expr& expr, Type* hint) {
  expect(expr.parts[0], bool_);
  Type* type = check(expr.parts[1], hint);
  check(expr.parts[2], hint);
  if (!expr.parts[2] && type->scalars != 0)
    fail(diag::InvalidStatement, expr.span(), "an 'if' that gives a value needs an 'else'");
  return merge({&expr.parts[1], &expr.parts[2]});
}

std::vector<Expr*> Checker::loopBody(Expr& loop, bool givesValue) {
  frame_.loops.push_back({loop.text, givesValue});
  expect(loop.parts[0], unit_);
  std::vector<Expr*> breaks = std::move(frame_.loops.back().breaks);
  frame_.loops.pop_back();
  return breaks;
}

Type* Checker::loop(Expr& expr) {
  if (!expr.parts[1]) return merge(loopBody(expr, true));
  expect(expr.parts[1], bool_);
  loopBody(expr, false);
  return unit_;
}

Type* Checker::forLoop(Expr& expr) {
  Expr step;
  Expr range = std::move(expr.parts[2]);
  const auto unwrap = [&](std::string_view method, size_t arguments) {
    if (range.kind != Kind::MethodCall || range.text != method || range.parts.size() != arguments + 1) return false;
    if (arguments != 0) step = std::move(range.parts[1]);
    range = Expr(std::move(range.parts[0]));
    return true;
  };
  unwrap("step_by", 1);
  expr.reversed = unwrap("rev", 0);
  if (range.kind != Kind::Range)
    fail(diag::InvalidStatement, range.span(), "expected a range, then perhaps .rev(), then perhaps .step_by(n)");
  if (step.kind == Kind::Integer && step.integer == 0)
    fail(diag::InvalidStatement, step.span(), "a step must be positive");
  expr.parts[2] = std::move(range);
  expr.parts.push_back(std::move(step));

  std::vector<Expr>& ends = expr.parts[2].parts;
  for (Expr& end : ends) check(end);
  Type* type = merge({&ends[0], &ends[1]});
  if (!type->is(Type::Kind::Scalar) || !isWhole(scalarOf(type))) {
    fail(diag::TypeMismatch, expr.parts[2].span(), fmt::format("a range is of integers, not of {}", nameOf(type)));
  }
  if (expr.parts[3]) expect(expr.parts[3], type);
  const size_t outer = frame_.symbols.size();
  expr.index = declareLocal(expr.parts[1].text, expr.parts[1].type = type);
  loopBody(expr, false);
  forgetSymbols(outer);
  return unit_;
}

Type* Checker::jump(Expr& expr) {
  Expr& value = expr.parts[0];
  if (!value) value.location = expr.location;
  if (expr.kind == Kind::Return) {
    if (frame_.result == nullptr) fail(diag::NotConstant, expr.span(), "a constant cannot 'return'");
    expect(value, frame_.result);
    return never_;
  }
  check(value);
  const auto named = [&](const OpenLoop& loop) { return expr.text.empty() || loop.label == expr.text; };
  const auto target = std::find_if(frame_.loops.rbegin(), frame_.loops.rend(), named);
  if (target == frame_.loops.rend()) {
    fail(diag::InvalidStatement, expr.span(),
         expr.text.empty() ? "this is not inside a loop" : fmt::format("no loop here is labelled {}", expr.text));
  }
  if (value && !target->givesValue) fail(diag::InvalidStatement, value.span(), "only 'loop' can break with a value");
  expr.index = static_cast<uint32_t>(frame_.loops.rend() - target - 1);
  if (expr.kind == Kind::Break) target->breaks.push_back(&value);
  return never_;
}

}  // namespace wavelane::zeta
