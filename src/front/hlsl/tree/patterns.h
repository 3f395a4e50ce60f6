// The types in a template's declaration, with holes where its parameters stand, and deduction as matching them.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "front/hlsl/tree/types.h"

namespace wavelane::hlsl {

/// A type or a value that may depend on a template's parameters, such as `vector<T, 3>` or `T[N]`.
struct Pattern {
  enum class Kind : uint8_t {
    Known,      ///< `known`, which depends on no parameter
    Parameter,  ///< Number `parameter`
    Opaque,     ///< It depends on parameters, but nothing follows from it: `typename T::Item`, or `N + 1`
    Array,      ///< element, length
    Vector,     ///< scalar, length
    Matrix,     ///< scalar, rows, columns
    Object,     ///< An `object` of that element
    Instance,   ///< A struct template, and then its arguments
  };

  Kind kind = Kind::Opaque;
  TemplateArgument known;
  size_t parameter = 0;
  const ObjectInfo* object = nullptr;
  std::vector<Pattern> parts;

  static Pattern of(const TemplateArgument& argument) { return {Kind::Known, argument}; }

  bool operator==(const Pattern& other) const;
  /// With each parameter replaced by the argument of its number.
  Pattern substituted(std::span<const Pattern> arguments) const;
};

using Patterns = std::vector<Pattern>;

/// Finds what a template's parameters must be for its patterns to fit.
///
/// It only proposes. The caller parses the declaration again with the result, which also settles the Opaque parts and
/// the conversions of a call's arguments.
class Deduction {
 public:
  /// `given` are the first arguments, which were written out and are not deduced.
  Deduction(Types& types, size_t parameters, const TemplateArguments& given = {});

  /// Whether `actual` has the form of `pattern`. With `weak`, as for a literal, it yields to what is already deduced.
  bool match(const Pattern& pattern, const Pattern& actual, bool weak = false);
  /// The arguments up to the first that is still unknown, or nothing if two matches disagreed.
  std::optional<TemplateArguments> result() const;

 private:
  bool bind(size_t parameter, const Pattern& actual, bool weak);
  /// A known type as its parts, if it has the outer form of `form`.
  std::optional<Pattern> opened(const Type* type, const Pattern& form);

  Types& types_;
  std::vector<std::optional<Pattern>> found_;
  size_t given_;
  bool conflict_ = false;
};

/// Whether all that fits `specific` also fits `general`, whose template has so many parameters.
bool covers(Types& types, size_t parameters, const Patterns& general, const Patterns& specific);

}  // namespace wavelane::hlsl
