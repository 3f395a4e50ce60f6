#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "front/hlsl/preprocess/token.h"
#include "front/hlsl/tree/arithmetic.h"
#include "front/hlsl/tree/objects.h"
#include "front/layout.h"
#include "wavelane/compile_options.h"

namespace wavelane::hlsl {

struct Function;
struct Scope;
struct Template;
struct Type;

enum class MatrixOrder : uint8_t { Unstated, RowMajor, ColumnMajor };

/// How much a type holds, or how much of a struct comes before a field.
struct Extent {
  uint32_t scalars = 0;    ///< In a value. An object is two: its resource's number from 1, and its index.
  uint32_t variables = 0;  ///< IR variables: one for each field that is not a struct, however many arrays surround it.
  uint32_t objects = 0;    ///< Those variables that hold objects.
};

struct BitField {
  Name* name = nullptr;  ///< Null for padding.
  const Type* type = nullptr;
  uint32_t shift = 0;
  uint32_t width = 0;

  /// Of the word that holds it.
  Scalar stored() const;
};

struct Field {
  Name* name = nullptr;
  const Type* type = nullptr;
  bool precise = false;
  Token semantic;
  std::vector<BitField> bits;  ///< The bit-fields that share this integer, if it is one of those.
  Extent before;
  uint32_t member = 0;                   ///< Its index in the struct's DataType, which leaves out objects.
  std::optional<uint32_t> vulkanOffset;  ///< From `[[vk::offset]]`.
  Location location;                     ///< Of that attribute.
};

struct TemplateArgument {
  const Type* type = nullptr;
  std::optional<int64_t> value;  ///< For one that is not a type; `type` is then the value's.
  Template* generic = nullptr;   ///< For one that is itself a template; `type` is then void.
  bool isConst = false;

  bool operator==(const TemplateArgument& other) const;
  bool operator<(const TemplateArgument& other) const;
};
using TemplateArguments = std::vector<TemplateArgument>;

struct Type {
  enum class Kind : uint8_t { Void, Scalar, Vector, Matrix, Array, Struct, Object, String };
  static constexpr uint32_t kUnbounded = UINT32_MAX;

  Kind kind = Kind::Void;
  Scalar scalar = Scalar::UInt;
  MatrixOrder order = MatrixOrder::Unstated;
  bool coherent = false;
  bool complete = true;
  bool hasArray = false;
  bool isInterface = false;  ///< A struct with no fields, which stands for an object of a class.
  bool isUnnamed = false;    ///< A struct without a name.
  uint32_t rows = 1;
  uint32_t columns = 1;
  uint32_t count = 0;             ///< An array's length, or the samples of a Texture2DMSArray.
  const Type* element = nullptr;  ///< Of an array or a resource.
  const ObjectInfo* object = nullptr;
  /// Without `order` and `coherent`, which change how it is stored and not what it is.
  const Type* canonical = nullptr;
  Extent extent;
  uint32_t nesting = 0;
  uint64_t members = 1;  ///< Itself, and those of its fields and theirs.

  // Structs and enums. An enum is a Scalar with a name.
  std::string name;
  Scope* scope = nullptr;  ///< It lives only as long as the parser.
  std::vector<const Function*> methods;
  const Type* base = nullptr;
  std::vector<const Type*> interfaces;  ///< All that it implements or extends, directly or not.
  uint32_t elements = 0;                ///< See countElements.
  std::vector<Field> fields;            ///< The base's come first.
  Template* origin = nullptr;
  TemplateArguments arguments;
  const Type* pointee = nullptr;  ///< Of a `vk::BufferPointer`, whose one field is the address.

  bool isVoid() const { return kind == Kind::Void; }
  bool isScalar() const { return kind == Kind::Scalar; }
  bool isMatrix() const { return kind == Kind::Matrix; }
  bool isArray() const { return kind == Kind::Array; }
  bool isStruct() const { return kind == Kind::Struct; }
  bool isNumeric() const { return kind >= Kind::Scalar && kind <= Kind::Matrix; }
  bool isAggregate() const { return isArray() || isStruct(); }
  bool isObject(uint32_t anyTrait = ~0U) const { return object != nullptr && object->is(anyTrait); }
  /// Whether any of it lies in a buffer's memory, as all but objects do.
  bool hasData() const { return extent.objects == 0 || extent.objects < extent.variables; }
  /// Whether a buffer can hold it.
  bool isPlainData() const {
    return (isNumeric() || isAggregate()) && complete && extent.objects == 0 && count != kUnbounded;
  }
  uint32_t size() const { return extent.scalars; }
  /// Through all the arrays.
  const Type& innermost() const { return isArray() ? element->innermost() : *this; }
};

inline Scalar BitField::stored() const { return type->scalar == Scalar::Bool ? Scalar::UInt : type->scalar; }

inline bool same(const Type* a, const Type* b) { return a->canonical == b->canonical; }
std::string nameOf(const Type* type);
std::string nameOf(const TemplateArguments& arguments);
/// `base` may be an interface.
bool derivesFrom(const Type* derived, const Type* base);
/// How many values fill it in an initialiser list.
uint32_t countElements(const Type* type);
/// The scalar that a struct or an array starts with.
Scalar firstScalar(const Type* type);

/// Makes each type once. Those that take a location throw Failure for a type that cannot exist.
class Types {
 public:
  const Type* voidType() { return intern({}); }
  const Type* string() { return intern({.kind = Type::Kind::String}); }
  const Type* scalar(Scalar scalar);
  const Type* vector(Scalar scalar, uint32_t length);
  /// A scalar when the length is 1.
  const Type* tuple(Scalar scalar, uint32_t length);
  const Type* matrix(Scalar scalar, uint32_t rows, uint32_t columns);
  /// The shape of one numeric type with another scalar.
  const Type* shaped(const Type* shape, Scalar scalar);
  const Type* array(const Type* element, uint32_t count, Location location);
  const Type* object(const ObjectInfo& object, const Type* element = nullptr, uint32_t samples = 0);
  /// These look through arrays, and leave alone the types that they do not concern.
  const Type* ordered(const Type* type, MatrixOrder order);
  const Type* coherent(const Type* type);

  Type* newStruct(std::string name);
  Type* newEnum(std::string name, Scalar underlying);
  static void addField(Type& record, Field field, Location location);
  static void complete(Type& record);

  /// With its offsets, and without the objects in it.
  const DataType& layoutOf(const Type* type, BufferUse use);
  /// As IR variables hold it, with an object as its two numbers. What needs no variable is an empty struct.
  const DataType& shapeInVariables(const Type* type);
  front::Packing packingOf(BufferUse use) const;
  BufferLayout bufferLayout = BufferLayout::Direct3D;

  /// `float3`, `min16uint2x2` and the like, or null.
  const Type* numeric(std::string_view name, bool has16BitTypes);

 private:
  const Type* intern(Type type);

  std::deque<Type> types_;
  std::array<const Type*, (static_cast<size_t>(Scalar::Double) + 1) * 5> vectors_{};
  std::map<std::tuple<uint64_t, const Type*, const ObjectInfo*>, const Type*> interned_;
  std::map<std::pair<const Type*, BufferUse>, DataType> layouts_;
  std::map<const Type*, DataType> shapes_;
};

}  // namespace wavelane::hlsl
