#include "front/hlsl/parse/scopes.h"

#include <algorithm>
#include <utility>

namespace wavelane::hlsl {
namespace {

/// The functions of ray tracing, mesh shading, tessellation and Direct3D 9.
constexpr std::string_view kOtherStages =
    " TraceRay ReportHit CallShader IgnoreHit AcceptHitAndEndSearch DispatchRaysIndex DispatchRaysDimensions"
    " WorldRayOrigin WorldRayDirection ObjectRayOrigin ObjectRayDirection RayTMin RayTCurrent RayFlags InstanceIndex"
    " InstanceID GeometryIndex PrimitiveIndex HitKind ObjectToWorld ObjectToWorld3x4 ObjectToWorld4x3 WorldToObject"
    " WorldToObject3x4 WorldToObject4x3 DispatchMesh tex1D tex2D tex2Dbias tex2Dgrad tex2Dproj tex3D texCUBE"
    " texCUBEbias Process2DQuadTessFactorsAvg Process2DQuadTessFactorsMax Process2DQuadTessFactorsMin"
    " ProcessIsolineTessFactors ProcessQuadTessFactorsAvg ProcessQuadTessFactorsMax ProcessQuadTessFactorsMin"
    " ProcessTriTessFactorsAvg ProcessTriTessFactorsMax ProcessTriTessFactorsMin ";

}  // namespace

Scopes::Scopes(std::function<void(const Token& name)> provideBuiltin) : provideBuiltin_(std::move(provideBuiltin)) {
  Scope* outermost = create(nullptr);
  current = create(outermost);
}

Scope* Scopes::create(Scope* parent, std::string prefix) {
  return &all_.emplace_back(Scope{.parent = parent, .prefix = std::move(prefix)});
}

Symbol* Scopes::find(const Path& path, Scope::Filter filter) {
  const bool outwards = path.qualifier == nullptr || path.qualifier == globals() || path.qualifier == builtins();
  if (!outwards) return path.qualifier->member(path.name.name, filter);
  if (Symbol* symbol = (path.qualifier != nullptr ? path.qualifier : current)->find(path.name.name, filter))
    return symbol;
  if (!triedBuiltins_.insert(path.name.name).second) return nullptr;
  provideBuiltin_(path.name);
  return builtins()->member(path.name.name, filter);
}

Symbol& Scopes::declare(const Token& name, Scope::Filter clashes) {
  Symbol& symbol = current->symbols[name.name];
  if (symbol.leaked) symbol = {};
  if (!(symbol.*clashes)()) return symbol;
  Failure failure{diag::Redefinition, name.location, fmt::format("'{}' is already declared", name.text())};
  if (symbol.variable != nullptr) failure.notes.emplace_back(symbol.variable->location, "it was declared here");
  throw failure;
}

Scope* Scopes::memberScope(Scope* qualifier) {
  if (!current->holdsParameters) return qualifier;
  Scope* scope = create(qualifier, qualifier->prefix);
  scope->record = qualifier->record;
  scope->holdsParameters = true;
  for (const Scope* outer = current; outer->holdsParameters; outer = outer->parent)
    scope->symbols.insert(outer->symbols.begin(), outer->symbols.end());
  return scope;
}

void Scopes::addOverloads(Callee& callee, const Exprs& given) const {
  const auto add = [&](Scope& home) {
    const Symbol* found = home.member(callee.name.name, &Symbol::isCallable);
    if (found != nullptr && std::ranges::count(callee.symbols, found) == 0) callee.symbols.push_back(found);
  };
  for (const Scope* scope = current; scope != nullptr; scope = scope->parent) {
    if (scope->record != nullptr) continue;
    for (Scope* used : scope->imports) add(*used);
  }
  for (const Expr* argument : given) {
    for (const Type* type = argument->type; type != nullptr; type = type->base) {
      Scope* home = type->origin != nullptr  ? type->origin->scope
                    : type->scope != nullptr ? type->scope->parent
                                             : nullptr;
      if (home != nullptr && home->record == nullptr) add(*home);
    }
  }
}

void refuseOtherStages(const Path& path) {
  const Token& name = path.name;
  if (path.qualifier != nullptr || kOtherStages.find(fmt::format(" {} ", name.text())) == std::string_view::npos)
    return;
  throw Failure{diag::NotInCompute, name.location,
                fmt::format("'{}' is not available in a compute shader", name.text()), Failure::Reported::IfReached};
}

void Scopes::undeclared(const Path& path, std::string_view what) const {
  const Token& name = path.name;
  refuseOtherStages(path);
  if (name.name->doubtful) failUndeclared(diag::UndeclaredName, name, what, {});
  if (path.qualifier != nullptr) failUndeclared(diag::UndeclaredName, name, what, path.qualifier->names(false));
  std::vector<std::string> known = current->names(true);
  for (std::string& intrinsic : intrinsicNames()) known.push_back(std::move(intrinsic));
  for (const ObjectInfo& object : allObjects()) known.emplace_back(object.name);
  for (const char* scalar : {"float", "int", "uint", "bool", "half", "double"}) {
    for (const char* shape : {"", "2", "3", "4", "3x3", "4x4"}) known.push_back(std::string(scalar) + shape);
  }
  failUndeclared(diag::UndeclaredName, name, what, known);
}

}  // namespace wavelane::hlsl
