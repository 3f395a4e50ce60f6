// Checker: choosing among overloads.
#include <algorithm>

#include "front/hlsl/check/checker.h"
#include "front/hlsl/check/conversions.h"
#include "front/hlsl/intrinsics/intrinsics.h"

namespace wavelane::hlsl {
namespace {

using Kind = Expr::Kind;
using Mode = Signature::Parameter::Mode;

constexpr size_t kMaxCandidateNotes = 6;

/// Of the candidates with the least cost.
enum Preference : uint32_t { kTemplate, kOrdinary, kOrdinaryThatFits };

std::optional<Signature> signatureOf(const Function& function, size_t arguments) {
  const std::vector<Variable*>& parameters = function.parameters;
  if (arguments > parameters.size()) return std::nullopt;
  Signature signature{function.result};
  for (size_t i = 0; i < parameters.size(); ++i) {
    const Variable& parameter = *parameters[i];
    if (i >= arguments && parameter.initializer == nullptr) return std::nullopt;
    if (i < arguments)
      signature.parameters.push_back({parameter.type, !parameter.out ? Mode::In
                                                      : parameter.in ? Mode::InOut
                                                                     : Mode::Out});
  }
  return signature;
}

uint64_t scoreOf(const Signature& signature, const Exprs& arguments) {
  uint64_t score = 0;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const auto [type, mode] = signature.parameters[i];
    if (mode != Mode::Out) score += conversionScore(arguments[i]->type, type);
    if (mode != Mode::In) score += conversionScore(type, arguments[i]->type);
  }
  return score;
}

/// Whether DXC has an intrinsic of this name for such arguments. Ours are a few more.
bool isInDxc(const Intrinsic& intrinsic, const Exprs& arguments, const Dialect& dialect) {
  const std::string_view name = intrinsic.name;
  if (intrinsic.lower == nullptr || name == "assert" || name == "errorf") return false;
  if (name == "and" || name == "or" || name == "select") {
    if (dialect.version < 2021) return false;
  }
  return std::ranges::all_of(arguments, [&](const Expr* argument) {
    return argument->type->isNumeric() && argument->type->name.empty() &&
           (name != "fma" || argument->type->scalar == Scalar::Double);
  });
}

/// The compilers convert a float operand of an integer atomic by the operation, whatever the target is.
Scalar atomicOperand(const Intrinsic& intrinsic, Scalar target) {
  const bool compares = intrinsic.name == "InterlockedMin" || intrinsic.name == "InterlockedMax";
  if (ir::bitWidth(irType(target)) == 64) return compares ? Scalar::Int64 : Scalar::UInt64;
  return compares ? Scalar::Int : Scalar::UInt;
}

template <class Items>
std::string listTypes(const Items& items) {
  std::string text;
  for (const auto* item : items) text += (text.empty() ? "" : ", ") + nameOf(item->type);
  return "(" + text + ")";
}

}  // namespace

Callee Checker::method(Expr* object, const Token& name) {
  object = opened(object);
  const Type* type = object->type;
  Callee callee{.name = name, .object = object, .mayBeIntrinsic = type->isObject()};
  if (type->isObject(kOpaque)) {
    const bool ray = type->object->name.starts_with("Ray");
    throw Failure{diag::Unsupported, name.location,
                  ray ? "ray queries (RayQuery) are not supported" : fmt::format("'{}' is not supported", nameOf(type)),
                  Failure::Reported::IfReached};
  }
  const Symbol* symbol = type->isStruct() ? type->scope->member(name.name, &Symbol::isCallable) : nullptr;
  if (symbol != nullptr) callee.symbols.push_back(symbol);
  if (symbol == nullptr && (!type->isObject() || findIntrinsics(name.text(), type).empty())) {
    failUndeclared(diag::NoMember, name, fmt::format("'{}' has no method", nameOf(type)),
                   type->isStruct()   ? type->scope->names(false)
                   : type->isObject() ? intrinsicNames(type)
                                      : std::vector<std::string>());
  }
  return callee;
}

Expr* Checker::callOperator(std::string_view op, Location location, Exprs operands, Scope* scope) {
  if (std::ranges::none_of(operands, &Type::isStruct, &Expr::type)) return nullptr;
  const Token name{.location = location, .name = names_.intern(names_.keep("operator" + std::string(op)))};
  Expr* first = operands[0];
  if (first->type->isStruct() && first->type->scope->member(name.name) != nullptr) {
    return call(method(first, name), Exprs(operands.begin() + 1, operands.end()));
  }
  const Symbol* free = scope != nullptr ? scope->find(name.name) : nullptr;
  return free != nullptr ? call({name, {free}}, std::move(operands)) : nullptr;
}

std::optional<uint64_t> Checker::costOf(const Signature& signature, const Exprs& arguments) const {
  constexpr uint32_t kRelabelCost = 1 << 28;
  uint64_t total = 0;
  size_t next = 0;
  for (const auto& [type, mode] : signature.parameters) {
    if (mode == Mode::Omitted) continue;
    const Type* given = arguments[next++]->type;
    std::optional<uint32_t> cost = mode == Mode::Out ? conversionCost(type, given) : conversionCost(given, type);
    if (!cost && convertsFlat(given, type, program_.dialect)) cost = kRelabelCost;
    if (!cost) return std::nullopt;
    const bool returns = mode != Mode::InOut || conversionCost(type, given) || derivesFrom(given, type) ||
                         convertsFlat(type, given, program_.dialect);
    if (!returns) return std::nullopt;
    total += *cost;
  }
  return total;
}

void Checker::consider(std::vector<Candidate>& viable, Candidate candidate, std::optional<Signature> signature,
                       const Exprs& arguments) const {
  const std::optional<uint64_t> cost = signature ? costOf(*signature, arguments) : std::nullopt;
  if (!cost) return;
  candidate.signature = std::move(*signature);
  candidate.cost = *cost;
  viable.push_back(std::move(candidate));
}

void Checker::countTrials(size_t count, Location location) {
  trials_ += count;
  if (trials_ > kMaxOverloadTrials) exceed(location, "calls try more than {} overloads in all", kMaxOverloadTrials);
}

/// Those that take the arguments' own types come first, then those that take their structs, and only then the rest.
void Checker::addFunctions(std::vector<Candidate>& viable, const Symbol& symbol, const Callee& callee,
                           const Exprs& arguments) {
  const bool constObject = callee.object != nullptr && whyFixed(*callee.object) != nullptr;
  const auto anySuits = [&](const std::vector<Function*>& functions) {
    const size_t before = viable.size();
    countTrials(functions.size(), callee.name.location);
    for (Function* function : functions) {
      // A `groupshared` parameter takes only such memory, and is preferred for it.
      bool fits = callee.object != nullptr && function->self != nullptr && function->isConst == constObject;
      bool suits = true;
      for (size_t i = 0; i < std::min(arguments.size(), function->parameters.size()); ++i) {
        if (!function->parameters[i]->groupShared) continue;
        const Variable* root = rootOf(*arguments[i]);
        suits &= root != nullptr && (root->storage == Variable::Storage::GroupShared || root->groupShared);
        fits = true;
      }
      if (!suits) continue;
      consider(viable, {.function = function, .preference = fits ? kOrdinaryThatFits : kOrdinary},
               signatureOf(*function, arguments.size()), arguments);
    }
    return viable.size() > before;
  };
  const auto exact = symbol.byParameters.find(canonicalTypes(arguments));
  if (exact != symbol.byParameters.end() && anySuits(exact->second)) return;
  const auto alike = symbol.byStructs.find(structsAmong(arguments));
  if (alike == symbol.byStructs.end() || !anySuits(alike->second)) anySuits(symbol.functions);
}

/// The shader's own functions that suit the arguments, and have the best score.
std::vector<Checker::Candidate> Checker::functionsFor(const Callee& callee, const Exprs& arguments) {
  std::vector<Candidate> viable;
  const TemplateArguments given = callee.templateArguments.value_or(TemplateArguments());
  for (const Symbol* symbol : callee.symbols) {
    if (!callee.templateArguments) addFunctions(viable, *symbol, callee, arguments);
    countTrials(symbol->functionTemplates.size() * kTrialsPerTemplate, callee.name.location);
    for (Template* generic : symbol->functionTemplates) {
      Function* function = instantiator_.instantiate(*generic, given, arguments);
      if (function == nullptr) continue;
      consider(viable, {.function = function, .generic = generic, .preference = kTemplate},
               signatureOf(*function, arguments.size()), arguments);
    }
  }
  if (viable.size() > 1) {
    const auto score = [&](const Candidate& candidate) { return scoreOf(candidate.signature, arguments); };
    const uint64_t least = score(*std::ranges::min_element(viable, {}, score));
    std::erase_if(viable, [&](const Candidate& candidate) { return score(candidate) > least; });
  }
  return viable;
}

std::vector<Checker::Candidate> Checker::intrinsicsFor(const Callee& callee, const Exprs& arguments) {
  std::vector<Candidate> viable;
  const TemplateArguments given = callee.templateArguments.value_or(TemplateArguments());
  if (!callee.mayBeIntrinsic || given.size() > 1) return viable;
  const Type* object = callee.object != nullptr && callee.object->type->isObject() ? callee.object->type : nullptr;
  const Type* explicitType =
      given.empty()
          ? nullptr
          : types_.ordered(given[0].type, callee.name.rowMajor ? MatrixOrder::RowMajor : MatrixOrder::ColumnMajor);
  for (const Intrinsic* intrinsic : findIntrinsics(callee.name.text(), object)) {
    consider(viable, {.intrinsic = intrinsic}, instantiate(*intrinsic, program_, object, explicitType, arguments),
             arguments);
  }
  return viable;
}

void Checker::failCall(DiagnosticKind kind, const Callee& callee, const Exprs& arguments) {
  const std::string_view problem =
      kind == diag::AmbiguousCall ? "the call is ambiguous: more than one" : "no overload of";
  Failure failure{kind, callee.name.location,
                  fmt::format("{} '{}' takes {}", problem, callee.name.text(), listTypes(arguments))};
  for (const Symbol* symbol : callee.symbols) {
    for (const Function* function : symbol->functions) {
      failure.notes.emplace_back(function->location, "this one takes " + listTypes(function->parameters));
    }
    for (const Template* generic : symbol->functionTemplates) {
      const std::optional<Failure>& why = generic->rejection;
      failure.notes.emplace_back(why ? why->span.caret : generic->name.location,
                                 "this template does not suit" + (why ? ": " + why->message : ""));
    }
  }
  const std::vector<const Intrinsic*> builtIn = findIntrinsics(callee.name.text());
  if (!builtIn.empty() && builtIn[0]->domain == Domain::Bits16 && !program_.dialect.has16BitTypes)
    failure.message += "; 'half' has 16 bits only with -enable-16bit-types";
  failure.notes.resize(std::min(failure.notes.size(), kMaxCandidateNotes));
  throw failure;
}

/// Whether the compilers call two candidates of one score ambiguous. Where that is in doubt, the cost decides.
bool Checker::areIndistinct(const Candidate& a, const Candidate& b, const Exprs& arguments) const {
  if (a.generic != nullptr || b.generic != nullptr || a.preference != b.preference) return false;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Type* given = arguments[i]->type;
    const Type* first = a.signature.parameters[i].type;
    const Type* second = b.signature.parameters[i].type;
    if (same(first, second)) continue;
    for (const Type* type : {given, first, second}) {
      const bool isMinimumInteger = isMinimumPrecision(type->scalar) && !isFloat(type->scalar);
      if (!type->isNumeric() || !type->name.empty() || isMinimumInteger) return false;
    }
    if (same(given, first) || same(given, second)) return false;
    if (given->scalar == Scalar::Half || isMinimumPrecision(given->scalar)) return false;
    if (given->scalar == Scalar::LiteralFloat && !program_.dialect.isDxc()) return false;
  }
  return true;
}

const Checker::Candidate& Checker::bestFunction(const std::vector<Candidate>& viable, const Callee& callee,
                                                const Exprs& arguments) {
  const auto isBetter = [&](const Candidate& a, const Candidate& b) {
    if (a.cost != b.cost) return a.cost < b.cost;
    if (a.preference != b.preference) return a.preference > b.preference;
    return a.generic != nullptr && b.generic != nullptr && instantiator_.isMoreSpecialized(*a.generic, *b.generic);
  };
  const Candidate* best = &viable[0];
  for (const Candidate& candidate : viable) {
    if (&candidate != best && isBetter(candidate, *best)) best = &candidate;
  }
  for (const Candidate& other : viable) {
    if (other.function != best->function && (!isBetter(*best, other) || areIndistinct(*best, other, arguments)))
      failCall(diag::AmbiguousCall, callee, arguments);
  }
  return *best;
}

/// FXC looks for an intrinsic only if none of the shader's functions suits, and DXC the other way round.
bool Checker::prefersIntrinsic(const Candidate& intrinsic, const std::vector<Candidate>& functions,
                               const Callee& callee, const Exprs& arguments) const {
  if (functions.empty()) return true;
  const Dialect& dialect = program_.dialect;
  if (dialect.fxc) return false;
  const Candidate& own = *std::ranges::min_element(functions, {}, &Candidate::cost);
  const bool isMember = own.function->scope->record != nullptr;
  if (!dialect.isDxc() || isMember || !isInDxc(*intrinsic.intrinsic, arguments, dialect))
    return intrinsic.cost < own.cost;
  if (own.cost <= intrinsic.cost) {
    diagnostics_.warning(diag::IntrinsicHidesFunction, callee.name.location,
                         fmt::format("with DXC's rules this calls the intrinsic '{}'", callee.name.text()));
    diagnostics_.note(own.function->location, "and not this function, which needs another name");
  }
  return true;
}

Expr* Checker::call(const Callee& callee, Exprs arguments) {
  const std::vector<Candidate> functions = functionsFor(callee, arguments);
  const std::vector<Candidate> intrinsics = intrinsicsFor(callee, arguments);
  const auto intrinsic = std::ranges::min_element(intrinsics, {}, &Candidate::cost);
  if (intrinsic != intrinsics.end() && prefersIntrinsic(*intrinsic, functions, callee, arguments))
    return callIntrinsic(*intrinsic, callee, arguments);
  if (functions.empty()) failCall(diag::InvalidCall, callee, arguments);
  Function& chosen = *bestFunction(functions, callee, arguments).function;
  return callFunction(chosen, callee, std::move(arguments));
}

Expr* Checker::callFunction(Function& function, const Callee& callee, Exprs arguments) {
  const Location location = callee.name.location;
  instantiator_.define(function, location);
  if (function.hasEffects) ++effects;
  for (size_t i = 0; i < function.parameters.size(); ++i) {
    const Variable& parameter = *function.parameters[i];
    if (i == arguments.size()) arguments.push_back(parameter.initializer);
    Expr*& argument = arguments[i];
    if (!parameter.out || derivesFrom(argument->type, parameter.type)) argument = implicit(argument, parameter.type);
    // A global resource may stand for an `inout` one, and nothing is copied back to it.
    const bool global = parameter.in && parameter.type->innermost().isObject() && whyFixed(*argument) != nullptr;
    if (!parameter.out || global) continue;
    if (argument->type->isNumeric() && argument->type->size() > parameter.type->size()) {
      fail(diag::TypeMismatch, argument->span(),
           "'{}' is larger than the '{}' that comes out of '{}'; choose its components", nameOf(argument->type),
           nameOf(parameter.type), function.name);
    }
    noteAssignment(*argument, !program_.dialect.isDxc());
    if (Variable* root = rootOf(*argument); root != nullptr && root->out && parameter.byReference)
      root->byReference = true;
  }
  if (function.self != nullptr) {
    if (callee.object == nullptr || !derivesFrom(callee.object->type, function.self->type)) {
      fail(diag::InvalidCall, location, "method '{}' needs an object", function.name);
    }
    if (Variable* root = rootOf(*callee.object); root != nullptr && whyFixed(*callee.object) == nullptr) {
      loans_.emplace(function.self, root);
      if (root->storage != Variable::Storage::Local) ++effects;
    }
    arguments.insert(arguments.begin(), converted(callee.object, function.self->type));
  }
  Expr* expr = make(Kind::Call, function.result, location, std::move(arguments));
  expr->function = &function;
  return expr;
}

Expr* Checker::callIntrinsic(const Candidate& chosen, const Callee& callee, const Exprs& arguments) {
  const Location location = callee.name.location;
  Exprs operands;
  if (chosen.intrinsic->objects != 0) operands.push_back(callee.object);
  if (chosen.intrinsic->access == Access::Writable || (chosen.intrinsic->objects & (kAppend | kConsume)) != 0)
    ++effects;
  size_t next = 0;
  for (const auto& [type, mode] : chosen.signature.parameters) {
    Expr* argument = mode == Mode::Omitted ? literal(type, 0, location) : arguments[next];
    if (mode != Mode::Omitted) ++next;
    if (mode == Mode::Out || mode == Mode::Atomic)
      noteAssignment(*argument, mode == Mode::Out && !program_.dialect.isDxc());
    const bool isAtomic = chosen.signature.parameters[0].mode == Mode::Atomic;
    if (isAtomic && mode == Mode::In && isFloat(argument->type->scalar) && !isFloat(type->scalar))
      argument = implicit(argument, types_.scalar(atomicOperand(*chosen.intrinsic, type->scalar)));
    if (mode == Mode::Atomic) {
      if (!argument->type->isScalar())
        fail(diag::InvalidAtomic, argument->span(), "an atomic acts on a scalar, not '{}'", nameOf(argument->type));
      if (Variable* root = rootOf(*argument); root != nullptr && root->out) root->byReference = true;
    }
    operands.push_back(mode == Mode::Out ? make(Kind::Output, type, argument->location, {argument})
                                         : implicit(argument, type));
  }
  // Findings point at the resource that a method is called on.
  Expr* expr = make(Kind::Intrinsic, chosen.signature.result,
                    chosen.intrinsic->objects != 0 ? callee.object->location : location, std::move(operands));
  expr->intrinsic = chosen.intrinsic;
  return expr;
}

void Checker::finish() {
  std::vector<const Variable*> changed;
  for (const Function& function : program_.functions) {
    if (function.self != nullptr && function.self->assigned) changed.push_back(function.self);
  }
  while (!changed.empty()) {
    const auto [first, last] = loans_.equal_range(changed.back());
    changed.pop_back();
    for (auto loan = first; loan != last; ++loan) {
      if (!std::exchange(loan->second->assigned, true)) changed.push_back(loan->second);
    }
  }
}

}  // namespace wavelane::hlsl
