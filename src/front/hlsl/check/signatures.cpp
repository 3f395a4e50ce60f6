// Matches a call's arguments against an intrinsic's prototype.
#include "front/hlsl/check/signatures.h"

#include <algorithm>

#include "front/hlsl/check/conversions.h"
#include "front/hlsl/intrinsics/intrinsics.h"

namespace wavelane::hlsl {
namespace {

using Base = TypeRule::Base;
using Mode = Signature::Parameter::Mode;
using Shape = TypeRule::Shape;

template <class Visit>
void forEachIntrinsic(const Type* object, Visit visit) {
  if (object == nullptr) {
    std::ranges::for_each(mathIntrinsics(), visit);
    std::ranges::for_each(threadIntrinsics(), visit);
    std::ranges::for_each(addressIntrinsics(), visit);
    return;
  }
  const Access access = object->isObject(kWritable) ? Access::Writable : Access::ReadOnly;
  for (const Intrinsic& method : resourceMethods()) {
    if (object->isObject(method.objects) && (method.access == Access::Any || method.access == access)) visit(method);
  }
}

std::optional<Scalar> within(Domain domain, Scalar scalar) {
  const unsigned bits = ir::bitWidth(irType(scalar));
  switch (domain) {
    case Domain::Any: return scalar;
    case Domain::Number: return scalar == Scalar::Bool ? Scalar::Int : scalar;
    case Domain::Real: return isFloat(scalar) ? scalar : Scalar::Float;
    case Domain::Float: return isFloat(scalar) && bits < 64 ? scalar : Scalar::Float;
    case Domain::Integer: return isFloat(scalar) || scalar == Scalar::Bool ? Scalar::UInt : scalar;
    case Domain::Word: return isSigned(scalar) ? Scalar::Int : Scalar::UInt;
    case Domain::Long: return isSigned(scalar) ? Scalar::Int64 : Scalar::UInt64;
    case Domain::Bits16: return bits == 16 ? std::optional(scalar) : std::nullopt;
    case Domain::Bits32: return bits == 32 ? std::optional(scalar) : std::nullopt;
  }
  return std::nullopt;
}

Mode modeOf(Prototype::Passing passing) {
  if (passing == Prototype::Passing::In) return Mode::In;
  return passing == Prototype::Passing::Out ? Mode::Out : Mode::Atomic;
}

class Matcher {
 public:
  Matcher(const Intrinsic& intrinsic, Program& program, const Type* object, const Type* explicitType,
          const Exprs& arguments)
      : intrinsic_(intrinsic),
        program_(program),
        types_(program.types),
        object_(object),
        chosen_(explicitType),
        arguments_(arguments) {}

  std::optional<Signature> match() {
    const Prototype& prototype = intrinsic_.prototype;
    if (chosen_ != nullptr && !prototype.isTemplate()) return std::nullopt;
    if (prototype.isProduct()) return product();
    if (!pairArguments() || !unify()) return std::nullopt;
    Signature signature{typeOf({prototype.result()})};
    for (const Pairing& pairing : pairings_) signature.parameters.push_back({typeOf(pairing), pairing.mode});
    const bool known = std::ranges::all_of(signature.parameters, [](const auto& p) { return p.type != nullptr; });
    return known && signature.result != nullptr ? std::optional(std::move(signature)) : std::nullopt;
  }

 private:
  /// A parameter, and the argument that it takes.
  struct Pairing {
    TypeRule rule;
    Mode mode = Mode::In;
    const Expr* argument = nullptr;
  };

  unsigned countSizes() const {
    const ObjectInfo& object = *object_->object;
    return object.coordinates() + (object.is(kMultisample) ? 1 : 0) - (object.is(kCube) ? 1 : 0);
  }

  bool pairArguments() {
    size_t used = 0;
    for (const auto& [rule, passing, optional] : intrinsic_.prototype.parameters()) {
      if (rule.shape == Shape::Offset && object_->isObject(kCube)) {
        pairings_.push_back({{Base::Fixed, Scalar::Int}, Mode::Omitted});
        continue;
      }
      if ((rule.base == Base::Sampler || rule.base == Base::ComparisonSampler) && object_->isObject(kCombined)) {
        pairings_.push_back({rule, Mode::Omitted});
        continue;
      }
      TypeRule each = rule;
      size_t count = rule.base == Base::Rest ? arguments_.size() - used : 1;
      if (rule.shape == Shape::Sizes) {
        each.shape = Shape::Fixed;
        count = countSizes();
      }
      if (used + count > arguments_.size()) return optional;
      for (const Expr* argument : std::span(arguments_).subspan(used, count))
        pairings_.push_back({each, modeOf(passing), argument});
      used += count;
    }
    return used == arguments_.size();
  }

  /// What a literal is where no other argument decides. For DXC's raw atomics, it is unsigned unless it is negative.
  Scalar settledScalar(const Expr& argument) const {
    const Scalar usual = settledType(types_, argument)->scalar;
    if (!isLiteral(argument.type->scalar)) return usual;
    if (intrinsic_.domain == Domain::Bits16) return isFloat(usual) ? Scalar::Float16 : Scalar::Int16;
    const bool negative = static_cast<int64_t>(argument.bits) < 0;
    return object_ != nullptr && !program_.dialect.fxc && !negative ? unsignedOf(usual) : usual;
  }

  /// Finds what T, Data, NonNumeric and the free shape stand for.
  bool unify() {
    std::optional<Scalar> scalar;
    Scalar settled = Scalar::Bool;
    const bool isMethod = object_ != nullptr;
    for (const auto& [rule, mode, argument] : pairings_) {
      if (argument == nullptr) continue;
      const Type* type = argument->type;
      if (rule.base == Base::Data && chosen_ == nullptr && !program_.dialect.fxc)
        chosen_ = settledType(types_, *argument);
      if (rule.base == Base::NonNumeric && chosen_ == nullptr && (type->isAggregate() || type->isObject()))
        chosen_ = type;
      if ((rule.isFree() || rule.base == Base::Common) && !type->isNumeric()) return false;
      if (rule.isFree() && mode == Mode::In && !unifyShape(type, rule.shape)) return false;
      // With FXC, an atomic method's result decides its signedness where the operand is a literal.
      if (rule.base == Base::Common && (mode == Mode::In || (isMethod && program_.dialect.fxc && isLiteral(*scalar)))) {
        scalar = scalar ? commonScalar(*scalar, type->scalar) : type->scalar;
        settled = std::max(settled, settledScalar(*argument));
      }
    }
    if (!scalar) return true;
    const bool atomic = intrinsic_.prototype.isAtomic();
    const Scalar wanted = atomic ? pairings_[0].argument->type->scalar : isLiteral(*scalar) ? settled : *scalar;
    scalar_ = within(intrinsic_.domain, wanted);
    const unsigned bits = ir::bitWidth(irType(wanted));
    return scalar_ && (!atomic || (*scalar_ == wanted && (bits == 32 || (bits == 64 && !isFloat(wanted)))));
  }

  bool unifyShape(const Type* type, Shape shape) {
    if (shape == Shape::Matrix && type->kind == Type::Kind::Vector) return false;
    // A determinant is that of the leading square.
    const uint32_t order = std::min(type->rows, type->columns);
    if (shape == Shape::Matrix && type->isMatrix() && intrinsic_.prototype.result().shape == Shape::Fixed)
      type = types_.matrix(type->scalar, order, order);
    if (shape == Shape::Vector && type->isMatrix()) {
      if (type->size() != 1) return false;
      type = types_.vector(type->scalar, 1);
    }
    const auto clash = [](const Type* a, const Type* b) {
      return a->rows > 1 && a->columns > 1 && b->kind == Type::Kind::Vector;
    };
    if (shape_ != nullptr && (clash(shape_, type) || clash(type, shape_))) return false;
    shape_ = shape_ == nullptr ? type : commonShape(types_, shape_, type);
    return shape_ != nullptr;
  }

  /// Null if the argument does not suit.
  const Type* typeOf(const Pairing& pairing) {
    const auto& [rule, mode, argument] = pairing;
    switch (rule.base) {
      case Base::Fixed: return shaped(rule.scalar, rule);
      case Base::Common: return shaped(*scalar_, rule);
      case Base::Channel: return shaped(object_->element->scalar, rule);
      case Base::Void: return types_.voidType();
      case Base::Element: return object_->element;
      case Base::Data: return chosen_ != nullptr && chosen_->isPlainData() ? chosen_ : nullptr;
      case Base::Sampler: return types_.object(*findObject("SamplerState"));
      case Base::ComparisonSampler: return types_.object(*findObject("SamplerComparisonState"));
      case Base::NonNumeric: return chosen_;
      case Base::String: return argument->kind == Expr::Kind::String ? types_.string() : nullptr;
      case Base::Rest: return argument->type->isNumeric() ? settledType(types_, *argument) : nullptr;
    }
    return nullptr;
  }

  const Type* shaped(Scalar scalar, const TypeRule& rule) {
    switch (rule.shape) {
      case Shape::Fixed: return types_.tuple(scalar, rule.length);
      case Shape::Any:
      case Shape::Vector:
      case Shape::Matrix: return types_.shaped(shape_, scalar);
      case Shape::Transposed:
        return shape_->isScalar() ? types_.scalar(scalar) : types_.matrix(scalar, shape_->columns, shape_->rows);
      case Shape::Coords: return types_.tuple(scalar, object_->object->coordinates());
      case Shape::CoordsAndMip: return types_.tuple(scalar, object_->object->coordinates() + 1);
      case Shape::Axes:
      case Shape::Offset: return types_.tuple(scalar, object_->object->dimensions());
      case Shape::Sizes: return types_.tuple(scalar, countSizes());
    }
    return nullptr;
  }

  /// A vector is a row on the left and a column on the right. The longer inner dimension is cut.
  std::optional<Signature> product() {
    if (arguments_.size() != 2 || !arguments_[0]->type->isNumeric() || !arguments_[1]->type->isNumeric())
      return std::nullopt;
    const Type* left = arguments_[0]->type;
    const Type* right = arguments_[1]->type;
    Scalar scalar = commonScalar(left->scalar, right->scalar);
    scalar = *within(intrinsic_.domain, commonScalar(scalar, Scalar::Bool));
    if (left->isScalar() || right->isScalar()) {
      return Signature{types_.shaped(left->isScalar() ? right : left, scalar),
                       {{types_.shaped(left, scalar)}, {types_.shaped(right, scalar)}}};
    }
    const uint32_t inner = std::min(left->columns, right->isMatrix() ? right->rows : right->columns);
    const Type* line = types_.vector(scalar, inner);
    const Type* result = left->isMatrix() && right->isMatrix() ? types_.matrix(scalar, left->rows, right->columns)
                         : left->isMatrix()                    ? types_.vector(scalar, left->rows)
                         : right->isMatrix()                   ? types_.vector(scalar, right->columns)
                                                               : types_.scalar(scalar);
    return Signature{result,
                     {{left->isMatrix() ? types_.matrix(scalar, left->rows, inner) : line},
                      {right->isMatrix() ? types_.matrix(scalar, inner, right->columns) : line}}};
  }

  const Intrinsic& intrinsic_;
  Program& program_;
  Types& types_;
  const Type* object_;
  const Type* chosen_;
  const Exprs& arguments_;
  std::vector<Pairing> pairings_;
  std::optional<Scalar> scalar_;
  const Type* shape_ = nullptr;
};

}  // namespace

std::vector<const Intrinsic*> findIntrinsics(std::string_view name, const Type* object) {
  std::vector<const Intrinsic*> found;
  forEachIntrinsic(object, [&](const Intrinsic& intrinsic) {
    if (intrinsic.name == name) found.push_back(&intrinsic);
  });
  return found;
}

std::vector<std::string> intrinsicNames(const Type* object) {
  std::vector<std::string> names;
  forEachIntrinsic(object, [&](const Intrinsic& intrinsic) { names.emplace_back(intrinsic.name); });
  return names;
}

std::optional<Signature> instantiate(const Intrinsic& intrinsic, Program& program, const Type* object,
                                     const Type* explicitType, const Exprs& arguments) {
  return Matcher(intrinsic, program, object, explicitType, arguments).match();
}

const Type* settledType(Types& types, const Expr& expr) {
  if (!expr.type->isScalar() || !isLiteral(expr.type->scalar)) return expr.type;
  if (expr.type->scalar == Scalar::LiteralFloat) return types.scalar(Scalar::Float);
  const auto value = static_cast<int64_t>(expr.bits);
  return types.scalar(value < INT32_MIN || value > UINT32_MAX ? Scalar::Int64
                      : value > INT32_MAX                     ? Scalar::UInt
                                                              : Scalar::Int);
}

}  // namespace wavelane::hlsl
