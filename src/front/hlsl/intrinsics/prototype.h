// The prototype of an intrinsic, written much as HLSL's reference writes it, and parsed while Wavelane is built:
//
//   "Element (SamplerState s, float<coords> location, float lod [, int<offset> offset, out uint status])"
//
// Parameters in brackets are optional, and names are only for the reader. `out` is as in HLSL, and `atomic` marks the
// memory that an atomic acts on. A type is one of kWholeTypes, or one of kScalars followed by a length from 2 to 4, by
// one of kShapes, or by nothing.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "front/hlsl/tree/arithmetic.h"

namespace wavelane::hlsl {

/// How a type follows from a call's arguments and object.
struct TypeRule {
  enum class Base : uint8_t {
    Fixed,
    Common,
    Channel,
    Void,
    Element,
    Data,
    Sampler,
    ComparisonSampler,
    NonNumeric,
    String,
    Rest
  };
  enum class Shape : uint8_t { Fixed, Any, Vector, Matrix, Transposed, Coords, CoordsAndMip, Axes, Offset, Sizes };

  Base base = Base::Void;
  Scalar scalar = Scalar::UInt;  ///< If the base is Fixed.
  Shape shape = Shape::Fixed;
  uint8_t length = 1;  ///< If the shape is Fixed.

  /// Whether the arguments choose the shape.
  constexpr bool isFree() const { return shape == Shape::Any || shape == Shape::Vector || shape == Shape::Matrix; }
};

class Prototype {
 public:
  enum class Passing : uint8_t { In, Out, Atomic };
  struct Parameter {
    TypeRule type;
    Passing passing = Passing::In;
    bool optional = false;
  };

  /// A text that does not parse fails the build.
  consteval Prototype(const char* text) {  // NOLINT(google-explicit-constructor)
    std::string_view rest = text;
    result_ = parseType(takeWord(rest));
    bool optional = false;
    for (skipSeparators(rest, optional); !rest.empty(); skipSeparators(rest, optional)) {
      Parameter parameter{.optional = optional};
      std::string_view word = takeWord(rest);
      if (word == "out" || word == "atomic") {
        parameter.passing = word == "out" ? Passing::Out : Passing::Atomic;
        rest.remove_prefix(1);
        word = takeWord(rest);
      }
      parameter.type = parseType(word);
      parameters_.at(count_++) = parameter;
      rest.remove_prefix(rest.find_first_of(",[])"));
    }
  }

  /// That of `mul`, whose shapes follow rules of their own.
  static consteval Prototype product();

  const TypeRule& result() const { return result_; }
  std::span<const Parameter> parameters() const { return std::span(parameters_).first(count_); }
  bool isProduct() const { return isProduct_; }
  bool isAtomic() const { return parameters_[0].passing == Passing::Atomic; }
  /// Whether it takes a template argument.
  bool isTemplate() const {
    const auto isData = [](const Parameter& parameter) { return parameter.type.base == Base::Data; };
    return result_.base == Base::Data || std::ranges::any_of(parameters(), isData);
  }

 private:
  using Base = TypeRule::Base;
  using Shape = TypeRule::Shape;

  static constexpr std::pair<std::string_view, Base> kWholeTypes[] = {
      {"void", Base::Void},
      {"Element", Base::Element},  // The resource's.
      {"Data", Base::Data},        // The template's argument, or else the type of the value that is passed.
      {"SamplerState", Base::Sampler},
      {"SamplerComparisonState", Base::ComparisonSampler},
      {"NonNumeric", Base::NonNumeric},  // Any struct, array or resource.
      {"string", Base::String},
      {"...", Base::Rest},  // Any more numbers.
  };

  /// A longer name comes before its prefixes.
  static constexpr std::pair<std::string_view, TypeRule> kScalars[] = {
      {"T", {Base::Common}},         // The one that suits all such arguments, within the row's domain.
      {"Channel", {Base::Channel}},  // That of the resource's element.
      {"float16_t", {Base::Fixed, Scalar::Float16}},
      {"float", {Base::Fixed, Scalar::Float}},
      {"uint16_t", {Base::Fixed, Scalar::UInt16}},
      {"uint64_t", {Base::Fixed, Scalar::UInt64}},
      {"uint", {Base::Fixed, Scalar::UInt}},
      {"int16_t", {Base::Fixed, Scalar::Int16}},
      {"int", {Base::Fixed, Scalar::Int}},
      {"bool", {Base::Fixed, Scalar::Bool}},
      {"double", {Base::Fixed, Scalar::Double}},
  };

  static constexpr std::pair<std::string_view, Shape> kShapes[] = {
      {"<any>", Shape::Any},                  // The one that suits all such arguments.
      {"<vector>", Shape::Vector},            // The same, but no matrix.
      {"<matrix>", Shape::Matrix},            // The same, but no vector.
      {"<transposed>", Shape::Transposed},    // That matrix, transposed.
      {"<coords>", Shape::Coords},            // The resource's coordinates, with the layer.
      {"<coords+mip>", Shape::CoordsAndMip},  // Those and a mip.
      {"<axes>", Shape::Axes},                // Those without the layer.
      {"<offset>", Shape::Offset},            // The same; a cube has no such parameter.
      {"<sizes>", Shape::Sizes},              // The resource's: a vector as a result, and else a parameter for each.
  };

  static consteval std::string_view takeWord(std::string_view& rest) {
    size_t length = 0;
    while (rest[length] != ' ' && rest[length] != ',' && rest[length] != ']' && rest[length] != ')') ++length;
    const std::string_view word = rest.substr(0, length);
    rest.remove_prefix(length);
    return word;
  }

  static consteval void skipSeparators(std::string_view& rest, bool& optional) {
    const size_t length = std::min(rest.find_first_not_of(" ,()[]"), rest.size());
    optional |= rest.substr(0, length).find('[') != std::string_view::npos;
    rest.remove_prefix(length);
  }

  static consteval TypeRule parseType(std::string_view word) {
    for (const auto& [name, scalar] : kScalars) {
      if (word[0] == name[0] && word.starts_with(name)) return withShape(scalar, word.substr(name.size()));
    }
    for (const auto& [name, base] : kWholeTypes) {
      if (word == name) return {base};
    }
    throw "no such type";
  }

  static consteval TypeRule withShape(TypeRule type, std::string_view suffix) {
    if (suffix.empty()) return type;
    if (suffix.size() == 1 && suffix[0] >= '2' && suffix[0] <= '4')
      return {type.base, type.scalar, Shape::Fixed, static_cast<uint8_t>(suffix[0] - '0')};
    for (const auto& [name, shape] : kShapes) {
      if (suffix == name) return {type.base, type.scalar, shape};
    }
    throw "no such shape";
  }

  TypeRule result_;
  std::array<Parameter, 8> parameters_{};
  uint8_t count_ = 0;
  bool isProduct_ = false;
};

consteval Prototype Prototype::product() {
  Prototype prototype = "T<any> (T<any> left, T<any> right)";
  prototype.isProduct_ = true;
  return prototype;
}

}  // namespace wavelane::hlsl
