#include "front/zeta/lower.h"

#include <fmt/core.h>

#include <algorithm>

#include "front/operators.h"
#include "front/places.h"
#include "front/references.h"
#include "front/zeta/intrinsics.h"
#include "ir/math.h"
#include "passes/inline_calls.h"
#include "passes/passes.h"

namespace wavelane::zeta {
namespace {

using front::Place;
using ir::Inst;
using ir::Op;
using ir::Value;
using ir::Values;

/// Expressions and instructions.
constexpr size_t kMaxSize = 1'000'000;
/// A constant takes no instructions, but a large one takes time.
constexpr size_t kScalarsPerOperation = 16;

bool synchronises(const Inst* inst) {
  return inst->op == Op::Barrier || std::ranges::any_of(inst->regions, [](const ir::Region& region) {
           return std::ranges::any_of(region, synchronises);
         });
}

/// `barrier()` also orders buffers, which costs more. Most kernels touch no writable buffer until after the last.
/// No function holds a barrier, and all come before the first.
void dropNeedlessFences(ir::Kernel& kernel, const ir::Region& body) {
  const ir::Region before(body.begin(), std::find_if(body.rbegin(), body.rend(), synchronises).base());
  bool needed = false;
  ir::walk(before, [&](const Inst& inst) {
    needed |= has(inst.op, ir::kResource) && !has(inst.op, ir::kPure) && kernel.resource(inst).writable;
  });
  ir::walk(before, [&](Inst& inst) {
    if (inst.op == Op::Barrier && !needed) inst.barrier = ir::kGroupMemoryBarrier.withGroupSync();
  });
}

class Lowerer {
 public:
  Lowerer(ir::Kernel& kernel, Diagnostics& diagnostics, bool constant)
      : kernel_(kernel), diagnostics_(diagnostics), constant_(constant), b_(kernel), places_(b_), calls_(b_) {}

  void entryPoint(const Instance& instance) {
    for (uint32_t i = 0; i < instance.parameters.size(); ++i)
      bind(i, places_.buffer(i, kernel_.entry.resources[i].element));
    frame_.function = kernel_.root;
    value(instance.body);
    b_.exit(kernel_.root);
    initialiseStatics();
    passes::inlineSmallCalls(kernel_);
    dropNeedlessFences(kernel_, kernel_.body());
  }

  /// Calls and control flow do not fold as they are built, so they are left to the optimiser.
  std::vector<uint64_t> constant(const Expr& expr) {
    kernel_.messages.emplace_back();
    const Inst* result = b_.emit(Op::Print, value(expr));
    b_.exit(kernel_.root);
    try {
      passes::inlineCalls(kernel_);
    } catch (const InputError&) {
      tooLong(expr);
    }
    if (kernel_.body().size() != 2)
      passes::optimize(kernel_, {.unrollBudget = kMaxValueScalars * 4, .eagerUnrollBudget = kMaxValueScalars * 4});
    if (kernel_.body()[0] != result || !std::ranges::all_of(result->operands, &Value::isConstant)) tooLong(expr);
    std::vector<uint64_t> bits;
    for (const Value* scalar : result->operands) bits.push_back(scalar->bits);
    return bits;
  }

 private:
  [[noreturn]] void tooLong(const Expr& constant) {
    diagnostics_.fatal(diag::Limit, constant.location, "this takes too long to compute as a constant");
  }

  struct OpenLoop {
    Inst* loop;
    Inst* body;
  };
  struct Frame {
    std::vector<Place> locals;
    std::vector<OpenLoop> loops;
    Inst* function = nullptr;
  };

  [[noreturn]] void fail(DiagnosticKind kind, std::string message) const {
    diagnostics_.fatal(kind, b_.location, std::move(message));
  }
  void requireRunTime(std::string_view name) const {
    if (constant_) fail(diag::NotConstant, fmt::format("a constant cannot use '{}'", name));
  }
  void requireSmall(Type* type) const {
    if (type->is(Type::Kind::Vec)) fail(diag::InvalidAssignment, "a Vec cannot be copied");
    if (type->scalars <= kMaxValueScalars) return;
    fail(diag::Limit, fmt::format("{} is too large for a variable or a copy, which may hold {} scalars", nameOf(type),
                                  kMaxValueScalars));
  }

  /// Runs `lower` with the builder at the expression's location.
  template <class Lower>
  auto at(const Expr& expr, Lower&& lower) {
    const Location outer = std::exchange(b_.location, expr.location ? expr.location : b_.location);
    if (++depth_ > kMaxDepth) fail(diag::Limit, fmt::format("calls and expressions nest more than {} deep", kMaxDepth));
    if (++visited_ + kernel_.instCount() > kMaxSize)
      fail(diag::Limit, fmt::format("the kernel has more than {} operations", kMaxSize));
    auto result = lower();
    --depth_;
    b_.location = outer;
    return result;
  }

  const DataType& layoutOf(Type* type) {
    const auto [entry, isNew] = layouts_.try_emplace(type);
    if (isNew) entry->second = dataTypeOf(type);
    return entry->second;
  }

  Values zeros(Type* type) {
    Values values;
    for (ir::Type scalar : front::flatten(layoutOf(type))) values.push_back(b_.constant(scalar, 0));
    return values;
  }
  /// A construct that nothing leaves has no results.
  Values resultsOf(const Inst* construct, Type* type) {
    return construct->results.empty() ? zeros(type) : construct->results;
  }

  // Places

  void bind(uint32_t local, const Place& place) {
    if (local >= frame_.locals.size()) frame_.locals.resize(local + 1);
    frame_.locals[local] = place;
  }

  Place variable(std::string_view name, Type* type, const Values& initial) {
    requireSmall(type);
    const Place place = places_.allocate(std::string(name), layoutOf(type), ir::Space::Private);
    if (!initial.empty()) places_.store(place, initial);
    return place;
  }

  /// A constant is left flat, for the builder to fold.
  bool isBulky(Type* type) { return !constant_ && type->scalars != 0 && layoutOf(type).size > front::kMaxFlatBytes; }

  Place variableFrom(std::string_view name, const Expr& initial) {
    if (!initial || !isBulky(initial.type)) return variable(name, initial.type, value(initial));
    const Place fresh = variable(name, initial.type, {});
    initialise(fresh, initial);
    return fresh;
  }

  /// The expression cannot see `fresh`.
  void initialise(const Place& fresh, const Expr& expr) {
    switch (isBulky(expr.type) ? expr.kind : Kind::Integer) {
      case Kind::Global:
      case Kind::Local:
      case Kind::Reference:
      case Kind::Field:
      case Kind::Index: return places_.copy(fresh, place(expr));
      case Kind::Repeat: return places_.fill(fresh, variableFrom("element", expr.parts[0]));
      case Kind::StructLiteral:
        for (const Expr& field : expr.parts) initialise(places_.member(fresh, field.index), field.parts[0]);
        return;
      default: return places_.store(fresh, value(expr));
    }
  }

  Place global(const Global& item) {
    if (item.shared) requireRunTime(item.name);
    const auto [entry, isNew] = globals_.try_emplace(&item);
    if (!isNew) return entry->second;
    const std::string name(item.name);
    const DataType& type = layoutOf(item.type);
    const Location use = std::exchange(b_.location, item.location);
    entry->second =
        item.shared ? places_.allocate(name, type, ir::Space::GroupShared) : places_.table(name, type, item.bits);
    if (item.shared && !item.bits.empty()) {
      ir::Builder early(kernel_, prologue_);
      early.location = item.location;
      front::Places(early).initialiseShared(entry->second, item.bits);
    }
    b_.location = use;
    return entry->second;
  }

  void initialiseStatics() {
    if (prologue_.empty()) return;
    ir::Builder(kernel_, prologue_).barrier(ir::kGroupMemoryBarrier.withGroupSync());
    kernel_.prepend(prologue_);
  }

  Place place(const Expr& expr) {
    return at(expr, [&] {
      switch (expr.kind) {
        case Kind::Local: return frame_.locals[expr.index];
        case Kind::Global: return global(*expr.global);
        case Kind::Reference: return place(expr.parts[0]);
        case Kind::Field:
        case Kind::Index: return part(expr);
        default: return variableFrom("temporary", expr);
      }
    });
  }

  /// The place of a Vec is that of its first element.
  Place part(const Expr& expr) {
    Place base = place(expr.parts[0]);
    const Type* whole = expr.parts[0].type;
    if (whole->is(Type::Kind::Struct)) return places_.member(base, expr.index);
    Value* index = expr.kind == Kind::Field ? b_.u32(expr.index) : position(expr.parts[1]);
    if (!whole->is(Type::Kind::Vec)) return places_.element(base, index);
    base.element = index;
    return base;
  }

  /// A 64-bit index that does not fit 32 bits stays out of range.
  Value* position(const Expr& expr) {
    Value* index = value(expr)[0];
    if (index->type == ir::Type::I32) return index;
    return b_.convert(Op::ITrunc, ir::Type::I32, b_(Op::UMin, index, b_.constant(ir::Type::I64, UINT32_MAX)));
  }

  Place targetOf(const Expr& assignment) {
    const Place target = place(assignment.parts[0]);
    b_.location = assignment.parts[0].location;
    if (assignment.parts[0].type->scalars != 0 && places_.isIn(target, ir::Space::Constant)) {
      fail(diag::InvalidAssignment, "this changes a constant through a reference");
    }
    return target;
  }

  // Expressions

  Values value(const Expr& expr) {
    return at(expr, [&] {
      if (expr.type != nullptr) {
        requireSmall(expr.type);
        visited_ += expr.type->scalars / kScalarsPerOperation;
      }
      return dispatch(expr);
    });
  }

  Values dispatch(const Expr& expr) {
    switch (expr.kind) {
      case Kind::Integer:
      case Kind::Boolean: return {b_.constant(ir::typeOf(scalarOf(expr.type)), expr.integer)};
      case Kind::Real: return {b_.real(ir::typeOf(scalarOf(expr.type)), expr.real)};
      case Kind::Global:
        return expr.global->shared ? places_.load(place(expr)) : constantValue(expr.type, expr.global->bits);
      case Kind::Local:
      case Kind::Reference:
      case Kind::Field: return places_.load(place(expr));
      case Kind::Index: return element(expr);
      case Kind::Swizzle: return swizzle(expr);
      case Kind::Convert: return convert(value(expr.parts[0]), expr.parts[0].type, expr.type);
      case Kind::Unary: return unary(expr);
      case Kind::Binary: return binary(expr);
      case Kind::Assign: return assign(expr), Values{};
      case Kind::Array:
      case Kind::Repeat:
      case Kind::StructLiteral: return aggregate(expr);
      case Kind::Invoke: return invoke(expr);
      case Kind::Intrinsic: return intrinsic(expr);
      case Kind::Block: return block(expr);
      case Kind::Let: return let(expr), Values{};
      case Kind::If: return branch(expr);
      case Kind::Loop: return loop(expr);
      case Kind::For: return forLoop(expr), Values{};
      case Kind::Break:
      case Kind::Continue:
      case Kind::Return: return jump(expr), Values{};
      default: return {};
    }
  }

  Values constantValue(Type* type, std::span<const uint64_t> bits) {
    Values values;
    for (ir::Type scalar : front::flatten(layoutOf(type))) values.push_back(b_.constant(scalar, bits[values.size()]));
    return values;
  }

  /// A known element of a constant needs no table.
  Values element(const Expr& expr) {
    const Global* whole = expr.parts[0].kind == Kind::Global ? expr.parts[0].global : nullptr;
    if (whole == nullptr || whole->shared) return places_.load(place(expr));
    Value* index = position(expr.parts[1]);
    if (!index->isConstant() || index->bits >= whole->type->count)
      return places_.load(places_.element(global(*whole), index));
    return constantValue(expr.type, std::span(whole->bits).subspan(index->bits * expr.type->scalars));
  }

  Values swizzle(const Expr& expr) {
    const Place vector = place(expr.parts[0]);
    Values values;
    for (char letter : expr.text) {
      values.push_back(
          places_.load(places_.element(vector, b_.u32(static_cast<uint32_t>(kComponents.find(letter)))))[0]);
    }
    return values;
  }

  Values convert(Values values, Type* from, Type* to) {
    if (from->is(Type::Kind::Never)) return zeros(to);
    for (Value*& scalar : values) scalar = ir::math::convert(b_, scalar, scalarOf(from), scalarOf(to));
    values.resize(to->scalars, values[0]);
    return values;
  }

  Values unary(const Expr& expr) {
    Values values = value(expr.parts[0]);
    for (Value*& scalar : values) scalar = expr.text == "-" ? ir::math::negate(b_, scalar) : b_(Op::Not, scalar);
    return values;
  }

  Values apply(std::string_view op, Values left, Type* leftType, const Values& right, Type* rightType) {
    for (size_t i = 0; i < left.size(); ++i) {
      left[i] = applyOperator(b_, op, left[i], scalarOf(leftType), right[i], scalarOf(rightType));
    }
    return left;
  }

  Values binary(const Expr& expr) {
    Values left = value(expr.parts[0]);
    if (expr.text != "&&" && expr.text != "||") {
      return apply(expr.text, std::move(left), expr.parts[0].type, value(expr.parts[1]), expr.parts[1].type);
    }
    ir::Builder::Body whenTrue = [&](Inst*) { return value(expr.parts[1]); };
    ir::Builder::Body whenFalse = [&](Inst*) { return left; };
    if (expr.text == "||") std::swap(whenTrue, whenFalse);
    return b_.branch(left[0], whenTrue, whenFalse)->results;
  }

  void assign(const Expr& expr) {
    Type* stored = expr.parts[0].type;
    Type* working = expr.parts[1].type;
    if (isBulky(stored)) {
      const Place source = variableFrom("temporary", expr.parts[1]);
      return places_.copy(targetOf(expr), source);
    }
    Values values = value(expr.parts[1]);
    const Place target = targetOf(expr);
    if (!expr.text.empty()) {
      const Values old = convert(places_.load(target), stored, working);
      values = convert(apply(expr.text, old, working, values, working), working, stored);
    }
    places_.store(target, values);
  }

  Values aggregate(const Expr& expr) {
    const bool isStruct = expr.kind == Kind::StructLiteral;
    std::vector<Values> parts(expr.parts.size());
    for (size_t i = 0; i < parts.size(); ++i) {
      parts[isStruct ? expr.parts[i].index : i] = value(isStruct ? expr.parts[i].parts[0] : expr.parts[i]);
    }
    Values values;
    while (values.size() < expr.type->scalars) {
      for (const Values& part : parts) values.insert(values.end(), part.begin(), part.end());
    }
    return values;
  }

  // Calls

  Values invoke(const Expr& expr) {
    const Instance& callee = *expr.callee;
    const size_t count = expr.parts.size();
    Frame frame{.locals = std::vector<Place>(count)};
    std::vector<Values> values(count);
    front::References references(b_, calls_);
    front::Arguments arguments;
    const auto nameOfParameter = [&](size_t i) { return callee.function->parameters[i].name; };
    const auto isValue = [&](size_t i) { return !callee.takesPlace(i) && !isBulky(expr.parts[i].type); };
    for (size_t i = 0; i < count; ++i) {
      const Expr& argument = expr.parts[i];
      if (isValue(i)) {
        values[i] = value(argument);
        for (Value*& scalar : values[i]) arguments.pass(scalar);
        continue;
      }
      frame.locals[i] = callee.takesPlace(i) ? place(argument) : variableFrom(nameOfParameter(i), argument);
      references.add(frame.locals[i], std::string(nameOfParameter(i)));
    }
    references.pass(arguments);

    const auto lower = [&](const Inst& function) {
      references.receive();
      for (size_t i = 0; i < count; ++i) {
        if (isValue(i)) frame.locals[i] = variable(nameOfParameter(i), expr.parts[i].type, values[i]);
      }
      const Frame caller = std::exchange(frame_, frame);
      const Inst* body = b_.block([&](Inst* block) {
        frame_.function = block;
        return value(callee.body);
      });
      frame_ = caller;
      Values results = resultsOf(body, expr.type);
      references.addOutputs(function, results);
      return results;
    };
    Values results = calls_.call(&callee, std::string(callee.function->name), arguments, lower).results;
    references.writeBack(results);
    return results;
  }

  Values intrinsic(const Expr& expr) {
    if (const auto found = findAtomic(expr.text)) return {atomic(expr, *found)};
    if (expr.text == "len") return {length(expr.parts[0])};
    std::vector<Values> arguments;
    for (const Expr& argument : expr.parts) arguments.push_back(value(argument));
    if (expr.text == "from_bits") return {b_.convert(Op::Bitcast, ir::typeOf(scalarOf(expr.type)), arguments[0][0])};
    if (arguments.empty()) requireRunTime(expr.text);
    return expr.intrinsic->emit(
        {b_, arguments, arguments.empty() ? ScalarType::Bool : scalarOf(expr.parts.back().type)});
  }

  Value* length(const Expr& sequence) {
    if (sequence.type->is(Type::Kind::Vec)) return places_.bufferSize(place(sequence));
    if (sequence.kind != Kind::Global) place(sequence);  // For its effects.
    return b_.u32(static_cast<uint32_t>(sequence.type->count));
  }

  Value* atomic(const Expr& expr, Atomic kind) {
    const Place target = place(expr.parts[0]);
    if (!target.inBuffer() && !places_.isIn(target, ir::Space::GroupShared)) {
      fail(diag::InvalidAtomic, fmt::format("'{}' needs a buffer or a static", expr.text));
    }
    Values operands;  // The IR takes the expected value last.
    for (const Expr& operand : std::span(expr.parts).subspan(1)) operands.insert(operands.begin(), value(operand)[0]);
    if (kind.subtracts) operands[0] = ir::math::negate(b_, operands[0]);
    return places_.atomic(target, {front::combineFor(kind.combine, scalarOf(expr.type))}, operands);
  }

  // Statements

  Values block(const Expr& expr) {
    Values last;
    for (const Expr& statement : expr.parts) last = value(statement);
    return last;
  }

  void let(const Expr& expr) {
    const Expr& initial = expr.parts[1];
    const bool refers = initial.kind == Kind::Reference || initial.type->is(Type::Kind::Vec);
    bind(expr.index, refers ? place(initial) : variableFrom(expr.text, initial));
  }

  Values branch(const Expr& expr) {
    const auto arm = [&](size_t part) { return [this, &expr, part](Inst*) { return value(expr.parts[part]); }; };
    return resultsOf(b_.branch(value(expr.parts[0])[0], arm(1), arm(2)), expr.type);
  }

  void loopBody(const Expr& expr, Inst* loop) {
    b_.block([&](Inst* body) {
      frame_.loops.push_back({loop, body});
      value(expr.parts[0]);
      frame_.loops.pop_back();
      return Values{};
    });
  }

  Values loop(const Expr& expr) {
    const auto iteration = [&](Inst* loop) {
      if (expr.parts[1]) b_.exitIf(b_(Op::Not, value(expr.parts[1])[0]), loop);
      loopBody(expr, loop);
      return Values{};
    };
    return resultsOf(b_.loop({}, iteration), expr.type);
  }

  void forLoop(const Expr& expr) {
    const Expr& range = expr.parts[2];
    Type* type = expr.parts[1].type;
    const ScalarType scalar = scalarOf(type);
    const bool inclusive = range.text == "..=";
    Value* start = value(range.parts[0])[0];
    Value* end = value(range.parts[1])[0];
    Value* one = b_.constant(start->type, 1);
    Value* step = expr.parts[3] ? value(expr.parts[3])[0] : one;
    const auto iterate = [&](Inst* loop, Value* more) {
      b_.exitIf(b_(Op::Not, more), loop);
      bind(expr.index, variable(expr.parts[1].text, type, {loop->parameters[0]}));
      loopBody(expr, loop);
      return b_(expr.reversed ? Op::ISub : Op::IAdd, loop->parameters[0], step);
    };
    if (!inclusive && !expr.reversed && step == one) {
      b_.loop({start}, [&](Inst* loop) {
        return Values{iterate(loop, applyOperator(b_, "<", loop->parameters[0], scalar, end, scalar))};
      });
      return;
    }
    // The counter could wrap past the last value, so the distance that is left decides.
    Value* last = inclusive ? end : b_(Op::ISub, end, one);
    b_.loop({expr.reversed ? last : start, applyOperator(b_, inclusive ? "<=" : "<", start, scalar, end, scalar)},
            [&](Inst* loop) {
              Value* counter = loop->parameters[0];
              Value* next = iterate(loop, loop->parameters[1]);
              return Values{
                  next, b_(Op::ULe, step, expr.reversed ? b_(Op::ISub, counter, start) : b_(Op::ISub, last, counter))};
            });
  }

  void jump(const Expr& expr) {
    Values values = value(expr.parts[0]);
    if (expr.kind == Kind::Return) return b_.exit(frame_.function, std::move(values));
    const OpenLoop& target = frame_.loops[expr.index];
    b_.exit(expr.kind == Kind::Break ? target.loop : target.body, std::move(values));
  }

  ir::Kernel& kernel_;
  Diagnostics& diagnostics_;
  bool constant_;
  ir::Builder b_;
  front::Places places_;
  front::Calls calls_;
  std::unordered_map<Type*, DataType> layouts_;
  Frame frame_;
  std::unordered_map<const Global*, Place> globals_;
  ir::Region prologue_;
  uint32_t depth_ = 0;
  size_t visited_ = 0;
};

}  // namespace

ir::Kernel lowerEntryPoint(const Instance& entryPoint, const Size3& groupSize, Diagnostics& diagnostics) {
  ir::Kernel kernel;
  kernel.entry.name = entryPoint.function->name;
  kernel.entry.groupSize = groupSize;
  for (Type* type : entryPoint.parameters) {
    const auto position = static_cast<uint32_t>(kernel.entry.resources.size());
    kernel.entry.resources.push_back({.name = std::string(entryPoint.function->parameters[position].name),
                                      .element = dataTypeOf(type->is(Type::Kind::Vec) ? type->element() : type),
                                      .slot = position,
                                      .hasRegister = true});
  }
  Lowerer(kernel, diagnostics, false).entryPoint(entryPoint);
  return kernel;
}

std::vector<uint64_t> evaluateConstant(const Expr& value, Diagnostics& diagnostics) {
  ir::Kernel scratch;
  return Lowerer(scratch, diagnostics, true).constant(value);
}

}  // namespace wavelane::zeta
