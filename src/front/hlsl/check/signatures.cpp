// Reads the signatures of intrinsics.h.
#include "front/hlsl/check/signatures.h"

#include <algorithm>

#include "front/hlsl/check/conversions.h"
#include "front/hlsl/intrinsics/intrinsics.h"

namespace wavelane::hlsl {
namespace {

using Mode = Signature::Parameter::Mode;

template <class Visit>
void forEachIntrinsic(const Type* object, Visit visit) {
  if (object == nullptr) {
    std::ranges::for_each(mathIntrinsics(), visit);
    std::ranges::for_each(threadIntrinsics(), visit);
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
    if (chosen_ != nullptr && intrinsic_.signature.find('X') == std::string_view::npos) return std::nullopt;
    if (intrinsic_.signature == kProductSignature) return product();
    if (!readParameters() || !unify()) return std::nullopt;
    Signature signature{typeOf({intrinsic_.signature[0], intrinsic_.signature[1]})};
    for (const Code& code : codes_) signature.parameters.push_back({typeOf(code), code.mode});
    const bool known = std::ranges::all_of(signature.parameters, [](const auto& p) { return p.type != nullptr; });
    return known && signature.result != nullptr ? std::optional(std::move(signature)) : std::nullopt;
  }

 private:
  struct Code {
    char scalar;
    char shape;
    Mode mode = Mode::In;
    const Expr* argument = nullptr;
  };

  unsigned countSizes() const {
    const ObjectInfo& object = *object_->object;
    return object.coordinates() + (object.is(kMultisample) ? 1 : 0) - (object.is(kCube) ? 1 : 0);
  }

  bool readParameters() {
    size_t used = 0;
    bool optional = false;
    for (std::string_view rest = intrinsic_.signature.substr(3); !rest.empty();) {
      rest.remove_prefix(1);
      const std::string_view word = rest.substr(0, rest.find(' '));
      rest.remove_prefix(word.size());
      optional |= word == "|";
      if (word == "|") continue;
      Code code{word[word.size() - 2], word.back(),
                word[0] == '>'   ? Mode::Out
                : word[0] == '&' ? Mode::Atomic
                                 : Mode::In};
      if (code.shape == 'o' && object_->isObject(kCube)) {
        codes_.push_back({'i', '1', Mode::Omitted});
        continue;
      }
      if ((code.shape == 'S' || code.shape == 'C') && object_->isObject(kCombined)) {
        codes_.push_back({code.scalar, code.shape, Mode::Omitted});
        continue;
      }
      const size_t count = code.shape == 'z' ? countSizes() : code.shape == '.' ? arguments_.size() - used : 1;
      if (used + count > arguments_.size()) return optional;
      if (code.shape == 'z') code.shape = '1';
      for (size_t i = 0; i < count; ++i) {
        code.argument = arguments_[used++];
        codes_.push_back(code);
      }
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

  /// Finds what T, X and the free shape stand for.
  bool unify() {
    std::optional<Scalar> scalar;
    Scalar settled = Scalar::Bool;
    const bool isMethod = object_ != nullptr;
    for (const Code& code : codes_) {
      if (code.argument == nullptr) continue;
      const Type* type = code.argument->type;
      if (code.scalar == 'X' && chosen_ == nullptr && !program_.dialect.fxc)
        chosen_ = settledType(types_, *code.argument);
      if (code.scalar == 'A' && chosen_ == nullptr && (type->isAggregate() || type->isObject())) chosen_ = type;
      const bool free = code.shape == '*' || code.shape == 'v' || code.shape == 'm';
      if ((free || code.scalar == 'T') && !type->isNumeric()) return false;
      if (free && code.mode == Mode::In && !unifyShape(type, code.shape)) return false;
      // With FXC, an atomic method's result decides its signedness where the operand is a literal.
      if (code.scalar == 'T' && (code.mode == Mode::In || (isMethod && program_.dialect.fxc && isLiteral(*scalar)))) {
        scalar = scalar ? commonScalar(*scalar, type->scalar) : type->scalar;
        settled = std::max(settled, settledScalar(*code.argument));
      }
    }
    if (!scalar) return true;
    const bool atomic = codes_[0].mode == Mode::Atomic;
    const Scalar wanted = atomic ? codes_[0].argument->type->scalar : isLiteral(*scalar) ? settled : *scalar;
    scalar_ = within(intrinsic_.domain, wanted);
    const unsigned bits = ir::bitWidth(irType(wanted));
    return scalar_ && (!atomic || (*scalar_ == wanted && (bits == 32 || (bits == 64 && !isFloat(wanted)))));
  }

  bool unifyShape(const Type* type, char letter) {
    if (letter == 'm' && type->kind == Type::Kind::Vector) return false;
    // A determinant is that of the leading square.
    const uint32_t order = std::min(type->rows, type->columns);
    if (letter == 'm' && type->isMatrix() && intrinsic_.signature[1] == '1')
      type = types_.matrix(type->scalar, order, order);
    if (letter == 'v' && type->isMatrix()) {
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

  const Type* typeOf(const Code& code) {
    switch (code.scalar) {
      case '-': return types_.voidType();
      case '$': return code.argument->kind == Expr::Kind::String ? types_.string() : nullptr;
      case 'E': return object_->element;
      case 'X': return chosen_ != nullptr && chosen_->isPlainData() ? chosen_ : nullptr;
      case 'S': return types_.object(*findObject("SamplerState"));
      case 'C': return types_.object(*findObject("SamplerComparisonState"));
      case 'A': return chosen_;
      case '.': return code.argument->type->isNumeric() ? settledType(types_, *code.argument) : nullptr;
      case 'T': return shaped(*scalar_, code.shape);
      case 'G': return shaped(object_->element->scalar, code.shape);
      default: {
        using enum Scalar;
        constexpr std::array kScalars = {Bool, Int, UInt, Float, Double, Float16, Int16, UInt16, UInt64};
        return shaped(kScalars[std::string_view("biufdhswq").find(code.scalar)], code.shape);
      }
    }
  }

  const Type* shaped(Scalar scalar, char shape) {
    switch (shape) {
      case '*':
      case 'v':
      case 'm': return types_.shaped(shape_, scalar);
      case 't':
        return shape_->isScalar() ? types_.scalar(scalar) : types_.matrix(scalar, shape_->columns, shape_->rows);
      case 'c': return types_.tuple(scalar, object_->object->coordinates());
      case 'p': return types_.tuple(scalar, object_->object->coordinates() + 1);
      case 'g':
      case 'o': return types_.tuple(scalar, object_->object->dimensions());
      case 'z': return types_.tuple(scalar, countSizes());
      default: return types_.tuple(scalar, shape - '0');
    }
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
  std::vector<Code> codes_;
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
