#include "front/hlsl/dialect.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "support/refuse.h"
#include "support/text.h"
#include "wavelane/error.h"

namespace wavelane::hlsl {
namespace {

constexpr uint32_t kLastModelMinor = 10;

/// Such as cs_5_0, cs_6_10 or lib_6_x. FXC takes it in any letter case.
void readProfile(const std::string& profile, Dialect& dialect) {
  const std::string text = inLowerCase(profile);
  const bool named = text.starts_with("cs_") || text.starts_with("fx_") || text.starts_with("lib_");
  const std::string_view model = std::string_view(text).substr(text.find('_') + 1);
  const bool hasMajor = model.starts_with("4_") || model.starts_with("5_") || model.starts_with("6_");
  std::optional<uint32_t> minor;
  if (named && hasMajor) minor = text == "lib_6_x" ? kLastModelMinor : parseAs<uint32_t>(model.substr(2));
  if (!minor || *minor > kLastModelMinor) refuse("'{}' is not a compute profile, such as cs_5_0 or cs_6_6", profile);
  dialect.modelMajor = model[0] - '0';
  dialect.modelMinor = *minor;
}

/// The rules of the one compiler, and the one version, that the profile and the options come to.
void chooseCompiler(const CompileOptions& options, Dialect& dialect) {
  constexpr std::array kVersions = {0U, 2016U, 2017U, 2018U, 2021U, 2029U};
  if (std::ranges::count(kVersions, options.hlslVersion) == 0) {
    refuse("there is no HLSL {}; -HV takes 2016, 2017, 2018, 2021 or 202x", options.hlslVersion);
  }
  dialect.fxc = dialect.modelMajor < 6 && options.hlslVersion == 0;
  if (options.hlslVersion != 0) dialect.version = options.hlslVersion;
  if (options.backwardCompatible && !dialect.fxc) {
    if (options.hlslVersion > 2016) refuse("-Gec goes with -HV 2016, not {}", options.hlslVersion);
    dialect.version = 2016;
  }
  dialect.rule = dialect.fxc || dialect.version < 2021 ? Dialect::Rule::Old : Dialect::Rule::New;
  dialect.appliesInitializers = dialect.fxc;
  dialect.reservesUnusedRegisters = dialect.fxc || options.legacyResourceReservation;
  dialect.literalTypes = dialect.version <= 2021;
}

}  // namespace

Dialect chooseDialect(std::string_view fileName, const CompileOptions& options) {
  const VulkanOptions& vulkan = options.vulkan;
  Dialect dialect{
      .has16BitTypes = options.enable16BitTypes,
      .keepsDenormals = options.denormals == Denormals::Preserve,
      .defaultSpace = options.defaultSpace,
      .layout = vulkan.layout.value_or(vulkan.dxcDefaults ? BufferLayout::Relaxed : BufferLayout::Direct3D)};
  if (vulkan.dxcDefaults) dialect.spirvMinorVersion = vulkan.minorVersion.value_or(0);

  const std::string name = inLowerCase(fileName);
  std::string profile = options.profile;
  const bool isForFxc = name.ends_with(".fx") || name.ends_with(".compute");
  if (profile.empty() && options.hlslVersion == 0 && isForFxc) profile = "cs_5_0";
  if (!profile.empty()) readProfile(profile, dialect);
  if (!profile.empty() || options.hlslVersion != 0) chooseCompiler(options, dialect);
  dialect.writableGlobals = dialect.version == 2016 || options.backwardCompatible;
  return dialect;
}

std::string Dialect::predefinedMacros() const {
  std::string text = "#define __WAVELANE__ 1\n";
  const auto define = [&](std::string_view name, size_t value) { text += fmt::format("#define {} {}\n", name, value); };
  if (spirvMinorVersion) {
    define("__spirv__", 1);
    define("__SPIRV_MAJOR_VERSION__", 1);
    define("__SPIRV_MINOR_VERSION__", *spirvMinorVersion);
    text += "#define __has_feature(name) __WAVELANE_FEATURE_##name\n";
    define("__WAVELANE_FEATURE_hlsl_vk_buffer_pointer", 1);
  }
  if (fxc) return text;
  const std::array stages = {"PIXEL", "VERTEX", "GEOMETRY", "HULL", "DOMAIN", "COMPUTE", "LIBRARY"};
  for (size_t i = 0; i < stages.size(); ++i) define(fmt::format("__SHADER_STAGE_{}", stages[i]), i);
  define("__SHADER_STAGE_MESH", 13);
  define("__SHADER_STAGE_AMPLIFICATION", 14);
  define("__SHADER_TARGET_STAGE", 5);
  define("__SHADER_TARGET_MAJOR", modelMajor);
  define("__SHADER_TARGET_MINOR", modelMinor);
  define("__hlsl_dx_compiler", 1);
  define("__DXC_VERSION_MAJOR", 1);
  define("__DXC_VERSION_MINOR", 8);
  define("__DXC_VERSION_RELEASE", 2505);
  define("__DXC_VERSION_COMMITS", 0);
  define("__HLSL_VERSION", version);
  if (has16BitTypes) define("__HLSL_ENABLE_16_BIT", 1);
  return text;
}

}  // namespace wavelane::hlsl
