#include "front/hlsl/unity.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "front/hlsl/lexer.h"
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

constexpr std::string_view kCommonHeader = R"(
#ifndef UNITY_CG_INCLUDED
#define UNITY_CG_INCLUDED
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
float Linear01Depth(float depth) { return 1 / mad(depth, _ZBufferParams.x, _ZBufferParams.y); }
float LinearEyeDepth(float depth) { return 1 / mad(depth, _ZBufferParams.z, _ZBufferParams.w); }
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

std::string defaultKeyword(const std::vector<std::string>& words, const CompileOptions& options) {
  const bool chosen = std::ranges::any_of(
      options.defines, [&](const auto& define) { return std::ranges::count(words, define.first) != 0; });
  // A lone keyword of `shader_feature` is off by default.
  const size_t least = words[1].starts_with("shader_feature") ? 4 : 3;
  return chosen || words.size() < least || words[2].find_first_not_of('_') == std::string::npos ? ""
                                                                                                : defineLine(words[2]);
}

}  // namespace

UnityFile readUnityPragmas(const SourceFile& file, const CompileOptions& options, Diagnostics& diagnostics) {
  UnityFile unity;
  if (file.text.find("kernel") == std::string::npos) return unity;
  Names names;
  Lexer lexer(file.text, file.start, names, diagnostics);
  std::string shared(kPlatformMacros);
  std::map<std::string, size_t> repeats;
  for (Token token = lexer.next(); !token.isEnd(); token = lexer.next()) {
    const Tokens line = token.startsLine && token.is("#") ? lexer.restOfLine() : Tokens();
    const std::vector<std::string> words = splitWords(line);
    if (words.size() < 2 || words[0] != "pragma") continue;
    if (words[1] == "use_dxc") unity.usesDxc = true;
    if (words[1].starts_with("multi_compile") || words[1].starts_with("shader_feature"))
      shared += defaultKeyword(words, options);
    if (words[1] != "kernel") continue;
    if (words.size() < 3) diagnostics.fatal(line[1].location, "#pragma kernel needs a function's name");
    const size_t count = ++repeats[words[2]];
    UnityKernel& kernel = unity.kernels.emplace_back(
        UnityKernel{count == 1 ? words[2] : fmt::format("{}#{}", words[2], count), words[2], {}, line[2].location});
    for (size_t i = 3; i < words.size(); ++i) {
      kernel.macros += defineLine(words[i]);
      if (words[i].starts_with(words[2] + "=")) kernel.function = words[i].substr(words[2].size() + 1);
    }
  }
  if (!unity.kernels.empty()) unity.macros = std::move(shared);
  return unity;
}

std::optional<std::string_view> unityHeader(std::string_view name) {
  for (const char* known : {"UnityCG.cginc", "UnityShaderVariables.cginc"}) {
    if (equalIgnoringCase(name, known)) return kCommonHeader;
  }
  return equalIgnoringCase(name, "HLSLSupport.cginc") ? std::optional<std::string_view>("") : std::nullopt;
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
