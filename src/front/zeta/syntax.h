#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "support/diagnostic_kinds.h"

namespace wavelane::zeta {

struct Type;
struct Instance;
struct Global;
struct Intrinsic;

/// Expressions, statements and types share one tree. The comments list a node's `text`, then its `parts`.
enum class Kind : uint8_t {
  Absent,
  Integer,  ///< suffix
  Real,     ///< suffix
  Boolean,
  Name,           ///< name
  Path,           ///< name; the type before `::`
  Unary,          ///< operator; operand
  Reference,      ///< ; place or type
  Binary,         ///< operator; left, right
  Assign,         ///< operator without its `=`; place, value
  Cast,           ///< ; value, type
  Call,           ///< ; Name or Path, arguments...
  MethodCall,     ///< name; receiver, arguments...
  Field,          ///< name; base. In a StructLiteral, the value
  Index,          ///< ; base, index
  Array,          ///< ; elements...
  Repeat,         ///< ; element, count. Also the type of an array
  StructLiteral,  ///< ; Name, Fields...
  Range,          ///< operator; start, end
  Block,          ///< ; statements..., value or Absent
  Let,            ///< name; type or Absent, value or Absent
  Const,          ///< as Let
  Static,         ///< as Let
  If,             ///< ; condition, Block, else
  Loop,           ///< label; Block, condition or Absent
  For,            ///< label; Block, Name, range. Once checked: Block, Name, Range, step or Absent
  Break,          ///< label; value or Absent
  Continue,       ///< label
  Return,         ///< ; value or Absent

  // Made by the checker.
  Local,
  Global,
  Invoke,     ///< ; arguments...
  Intrinsic,  ///< name; arguments...
  Swizzle,    ///< letters; vector
  Convert,    ///< ; value
};

struct Expr {
  Kind kind = Kind::Absent;
  Location location;
  std::string_view text;
  std::vector<Expr> parts;
  std::vector<Expr> generics;
  uint64_t integer = 0;
  double real = 0;
  uint32_t height = 0;
  Location first;  ///< Of its first and last tokens, if it has more than one.
  Location last;

  // The checker fills these in, in a copy of the tree for each instance of a function.
  Type* type = nullptr;
  uint32_t index = 0;  ///< Of a local or a field; for Break and Continue, of the loop among those that are open.
  bool reversed = false;
  const Instance* callee = nullptr;
  const Global* global = nullptr;
  const Intrinsic* intrinsic = nullptr;

  explicit operator bool() const { return kind != Kind::Absent; }
  Span span() const { return {location, first, last}; }
};

inline const Expr& withoutReference(const Expr& expr) { return expr.kind == Kind::Reference ? expr.parts[0] : expr; }

/// A field, a parameter, or a generic parameter, which has a type only if it is an integer.
struct Declarator {
  std::string_view name;
  Location location;
  Expr type;
};

struct Function {
  std::string_view name;
  Location location;
  bool isPublic = false;
  Expr owner;                        ///< The type after `impl`.
  std::vector<Declarator> generics;  ///< The `impl`'s, then its own.
  size_t ownerGenerics = 0;
  std::vector<Declarator> parameters;
  Expr result;
  Expr body;
  Expr groupSize;  ///< The attribute, with the sizes as its parts.
};

struct Struct {
  std::string_view name;
  Location location;
  std::vector<Declarator> generics;
  std::vector<Declarator> fields;
};

struct Source {
  std::vector<Function> functions;
  std::vector<Struct> structs;
  std::vector<Expr> globals;
};

// A syntax error is fatal.
Source parseSource(const SourceFile& file, Diagnostics& diagnostics);
Expr parseExpression(const SourceFile& file, Diagnostics& diagnostics);

}  // namespace wavelane::zeta
