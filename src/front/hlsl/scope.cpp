#include "front/hlsl/scope.h"

#include <algorithm>

namespace wavelane::hlsl {
namespace {

Symbol* own(Scope& scope, const Name* name, Scope::Filter filter) {
  const auto found = scope.symbols.find(name);
  return found != scope.symbols.end() && (found->second.*filter)() ? &found->second : nullptr;
}

}  // namespace

Symbol* Scope::member(const Name* name, Filter filter) {
  if (Symbol* symbol = own(*this, name, filter); symbol != nullptr || imports.empty()) return symbol;
  // Namespaces may import each other.
  std::vector<Scope*> reached = imports;
  for (size_t i = 0; i < reached.size(); ++i) {
    if (Symbol* symbol = own(*reached[i], name, filter)) return symbol;
    for (Scope* next : reached[i]->imports) {
      if (std::ranges::find(reached, next) == reached.end()) reached.push_back(next);
    }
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
