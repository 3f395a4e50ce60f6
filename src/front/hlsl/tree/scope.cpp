#include "front/hlsl/tree/scope.h"

#include <algorithm>
#include <span>
#include <utility>

namespace wavelane::hlsl {
namespace {

Symbol* own(Scope& scope, const Name* name, Scope::Filter filter) {
  const auto found = scope.symbols.find(name);
  return found != scope.symbols.end() && (found->second.*filter)() ? &found->second : nullptr;
}

/// Its imports and theirs, nearest first. Namespaces may import each other.
std::vector<Scope*> reachable(const Scope& scope) {
  std::vector<Scope*> all;
  for (size_t next = 0; next <= all.size(); ++next) {
    for (Scope* imported : (next == 0 ? scope : *all[next - 1]).imports) {
      if (!std::exchange(imported->reached, true)) all.push_back(imported);
    }
  }
  for (Scope* imported : all) imported->reached = false;
  return all;
}

}  // namespace

void Symbol::add(Function* function) {
  functions.push_back(function);
  byParameters[canonicalTypes(function->parameters)].push_back(function);
  for (std::span<Variable* const> given = function->parameters;; given = given.first(given.size() - 1)) {
    byStructs[structsAmong(given)].push_back(function);
    if (given.empty() || given.back()->initializer == nullptr) return;
  }
}

void Symbol::include(const Symbol& other) {
  if (this == &other) return;
  if (!isCallable() || !other.isCallable()) {
    *this = other;
    return;
  }
  for (Function* function : other.functions) {
    if (std::ranges::count(functions, function) == 0) add(function);
  }
  for (Template* generic : other.functionTemplates) {
    if (std::ranges::count(functionTemplates, generic) == 0) functionTemplates.push_back(generic);
  }
}

void Scope::import(Scope& other, Location location) {
  if (std::ranges::count(imports, &other) == 0) imports.push_back(&other);
  if (reachable(*this).size() > kMaxNesting)
    exceed(location, "a scope has more than {} bases or namespaces in use", kMaxNesting);
}

Symbol* Scope::member(const Name* name, Filter filter) {
  if (Symbol* symbol = own(*this, name, filter); symbol != nullptr || imports.empty()) return symbol;
  for (Scope* imported : reachable(*this)) {
    if (Symbol* symbol = own(*imported, name, filter)) return symbol;
  }
  return nullptr;
}

Symbol* Scope::find(const Name* name, Filter filter) {
  for (Scope* scope = this; scope != nullptr; scope = scope->parent) {
    if (Symbol* symbol = scope->member(name, filter)) return symbol;
  }
  return nullptr;
}

std::vector<std::string> Scope::names(bool withParents) const {
  std::vector<std::string> all;
  for (const Scope* scope = this; scope != nullptr; scope = withParents ? scope->parent : nullptr) {
    const size_t first = all.size();
    for (const auto& [name, symbol] : scope->symbols) {
      if (symbol.isAnything()) all.emplace_back(name->text);
    }
    std::sort(all.begin() + static_cast<ptrdiff_t>(first), all.end());
  }
  return all;
}

}  // namespace wavelane::hlsl
