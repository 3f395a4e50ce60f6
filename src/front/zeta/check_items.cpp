// Scopes, constants, types and the instances of generics.
#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "front/zeta/checker.h"
#include "front/zeta/lower.h"
#include "ir/evaluate.h"
#include "ir/math.h"

namespace wavelane::zeta {
namespace {

/// Every byte offset in a type then fits 31 bits.
constexpr uint64_t kMaxTypeScalars = uint64_t{1} << 27;
constexpr uint64_t kMaxLeaves = 4096;
constexpr size_t kMaxTypeName = 2000;
/// Expressions and types, counted again for each instance.
constexpr uint64_t kMaxWork = 1'000'000;

bool hasBlocks(const Expr& expr) {
  return expr.kind == Kind::Block || expr.kind == Kind::Invoke || std::ranges::any_of(expr.parts, hasBlocks);
}

}  // namespace

Checker::Checker(const Source& source, Diagnostics& diagnostics) : source_(source), diagnostics_(diagnostics) {
  const auto requireNew = [&](bool isNew, std::string_view name, Location location) {
    if (!isNew) diagnostics.error(diag::Redefinition, location, fmt::format("'{}' is defined twice", name));
  };
  for (const Struct& item : source.structs) {
    requireNew(structs_.emplace(item.name, &item).second, item.name, item.location);
  }
  for (const Expr& item : source.globals) {
    requireNew(globalItems_.emplace(item.text, &item).second, item.text, item.location);
  }
  for (const Function& item : source.functions) {
    const std::pair key(item.owner.text, item.name);
    requireNew(!item.owner.generics.empty() || !functions_.contains(key), item.name, item.location);
    functions_.emplace(key, &item);
  }
}

void Checker::checkAll() {
  for (const Expr& item : source_.globals) attempt([&] { findGlobal(item.text); });
  for (const Struct& item : source_.structs) {
    if (item.generics.empty()) attempt([&] { structOf(item, {}, item.location); });
  }
  for (const Function& item : source_.functions) {
    attempt([&] {
      if (item.owner && findStruct(item.owner.text) == nullptr)
        fail(diag::InvalidDeclaration, item.owner.location, "'impl' needs a struct of this file");
      if (item.groupSize) checkGroupSize(item);
      if (item.generics.empty()) instanceOf(item);
    });
  }
  diagnostics_.throwIfErrors();
}

void Checker::checkGroupSize(const Function& function) {
  const std::vector<Expr>& sizes = function.groupSize.parts;
  if (sizes.empty() || sizes.size() > 3)
    fail(diag::InvalidAttribute, function.groupSize.location, "'group_size' takes one to three sizes");
  Size3& size = groupSizes_[&function] = {1, 1, 1};
  for (size_t i = 0; i < sizes.size(); ++i) {
    size[i] = static_cast<uint32_t>(std::min<uint64_t>(evaluateNumber(sizes[i]), UINT32_MAX));
  }
}

std::optional<Size3> Checker::groupSizeOf(const Function& function) const {
  const auto found = groupSizes_.find(&function);
  return found != groupSizes_.end() ? std::optional(found->second) : std::nullopt;
}

void Checker::fail(DiagnosticKind kind, const Span& span, std::string message) {
  diagnostics_.error(kind, span, std::move(message));
  throw Abandoned{};
}

void Checker::unknown(const Expr& name, std::string_view what, std::vector<std::string> candidates) {
  std::ranges::sort(candidates);
  const bool isMember = name.kind == Kind::MethodCall || name.kind == Kind::Path;
  fail(isMember ? diag::NoMember : diag::UndeclaredName, name.location,
       fmt::format("unknown {} '{}'{}", what, name.text, suggestName(name.text, candidates)));
}

Checker::Scoped<uint32_t> Checker::deeper(Location location) {
  if (depth_ == kMaxDepth)
    diagnostics_.fatal(diag::Limit, location,
                       fmt::format("calls, types and expressions nest more than {} deep", kMaxDepth));
  if (++work_ > kMaxWork)
    diagnostics_.fatal(diag::Limit, location, fmt::format("the program has more than {} expressions", kMaxWork));
  return {depth_, depth_ + 1};
}

void Checker::declare(Symbol symbol) {
  frame_.visible[symbol.name].push_back(frame_.symbols.size());
  frame_.symbols.push_back(symbol);
}

void Checker::forgetSymbols(size_t kept) {
  for (; frame_.symbols.size() > kept; frame_.symbols.pop_back()) frame_.visible[frame_.symbols.back().name].pop_back();
}

const Checker::Symbol* Checker::findSymbol(std::string_view name) const {
  const auto found = frame_.visible.find(name);
  return found != frame_.visible.end() && !found->second.empty() ? &frame_.symbols[found->second.back()] : nullptr;
}

uint32_t Checker::declareLocal(std::string_view name, Type* type) {
  declare({name, Symbol::Kind::Local, type, frame_.locals});
  return frame_.locals++;
}

Checker::Scoped<Checker::Frame> Checker::enter(const std::vector<Declarator>& generics, const Arguments& arguments,
                                               const Expr* self) {
  Frame frame{.self = self};
  for (size_t i = 0; i < generics.size(); ++i) {
    frame.visible[generics[i].name].push_back(i);
    frame.symbols.push_back({generics[i].name, Symbol::Kind::Generic, arguments[i], 0, nullptr, &generics[i].type});
  }
  return {frame_, std::move(frame)};
}

void Checker::requireDistinct(const std::vector<Declarator>& declarators) {
  std::unordered_set<std::string_view> names;
  for (const Declarator& item : declarators) {
    if (!names.insert(item.name).second)
      fail(diag::Redefinition, item.location, fmt::format("'{}' is defined twice", item.name));
  }
}

const Global* Checker::findGlobal(std::string_view name) {
  const auto item = globalItems_.find(name);
  if (item == globalItems_.end()) return nullptr;
  const Expr& declaration = *item->second;
  if (defined_.try_emplace(&declaration, nullptr).second) {
    const auto frame = enter({}, {});
    const Global& global = define(declaration);
    defined_[&declaration] = &global;
  }
  if (defined_[&declaration] != nullptr) return defined_[&declaration];
  if (diagnostics_.hasErrors()) throw Abandoned{};
  fail(diag::Recursion, declaration.location, fmt::format("'{}' is defined in terms of itself", name));
}

const Global& Checker::define(const Expr& item) {
  Global global{item.text, item.location, item.kind == Kind::Static};
  Expr value = item.parts[1];
  if (!value && !global.shared) fail(diag::InvalidDeclaration, item.location, "a constant needs a value");
  if (!value && !item.parts[0]) fail(diag::InvalidDeclaration, item.location, "a static needs a type");
  if (item.parts[0]) global.type = resolveStored(item.parts[0]);
  if (value) global.bits = evaluate(value, global.type);
  return globals_.emplace_back(std::move(global));
}

std::vector<uint64_t> Checker::evaluate(Expr& value, Type*& type) {
  const Scoped locals(frame_.firstLocal, frame_.locals);
  const Scoped loops(frame_.loops, {});
  const Scoped<Type*> result(frame_.result, nullptr);
  if (type != nullptr) expect(value, type);
  if (type == nullptr) type = settle(check(value));
  // After an error, a block here or in a callee may be only half checked.
  if (diagnostics_.hasErrors() && hasBlocks(value)) throw Abandoned{};
  return evaluateConstant(value, diagnostics_);
}

uint64_t Checker::evaluateNumber(Expr value) {
  Type* type = nullptr;
  const std::vector<uint64_t> bits = evaluate(value, type);
  if (!type->is(Type::Kind::Scalar) || !isWhole(scalarOf(type))) {
    fail(diag::TypeMismatch, value.span(), fmt::format("expected an integer constant, not {}", nameOf(type)));
  }
  const ScalarType scalar = scalarOf(type);
  return ir::math::isSigned(scalar) ? static_cast<uint64_t>(ir::signExtend(ir::typeOf(scalar), bits[0])) : bits[0];
}

Type* Checker::resolve(const Expr& type) {
  const auto depth = deeper(type.location);
  switch (type.kind) {
    case Kind::Absent: return unit_;
    case Kind::Name: return resolveName(type);
    case Kind::Repeat: return arrayOf(resolveStored(type.parts[0]), type.parts[1]);
    case Kind::Reference:
      fail(diag::InvalidType, type.span(), "only a parameter or a local variable can be a reference");
    default: fail(diag::InvalidType, type.span(), "expected a type");
  }
}

Type* Checker::resolveStored(const Expr& type) {
  Type* resolved = resolve(type);
  if (resolved->is(Type::Kind::Vec))
    fail(diag::InvalidType, type.span(), "only a parameter can be a Vec; an array, [T; N], goes anywhere");
  return resolved;
}

Type* Checker::resolveName(const Expr& name) {
  const auto requireGenerics = [&](size_t count) {
    if (name.generics.size() != count)
      fail(diag::InvalidTemplate, name.location, fmt::format("'{}' takes {} generic argument(s)", name.text, count));
  };
  const Symbol* symbol = findSymbol(name.text);
  if (symbol != nullptr && symbol->kind == Symbol::Kind::Generic && !*symbol->numberType) return symbol->type;
  if (name.text == "Self" && frame_.self != nullptr && *frame_.self) return resolve(*frame_.self);
  if (const Struct* declaration = findStruct(name.text)) {
    requireGenerics(declaration->generics.size());
    Arguments arguments(name.generics.size());
    bindGenerics(name, declaration->generics, arguments);
    return structOf(*declaration, std::move(arguments), name.location);
  }
  if (const auto scalar = scalarNamed(name.text)) return requireGenerics(0), types_.scalar(*scalar);
  const unsigned length = vectorLength(name.text);
  if (length == 0 && name.text != "Vec") {
    std::vector<std::string> names = scalarNames();
    names.insert(names.end(), {"Vec", "vec2", "vec3", "vec4"});
    for (const Struct& item : source_.structs) names.emplace_back(item.name);
    unknown(name, "type", std::move(names));
  }
  requireGenerics(1);
  Type* element = resolveStored(name.generics[0]);
  if (length != 0 && !element->is(Type::Kind::Scalar))
    fail(diag::InvalidType, name.location, "a vector's components must be scalars");
  return types_.sequence(length != 0 ? Type::Kind::Vector : Type::Kind::Vec, element, length);
}

Type* Checker::arrayOf(Type* element, const Expr& length) {
  const uint64_t count = evaluateNumber(length);
  if (element->scalars == 0)
    fail(diag::InvalidType, length.span(), fmt::format("an array cannot hold {}", nameOf(element)));
  if (count == 0 || count > kMaxTypeScalars / element->scalars) {
    fail(diag::Limit, length.span(), fmt::format("an array must hold from 1 to {} scalars", kMaxTypeScalars));
  }
  return types_.sequence(Type::Kind::Array, element, count);
}

const Function* Checker::findFunction(std::string_view name) const {
  const auto found = functions_.find({"", name});
  return found != functions_.end() ? found->second : nullptr;
}

const Struct* Checker::findStruct(std::string_view name) const {
  const auto found = structs_.find(name);
  return found != structs_.end() ? found->second : nullptr;
}

Type* Checker::structOf(const Struct& declaration, Arguments arguments, Location location) {
  if (arguments.empty() && plainStructs_.contains(&declaration)) {
    if (Type* known = plainStructs_[&declaration]) return known;
    if (diagnostics_.hasErrors()) throw Abandoned{};
    fail(diag::Recursion, location, fmt::format("'{}' contains itself", declaration.name));
  }
  if (arguments.empty()) plainStructs_[&declaration] = nullptr;
  const auto frame = enter(declaration.generics, arguments);
  Type type{.kind = Type::Kind::Struct, .arguments = std::move(arguments), .declaration = &declaration};
  if (nameOf(&type).size() > kMaxTypeName) fail(diag::Limit, location, "this type's generic arguments nest too deeply");
  if (declaration.fields.empty()) fail(diag::InvalidDeclaration, declaration.location, "a struct needs a field");
  requireDistinct(declaration.fields);
  for (const Declarator& field : declaration.fields) {
    Type* resolved = type.fields.emplace_back(resolveStored(field.type));
    type.scalars += resolved->scalars;
    type.leaves += resolved->leaves;
    if (resolved->scalars == 0)
      fail(diag::InvalidType, location, fmt::format("a field cannot be {}", nameOf(resolved)));
    if (type.scalars > kMaxTypeScalars || type.leaves > kMaxLeaves) {
      fail(diag::Limit, field.location,
           fmt::format("a struct may hold {} fields and {} scalars", kMaxLeaves, kMaxTypeScalars));
    }
  }
  Type* result = types_.add(std::move(type));
  if (result->arguments.empty()) plainStructs_[&declaration] = result;
  return result;
}

void Checker::bindGenerics(const Expr& named, std::span<const Declarator> generics, std::span<Type*> arguments) {
  if (named.generics.size() > generics.size()) {
    fail(diag::InvalidTemplate, named.span(),
         fmt::format("'{}' takes {} generic argument(s)", named.text, generics.size()));
  }
  for (size_t i = 0; i < named.generics.size(); ++i) {
    const Expr& given = named.generics[i];
    if (given.text != "_") arguments[i] = generics[i].type ? types_.number(evaluateNumber(given)) : resolve(given);
  }
}

void Checker::infer(const Expr& pattern, Type* actual, const std::vector<Declarator>& generics, Arguments& arguments) {
  if (pattern.kind == Kind::Reference) return infer(pattern.parts[0], actual, generics, arguments);
  if (pattern.kind == Kind::Repeat && actual->is(Type::Kind::Array)) {
    infer(pattern.parts[0], actual->element(), generics, arguments);
    infer(pattern.parts[1], types_.number(actual->count), generics, arguments);
  }
  if (pattern.kind != Kind::Name || actual->is(Type::Kind::Never)) return;
  const auto generic = std::ranges::find(generics, pattern.text, &Declarator::name);
  if (generic == generics.end()) {
    for (size_t i = 0; i < std::min(pattern.generics.size(), actual->arguments.size()); ++i) {
      infer(pattern.generics[i], actual->arguments[i], generics, arguments);
    }
    return;
  }
  if (static_cast<bool>(generic->type) != actual->is(Type::Kind::Number)) return;
  Type*& bound = arguments[static_cast<size_t>(generic - generics.begin())];
  // In f(1, 0.5), the float decides.
  if (bound == nullptr || (!unify(bound, actual) && bound->is(Type::Kind::Scalar) && scalarPart(bound)->open))
    bound = actual;
}

void Checker::requireInferred(const Expr& use, const std::vector<Declarator>& generics, const Arguments& arguments) {
  for (size_t i = 0; i < generics.size(); ++i) {
    if (arguments[i] == nullptr)
      fail(diag::InvalidTemplate, use.location,
           fmt::format("cannot infer '{}'; give it with ::<...>", generics[i].name));
  }
}

const Instance& Checker::instantiate(const Function& function, const Arguments& arguments, Location use) {
  std::string key;
  for (Type* argument : arguments) key += nameOf(settle(argument)) + ",";
  const auto [entry, isNew] = instances_.try_emplace({&function, key});
  Instance& instance = entry->second;
  if (!isNew) {
    if (instance.finished) return instance;
    if (instance.result == nullptr && diagnostics_.hasErrors()) throw Abandoned{};
    fail(diag::Recursion, use, fmt::format("'{}' calls itself, which a kernel cannot do", function.name));
  }
  const auto frame = enter(function.generics, arguments, &function.owner);
  requireDistinct(function.parameters);
  instance.function = &function;
  for (const Declarator& parameter : function.parameters) {
    instance.parameters.push_back(resolve(withoutReference(parameter.type)));
    declareLocal(parameter.name, instance.parameters.back());
  }
  instance.result = frame_.result = resolveStored(function.result);
  instance.body = function.body;
  const bool hadErrors = diagnostics_.hasErrors();
  attempt([&] { expect(instance.body, instance.result); });
  instance.finished = true;
  if (!hadErrors && diagnostics_.hasErrors() && !key.empty()) {
    key.pop_back();
    diagnostics_.note(use, fmt::format("in '{}::<{}>', called here", function.name, key));
  }
  return instance;
}

}  // namespace wavelane::zeta
