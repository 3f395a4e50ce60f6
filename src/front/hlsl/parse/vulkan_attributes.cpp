#include "front/hlsl/parse/vulkan_attributes.h"

#include <algorithm>

#include "front/hlsl/parse/parser.h"
#include "front/hlsl/preprocess/lexer.h"
#include "support/text.h"
#include "texel/image_formats.h"

namespace wavelane::hlsl {
namespace {

/// What an attribute can be put on.
enum Subject : uint32_t {
  kResource = 1 << 0,
  kCountedBuffer = 1 << 1,
  kFormatted = 1 << 2,
  kTextureOrSampler = 1 << 3,
  kBlock = 1 << 4,
  kGlobal = 1 << 5,
  kVariable = 1 << 6,
  kField = 1 << 7,
  kParameter = 1 << 8,
  kFunction = 1 << 9,

  kStageValue = kField | kParameter | kFunction,
};

struct Rule {
  std::string_view name;
  uint32_t subjects;
  std::string_view belongsOn;
  bool supported = true;
};

/// These two make the rules for attributes that no compute shader has a use for, and for inline SPIR-V.
constexpr Rule ofOtherStage(std::string_view name) { return {name, kFunction, "an entry point"}; }
constexpr Rule unsupported(std::string_view name) {
  return {name, kVariable | kResource | kFunction | kParameter, "a variable or a function", false};
}

constexpr Rule kRules[] = {
    {"vk::binding", kResource, "a resource"},
    {"vk::counter_binding", kCountedBuffer, "a writable, append or consume structured buffer"},
    {"vk::image_format", kFormatted, "a writable texture or a typed buffer"},
    {"vk::combinedImageSampler", kTextureOrSampler, "a read-only texture or a sampler"},
    {"vk::push_constant", kBlock, "a global struct or a constant buffer"},
    {"vk::constant_id", kGlobal, "a global constant"},
    {"vk::offset", kField, "a struct's member"},
    // Any two pointers may alias, so this changes nothing.
    {"vk::aliased_pointer", kVariable | kField | kParameter, "a variable, a member or a parameter"},
    {"vk::builtin", kStageValue, "an input or an output"},
    {"vk::location", kStageValue, "an input or an output"},
    {"vk::index", kStageValue, "an output"},
    {"vk::input_attachment_index", kResource, "a SubpassInput"},
    ofOtherStage("vk::post_depth_coverage"),
    ofOtherStage("vk::early_and_late_tests"),
    ofOtherStage("vk::depth_unchanged"),
    ofOtherStage("vk::stencil_ref_unchanged_front"),
    ofOtherStage("vk::stencil_ref_greater_equal_front"),
    ofOtherStage("vk::stencil_ref_less_equal_front"),
    ofOtherStage("vk::stencil_ref_unchanged_back"),
    ofOtherStage("vk::stencil_ref_greater_equal_back"),
    ofOtherStage("vk::stencil_ref_less_equal_back"),
    unsupported("vk::shader_record_nv"),
    unsupported("vk::shader_record_ext"),
    unsupported("vk::spvexecutionmode"),
    unsupported("vk::ext_builtin_input"),
    unsupported("vk::ext_builtin_output"),
    unsupported("vk::ext_capability"),
    unsupported("vk::ext_decorate"),
    unsupported("vk::ext_decorate_id"),
    unsupported("vk::ext_decorate_string"),
    unsupported("vk::ext_extension"),
    unsupported("vk::ext_instruction"),
    unsupported("vk::ext_literal"),
    unsupported("vk::ext_reference"),
    unsupported("vk::ext_storage_class"),
    unsupported("vk::ext_type_def"),
};

const Rule* findRule(std::string_view name) {
  const Rule* rule = std::ranges::find_if(kRules, [&](const Rule& one) { return equalIgnoringCase(one.name, name); });
  return rule != std::end(kRules) ? rule : nullptr;
}

/// The 64-bit formats follow from the texel's type, so they need no Format.
Format formatNamed(const std::string& name, Location location) {
  std::vector<std::string> names = {"unknown", "r64i", "r64ui"};
  if (std::ranges::count(names, name) != 0) return Format::Unknown;
  for (const texel::ImageFormat& known : texel::kImageFormats) {
    if (known.name == name) return known.format;
    names.emplace_back(known.name);
  }
  fail(diag::InvalidAttribute, location, "there is no image format '{}'{}", name, suggestName(name, names));
}

Format imageFormat(const std::string& name, const Type* texel, Location location) {
  const Format format = formatNamed(name, location);
  const ir::Type scalar = irType(firstScalar(texel));
  const bool holdsIntegers = name.ends_with('i');
  const bool isWide = name.starts_with("r64");
  if (name != "unknown" && (holdsIntegers == ir::isFloat(scalar) || isWide != (ir::bitWidth(scalar) == 64))) {
    fail(diag::InvalidAttribute, location, "the format '{}' does not hold texels of type '{}'", name, nameOf(texel));
  }
  return format;
}

uint32_t subjectsOf(const Variable& variable) {
  if (variable.storage == Variable::Storage::Static) return kVariable | kGlobal;
  if (variable.storage != Variable::Storage::Uniform) return kVariable;
  const Type& type = variable.type->innermost();
  uint32_t subjects = kVariable | kGlobal;
  if (type.extent.objects != 0) subjects |= kResource;
  if ((variable.type->isStruct() && type.pointee == nullptr) || variable.type->isObject(kConstants)) subjects |= kBlock;
  if (type.isObject(kRecords) && type.isObject(kWritable)) subjects |= kCountedBuffer;
  if (type.isObject(kTyped) || (type.isObject(kTexels) && type.isObject(kWritable))) subjects |= kFormatted;
  if (type.isObject(kSampler | kMipmapped | kMultisample) && !type.isObject(kWritable)) subjects |= kTextureOrSampler;
  return subjects;
}

}  // namespace

/// Reports the others. As in DXC, one in the wrong place is an error only with -spirv.
Attributes VulkanAttributes::fittingOf(const Attributes& attributes, uint32_t subjects) {
  Attributes fitting;
  for (const Attribute& attribute : attributes) {
    if (!attribute.name.starts_with("vk::")) continue;
    const Rule* rule = findRule(attribute.name);
    if (rule == nullptr) {
      std::vector<std::string> names;
      for (const Rule& known : kRules) names.emplace_back(known.name);
      diagnostics_.warning(diag::UnknownAttributes, attribute.location,
                           fmt::format("the unknown attribute '{}' has no effect{}", attribute.name,
                                       suggestName(attribute.name, names)));
    } else if ((rule->subjects & subjects) != 0) {
      fitting.push_back(attribute);
    } else if (options_.vulkan.dxcDefaults) {
      diagnostics_.error(diag::InvalidAttribute, attribute.location,
                         fmt::format("'{}' belongs on {}", rule->name, rule->belongsOn));
    } else {
      diagnostics_.warning(diag::IgnoredAttributes, attribute.location,
                           fmt::format("'{}' has no effect here; it belongs on {}", rule->name, rule->belongsOn));
    }
  }
  return fitting;
}

std::string VulkanAttributes::attributeText(const Attribute& attribute) {
  const Excursion excursion =
      parser_.visit(attribute.arguments != nullptr ? attribute.arguments : in_.at, scopes_.current);
  const Exprs given = attribute.arguments != nullptr ? parser_.arguments() : Exprs();
  if (given.size() != 1 || given[0]->kind != Expr::Kind::String)
    fail(diag::InvalidAttribute, attribute.location, "{} takes one string", attribute.name);
  return unquote(given[0]->text->text);
}

/// For those that constant buffers and variables share.
void VulkanAttributes::applyToPlacement(const Attribute& attribute, Placement& placement) {
  if (const Rule* rule = findRule(attribute.name); !rule->supported) placement.unsupported = rule->name;
  if (attribute.name == "vk::push_constant") placement.pushConstant = true;
  if (attribute.name == "vk::combinedimagesampler") placement.combined = true;
  if (attribute.name == "vk::counter_binding")
    placement.vulkanCounterBinding = parser_.attributeNumbers(attribute, 1, 1)[0];
  if (attribute.name == "vk::binding") {
    const std::vector<uint32_t> numbers = parser_.attributeNumbers(attribute, 1, 2);
    placement.vulkanBinding = numbers[0];
    placement.vulkanSet = numbers.size() > 1 ? numbers[1] : options_.defaultSpace;
  }
}

void VulkanAttributes::apply(const Attributes& attributes, ConstantBuffer& buffer) {
  for (const Attribute& attribute : fittingOf(attributes, kResource | kBlock)) {
    applyToPlacement(attribute, buffer.placement);
  }
}

void VulkanAttributes::apply(const Attributes& attributes, Variable& variable) {
  for (const Attribute& attribute : fittingOf(attributes, subjectsOf(variable))) {
    applyToPlacement(attribute, variable.placement);
    if (attribute.name == "vk::constant_id") variable.constantId = parser_.attributeNumbers(attribute, 1, 1)[0];
    if (attribute.name == "vk::image_format") {
      variable.placement.format =
          imageFormat(attributeText(attribute), variable.type->innermost().element, attribute.location);
    }
  }
}

void VulkanAttributes::apply(const Attributes& attributes, Field& field) {
  for (const Attribute& attribute : fittingOf(attributes, kField)) {
    if (attribute.name == "vk::builtin") field.semantic = builtinSemantic(attribute);
    if (attribute.name != "vk::offset") continue;
    field.vulkanOffset = parser_.attributeNumbers(attribute, 1, 1)[0];
    field.location = attribute.location;
    if (*field.vulkanOffset > kMaxVulkanOffset)
      fail(diag::InvalidAttribute, attribute.location, "vk::offset cannot be more than {}", kMaxVulkanOffset);
  }
}

void VulkanAttributes::apply(const Attributes& attributes, Function& function) {
  for (const Attribute& attribute : fittingOf(attributes, kFunction)) {
    const Rule* rule = findRule(attribute.name);
    if (!rule->supported) function.unsupported = unsupportedAttribute(rule->name, attribute.location);
  }
}

void VulkanAttributes::applyToParameter(const Attributes& attributes, Variable& parameter) {
  const uint32_t subjects = parameter.type->innermost().isObject() ? kParameter | kResource : kParameter;
  for (const Attribute& attribute : fittingOf(attributes, subjects)) {
    applyToPlacement(attribute, parameter.placement);
    if (attribute.name == "vk::builtin") parameter.semantic = builtinSemantic(attribute);
  }
}

/// The attribute takes the place of the semantic. Its built-ins are for other stages, so an entry point refuses it.
Token VulkanAttributes::builtinSemantic(const Attribute& attribute) {
  const std::string& text = names_.keep(fmt::format("vk::builtin(\"{}\")", attributeText(attribute)));
  return {.kind = Token::Kind::Word, .location = attribute.location, .name = names_.intern(text)};
}

void VulkanAttributes::specialize(Variable& variable) {
  if (!variable.type->isScalar() || variable.initializer == nullptr) {
    fail(diag::InvalidAttribute, variable.location, "a specialisation constant must be a scalar with a default value");
  }
  variable.isConst = true;
  for (std::string key : {std::to_string(*variable.constantId), std::string(variable.name->text)}) {
    const auto given = options_.specializations.find(key);
    program_.specializationNames.push_back(std::move(key));
    if (given == options_.specializations.end()) continue;
    const Excursion excursion = parser_.visit(in_.tokensOf(given->second, variable.location), scopes_.builtins());
    variable.initializer = check_.implicit(parser_.conditional(), variable.type);
    variable.constantId.reset();
    if (!in_.peek().isEnd()) in_.unexpected("one value for the specialisation constant");
  }
}

}  // namespace wavelane::hlsl
