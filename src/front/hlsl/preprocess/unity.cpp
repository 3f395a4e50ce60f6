#include "front/hlsl/preprocess/unity.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <utility>

#include "front/hlsl/bounds.h"
#include "front/hlsl/preprocess/includes.h"
#include "front/hlsl/preprocess/lexer.h"
#include "support/diagnostic_kinds.h"
#include "support/encoding.h"
#include "support/text.h"

namespace wavelane::hlsl {
namespace {

constexpr std::string_view kPlatformMacros = R"(
#define SHADER_API_D3D11 1
#define SHADER_API_DESKTOP 1
#define SHADER_TARGET 50
#define SHADER_STAGE_COMPUTE 1
#define UNITY_COMPILER_HLSL 1
#define UNITY_VERSION 202230
#define UNITY_BRANCH [branch]
#define UNITY_FLATTEN [flatten]
#define UNITY_UNROLL [unroll]
#define UNITY_LOOP [loop]
#define CBUFFER_START(name) cbuffer name {
#define CBUFFER_END };
#define UNITY_DECLARE_TEX2D(name) Texture2D name; SamplerState sampler##name
#define UNITY_DECLARE_TEX2D_FLOAT(name) UNITY_DECLARE_TEX2D(name)
#define UNITY_DECLARE_TEX2D_HALF(name) UNITY_DECLARE_TEX2D(name)
#define UNITY_DECLARE_TEX2D_NOSAMPLER(name) Texture2D name
#define UNITY_DECLARE_TEX2DARRAY(name) Texture2DArray name; SamplerState sampler##name
#define UNITY_DECLARE_TEX3D(name) Texture3D name; SamplerState sampler##name
#define UNITY_DECLARE_TEXCUBE(name) TextureCube name; SamplerState sampler##name
#define UNITY_SAMPLE_TEX2D_LOD(name, at, level) name.SampleLevel(sampler##name, at, level)
#define UNITY_SAMPLE_TEX2DARRAY_LOD UNITY_SAMPLE_TEX2D_LOD
#define UNITY_SAMPLE_TEX3D_LOD UNITY_SAMPLE_TEX2D_LOD
#define UNITY_SAMPLE_TEXCUBE_LOD UNITY_SAMPLE_TEX2D_LOD
#define fixed half
#define fixed2 half2
#define fixed3 half3
#define fixed4 half4
#define fixed2x2 half2x2
#define fixed3x3 half3x3
#define fixed4x4 half4x4
)";

constexpr std::string_view kVariablesHeader = R"(
#ifndef UNITY_SHADER_VARIABLES_INCLUDED
#define UNITY_SHADER_VARIABLES_INCLUDED
#define UNITY_REVERSED_Z 1
#define UNITY_NEAR_CLIP_VALUE 1.0
#define UNITY_UV_STARTS_AT_TOP 1
#define UNITY_PI 3.14159265359f
#define UNITY_TWO_PI (2 * UNITY_PI)
#define UNITY_FOUR_PI (4 * UNITY_PI)
#define UNITY_HALF_PI (UNITY_PI / 2)
#define UNITY_INV_PI (1 / UNITY_PI)
#define UNITY_INV_TWO_PI (1 / UNITY_TWO_PI)
#define UNITY_INV_FOUR_PI (1 / UNITY_FOUR_PI)
#define UNITY_INV_HALF_PI (1 / UNITY_HALF_PI)
#define UNITY_MATRIX_M unity_ObjectToWorld
#define UNITY_MATRIX_V unity_MatrixV
#define UNITY_MATRIX_I_V unity_MatrixInvV
#define UNITY_MATRIX_P glstate_matrix_projection
#define UNITY_MATRIX_VP unity_MatrixVP
cbuffer UnityBuiltIns {
  float4 _Time, _SinTime, _CosTime, unity_DeltaTime;
  float4 _ProjectionParams, _ScreenParams, _ZBufferParams, unity_OrthoParams, _WorldSpaceLightPos0;
  float3 _WorldSpaceCameraPos;
  float4x4 unity_ObjectToWorld, unity_WorldToObject, unity_CameraToWorld, unity_WorldToCamera;
  float4x4 unity_CameraProjection, unity_CameraInvProjection;
  float4x4 unity_MatrixV, unity_MatrixInvV, unity_MatrixVP, glstate_matrix_projection;
}
#endif
)";

/// Its constants are Unity's own, approximations included, so that results agree.
constexpr std::string_view kFunctionsHeader = R"(
#ifndef UNITY_CG_INCLUDED
#define UNITY_CG_INCLUDED
#ifdef UNITY_COLORSPACE_GAMMA
#define unity_ColorSpaceGrey ((half4)0.5)
#define unity_ColorSpaceDouble ((half4)2)
#define unity_ColorSpaceLuminance half4(0.22, 0.707, 0.071, 0)
bool IsGammaSpace() { return true; }
#else
#define unity_ColorSpaceGrey half4((half3)0.214041144, 0.5)
#define unity_ColorSpaceDouble half4((half3)4.5947938, 2)
#define unity_ColorSpaceLuminance half4(0.0396819152, 0.45802179, 0.00609653955, 1)
bool IsGammaSpace() { return false; }
#endif
#define TRANSFORM_TEX(uv, name) mad((uv).xy, name##_ST.xy, name##_ST.zw)

float Linear01Depth(float depth) { return 1 / mad(depth, _ZBufferParams.x, _ZBufferParams.y); }
float LinearEyeDepth(float depth) { return 1 / mad(depth, _ZBufferParams.z, _ZBufferParams.w); }
float4 UnityWorldToClipPos(float3 p) { return mul(unity_MatrixVP, float4(p, 1)); }
float4 UnityViewToClipPos(float3 p) { return mul(glstate_matrix_projection, float4(p, 1)); }
float3 UnityWorldToViewPos(float3 p) { return mul(unity_MatrixV, float4(p, 1)).xyz; }
float3 UnityObjectToViewPos(float3 p) { return UnityWorldToViewPos(mul(unity_ObjectToWorld, float4(p, 1)).xyz); }
float4 UnityObjectToClipPos(float3 p) { return mul(unity_MatrixVP, mul(unity_ObjectToWorld, float4(p, 1))); }
float4 UnityObjectToClipPos(float4 p) { return UnityObjectToClipPos(p.xyz); }
float3 UnityObjectToWorldDir(float3 d) { return normalize(mul((float3x3)unity_ObjectToWorld, d)); }
float3 UnityWorldToObjectDir(float3 d) { return normalize(mul((float3x3)unity_WorldToObject, d)); }
float3 UnityObjectToWorldNormal(float3 n) { return normalize(mul(n, (float3x3)unity_WorldToObject)); }
float3 UnityWorldSpaceViewDir(float3 p) { return _WorldSpaceCameraPos - p; }
float4 ComputeScreenPos(float4 p) { return float4((p.xy * float2(1, _ProjectionParams.x) + p.w) / 2, p.zw); }

half Luminance(half3 c) { return dot(unity_ColorSpaceLuminance.xyz, c); }
half LinearRgbToLuminance(half3 c) { return dot(half3(0.2126729, 0.7151522, 0.072175), c); }
half3 GammaToLinearSpace(half3 c) { return c * mad(c, mad(c, 0.305306011, 0.682171111), 0.012522878); }
half3 LinearToGammaSpace(half3 c) { return max(0, mad(pow(max(0, c), 1 / 2.4), 1.055, -0.055)); }
float GammaToLinearSpaceExact(float c) {
  if (c >= 1) return pow(c, 2.2);
  return c > 0.04045 ? pow((c + 0.055) / 1.055, 2.4) : c / 12.92;
}
float LinearToGammaSpaceExact(float c) {
  if (c >= 1) return pow(c, 1 / 2.2);
  return c > 0.0031308 ? mad(pow(c, 1 / 2.4), 1.055, -0.055) : max(0, c) * 12.92;
}
half3 DecodeHDR(half4 texel, half4 how) {
  half scale = lerp(1, texel.w, how.w);
  return texel.xyz * how.x * (IsGammaSpace() ? scale : pow(scale, how.y));
}

float2 EncodeFloatRG(float x) {
  float low = frac(x * 255);
  return float2(frac(x) - low / 255, low);
}
float4 EncodeFloatRGBA(float x) {
  float4 digits = frac(x * float4(1, 255, 255 * 255, 255 * 255 * 255));
  return digits - digits.yzww / 255;
}
float DecodeFloatRG(float2 digits) { return digits.x + digits.y / 255; }
float DecodeFloatRGBA(float4 digits) { return dot(digits, 1 / float4(1, 255, 255 * 255, 255 * 255 * 255)); }
float2 EncodeViewNormalStereo(float3 n) { return (n.xy / (1.7777 * (1 + n.z)) + 1) / 2; }
float3 DecodeViewNormalStereo(float4 texel) {
  float2 p = (2 * texel.xy - 1) * 1.7777;
  return float3(p, 1) * (2 / (dot(p, p) + 1)) - float3(0, 0, 1);
}
float4 EncodeDepthNormal(float depth, float3 n) { return float4(EncodeViewNormalStereo(n), EncodeFloatRG(depth)); }
void DecodeDepthNormal(float4 texel, out float depth, out float3 n) {
  n = DecodeViewNormalStereo(texel);
  depth = DecodeFloatRG(texel.zw);
}
half3 UnpackNormal(half4 texel) {
  half2 p = 2 * half2(texel.x * texel.w, texel.y) - 1;
  return half3(p, sqrt(1 - saturate(dot(p, p))));
}
#endif
)";

/// The line's pieces between spaces, without a closing semicolon.
std::vector<std::string> splitWords(const Tokens& line) {
  std::vector<std::string> words;
  for (const Token& token : line) {
    if (token.is(";")) break;
    const bool joins = !words.empty() && (!token.followsSpace || token.is("=") || words.back().back() == '=');
    (joins ? words.back() : words.emplace_back()) += token.text();
  }
  return words;
}

std::string defineLine(const std::string& word) {
  const size_t equals = word.find('=');
  return fmt::format("#define {} {}\n", word.substr(0, equals),
                     equals == std::string::npos ? "1" : word.substr(equals + 1));
}

bool declaresKeywords(std::string_view pragma) {
  return pragma.starts_with("multi_compile") || pragma.starts_with("shader_feature") ||
         pragma.starts_with("dynamic_branch");
}

/// Underscores alone stand for the variant with no keyword.
bool isKeyword(std::string_view word) { return word.find_first_not_of('_') != std::string_view::npos; }

std::string defaultKeyword(const std::vector<std::string>& words, const CompileOptions& options) {
  const bool chosen = std::ranges::any_of(
      options.defines, [&](const auto& define) { return std::ranges::count(words, define.first) != 0; });
  // A lone keyword is off by default, but for that of `multi_compile`.
  const size_t least = words[1].starts_with("multi_compile") ? 3 : 4;
  return chosen || words.size() < least || !isKeyword(words[2]) ? "" : defineLine(words[2]);
}

class PragmaReader {
 public:
  PragmaReader(const CompileOptions& options, SourceMap& sources, Diagnostics& diagnostics)
      : options_(options), sources_(sources), diagnostics_(diagnostics), finder_(options) {}

  UnityFile unity{.macros = std::string(kPlatformMacros)};

  void read(const SourceFile& file) {
    includers_.insert(includers_.begin(), file.name);
    Lexer lexer(file.text, file.start, names_, diagnostics_);
    for (Token token = lexer.next(); !token.isEnd(); token = lexer.next()) {
      if (!token.startsLine || !token.is("#")) continue;
      const Tokens line = lexer.restOfLine();
      const std::vector<std::string> words = splitWords(line);
      if (words.size() < 2) continue;
      if (words[0] == "include_with_pragmas") include(words[1], token.location);
      if (words[0] != "pragma") continue;
      if (words[1] == "use_dxc") unity.usesDxc = true;
      if (declaresKeywords(words[1])) addKeywords(words);
      if (words[1] == "kernel") addKernel(words, line);
    }
    includers_.erase(includers_.begin());
  }

 private:
  /// A file that cannot be read, or is past a limit, is for the preprocessor to report.
  void include(const std::string& header, Location location) {
    if (header.size() < 3 || includers_.size() > kMaxIncludeDepth || bytes_ > kMaxSourceBytes) return;
    const std::optional<IncludedFile> found = finder_.find(header.substr(1, header.size() - 2), includers_);
    if (!found || !seen_.insert(found->identity).second) return;
    std::optional<std::string> text = readInclude(found->path, kMaxSourceBytes);
    if (!text) return;
    bytes_ += text->size();
    read(sources_.addFile(found->path, decodeText(std::move(*text)), location));
  }

  void addKeywords(const std::vector<std::string>& words) {
    unity.macros += defaultKeyword(words, options_);
    for (const std::string& word : std::span(words).subspan(2)) {
      if (!isKeyword(word)) continue;
      unity.keywords.push_back(word);
      unity.macros += defineLine(word + "_KEYWORD_DECLARED");
    }
  }

  void addKernel(const std::vector<std::string>& words, const Tokens& line) {
    if (words.size() < 3)
      diagnostics_.fatal(diag::InvalidDirective, line[1].location, "#pragma kernel needs a function's name");
    const std::string& function = words[2];
    const size_t count = ++repeats_[function];
    UnityKernel kernel{.name = count == 1 ? function : fmt::format("{}#{}", function, count), .function = function};
    // Only the shader's own file has the same locations when it is preprocessed.
    if (includers_.size() == 1) kernel.location = line[2].location;
    for (const std::string& macro : std::span(words).subspan(3)) {
      kernel.macros += defineLine(macro);
      if (macro.starts_with(function + "=")) kernel.function = macro.substr(function.size() + 1);
    }
    unity.kernels.push_back(std::move(kernel));
  }

  const CompileOptions& options_;
  SourceMap& sources_;
  Diagnostics& diagnostics_;
  Names names_;
  IncludeFinder finder_;
  std::vector<std::string> includers_;  ///< The innermost first.
  std::set<std::string> seen_;
  std::map<std::string, size_t> repeats_;
  size_t bytes_ = 0;
};

}  // namespace

UnityFile readUnityPragmas(const std::string& name, const std::string& text, const CompileOptions& options) {
  if (text.find("kernel") == std::string::npos && text.find("include_with_pragmas") == std::string::npos) return {};
  SourceMap sources;
  Diagnostics diagnostics(sources);
  PragmaReader reader(options, sources, diagnostics);
  reader.read(sources.addFile(name, text));
  if (reader.unity.kernels.empty()) return {.usesDxc = reader.unity.usesDxc};
  return std::move(reader.unity);
}

std::optional<std::string> unityHeader(std::string_view name) {
  if (equalIgnoringCase(name, "UnityCG.cginc")) return std::string(kVariablesHeader).append(kFunctionsHeader);
  if (equalIgnoringCase(name, "UnityShaderVariables.cginc")) return std::string(kVariablesHeader);
  return equalIgnoringCase(name, "HLSLSupport.cginc") ? std::optional<std::string>("") : std::nullopt;
}

std::optional<Sampler> samplerFromName(std::string_view name) {
  const std::string text = inLowerCase(name);
  const auto has = [&](std::string_view word) { return text.find(word) != std::string::npos; };
  if (!has("point") && !has("linear")) return std::nullopt;
  const Filter filter = has("linear") ? Filter::Linear : Filter::Point;
  Sampler sampler{filter, filter, has("trilinear") ? Filter::Linear : Filter::Point};
  if (has("compare")) sampler.comparison = Comparison::GreaterEqual;
  for (const uint32_t most : {2, 4, 8, 16}) {
    if (!has(fmt::format("aniso{}", most))) continue;
    // Direct3D's anisotropic filter is linear at every stage.
    sampler.minFilter = sampler.magFilter = sampler.mipFilter = Filter::Linear;
    sampler.maxAnisotropy = most;
  }
  bool addressed = false;
  using enum AddressMode;
  // A mode holds for every axis, and then one that is followed by U, V or W for that axis alone.
  for (bool perAxis : {false, true}) {
    for (const auto& [word, mode] : {std::pair<std::string_view, AddressMode>{"clamp", Clamp},
                                     {"repeat", Wrap},
                                     {"mirror", Mirror},
                                     {"mirroronce", MirrorOnce}}) {
      for (size_t at = text.find(word); at != std::string::npos; at = text.find(word, at + 1)) {
        addressed = true;
        const size_t axis = std::string_view("uvw").find(text[at + word.size()]);
        if (perAxis && axis < 3) sampler.address[axis] = mode;
        if (!perAxis && axis >= 3 && !text.substr(at + word.size()).starts_with("once")) sampler.address.fill(mode);
      }
    }
  }
  return addressed ? std::optional(sampler) : std::nullopt;
}

}  // namespace wavelane::hlsl
