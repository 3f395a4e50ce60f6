// Parser: the names that need no declaration. Each is made when it is first asked for, so starting costs nothing.
#include <algorithm>

#include "front/hlsl/parse/parser.h"
#include "front/hlsl/preprocess/lexer.h"

namespace wavelane::hlsl {
namespace {

/// Headers that are shared with ray-tracing shaders name these outside functions.
constexpr std::string_view kDeclarations[] = {
    "struct RayDesc { float3 Origin; float TMin; float3 Direction; float TMax; };",
    "struct BuiltInTriangleIntersectionAttributes { float2 barycentrics; };",
    "enum RAY_FLAG : uint { RAY_FLAG_NONE = 0, RAY_FLAG_FORCE_OPAQUE = 1, RAY_FLAG_FORCE_NON_OPAQUE = 2,"
    " RAY_FLAG_ACCEPT_FIRST_HIT_AND_END_SEARCH = 4, RAY_FLAG_SKIP_CLOSEST_HIT_SHADER = 8,"
    " RAY_FLAG_CULL_BACK_FACING_TRIANGLES = 16, RAY_FLAG_CULL_FRONT_FACING_TRIANGLES = 32, RAY_FLAG_CULL_OPAQUE = 64,"
    " RAY_FLAG_CULL_NON_OPAQUE = 128, RAY_FLAG_SKIP_TRIANGLES = 256, RAY_FLAG_SKIP_PROCEDURAL_PRIMITIVES = 512 };",
    "enum COMMITTED_STATUS : uint { COMMITTED_NOTHING, COMMITTED_TRIANGLE_HIT, COMMITTED_PROCEDURAL_PRIMITIVE_HIT };",
    "enum CANDIDATE_TYPE : uint { CANDIDATE_NON_OPAQUE_TRIANGLE, CANDIDATE_PROCEDURAL_PRIMITIVE };",
    "enum : uint { HIT_KIND_TRIANGLE_FRONT_FACE = 254, HIT_KIND_TRIANGLE_BACK_FACE };",
    "enum : uint { SAMPLER_FEEDBACK_MIN_MIP, SAMPLER_FEEDBACK_MIP_REGION_USED };",
    "enum MEMORY_TYPE_FLAG : uint { UAV_MEMORY = 1, GROUP_SHARED_MEMORY = 2, NODE_INPUT_MEMORY = 4,"
    " NODE_OUTPUT_MEMORY = 8, ALL_MEMORY = 15 };",
    "enum BARRIER_SEMANTIC_FLAG : uint { GROUP_SYNC = 1, GROUP_SCOPE = 2, DEVICE_SCOPE = 4 };",
    // Direct3D 9's textures, which Unity still accepts.
    "float4 tex1Dlod (sampler1D s, float4 p) { return s.SampleLevel(p.x, p.w); }",
    "float4 tex2Dlod (sampler2D s, float4 p) { return s.SampleLevel(p.xy, p.w); }",
    "float4 tex3Dlod (sampler3D s, float4 p) { return s.SampleLevel(p.xyz, p.w); }",
    "float4 texCUBElod (samplerCUBE s, float4 p) { return s.SampleLevel(p.xyz, p.w); }",
};

/// All that DXC has of C++'s library.
constexpr std::string_view kStandardLibrary = R"(namespace std {
  template <class T, T kValue> struct integral_constant { static const T value = kValue; };
  using true_type = integral_constant<bool, true>;
  using false_type = integral_constant<bool, false>;
  template <class A, class B> struct is_same : false_type {};
  template <class A> struct is_same<A, A> : true_type {};
})";

/// FXC knows these in any letter case.
const Type* legacyType(std::string_view name, Types& types) {
  if (name == "matrix" || name == "vector") return nullptr;
  if (equalIgnoringCase(name, "matrix")) return types.matrix(Scalar::Float, 4, 4);
  if (equalIgnoringCase(name, "vector")) return types.vector(Scalar::Float, 4);
  if (equalIgnoringCase(name, "dword")) return types.scalar(Scalar::UInt);
  if (equalIgnoringCase(name, "float")) return types.scalar(Scalar::Float);
  for (std::string_view object : {"string", "texture", "VertexShader", "PixelShader"}) {
    if (equalIgnoringCase(name, object) && findObject(name) == nullptr) return types.object(*findObject(object));
  }
  return nullptr;
}

bool declares(std::string_view source, std::string_view name) {
  const size_t at = source.find(fmt::format(" {}", name));
  if (at == std::string_view::npos || name.size() < 2) return false;
  const bool isField = source.starts_with("struct") && at > source.find('{');
  return !isField && (source[at + name.size() + 1] == ' ' || source[at + name.size() + 1] == ',');
}

uint32_t dimension(const TemplateArguments& arguments, size_t index, const Token& name) {
  if (index >= arguments.size()) return 4;
  const int64_t value = arguments[index].value.value_or(0);
  if (value < 1 || value > 4)
    fail(diag::InvalidType, name.location, "the size of a {} must be from 1 to 4", name.text());
  return value;
}

bool isTexel(const Type* type) {
  if (type->isNumeric()) return type->size() * std::max(ir::byteSize(irType(type->scalar)), 4U) <= 16;
  const auto fits = [&](const Field& field) {
    return field.type->isNumeric() && field.bits.empty() && field.type->scalar == type->fields[0].type->scalar &&
           ir::byteSize(irType(field.type->scalar)) <= 4;
  };
  return type->isStruct() && type->size() >= 1 && type->size() <= 4 && std::ranges::all_of(type->fields, fits);
}

}  // namespace

void Parser::provideBuiltin(const Token& name) {
  const std::string_view text = name.text();
  if (const Type* type = text == "void" ? types_.voidType() : types_.numeric(text, program_.dialect.has16BitTypes)) {
    scopes_.builtins()->symbols[name.name].type = type;
  } else if (const Type* legacy = program_.dialect.rule != Dialect::Rule::New ? legacyType(text, types_) : nullptr) {
    scopes_.builtins()->symbols[name.name].type = legacy;
  } else if (std::ranges::count(program_.keywords, text) != 0) {
    scopes_.builtins()->symbols[name.name].constant = check_.literal(types_.scalar(Scalar::Bool), 0, name.location);
  } else if (text == "hlsl" || text == "vk") {
    scopes_.builtins()->symbols[name.name].space = scopes_.builtins();
  } else if (text == "BufferPointer") {
    declareBufferPointer(name);
  } else if (text == "std") {
    const Excursion excursion = visit(in_.tokensOf(std::string(kStandardLibrary), name.location), scopes_.builtins());
    declaration();
  } else if (text == "ResourceDescriptorHeap" || text == "SamplerDescriptorHeap") {
    scopes_.builtins()->symbols[name.name].constant =
        check_.literal(types_.object(*findObject("descriptor heap")), 0, name.location);
  } else if ((text[0] >= 'A' && text[0] <= 'Z') || text.starts_with("tex")) {
    const auto* source = std::ranges::find_if(kDeclarations, [&](std::string_view s) { return declares(s, text); });
    if (source == std::end(kDeclarations)) return;
    const Excursion excursion = visit(in_.tokensOf(std::string(*source), name.location), scopes_.builtins());
    declaration();
  }
}

/// `vector`, `matrix`, the patches and the objects, with their arguments if they have any. Null for other names.
const Type* Parser::builtinTemplate(const Token& name) {
  const bool patch = name.is("InputPatch") || name.is("OutputPatch");
  const ObjectInfo* object = findObject(name.text());
  if (object == nullptr && !patch && !name.is("vector") && !name.is("matrix")) return nullptr;
  const TemplateArguments arguments = in_.peek().is("<") ? templateArguments() : TemplateArguments();
  if (object != nullptr) return objectType(*object, arguments, name);
  if (patch) {
    if (arguments.size() != 2 || arguments[1].value.value_or(0) < 1)
      fail(diag::InvalidType, name.location, "{} takes a type and a count", name.text());
    return types_.array(arguments[0].type, *arguments[1].value, name.location);
  }
  const Type* scalar = arguments.empty() ? types_.scalar(Scalar::Float) : arguments[0].type;
  if (!scalar->isScalar() || (!arguments.empty() && arguments[0].value) ||
      arguments.size() > (name.is("vector") ? 2 : 3)) {
    fail(diag::InvalidType, name.location, "{} takes a scalar type and its size", name.text());
  }
  const uint32_t first = dimension(arguments, 1, name);
  return name.is("vector") ? types_.vector(scalar->scalar, first)
                           : types_.matrix(scalar->scalar, first, dimension(arguments, 2, name));
}

const Type* Parser::objectType(const ObjectInfo& object, const TemplateArguments& arguments, const Token& name) {
  if (!object.is(kHasElement)) return types_.object(object);
  if (arguments.empty() && object.is(kTexels)) return objectType(object, {{types_.vector(Scalar::Float, 4)}}, name);
  if (arguments.empty() || arguments[0].value)
    fail(diag::InvalidType, name.location, "{} needs an element type, as in {}<T>", name.text(), name.text());
  const Type* element = stored(arguments[0].type);
  if (object.is(kTexels) && !isTexel(element)) {
    fail(diag::InvalidType, name.location,
         "the element of a {} must be a scalar or a vector of up to 16 bytes, not '{}'", name.text(), nameOf(element));
  }
  if (!element->isPlainData())
    fail(diag::InvalidType, name.location, "a {} cannot hold '{}'", name.text(), nameOf(element));
  if (!object.is(kMultisample) || !object.is(kLayered)) return types_.object(object, element);
  // Without a count, every layer is a sample of the first element.
  const int64_t samples = arguments.size() > 1 ? arguments[1].value.value_or(0) : 0;
  return types_.object(object, element, samples > 0 && samples < kMaxLayers ? samples : kMaxLayers);
}

}  // namespace wavelane::hlsl
