// Parser: structs and enums.
#include <algorithm>
#include <utility>

#include "front/hlsl/parse/parser.h"

namespace wavelane::hlsl {
namespace {

void addNew(std::vector<const Type*>& types, const Type* type) {
  if (std::ranges::count(types, type) == 0) types.push_back(type);
}

}  // namespace

/// Whether a struct is declared here, and not merely named.
bool Parser::startsRecord() const {
  if (!in_.peek().is("struct") && !in_.peek().is("class") && !(in_.peek().is("interface") && in_.peek(1).isWord()))
    return false;
  if (!in_.peek(1).isWord() || in_.peek(2).is("{") || in_.peek(2).is(":") || in_.peek(2).is(";")) return true;
  if (in_.peek(2).is("::") || in_.peek(2).is("<")) {
    const Token* end = in_.at + 2;
    while (!end->isEnd() && !end->is(";") && !end->is("(") && !end->is("=") && !end->is("{")) ++end;
    return end->is("{") && !end[-1].is("]") && std::any_of(in_.at, end, [](const Token& t) { return t.is("::"); });
  }
  return in_.peek(2).isWord() && scopes_.current->find(in_.peek(1).name, &Symbol::isType) == nullptr;
}

/// `struct Outer::Inner { ... }`, which was declared there.
const Type* Parser::promisedRecord() {
  const Path name = path();
  const Symbol* symbol = scopes_.find(name, &Symbol::isType);
  if (symbol == nullptr || name.qualifier == nullptr) scopes_.undeclared(name, "unknown struct");
  const auto promised = incomplete_.extract(symbol->type);
  if (!promised) fail(diag::Redefinition, name.name.location, "'{}' is already defined", name.name.text());
  recordBody(*promised.mapped(), scopes_.memberScope(name.qualifier));
  return promised.mapped();
}

const Type* Parser::record() {
  const bool isInterface = in_.take().is("interface");
  attributes();
  if (in_.peek(1).is("::") || in_.peek(1).is("<")) return promisedRecord();
  Type* type = nullptr;
  if (in_.peek().isWord()) {
    const Token& name = in_.expectName("a struct's name");
    const Type* known = scopes_.current->symbols[name.name].type;
    if (known != nullptr && in_.peek().is(";")) return known;
    if (auto promised = incomplete_.extract(known)) {
      type = promised.mapped();
    } else {
      Symbol& symbol = scopes_.declare(name, &Symbol::isScope);
      type = types_.newStruct(scopes_.current->prefix + std::string(name.text()));
      symbol.type = type;
      type->scope = scopes_.create(scopes_.current);
    }
    if (in_.peek().is(";") || in_.peek().isWord()) {
      incomplete_[type] = type;
      return type;
    }
  } else {
    type = types_.newStruct("unnamed struct");
    type->isUnnamed = true;
  }
  type->isInterface = isInterface;
  recordBody(*type, scopes_.current);
  return type;
}

void Parser::inherit(Type& type) {
  do {
    in_.accept("public");
    const Location location = in_.peek().location;
    const Type* base = this->type();
    if (!base->isStruct() || !base->complete)
      fail(diag::InvalidDeclaration, location, "'{}' is not a struct that can be a base", nameOf(base));
    for (const Type* known : base->interfaces) addNew(type.interfaces, known);
    if (base->isInterface) addNew(type.interfaces, base);
    // A class must not find the interface's methods in place of its base's.
    if (!base->isInterface || type.isInterface) type.scope->import(*base->scope, location);
    if (base->isInterface) continue;
    if (type.base != nullptr && !base->fields.empty())
      fail(diag::InvalidDeclaration, location, "only the first base may have fields");
    if (type.base == nullptr) type.base = base;
    inheritedFields_ += base->fields.size();
    if (inheritedFields_ > kMaxMembersInAll) exceed(location, "structs inherit more than {} members", kMaxMembersInAll);
    for (const Field& field : base->fields) Types::addField(type, field, location);
  } while (in_.accept(","));
}

void Parser::recordBody(Type& type, Scope* parent) {
  const Depth depth = in_.nest();
  type.scope = scopes_.create(parent, type.name + "::");
  type.scope->record = &type;
  {
    const Excursion excursion = enter(type.scope);
    const Depth open(openRecords_);
    context_.function = nullptr;
    context_.buffer = nullptr;
    if (in_.accept(":")) inherit(type);
    in_.expect("{");
    while (!in_.peek().is("}") && !in_.peek().isEnd()) {
      recovering([&] {
        const bool isAccess = in_.peek().is("public") || in_.peek().is("private") || in_.peek().is("protected");
        if (isAccess && in_.peek(1).is(":")) {
          in_.at += 2;
          return;
        }
        if (typeDeclaration()) return;
        const Specifiers declared = specifiers();
        if (declared.isTypedef) return aliases(declared);
        if (startsFunction()) return function(declared);
        if (declared.isStatic) return variables(declared, nullptr);
        field(type, declared);
      });
    }
    in_.expect("}");
  }
  Types::complete(type);
  for (const auto& [name, symbol] : type.scope->symbols)
    type.methods.insert(type.methods.end(), symbol.functions.begin(), symbol.functions.end());
  if (openRecords_ > 0) return;
  for (Function* method : std::exchange(waitingMethods_, {})) body(*method, context_.instantiatedAt);
}

void Parser::field(Type& type, const Specifiers& specifiers) {
  if (in_.accept(";")) return;
  do {
    const Token* name = in_.peek().is(":") ? nullptr : &in_.expectName("a member's name");
    const Type* declared = stored(dimensions(specifiers.type));
    // What follows a colon is a semantic, unless it has a value.
    const Symbol* width = in_.peek().is(":") && in_.peek(1).isWord()
                              ? scopes_.current->find(in_.peek(1).name, &Symbol::isValue)
                              : nullptr;
    const bool namesConstant =
        width != nullptr && (width->constant != nullptr || (width->variable != nullptr && width->variable->isConst));
    const bool integer = declared->isScalar() && !isFloat(declared->scalar);
    if (name == nullptr || (in_.peek().is(":") && (!in_.peek(1).isWord() || (namesConstant && integer)))) {
      bitField(type, name, declared);
      continue;
    }
    Symbol& symbol = scopes_.declare(*name, &Symbol::isValue);
    Types::addField(type,
                    {.name = name->name,
                     .type = declared,
                     .precise = specifiers.precise,
                     .semantic = suffixes_.readLoose().semantic},
                    name->location);
    vulkan_.apply(specifiers.attributes, type.fields.back());
    symbol.owner = &type;
    symbol.field = type.fields.size() - 1;
    if (in_.peek().is("{")) effects_.skipStateBlock();
    if (in_.peek().is("="))
      fail(diag::InvalidDeclaration, in_.peek().location, "a struct's member cannot have an initialiser");
  } while (in_.accept(","));
  in_.expect(";");
}

/// Neighbours share an integer while they have its size and fit in it.
void Parser::bitField(Type& type, const Token* name, const Type* declared) {
  const Location location = in_.expect(":").location;
  if (!declared->isScalar() || isFloat(declared->scalar)) {
    fail(diag::InvalidDeclaration, location, "a bit-field must be an integer, a bool or an enum, not '{}'",
         nameOf(declared));
  }
  const int64_t width = check_.integerConstant(conditional(), "a bit-field's width");
  const Scalar stored = BitField{.type = declared}.stored();
  const uint32_t capacity = ir::bitWidth(irType(stored));
  if (width < (name != nullptr ? 1 : 0) || width > capacity)
    fail(diag::InvalidDeclaration, location, "'{}' cannot hold a bit-field of {} bits", nameOf(declared), width);
  const bool inherited = type.fields.size() == (type.base != nullptr ? type.base->fields.size() : 0);
  const BitField* last = inherited || type.fields.back().bits.empty() ? nullptr : &type.fields.back().bits.back();
  const bool sameSize = last != nullptr && irType(last->stored()) == irType(stored);
  // With -spirv, DXC lets only those of one type share.
  const bool alike = sameSize && (!program_.dialect.spirvMinorVersion || same(last->type, declared));
  uint32_t shift = alike ? last->shift + last->width : capacity;
  if (width == 0 && !alike) return;
  if (shift + width > capacity) {
    const std::string& word = names_.keep(fmt::format("{}_bits", name != nullptr ? name->text() : "unnamed"));
    Types::addField(type, {.name = names_.intern(word), .type = types_.scalar(stored)}, location);
    shift = 0;
  }
  std::vector<BitField>& bits = type.fields.back().bits;
  bits.push_back({name != nullptr ? name->name : nullptr, declared, shift,
                  width == 0 ? capacity - shift : static_cast<uint32_t>(width)});
  if (name == nullptr) return;
  scopes_.declare(*name, &Symbol::isValue) = {
      .owner = &type, .field = static_cast<uint32_t>(type.fields.size() - 1), .bitField = bits.size() - 1};
}

const Type* Parser::enumeration() {
  if (in_.peek(1).isWord() && in_.peek(2).isWord() && !in_.peek(1).is("class") && !in_.peek(1).is("struct"))
    return tryBareType();
  in_.take();
  const bool scoped = in_.accept("class") || in_.accept("struct");
  const Token* name = in_.peek().isWord() ? &in_.expectName("an enum's name") : nullptr;
  const Location location = in_.peek().location;
  const bool isTyped = in_.accept(":");
  const Type* underlying = isTyped ? type() : types_.scalar(Scalar::Int);
  if (!underlying->isScalar() || isFloat(underlying->scalar))
    fail(diag::InvalidDeclaration, location, "an enum's type must be an integer");
  // One with a scope or a stated type may be declared before its enumerators are.
  const Type* type = name != nullptr ? scopes_.current->symbols[name->name].type : nullptr;
  if (type == nullptr || !type->isScalar() || type->scope == nullptr || !type->scope->symbols.empty()) {
    Type* made = types_.newEnum(name != nullptr ? scopes_.current->prefix + std::string(name->text()) : "unnamed enum",
                                underlying->scalar);
    made->scope = scopes_.create(scopes_.current);
    if (name != nullptr) scopes_.declare(*name, &Symbol::isScope).type = made;
    type = made;
  }
  if (in_.peek().is(";") && (scoped || isTyped)) return type;
  Scope* outer = scopes_.current;
  const Excursion excursion = enter(type->scope);
  in_.expect("{");
  for (uint64_t next = 0; !in_.peek().is("}"); ++next) {
    const Token& enumerator = in_.expectName("an enumerator");
    if (in_.accept("=")) next = check_.integerConstant(conditional(), "an enumerator's value");
    Expr* value = scopes_.declare(enumerator, &Symbol::isValue).constant =
        check_.literal(type, next, enumerator.location);
    if (!scoped) outer->symbols[enumerator.name].constant = value;
    if (!in_.accept(",")) break;
  }
  in_.expect("}");
  return type;
}

}  // namespace wavelane::hlsl
