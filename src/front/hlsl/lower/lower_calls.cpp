#include <algorithm>
#include <optional>
#include <utility>

#include "front/hlsl/intrinsics/intrinsics.h"
#include "front/hlsl/lower/arguments.h"
#include "front/hlsl/lower/lowerer.h"
#include "front/hlsl/preprocess/lexer.h"
#include "passes/inline_calls.h"

namespace wavelane::hlsl {
namespace {

bool overlap(const Operand& a, const Operand& b) {
  return a.kind == Operand::Kind::Variable && b.kind == a.kind &&
         a.firstVariable() < b.firstVariable() + b.type->extent.variables &&
         b.firstVariable() < a.firstVariable() + a.type->extent.variables;
}

/// Whether it costs little to pass the contents of this private variable, in place of the variable. An array is not
/// copied, as it is likely to be indexed in memory.
bool isSmallVariable(const ir::Kernel& kernel, const Operand& operand) {
  const Type* type = operand.type;
  if (operand.kind != Operand::Kind::Variable || type->hasArray || Memory::isLarge(type) || operand.instance)
    return false;
  return type->extent.variables != 0 && kernel.variables[operand.firstVariable()].space == ir::Space::Private;
}

/// Whether the call itself, or an operand from `first` on, could change a variable of the caller's.
bool mayAssign(const Expr& expr, size_t first = 0) {
  if (expr.kind == Expr::Kind::Call) {
    const Function& function = *expr.function;
    if ((function.self != nullptr && function.self->assigned) || function.isAbstract() ||
        std::ranges::any_of(function.parameters, &Variable::out))
      return true;
  }
  if ((expr.kind >= Expr::Kind::Assign && expr.kind <= Expr::Kind::PostUpdate) || expr.kind == Expr::Kind::Output)
    return true;
  return std::ranges::any_of(std::span(expr.operands).subspan(first),
                             [](const Expr* operand) { return mayAssign(*operand); });
}

/// The method of a class, or of its nearest base, that has the name and the types of an interface's.
const Function* findOverride(const Type* type, const Function& abstract) {
  const auto alike = [](const Variable* a, const Variable* b) { return same(a->type, b->type) && a->out == b->out; };
  for (; type != nullptr; type = type->base) {
    for (const Function* method : type->methods) {
      if (method->shortName == abstract.shortName && method->self != nullptr && same(method->result, abstract.result) &&
          std::ranges::equal(method->parameters, abstract.parameters, alike)) {
        return method;
      }
    }
  }
  return nullptr;
}

}  // namespace

void Lowerer::lowerEntry(const Function& function, std::vector<Operand> arguments) {
  for (size_t i = 0; i < arguments.size(); ++i) {
    variables_[function.parameters[i]] = hold(*function.parameters[i], std::move(arguments[i]));
  }
  if (function.unsupported) throw *function.unsupported;
  for (const Variable* variable : std::span(program_.statics).first(program_.orderedStatics)) operandOf(*variable);
  active_.insert(&function);
  frame_ = {&function, kernel_.root};
  run(*function.body);
  b_.exit(kernel_.root);
  kernel_.prepend(prologue_);
  passes::removeUncalledFunctions(kernel_);
}

/// A function is lowered for each class that it is passed, so the object's class is known here, unless the running
/// shader or its host chooses it.
Operand Lowerer::callThroughInterface(const Expr& expr) {
  const std::shared_ptr<const Operand> instance = evaluate(*expr.operands[0]).instance;
  if (instance == nullptr) {
    fail(diag::Unsupported, expr.span(),
         "the class behind this interface is not known when the shader is compiled; pass an object as an argument, or "
         "initialise the variable with one");
  }
  const Function* method = findOverride(instance->type, *expr.function);
  if (method == nullptr)
    fail(diag::NeverDefined, expr.span(), "'{}' does not implement '{}'", nameOf(instance->type), expr.function->name);
  const Operand object = convert(*instance, method->self->type);
  return call(expr, *method, &object);
}

/// What the callee gets: the argument's own place, or its value.
Lowerer::Passed Lowerer::pass(const Expr& call, size_t position, const Variable& parameter, Operand argument) {
  if (parameter.byReference && !same(argument.type, parameter.type)) {
    fail(diag::TypeMismatch, call.operands[position]->span(), "'{}' is passed by reference, so this must be a '{}'",
         parameter.name->text, nameOf(parameter.type));
  }
  const bool lent = parameter.type->hasArray && !parameter.assigned && !parameter.precise && isOwnVariable(argument) &&
                    !mayAssign(call, position + 1);
  const bool refers = lent || parameter.out || (parameter.byReference && !(argument.readOnly && parameter.assigned));
  if (parameter.precise && parameter.byReference) argument.precise = true;
  if (refers) return {&parameter, Passed::Mode::Shared, argument, argument};
  Operand given = isSmallVariable(kernel_, argument)
                      ? Operand::of(argument.type, memory_.load(argument))
                      : memory_.snapshot(std::move(argument), std::string(parameter.name->text));
  return {&parameter, Passed::Mode::Value, given, given};
}

/// An `out` argument is copied in and out, which can be skipped where the callee cannot tell. A groupshared array is
/// never copied back, for that would undo other threads' writes. But a small variable is copied even where it could be
/// shared, so that calls with different variables can have one function.
void Lowerer::chooseCopying(Passed& passed, const std::vector<Passed>& all) {
  if (passed.mode != Passed::Mode::Shared) return;
  const Variable& parameter = *passed.parameter;
  const Operand& target = passed.argument;
  const auto clashes = [&](const Passed& other) { return &other != &passed && overlap(other.argument, target); };
  const bool fits = target.kind == Operand::Kind::Variable && same(target.type, parameter.type) && !parameter.precise;
  const bool isUnaliased = fits && isOwnVariable(target) && std::ranges::none_of(all, clashes);
  const bool isGroupArray =
      fits && target.type->isArray() && kernel_.variables[target.firstVariable()].space == ir::Space::GroupShared;
  const bool canShare = isGroupArray || (isUnaliased && (parameter.in || Memory::isLarge(target.type)));
  const bool mustCopy =
      parameter.out && !parameter.byReference && (parameter.assigned || !target.readOnly) && !canShare;
  if (!mustCopy && !(isUnaliased && isSmallVariable(kernel_, target))) return;

  passed.writesBack = !target.readOnly && (parameter.out || parameter.assigned);
  if (Memory::isLarge(parameter.type)) {
    passed.given = allocate(parameter);
    if (parameter.in) {
      memory_.copy(passed.given, convert(target, parameter.type));
    } else {
      memory_.declare(passed.given);
    }
    return;
  }
  passed.mode = Passed::Mode::Copied;
  const bool isRead = parameter.in || parameter.byReference;
  passed.given = Operand::of(parameter.type, isRead ? memory_.load(convert(target, parameter.type)) : Values{});
}

/// In the callee.
Operand Lowerer::receive(const Passed& passed) {
  const Variable& parameter = *passed.parameter;
  if (passed.mode == Passed::Mode::Shared) return passed.given;
  const bool isOnlyRead = !parameter.assigned && !passed.writesBack && !passed.given.values.empty();
  if (passed.mode == Passed::Mode::Value || isOnlyRead) return hold(parameter, passed.given);
  Operand own = allocate(parameter);
  if (passed.given.values.empty()) {
    memory_.declare(own);
  } else {
    memory_.copy(own, passed.given);
  }
  return own;
}

/// Gives the result, and adds the last values of the copied parameters to `outputs`.
Operand Lowerer::lowerCallee(const Function& function, const std::vector<Passed>& arguments, Values& outputs) {
  const Depth depth(depth_);
  for (const Passed& passed : arguments) variables_[passed.parameter] = receive(passed);
  Frame outer = std::exchange(frame_, {&function});
  Operand result = runBody(function);
  frame_ = std::move(outer);
  if (isSmallVariable(kernel_, result)) result = Operand::of(result.type, memory_.load(result));
  if (function.precise) memory_.markPrecise(result);
  for (const Passed& passed : arguments) {
    if (passed.mode != Passed::Mode::Copied || !passed.writesBack) continue;
    const Values last = memory_.load(variables_[passed.parameter]);
    outputs.insert(outputs.end(), last.begin(), last.end());
  }
  return result;
}

Operand Lowerer::call(const Expr& expr, const Function& function, const Operand* object) {
  if (function.unsupported) throw *function.unsupported;
  if (function.body == nullptr)
    fail(diag::NeverDefined, expr.span(), "'{}' is declared, but never defined", function.name);
  if (function.openEnd && function.returns == 0)
    fail(diag::InvalidStatement, function.openEnd, "'{}' never returns a value", function.name);
  std::vector<const Variable*> parameters(function.parameters.begin(), function.parameters.end());
  if (function.self != nullptr) parameters.insert(parameters.begin(), function.self);

  std::vector<Passed> arguments;
  WriteBacks pending;
  for (size_t i = 0; i < parameters.size(); ++i) {
    const Variable& parameter = *parameters[i];
    Operand argument = i == 0 && object != nullptr ? *object : destination(*expr.operands[i], parameter.in, pending);
    arguments.push_back(pass(expr, i, parameter, std::move(argument)));
  }
  b_.location = expr.location;
  front::Arguments shape;
  shape.describe(skipping_);
  bool returnsResources = function.result->extent.objects != 0;
  for (Passed& passed : arguments) {
    chooseCopying(passed, arguments);
    returnsResources |= passed.writesBack && passed.parameter->type->extent.objects != 0;
  }
  for (Passed& passed : arguments) {
    shape.describe(passed.mode, passed.writesBack);
    passOperand(shape, passed.given, returnsResources);
  }

  if (!active_.insert(&function).second)
    fail(diag::Recursion, expr.span(), "'{}' calls itself, and HLSL has no recursion", function.name);
  std::optional<Operand> lowered;
  const auto [callee, returned] = calls_.call(&function, function.name, shape, [&](const ir::Inst&) {
    Values outputs;
    lowered = lowerCallee(function, arguments, outputs);
    forEachValue(*lowered, [&](Value* value) {
      if (value != nullptr) outputs.push_back(value);
    });
    return outputs;
  });
  active_.erase(&function);
  if (lowered) results_[callee] = *lowered;

  auto next = returned.begin();
  for (const Passed& passed : arguments) {
    if (!passed.writesBack) continue;
    Operand last = passed.given;
    if (passed.mode == Passed::Mode::Copied) {
      last.values.assign(next, next + last.type->size());
      next += last.type->size();
    }
    memory_.copy(passed.argument, convert(last, passed.argument.type));
  }
  writeBack(pending);
  Operand result = results_.at(callee);
  forEachValue(result, [&](Value*& value) {
    if (value != nullptr) value = *next++;
  });
  for (const Operand* part = &result; part != nullptr; part = part->instance.get()) {
    const bool isCalleesLocal = part->kind == Operand::Kind::Variable && part->type->extent.variables != 0 &&
                                kernel_.variables[part->firstVariable()].localTo == callee->object;
    if (isCalleesLocal) calls_.takeResult(callee, part->firstVariable(), part->type->extent.variables);
  }
  // A result that is one of the arguments comes from no call.
  if (function.precise) memory_.markPrecise(result);
  return result;
}

/// A body that returns only at its end needs no construct to leave.
Operand Lowerer::runBody(const Function& function) {
  const std::span<Stmt* const> body = function.body->children;
  const Type* type = function.result;
  if (function.returns == 1 && body.back()->kind == Stmt::Kind::Return) {
    run(body.first(body.size() - 1));
    return body.back()->expr != nullptr ? memory_.snapshot(evaluate(*body.back()->expr)) : Operand::of(type, {});
  }
  if (function.returns == 0 && type->isVoid()) {
    run(body);
    return Operand::of(type, {});
  }
  const auto undefinedResult = [&] {
    b_.location = function.location;
    Operand operand = memory_.allocate(type, function.name + "()", ir::Space::Private);
    memory_.declare(operand);
    return operand;
  };
  if (Memory::isLarge(type)) frame_.result = undefinedResult();
  const ir::Inst* block = b_.block([&](ir::Inst* exit) {
    frame_.exit = exit;
    run(body);
    if (frame_.result || type->isVoid() || b_.terminated()) return Values{};
    return memory_.load(undefinedResult());
  });
  if (!frame_.result) return Operand::of(type, block->results);
  frame_.result->readOnly = true;
  return *frame_.result;
}

Operand Lowerer::intrinsic(const Expr& expr) {
  const Intrinsic& intrinsic = *expr.intrinsic;
  if (intrinsic.lower == nullptr)
    fail(diag::NotInCompute, expr.span(), "'{}' is not available in a compute shader", intrinsic.name);
  Call call{b_, memory_, program_.dialect, intrinsic, expr.type};
  WriteBacks pending;
  for (const Expr* operand : expr.operands) {
    Argument argument{operand->type};
    if (operand->kind == Expr::Kind::String) {
      argument.text = unquote(operand->text->text);
    } else if (operand->kind == Expr::Kind::Output) {
      argument.target = destination(*operand->operands[0], false, pending);
    } else if (call.size() == 0 && intrinsic.prototype.isAtomic()) {
      argument.target = evaluate(*operand);
    } else {
      argument.values = value(*operand);
    }
    call.arguments.push_back(std::move(argument));
  }
  Values results = intrinsic.lower(call);
  if (call.needsConstants) calls_.relyOnConstant();
  if (call.usesQuads && !quadUse_) quadUse_ = expr.location;
  for (size_t i = 0; i < expr.operands.size(); ++i) {
    if (expr.operands[i]->kind != Expr::Kind::Output) continue;
    const Argument& output = call.arguments[i];
    const Operand made = Operand::of(output.type, output.values.empty() ? Values{b_.u32(1)} : output.values);
    memory_.copy(output.target, convert(made, output.target.type));
  }
  writeBack(pending);
  return Operand::of(expr.type, std::move(results));
}

}  // namespace wavelane::hlsl
