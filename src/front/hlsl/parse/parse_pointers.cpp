// Parser: `vk::BufferPointer`, and the functions of `vk` that take addresses.
//
// A pointer is an instance of a built-in struct template that holds the address. So templates can deduce its arguments,
// it may point to a struct that is not yet complete, and HLSL's casts between a struct and a scalar make one from a
// `uint64_t` and back. Only its layout, `Get` and the pointer casts are special.
#include <bit>

#include "front/hlsl/parse/parser.h"

namespace wavelane::hlsl {
namespace {

constexpr std::string_view kDeclaration =
    "template <class T, uint kAlignment = 0> struct BufferPointer { uint64_t __address; };";

/// It is 0 where the shader leaves it to the type.
int64_t alignmentOf(const Type* pointer) { return *pointer->arguments[1].value; }

}  // namespace

void Parser::declareBufferPointer(const Token& name) {
  const Excursion excursion = visit(in_.tokensOf(std::string(kDeclaration), name.location), scopes_.builtins());
  declaration();
  scopes_.builtins()->symbols[name.name].typeTemplate->isBufferPointer = true;
}

/// After `pointer.`
Expr* Parser::pointee(Expr* pointer) {
  const Token& name = in_.expectName("'Get'");
  if (!name.is("Get"))
    failUndeclared(diag::NoMember, name, fmt::format("'{}' has no member", nameOf(pointer->type)), {"Get"});
  in_.expect("(");
  in_.expect(")");
  const int64_t alignment = alignmentOf(pointer->type);
  if (alignment != 0 && !std::has_single_bit(static_cast<uint64_t>(alignment)))
    fail(diag::InvalidType, pointer->span(), "a pointer's alignment must be a power of two, not {}", alignment);
  return check_.pointee(pointer, stored(pointer->type->pointee));
}

Expr* Parser::pointerCast(const Token& name) {
  const TemplateArguments wanted = templateArguments();
  const Exprs given = arguments();
  if (given.size() != 1 || given[0]->type->pointee == nullptr)
    fail(diag::InvalidCall, name.location, "{} takes one vk::BufferPointer", name.text());
  const Type* from = given[0]->type;
  const Type* to = instances_.instantiateType(*from->origin, wanted, name.location);
  if (name.is("static_pointer_cast") && !derivesFrom(from->pointee, to->pointee)) {
    fail(diag::TypeMismatch, name.location, "'{}' is not a base of '{}'; use vk::reinterpret_pointer_cast",
         nameOf(to->pointee), nameOf(from->pointee));
  }
  if (alignmentOf(to) > alignmentOf(from)) {
    fail(diag::TypeMismatch, name.location,
         "a cast cannot raise a pointer's alignment to {}; make the pointer from a uint64_t", alignmentOf(to));
  }
  return check_.cast(given[0], to, name.location);
}

/// Null if the name is none of these. They hide no function of the shader's, so they are tried only after those.
Expr* Parser::addressFunction(const Path& path) {
  if (path.qualifier != nullptr && path.qualifier != scopes_.builtins()) return nullptr;
  const Token& name = path.name;
  if (name.is("static_pointer_cast") || name.is("reinterpret_pointer_cast")) return pointerCast(name);
  if (!name.is("RawBufferLoad") && !name.is("RawBufferStore")) return nullptr;
  Callee callee{.name = name, .mayBeIntrinsic = true};
  callee.name.name = names_.intern(name.is("RawBufferLoad") ? "vk::RawBufferLoad" : "vk::RawBufferStore");
  if (in_.peek().is("<")) callee.templateArguments = templateArguments();
  return check_.call(callee, arguments());
}

}  // namespace wavelane::hlsl
