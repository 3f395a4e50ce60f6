#include "front/hlsl/parse/effects.h"

#include <algorithm>
#include <bit>

#include "front/hlsl/parse/parser.h"
#include "front/hlsl/preprocess/lexer.h"
#include "support/text.h"
#include "texel/limits.h"

namespace wavelane::hlsl {
namespace {

/// The position of `word` among `choices`, in any case and with any prefix such as `D3D11_TEXTURE_ADDRESS_`.
size_t chooseWord(const Token& word, const std::vector<std::string>& choices) {
  const std::string text = "_" + inLowerCase(word.text());
  size_t best = choices.size();
  for (size_t i = 0; i < choices.size(); ++i) {
    if (text.ends_with("_" + inLowerCase(choices[i])) &&
        (best == choices.size() || choices[i].size() > choices[best].size()))
      best = i;
  }
  if (best == choices.size())
    fail(diag::InvalidEffect, word.location, "unknown sampler setting '{}'{}", word.text(),
         suggestName(word.text(), choices));
  return best;
}

/// In a name such as MIN_MAG_LINEAR_MIP_POINT, each stage takes the next filter after it. Says whether the filter is
/// anisotropic.
bool readFilter(const Token& word, Sampler& sampler) {
  const std::string text = inLowerCase(word.text());
  const auto has = [&](std::string_view part) { return text.find(part) != std::string::npos; };
  sampler.reduction = FilterReduction::Average;
  if (has("minimum")) sampler.reduction = FilterReduction::Minimum;
  if (has("maximum")) sampler.reduction = FilterReduction::Maximum;
  for (const auto& [stage, filter] :
       {std::pair{"min", &sampler.minFilter}, {"mag", &sampler.magFilter}, {"mip", &sampler.mipFilter}}) {
    const size_t at = text.ends_with("anisotropic") ? 0 : text.find(stage);
    const size_t point = text.find("point", at);
    const size_t smooth = std::min(text.find("linear", at), text.find("anisotropic", at));
    if (point == smooth)
      fail(diag::InvalidEffect, word.location, "unknown filter '{}'; one such is MIN_MAG_MIP_LINEAR", word.text());
    *filter = point < smooth ? Filter::Point : Filter::Linear;
  }
  return has("anisotropic");
}

/// Takes a name, if one is next.
std::string nameOr(Cursor& in, std::string fallback) {
  if (!in.peek().isWord()) return fallback;
  return std::string(in.take().text());
}

}  // namespace

void EffectsReader::annotations() {
  if (!in_.accept("<")) return;
  while (!in_.accept(">")) {
    in_.skipUntil(";");
    in_.take();
  }
}

bool EffectsReader::declaration(const std::string& group) {
  if (!in_.peek(1).isWord() && !in_.peek(1).is("{") && !in_.peek(1).is("<")) return false;
  const std::string keyword = in_.peek().text().size() > 6 ? inLowerCase(in_.peek().text()) : "";
  const bool isTechnique = keyword == "technique" || keyword == "technique10" || keyword == "technique11";
  if ((!isTechnique && keyword != "fxgroup") || scopes_.current->find(in_.peek().name) != nullptr) return false;
  const Depth depth = in_.nest();
  in_.take();
  if (isTechnique) {
    technique(group);
    return true;
  }
  const std::string inner = group + std::string(in_.expectName("a group's name").text()) + ".";
  annotations();
  in_.expect("{");
  while (!in_.accept("}")) {
    if (!in_.accept(";") && !declaration(inner)) in_.unexpected("a technique");
  }
  return true;
}

/// One without a compute pass is of no use here, and is left out.
void EffectsReader::technique(const std::string& group) {
  TechniqueInfo technique{group + nameOr(in_, fmt::format("Technique{}", program_.techniques.size()))};
  annotations();
  in_.expect("{");
  for (size_t number = 0; !in_.accept("}"); ++number) {
    pass(technique, number);
    in_.accept(";");
  }
  if (!technique.passes.empty()) program_.techniques.push_back(std::move(technique));
}

void EffectsReader::pass(TechniqueInfo& technique, size_t number) {
  if (!equalIgnoringCase(in_.peek().text(), "pass")) in_.unexpected("'pass'");
  in_.take();
  const std::string name = nameOr(in_, fmt::format("P{}", number));
  annotations();
  in_.expect("{");
  std::optional<EntryPoint> shader;
  while (!in_.accept("}")) {
    if (in_.accept("SetComputeShader")) {
      in_.expect("(");
      shader = compiledShader();
      in_.expect(")");
    } else if (in_.accept("ComputeShader")) {
      in_.expect("=");
      shader = compiledShader();
    } else {
      in_.skipUntil(";");
    }
    in_.expect(";");
  }
  if (!shader) return;
  shader->name = shader->arguments->empty() ? shader->function->name : technique.name + "." + name;
  technique.passes.push_back(shader->name);
  program_.passes.push_back(std::move(*shader));
}

/// `CompileShader(cs_5_0, F(...))`, `compile cs_5_0 F(...)`, a variable that holds one, or `NULL`.
std::optional<EntryPoint> EffectsReader::compiledShader() {
  if (in_.accept("NULL")) return std::nullopt;
  if (in_.peek().kind == Token::Kind::Number) {
    const Location location = in_.peek().location;
    if (check_.integerConstant(parser_.assignment(), "a shader") != 0)
      fail(diag::InvalidEffect, location, "a number is not a shader");
    return std::nullopt;
  }
  const bool bracketed = in_.accept("CompileShader");
  if (!bracketed && !in_.accept("compile")) {
    const Path name = parser_.path();
    const Symbol* symbol = scopes_.find(name, &Symbol::isValue);
    if (symbol == nullptr || !compiledShaders_.contains(symbol->variable))
      scopes_.undeclared(name, "no compiled compute shader is named");
    return compiledShaders_[symbol->variable];
  }
  if (bracketed) in_.expect("(");
  in_.expectName("a profile");
  if (bracketed) in_.expect(",");
  const Path name = parser_.path();
  Exprs given = parser_.arguments();
  if (bracketed) in_.expect(")");
  const Symbol* symbol = scopes_.find(name, &Symbol::isCallable);
  if (symbol == nullptr || symbol->functions.empty()) scopes_.undeclared(name, "unknown function");
  const auto shader =
      std::ranges::find_if(symbol->functions, [](const Function* f) { return f->groupSize.has_value(); });
  Function* function = shader != symbol->functions.end() ? *shader : symbol->functions.front();
  size_t next = 0;
  for (const Variable* parameter : function->parameters) {
    if (!parameter->uniform) continue;
    if (next == given.size() && parameter->initializer == nullptr) {
      fail(diag::InvalidEffect, name.name.location, "'{}' needs an argument for its uniform parameter '{}'",
           function->name, parameter->name->text);
    }
    if (next == given.size()) given.push_back(parameter->initializer);
    given[next] = check_.implicit(given[next], parameter->type);
    ++next;
  }
  if (next < given.size())
    fail(diag::InvalidEffect, given[next]->span(), "'{}' has only {} uniform parameters", function->name, next);
  return EntryPoint{.function = function, .arguments = std::move(given)};
}

/// Whether the initialiser that is next holds a compiled shader or a sampler's state, which only Effects can use.
bool EffectsReader::startsEffectValue() const {
  int braces = 0;
  for (const Token* token = in_.at; !token->isEnd() && !token->is(";"); ++token) {
    const bool isValue = (token->is("compile") && token[1].isWord()) ||
                         (token->is("CompileShader") && token[1].is("(")) ||
                         (token->is("sampler_state") && token[1].is("{"));
    if (isValue) return scopes_.current->find(token->name) == nullptr;
    if (token->is("{")) ++braces;
    if (token->is("}")) --braces;
    if (braces <= 0) break;
  }
  return false;
}

/// DXC passes over whatever it holds. FXC wants `name = value;`, `name[0] = value;` or `name(values);`.
void EffectsReader::skipStateBlock() {
  if (!program_.dialect.fxc) return in_.skipBrackets();
  const Depth depth = in_.nest();
  in_.expect("{");
  while (!in_.accept("}")) {
    if (in_.peek().is("{")) {
      skipStateBlock();
      if (!in_.peek().is("}")) in_.expect(",");
    } else {
      if (!in_.peek().isWord()) in_.unexpected("a setting");
      in_.take();
      if (in_.peek().is("[") && in_.peek(1).kind == Token::Kind::Number && in_.peek(2).is("]")) in_.skipBrackets();
      if (!in_.peek().is("(")) in_.expect("=");
      in_.skipUntil(";");
      in_.take();
    }
  }
}

/// The compilers take any names in a state block. With one that we do not know, we cannot tell what was meant.
void EffectsReader::samplerDefault(Variable& variable) {
  const Token* start = in_.at;
  try {
    variable.sampler = samplerState();
  } catch (const Failure& failure) {
    in_.at = start;
    skipStateBlock();
    diagnostics_.warning(diag::EffectsSyntax, failure.span, failure.message);
    diagnostics_.note(variable.location,
                      fmt::format("'{}' has no default state, and must be bound", variable.name->text));
  }
}

bool EffectsReader::initializer(Variable& variable) {
  const Type& type = variable.type->innermost();
  const bool isGlobal = variable.storage == Variable::Storage::Uniform;
  const bool isOne = isGlobal && !variable.type->isArray();
  const bool isShader = isOne && type.isObject() && type.object->name == "ComputeShader";
  if (isShader) compiledShaders_[&variable] = std::nullopt;
  const Token* start = in_.at;
  const bool assigned = in_.accept("=");
  const bool isNull = isGlobal && type.isObject() && in_.peek().is("NULL") && !program_.dialect.isDxc();
  if (isOne && type.isObject(kSampler) && (in_.accept("sampler_state") || in_.peek().is("{"))) {
    samplerDefault(variable);
  } else if (assigned && variable.type->object == findObject("string") && in_.peek().kind == Token::Kind::String) {
    variable.text = names_.intern(parser_.stringLiteral()->text->text);
  } else if (assigned && isShader) {
    compiledShaders_[&variable] = compiledShader();
  } else if (assigned &&
             (isNull || startsEffectValue() || (isGlobal && type.isObject(kSampler | kCombined | kOpaque)))) {
    in_.skipUntil(";,");
  } else if (!assigned && in_.peek().is("{")) {
    if (!type.isObject()) {
      diagnostics_.warning(
          diag::EffectsSyntax, in_.peek().location,
          fmt::format("this is a state block, which gives '{}' no value; put '=' before it", variable.name->text));
    }
    skipStateBlock();
  } else {
    in_.at = start;
    return false;
  }
  return true;
}

Sampler EffectsReader::samplerState() {
  // The defaults of Effects 11 differ from the null sampler's.
  Sampler sampler{.border = {0, 0, 0, 0}, .maxAnisotropy = texel::kMaxAnisotropy};
  bool anisotropic = false;
  in_.expect("{");
  while (!in_.accept("}")) {
    samplerSetting(sampler, anisotropic);
    if (!in_.peek().is("}")) in_.expect(";");
  }
  if (!anisotropic) sampler.maxAnisotropy = 1;
  return sampler;
}

std::vector<float> EffectsReader::floats(uint32_t count) {
  const Expr* value = parser_.initialValue(program_.types.tuple(Scalar::Float, count));
  const auto scalars = check_.constants.evaluate(*value);
  if (!scalars) fail(diag::NotConstant, value->span(), "a sampler's setting must be a constant");
  std::vector<float> result;
  for (uint64_t bits : *scalars) result.push_back(std::bit_cast<float>(static_cast<uint32_t>(bits)));
  return result;
}

void EffectsReader::samplerSetting(Sampler& sampler, bool& anisotropic) {
  enum Key : size_t {
    kFilter = 3,
    kMinFilter,
    kMagFilter,
    kMipFilter,
    kComparison,
    kBorder,
    kBias,
    kMinLod,
    kMaxLod,
    kAnisotropy
  };
  const size_t key =
      chooseWord(in_.expectName("a sampler's setting"),
                 {"AddressU", "AddressV", "AddressW", "Filter", "MinFilter", "MagFilter", "MipFilter", "ComparisonFunc",
                  "BorderColor", "MipLODBias", "MinLOD", "MaxLOD", "MaxAnisotropy", "Texture", "SRGBTexture"});
  in_.expect("=");
  if (key < kFilter) {
    sampler.address[key] =
        static_cast<AddressMode>(chooseWord(in_.take(), {"WRAP", "MIRROR", "CLAMP", "BORDER", "MIRROR_ONCE"}));
  } else if (key == kFilter) {
    anisotropic = readFilter(in_.take(), sampler);
  } else if (key <= kMipFilter) {
    enum Word : size_t { kNone, kPoint, kLinear, kAnisotropic };
    const size_t word = chooseWord(in_.take(), {"NONE", "POINT", "LINEAR", "ANISOTROPIC"});
    *std::array{&sampler.minFilter, &sampler.magFilter, &sampler.mipFilter}[key - kMinFilter] =
        word < kLinear ? Filter::Point : Filter::Linear;
    if (key == kMinFilter) anisotropic = word == kAnisotropic;
    // Such a level still minifies, and the nearest mip to it is the first.
    if (key == kMipFilter && word == kNone) sampler.maxLod = 0.25F;
  } else if (key == kComparison) {
    sampler.comparison = static_cast<Comparison>(chooseWord(
        in_.take(), {"NEVER", "LESS", "EQUAL", "LESS_EQUAL", "GREATER", "NOT_EQUAL", "GREATER_EQUAL", "ALWAYS"}));
  } else if (key == kBorder) {
    std::ranges::copy(floats(4), sampler.border.begin());
  } else if (key <= kMaxLod) {
    *std::array{&sampler.lodBias, &sampler.minLod, &sampler.maxLod}[key - kBias] = floats(1)[0];
  } else if (key == kAnisotropy) {
    const Location location = in_.peek().location;
    const float most = floats(1)[0];
    if (!(most >= 0 && most <= texel::kMaxAnisotropy))
      fail(diag::InvalidEffect, location, "MaxAnisotropy must be from 0 to {}", texel::kMaxAnisotropy);
    sampler.maxAnisotropy = std::max(static_cast<uint32_t>(most), 1U);
  } else {
    in_.skipUntil(";}");
  }
}

}  // namespace wavelane::hlsl
