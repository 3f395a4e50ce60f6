// Name lookup.
#pragma once

#include <deque>
#include <functional>
#include <string>
#include <string_view>
#include <unordered_set>

#include "front/hlsl/check/checker.h"
#include "front/hlsl/tree/scope.h"

namespace wavelane::hlsl {

/// A name, perhaps after `A::B::`.
struct Path {
  Token name;
  Scope* qualifier = nullptr;
};

/// Throws an Unsupported failure if this names a function that only other stages have.
void refuseOtherStages(const Path& path);

/// Owns every scope, and knows which one the parser is in. The built-in names are in a scope around the globals.
class Scopes {
 public:
  /// `provideBuiltin` is asked once about each name that no scope has, and may declare it in `builtins()`.
  explicit Scopes(std::function<void(const Token& name)> provideBuiltin);

  Scope* current = nullptr;
  Scope* builtins() { return &all_[0]; }
  Scope* globals() { return &all_[1]; }

  Scope* create(Scope* parent, std::string prefix = {});
  /// Where a member is defined outside its struct, it sees the struct's names and the parameters of its own template.
  Scope* memberScope(Scope* qualifier);

  /// The nearest symbol that passes the filter, or null.
  Symbol* find(const Path& path, Scope::Filter filter);
  /// The name's symbol in the current scope. It fails if that passes `clashes` already.
  Symbol& declare(const Token& name, Scope::Filter clashes);
  /// Adds the callee's overloads from the namespaces that are in use, and from those of the arguments' types.
  void addOverloads(Callee& callee, const Exprs& given) const;
  /// Fails with `what`, the name, and the nearest name that is known.
  [[noreturn]] void undeclared(const Path& path, std::string_view what) const;

 private:
  std::deque<Scope> all_;
  std::function<void(const Token& name)> provideBuiltin_;
  std::unordered_set<const Name*> triedBuiltins_;
};

}  // namespace wavelane::hlsl
