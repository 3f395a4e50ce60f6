#include <algorithm>
#include <utility>

#include "front/hlsl/check/conversions.h"
#include "front/hlsl/intrinsics/intrinsics.h"
#include "front/hlsl/lower/bindings.h"
#include "front/hlsl/lower/lowerer.h"
#include "ir/math.h"

namespace wavelane::hlsl {
namespace {

using Kind = Expr::Kind;
using ir::Op;

constexpr size_t kMaxSpeculated = 12;

std::string rootName(const Expr* expr) {
  while (expr->kind == Kind::Field || expr->kind == Kind::Index) expr = expr->operands[0];
  return expr->kind == Kind::Variable ? std::string(expr->variable->name->text) : "temporary";
}

}  // namespace

Lowerer::Lowerer(Program& program, ir::Kernel& kernel, Bindings* bindings)
    : program_(program),
      kernel_(kernel),
      bindings_(bindings),
      b_(kernel),
      memory_(program.types, b_),
      calls_(b_, bindings == nullptr) {}

void Lowerer::step(Location location) {
  if (depth_ > kMaxInlinedNesting)
    exceed(location, "with its calls, the shader nests more than {} deep", kMaxInlinedNesting);
  if (++steps_ > kMaxLoweringSteps || kernel_.instCount() > kMaxInstructions) exceedInstructions(location);
  b_.location = location;
}

void Lowerer::within(ir::Region& region, const std::function<void()>& body) {
  const ir::Builder outer = std::exchange(b_, ir::Builder(kernel_, region));
  b_.location = outer.location;
  b_.precise = outer.precise;
  body();
  b_ = outer;
}

Operand Lowerer::evaluate(const Expr& expr) {
  const Depth depth(depth_);
  const Location outer = b_.location;
  step(expr.location);
  Operand operand = dispatch(expr);
  b_.location = outer;
  return operand;
}

Values Lowerer::value(const Expr& expr) {
  Operand operand = evaluate(expr);
  if (operand.kind == Operand::Kind::Scalars && operand.bits == nullptr) return std::move(operand.values);
  const Location outer = std::exchange(b_.location, expr.location);
  Values values = memory_.load(operand);
  b_.location = outer;
  return values;
}

Operand Lowerer::dispatch(const Expr& expr) {
  switch (expr.kind) {
    case Kind::Literal:
      return Operand::of(expr.type, Values(expr.type->size(), b_.constant(irType(expr.type->scalar), expr.bits)));
    case Kind::String: return Operand::of(expr.type, {});
    case Kind::Variable: return operandOf(*expr.variable);
    case Kind::Field:
    case Kind::BitField:
    case Kind::Swizzle:
    case Kind::Index: return part(expr);
    case Kind::Element:
    case Kind::Contents:
    case Kind::HeapEntry: return element(expr);
    case Kind::Pointee: return memory_.atAddress(expr.type, value(*expr.operands[0])[0]);
    case Kind::Convert: return convert(evaluate(*expr.operands[0]), expr.type);
    case Kind::Construct: return construct(expr);
    case Kind::Negate:
    case Kind::Not: return unary(expr);
    case Kind::Binary: return isLogical(expr.op) && expr.type->size() == 1 ? logical(expr) : binary(expr);
    case Kind::Conditional: return conditional(expr);
    case Kind::Assign: return assign(expr);
    case Kind::Update:
    case Kind::PostUpdate: return update(expr);
    case Kind::Comma: evaluate(*expr.operands[0]); return evaluate(*expr.operands[1]);
    case Kind::Call: return expr.function->isAbstract() ? callThroughInterface(expr) : call(expr, *expr.function);
    case Kind::Intrinsic: return intrinsic(expr);
    default:
      fail(diag::NotAValue, expr.span(), "this needs a subscript for the mip or sample, and one for the position");
  }
}

Operand Lowerer::part(const Expr& expr) {
  Operand base = evaluate(*expr.operands[0]);
  switch (expr.kind) {
    case Kind::Field: return memory_.field(std::move(base), expr.bits);
    case Kind::Swizzle:
      return memory_.swizzle(std::move(base), expr.type, std::span(expr.picks).first(expr.type->size()));
    case Kind::Index: return indexed(expr, std::move(base));
    default: {
      const Expr& word = *expr.operands[0];
      base.bits = &word.operands[0]->type->fields[word.bits].bits[expr.bits];
      base.type = expr.type;
      return base;
    }
  }
}

Operand Lowerer::indexed(const Expr& expr, Operand base) {
  const Expr& subscript = *expr.operands[1];
  Value* index = value(subscript)[0];
  const Type* type = expr.operands[0]->type;
  const uint32_t length = type->isMatrix() ? type->rows : type->columns;
  const uint32_t count = type->isArray() ? type->count : length;
  if (expr.mustFit && !skipping_ && index->isConstant() && index->bits >= count)
    fail(diag::IndexOutOfRange, subscript.span(), "index {} is outside '{}'", static_cast<int32_t>(index->bits),
         nameOf(type));
  const bool spills = base.kind == Operand::Kind::Scalars && base.type->isArray();
  return memory_.index(std::move(base), index, spills ? rootName(&expr) : "temporary");
}

Operand Lowerer::element(const Expr& expr) {
  if (expr.kind == Kind::HeapEntry) return Operand::of(expr.type, {b_.u32(0), value(*expr.operands[1])[0]});
  const Type* type = expr.operands[0]->type;
  const Handle resource(value(*expr.operands[0]));
  if (expr.kind == Kind::Contents) return memory_.bufferElement(type, resource, b_.u32(0));
  Value* level = expr.operands.size() > 2 ? value(*expr.operands[2])[0] : nullptr;
  const Values coordinates = value(*expr.operands[1]);
  return type->isObject(kTexels) ? memory_.texel(type, resource, coordinates, level)
                                 : memory_.bufferElement(type, resource, coordinates[0]);
}

Operand Lowerer::convert(Operand from, const Type* to) {
  const Type* type = from.type;
  if (same(type, to) || to->count == Type::kUnbounded) return from;
  if (to->isVoid()) return Operand::of(to, {});
  if (type->isObject(kConstants))
    return convert(memory_.bufferElement(type, Handle(memory_.load(from)), b_.u32(0)), to);
  if (type->isObject(kHeapEntry)) {
    return Operand::of(to, {b_.u32(bindings_ != nullptr ? bindings_->heap(to) : 0), memory_.load(from)[1]});
  }
  if (to->isInterface) {
    Operand operand = Operand::of(to, {});
    if (derivesFrom(type, to)) operand.instance = type->isInterface ? from.instance : std::make_shared<Operand>(from);
    return operand;
  }
  if (derivesFrom(type, to)) {
    if (from.kind == Operand::Kind::Scalars) from.values.resize(to->size());
    from.type = to;
    return from;
  }
  if (type->count == Type::kUnbounded) {
    from.type = to;
    return from;
  }
  if (type->isNumeric() && to->isNumeric()) return convertNumeric(std::move(from), to);
  if (type->isNumeric() && type->size() == 1) {
    return {.kind = Operand::Kind::Splat,
            .type = to,
            .values = memory_.load(from),
            .readOnly = true,
            .scalar = type->scalar};
  }
  // A parameter without a size has that of its argument.
  if (countElements(type) < countElements(to))
    fail(diag::TypeMismatch, b_.location, "'{}' is too short for '{}'", nameOf(type), nameOf(to));
  Memory::Elements elements;
  memory_.flatten(type, memory_.load(from), elements, Memory::BitFields::Words);
  return Operand::of(to, memory_.assemble(to, elements, Memory::BitFields::Words));
}

/// What a truncation drops is not read.
Operand Lowerer::convertNumeric(Operand from, const Type* to) {
  const Type* type = from.type;
  if (to->size() < type->size()) {
    std::vector<uint8_t> kept(to->size());
    for (size_t i = 0; i < kept.size(); ++i) {
      kept[i] = type->isMatrix() && to->isMatrix() ? i / to->columns * type->columns + i % to->columns : i;
    }
    from = memory_.swizzle(std::move(from), program_.types.shaped(to, type->scalar), kept);
    if (type->scalar == to->scalar && (type->isMatrix() || !to->isMatrix())) return from;
  }
  Values values = memory_.load(from);
  for (Value*& value : values) value = hlsl::convert(b_, value, type->scalar, to->scalar);
  values.resize(to->size(), values[0]);
  return Operand::of(to, std::move(values));
}

Operand Lowerer::construct(const Expr& expr) {
  Memory::Elements elements;
  for (const Expr* operand : expr.operands)
    memory_.flatten(operand->type, value(*operand), elements, Memory::BitFields::Values);
  return Operand::of(expr.type, memory_.assemble(expr.type, elements, Memory::BitFields::Values));
}

Operand Lowerer::unary(const Expr& expr) {
  Values values = value(*expr.operands[0]);
  for (Value*& value : values) value = expr.kind == Kind::Not ? b_(Op::Not, value) : ir::math::negate(b_, value);
  return Operand::of(expr.type, std::move(values));
}

Operand Lowerer::binary(const Expr& expr) {
  Values left = value(*expr.operands[0]);
  const Values right = value(*expr.operands[1]);
  const bool divides = (expr.op == Operator::Divide || expr.op == Operator::Remainder) && !isFloat(expr.type->scalar);
  if (divides && program_.dialect.fxc && !skipping_ && left[0]->isConstant() && right[0]->is(0))
    fail(diag::DivisionByZero, expr.span(), "this divides a constant by zero, which FXC refuses");
  for (size_t i = 0; i < left.size(); ++i)
    left[i] = apply(b_, expr.op, storageOf(expr.operands[0]->type->scalar), left[i], right[i]);
  return Operand::of(expr.type, std::move(left));
}

Lowerer::Deferred Lowerer::defer(const Expr& expr, bool skipped) {
  const size_t firstNew = kernel_.variables.size();
  Deferred deferred;
  const bool outer = std::exchange(skipping_, skipping_ || skipped);
  within(deferred.region, [&] { deferred.values = value(expr); });
  skipping_ = outer;
  const size_t budget = kMaxSpeculated * deferred.values.size();
  size_t cost = 0;
  std::vector<const ir::Region*> regions = {&deferred.region};
  std::unordered_set<uint32_t> callees;
  const auto survey = [&](const ir::Inst& inst) {
    if (inst.op == Op::Call && callees.insert(inst.target->object).second)
      regions.push_back(inst.target->regions.data());
    if (inst.op == Op::Call || (inst.op == Op::Break && inst.target->op == Op::Function)) return;
    const ir::Variable* variable = has(inst.op, ir::kVariable) ? &kernel_.variables[inst.object] : nullptr;
    const bool isPrivate = variable != nullptr && variable->space == ir::Space::Private;
    const bool isCalleesLocal = isPrivate && variable->localTo && callees.contains(*variable->localTo);
    const bool temporary = isCalleesLocal || (isPrivate && inst.object >= firstNew && !statics_.contains(inst.object));
    if (has(inst.op, ir::kWrites) && !temporary && !deferred.effect) deferred.effect = inst.location;
    // These become plain values.
    if (temporary && (inst.op == Op::Declare || inst.element()->isConstant())) return;
    if (isPrivate && inst.op == Op::Load && inst.element()->isConstant()) return;
    // A constant's address is always in range.
    const auto use = memory_.origins.uses.find(&inst);
    const bool readsConstant = use != memory_.origins.uses.end() && use->second.isConstant;
    ++cost;
    deferred.cheap &= (has(inst.op, ir::kPure) || readsConstant) && cost <= budget;
    deferred.convergent |= has(inst.op, ir::kConvergent);
  };
  for (size_t i = 0; i < regions.size(); ++i) ir::walk(*regions[i], survey);
  return deferred;
}

Values Lowerer::append(const Deferred& deferred) {
  for (ir::Inst* inst : deferred.region) b_.append(inst);
  return deferred.values;
}

/// Whether to run operands that short-circuiting would skip.
bool Lowerer::mayRunBoth(const Expr& expr, std::initializer_list<const Deferred*> operands) const {
  const Dialect::Rule rule = program_.dialect.rule;
  bool cheap = true;
  bool observable = false;
  for (const Deferred* operand : operands) {
    if (operand->effect && rule == Dialect::Rule::Either) {
      throw Failure{
          diag::DialectConflict,
          expr.span(),
          fmt::format("'{}' skips this side effect in HLSL 2021, but not in FXC or HLSL 2018; choose with -HV 2021, "
                      "-HV 2018 or -T cs_5_0",
                      expr.kind == Kind::Binary ? spelling(expr.op) : "?:"),
          Failure::Reported::Always,
          {{operand->effect, "the side effect is here"}}};
    }
    cheap = cheap && operand->cheap;
    observable = observable || operand->effect || operand->convergent;
  }
  return cheap || (rule == Dialect::Rule::Old && observable);
}

Operand Lowerer::logical(const Expr& expr) {
  Value* left = decide(*expr.operands[0])[0];
  const bool decisive = expr.op == Operator::Or;
  if (left->is(!decisive)) return Operand::of(expr.type, value(*expr.operands[1]));
  if (left->isConstant() && program_.dialect.rule == Dialect::Rule::New) return Operand::of(expr.type, {left});
  const Deferred right = defer(*expr.operands[1], left->isConstant());
  if (mayRunBoth(expr, {&right})) {
    Value* other = append(right)[0];
    // A Select, unlike And and Or, shows that an undefined operand goes unused.
    Value* known = b_.boolean(decisive);
    return Operand::of(expr.type, {b_(Op::Select, left, decisive ? known : other, decisive ? other : known)});
  }
  if (left->isConstant()) return Operand::of(expr.type, {left});
  const ir::Builder::Body rest = [&](ir::Inst*) { return append(right); };
  const ir::Builder::Body decided = [&](ir::Inst*) { return Values{b_.boolean(decisive)}; };
  return Operand::of(expr.type, b_.branch(left, decisive ? decided : rest, decisive ? rest : decided)->results);
}

Operand Lowerer::conditional(const Expr& expr) {
  const Values condition = decide(*expr.operands[0]);
  const bool known = condition.size() == 1 && condition[0]->isConstant();
  if (known && program_.dialect.rule == Dialect::Rule::New)
    return evaluate(*expr.operands[condition[0]->is(0) ? 2 : 1]);
  const Deferred first = defer(*expr.operands[1], known && condition[0]->is(0));
  const Deferred second = defer(*expr.operands[2], known && !condition[0]->is(0));
  const Deferred& skipped = condition[0]->is(0) ? first : second;
  if (known && !(mayRunBoth(expr, {&skipped}) && !skipped.cheap)) {
    return Operand::of(expr.type, append(condition[0]->is(0) ? second : first));
  }
  if (condition.size() == 1 && !mayRunBoth(expr, {&first, &second})) {
    const auto arm = [&](const Deferred& chosen) { return [&](ir::Inst*) { return append(chosen); }; };
    return Operand::of(expr.type, b_.branch(condition[0], arm(first), arm(second))->results);
  }
  append(first);
  append(second);
  return Operand::of(expr.type, componentwise(first.values.size(), [&](size_t i) {
                       if (first.values[i] == second.values[i]) return first.values[i];
                       return b_(Op::Select, condition[condition.size() == 1 ? 0 : i], first.values[i],
                                 second.values[i]);
                     }));
}

/// What to assign to. With `isRead`, it also has its present value.
Operand Lowerer::destination(const Expr& expr, bool isRead, WriteBacks& pending) {
  if (expr.kind != Kind::Convert || !expr.isTarget) return evaluate(expr);
  const Expr& operand = *expr.operands[0];
  Operand whole = destination(operand, true, pending);
  if (selectsPart(operand.type, expr.type)) return convert(std::move(whole), expr.type);
  Operand temporary = memory_.allocate(expr.type, "temporary", ir::Space::Private);
  if (isRead) memory_.copy(temporary, convert(whole, expr.type));
  pending.push_back({temporary, std::move(whole)});
  return temporary;
}

void Lowerer::writeBack(const WriteBacks& pending) {
  for (auto cast = pending.rbegin(); cast != pending.rend(); ++cast) {
    const Type* type = cast->from.type;
    const Type* whole = cast->to.type;
    // A matrix is truncated to a corner, not to its first scalars.
    const bool isCorner = type->isMatrix() && whole->isMatrix();
    memory_.overwriteStart(isCorner ? convert(cast->to, program_.types.shaped(type, whole->scalar)) : cast->to,
                           cast->from);
  }
}

Operand Lowerer::assign(const Expr& expr) {
  const Expr& source = *expr.operands[1];
  const Operand from = Memory::isLarge(expr.type) ? evaluate(source) : Operand::of(expr.type, value(source));
  WriteBacks pending;
  const Operand target = destination(*expr.operands[0], false, pending);
  memory_.copy(target, from);
  writeBack(pending);
  return target.bits != nullptr || expr.isTarget ? target : from;
}

Operand Lowerer::update(const Expr& expr) {
  const Type* working = expr.operands[1]->type;
  const Values operand = value(*expr.operands[1]);
  WriteBacks pending;
  const Operand target = destination(*expr.operands[0], true, pending);
  const Values old = memory_.load(target);
  const Scalar stored = expr.type->scalar;
  const Values changed = componentwise(old.size(), [&](size_t i) {
    Value* widened = hlsl::convert(b_, old[i], stored, working->scalar);
    return hlsl::convert(b_, apply(b_, expr.op, storageOf(working->scalar), widened, operand[i]), working->scalar,
                         stored);
  });
  memory_.store(target, changed);
  writeBack(pending);
  if (expr.kind == Kind::PostUpdate) return Operand::of(expr.type, old);
  return target.bits != nullptr || expr.isTarget ? target : Operand::of(expr.type, changed);
}

}  // namespace wavelane::hlsl
