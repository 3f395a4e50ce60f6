#include "front/hlsl/dialect.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "support/refuse.h"
#include "support/text.h"
#include "wavelane/error.h"

namespace wavelane::hlsl {
namespace {

void readProfile(std::string_view profile, Dialect& dialect) {
  const bool named = profile.starts_with("cs_") || profile.starts_with("fx_") || profile.starts_with("lib_");
  const std::string_view model = profile.substr(profile.find('_') + 1);
  if (!named || model.size() != 3 || model[0] < '4' || model[0] > '6' || model[1] != '_' || model[2] < '0' ||
      model[2] > '9') {
    refuse("'{}' is not a compute profile, such as cs_5_0 or cs_6_6", profile);
  }
  dialect.modelMajor = model[0] - '0';
  dialect.modelMinor = model[2] - '0';
}

}  // namespace

Dialect chooseDialect(std::string_view fileName, const CompileOptions& options) {
  Dialect dialect{.has16BitTypes = options.enable16BitTypes};
  const std::string name = inLowerCase(fileName);
  if (!options.profile.empty()) {
    readProfile(options.profile, dialect);
  } else if (options.hlslVersion == 0) {
    if (!name.ends_with(".fx") && !name.ends_with(".compute")) return dialect;
    readProfile("cs_5_0", dialect);
  }
  constexpr std::array kVersions = {0U, 2016U, 2017U, 2018U, 2021U, 2029U};
  if (std::ranges::count(kVersions, options.hlslVersion) == 0) {
    refuse("there is no HLSL {}; -HV takes 2016, 2017, 2018, 2021 or 202x", options.hlslVersion);
  }
  dialect.fxc = dialect.modelMajor < 6 && options.hlslVersion == 0;
  if (options.hlslVersion != 0) dialect.version = options.hlslVersion;
  dialect.rule = dialect.fxc || dialect.version < 2021 ? Dialect::Rule::Old : Dialect::Rule::New;
  dialect.appliesInitializers = dialect.reservesUnusedRegisters = dialect.fxc;
  dialect.literalTypes = dialect.version <= 2021;
  dialect.writableGlobals = dialect.version == 2016;
  return dialect;
}

std::string Dialect::predefinedMacros() const {
  std::string text = "#define __WAVELANE__ 1\n";
  if (fxc) return text;
  const auto define = [&](std::string_view name, size_t value) { text += fmt::format("#define {} {}\n", name, value); };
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
