#include "runtime/flags/table.h"

#include <algorithm>

#include "support/refuse.h"
#include "support/text.h"

namespace wavelane::runtime {
namespace {

using Values = Flag::Values;

uint32_t wholeNumber(std::string_view text) {
  const auto value = parseAs<uint32_t>(text);
  if (!value) refuse("'{}' is not a whole number", text);
  return *value;
}

std::pair<std::string, std::string> assignment(const std::string& text, const char* implied = nullptr) {
  const size_t equals = text.find('=');
  if (equals != std::string::npos) return {text.substr(0, equals), text.substr(equals + 1)};
  if (implied == nullptr) refuse("'{}' is not of the form NAME=VALUE", text);
  return {text, implied};
}

/// What a word stands for, in any letter case.
template <class T, size_t kCount>
T choice(const std::string& word, const std::pair<std::string_view, T> (&choices)[kCount]) {
  std::vector<std::string_view> names;
  for (const auto& [name, value] : choices) {
    if (name == inLowerCase(word)) return value;
    names.push_back(name);
  }
  refuse("'{}' is not one of {}", word, joined(names));
}

template <bool CompileOptions::* kOption>
void turnOn(CompileOptions& options, Values) {
  options.*kOption = true;
}

template <bool VulkanOptions::* kOption>
void turnOn(CompileOptions& options, Values) {
  options.vulkan.*kOption = true;
}

/// Scripts for Windows write backslashes, as their includes do.
void addIncludeFolder(CompileOptions& options, Values values) {
  std::ranges::replace(options.includeFolders.emplace_back(values[0]), '\\', '/');
}

void setGroupSize(CompileOptions& options, Values values) {
  options.groupSize = {1, 1, 1};
  std::string_view rest = values[0];
  for (uint32_t& side : *options.groupSize) {
    const size_t comma = rest.find(',');
    side = wholeNumber(rest.substr(0, comma));
    if (comma == std::string_view::npos) return;
    rest.remove_prefix(comma + 1);
  }
  refuse("a group has at most three sizes");
}

void specialize(CompileOptions& options, Values values) {
  auto [name, value] = assignment(values[0]);
  options.specializations[name] = std::move(value);
}

void setDenormals(CompileOptions& options, Values values) {
  using enum Denormals;
  options.denormals = choice<Denormals>(values[0], {{"any", Any}, {"ftz", Flush}, {"preserve", Preserve}});
}

void requireUtf8(CompileOptions&, Values values) {
  if (inLowerCase(values[0]) != "utf8") refuse("what Wavelane writes is always utf8, and it reads UTF-16 unasked");
}

/// What follows `-W`. Any name will do, since other compilers have warnings that this one lacks; see warnings.h.
void setWarning(CompileOptions& options, Values values) {
  std::string_view name = values[0];
  const bool on = !name.starts_with("no-");
  if (!on) name.remove_prefix(3);
  if (name == "error") {
    options.warnings.asErrors = on;
  } else if (name == "everything") {
    options.warnings.silent = !on;
  } else if (name.starts_with("error=")) {
    options.warnings.errors[std::string(name.substr(6))] = on;
  } else {
    options.warnings.shown[std::string(name)] = on;
  }
}

template <BufferLayout kLayout>
void setLayout(CompileOptions& options, Values) {
  options.vulkan.layout = kLayout;
}

void setTarget(CompileOptions& options, Values values) {
  options.vulkan.minorVersion = choice<uint32_t>(values[0], {{"vulkan1.0", 0},
                                                             {"vulkan1.1", 3},
                                                             {"vulkan1.1spirv1.4", 4},
                                                             {"vulkan1.2", 5},
                                                             {"vulkan1.3", 6},
                                                             {"vulkan1.4", 6},
                                                             {"universal1.5", 5}});
}

void allowExtension(CompileOptions& options, Values values) {
  if (values[0] != "KHR" && !values[0].starts_with("SPV_")) refuse("'{}' is not KHR or a SPIR-V extension", values[0]);
  options.vulkan.extensions.push_back(values[0]);
}

void setEntryPointName(CompileOptions& options, Values values) {
  if (values[0].empty()) refuse("it needs a name");
  options.vulkan.entryPointName = values[0];
}

template <char kClass>
void shiftBindings(CompileOptions& options, Values values) {
  const auto space = values[1] == "all" ? std::nullopt : std::optional(wholeNumber(values[1]));
  options.bindingShifts.push_back({kClass, wholeNumber(values[0]), space});
}

VulkanBinding bindingAndSet(Values values) {
  return {.set = wholeNumber(values[1]), .binding = wholeNumber(values[0])};
}

template <std::optional<VulkanBinding> VulkanOptions::* kOption>
void bindAt(CompileOptions& options, Values values) {
  options.vulkan.*kOption = bindingAndSet(values);
}

void bindRegister(CompileOptions& options, Values values) {
  const std::string name = inLowerCase(values[0]);
  if (name.find_first_of("btsu") != 0) refuse("'{}' is not a register, such as t0", values[0]);
  options.vulkan.registers.push_back(
      {name[0], wholeNumber(name.substr(1)), wholeNumber(values[1]), bindingAndSet(values.subspan(2))});
}

constexpr Flag refused(std::string_view name, size_t values, std::string_view why) {
  return {name, values, nullptr, why};
}

constexpr std::string_view kCommandOnly = "it is for an output of the command 'wavelane compile'";
constexpr std::string_view kBytecode = "it works on Direct3D's bytecode, and Wavelane writes SPIR-V";
constexpr std::string_view kInternals = "it shows or tests DXC's own workings; 'wavelane compile --emit' shows ours";
constexpr std::string_view kBindingTable = "it would move registers; use register() or -fvk-bind-register";

constexpr Flag kFlags[] = {
    // The source and its language.
    {"-D", 1, [](CompileOptions& o, Values v) { o.defines.push_back(assignment(v[0], "1")); }},
    {"-I", 1, addIncludeFolder},
    {"-E", 1, [](CompileOptions& o, Values v) { o.entryPoint = v[0]; }},
    {"-T", 1, [](CompileOptions& o, Values v) { o.profile = v[0]; }},
    {"-HV", 1, [](CompileOptions& o, Values v) { o.hlslVersion = v[0] == "202x" ? 2029 : wholeNumber(v[0]); }},
    {"-Zpr", 0, turnOn<&CompileOptions::rowMajor>},
    {"-Zpc", 0, [](CompileOptions& o, Values) { o.rowMajor = false; }},
    {"-Gis", 0, turnOn<&CompileOptions::strictFloats>},
    {"-Gec", 0, turnOn<&CompileOptions::backwardCompatible>},
    {"-enable-16bit-types", 0, turnOn<&CompileOptions::enable16BitTypes>},
    {"-denorm", 1, setDenormals},
    {"-flegacy-macro-expansion", 0, turnOn<&CompileOptions::legacyMacroExpansion>},
    {"-flegacy-resource-reservation", 0, turnOn<&CompileOptions::legacyResourceReservation>},
    {"-auto-binding-space", 1, [](CompileOptions& o, Values v) { o.defaultSpace = wholeNumber(v[0]); }},
    {"-res-may-alias", 0, turnOn<&CompileOptions::resourcesMayAlias>},
    {"-res_may_alias", 0, turnOn<&CompileOptions::resourcesMayAlias>},
    {"-ignore-line-directives", 0, turnOn<&CompileOptions::ignoreLineDirectives>},
    {"-encoding", 1, requireUtf8},
    {"-Zi", 0, turnOn<&CompileOptions::lineInformation>},

    // Wavelane's own.
    {"--map-include", 1, [](CompileOptions& o, Values v) { o.includePrefixes.push_back(assignment(v[0])); }},
    {"--group-size", 1, setGroupSize},
    {"--specialize", 1, specialize},

    // Warnings.
    {"-WX", 0, [](CompileOptions& o, Values) { o.warnings.asErrors = true; }},
    {"-no-warnings", 0, [](CompileOptions& o, Values) { o.warnings.silent = true; }},
    {"-W", 1, setWarning},

    // Vulkan.
    {"-spirv", 0, turnOn<&VulkanOptions::dxcDefaults>},
    {"-fvk-use-dx-layout", 0, setLayout<BufferLayout::Direct3D>},
    {"-fvk-use-gl-layout", 0, setLayout<BufferLayout::OpenGl>},
    {"-fvk-use-scalar-layout", 0, setLayout<BufferLayout::Scalar>},
    {"-fvk-b-shift", 2, shiftBindings<'b'>},
    {"-fvk-t-shift", 2, shiftBindings<'t'>},
    {"-fvk-s-shift", 2, shiftBindings<'s'>},
    {"-fvk-u-shift", 2, shiftBindings<'u'>},
    {"-fvk-auto-shift-bindings", 0, turnOn<&VulkanOptions::shiftsAllBindings>},
    {"-fvk-bind-register", 4, bindRegister},
    {"-vkbr", 4, bindRegister},
    {"-fvk-bind-globals", 2, bindAt<&VulkanOptions::globals>},
    {"-fvk-bind-resource-heap", 2, bindAt<&VulkanOptions::resourceHeap>},
    {"-fvk-bind-sampler-heap", 2, bindAt<&VulkanOptions::samplerHeap>},
    {"-fvk-bind-counter-heap", 2, bindAt<&VulkanOptions::counterHeap>},
    {"-fspv-target-env=", 1, setTarget},
    {"-fspv-entrypoint-name=", 1, setEntryPointName},
    {"-fspv-extension=", 1, allowExtension},
    {"-fspv-flatten-resource-arrays", 0, turnOn<&VulkanOptions::flattensArrays>},
    {"-fspv-preserve-bindings", 0, turnOn<&VulkanOptions::keepsUnusedBindings>},
    {"-fspv-reflect", 0, turnOn<&VulkanOptions::describesResources>},
    {"-fspv-enable-maximal-reconvergence", 0, turnOn<&VulkanOptions::maximalReconvergence>},
    {"-fspv-debug=", 1, turnOn<&CompileOptions::lineInformation>},

    // These change no result. They say how hard to optimise, or allow what Wavelane need not do:
    {"-O0"},
    {"-O1"},
    {"-O2"},
    {"-O3"},
    {"-Od"},
    {"-Op"},
    {"-Oconfig=", 1},
    {"-Gfa"},
    {"-Gfp"},
    {"-Gpp"},
    {"-opt-enable", 1},
    {"-opt-disable", 1},
    {"-opt-select", 2},
    {"-memdep-block-scan-limit", 1},
    {"-all-resources-bound"},
    {"-all_resources_bound"},
    {"-enable_unbounded_descriptor_tables"},
    {"-enable-lifetime-markers"},
    {"-disable-lifetime-markers"},
    {"-force-zero-store-lifetimes"},
    {"-preserve-intermediate-values"},
    {"-fnew-inlining-behavior"},
    {"-funsafe-math-optimizations"},
    {"-fno-unsafe-math-optimizations"},
    {"-fassociative-math"},
    {"-fno-associative-math"},
    {"-fno-reciprocal-math"},
    {"-ffinite-math-only"},
    {"-fno-finite-math-only"},
    {"-fsigned-zeros"},
    {"-fhonor-nans"},
    {"-fno-honor-nans"},
    {"-fhonor-infinities"},
    {"-fno-honor-infinities"},
    {"-flimited-precision=", 1},
    {"-fconstexpr-depth=", 1},
    {"-fconstexpr-steps=", 1},
    {"-fspv-reduce-load-size"},
    {"-fspv-fix-func-call-arguments"},
    {"-fspv-max-id", 1},
    // what Wavelane does anyway, or what DXC no longer does:
    {"-fspv-use-unknown-image-format"},
    {"-fspv-use-emulated-heap"},
    {"-no-legacy-cbuf-layout"},
    {"-not_use_legacy_cbuf_load"},
    // how strictly to validate, and how to word messages:
    {"-Ges"},
    {"-Vd"},
    {"-validator-version", 1},
    {"-nologo"},
    {"-v"},
    {"-verbose"},
    {"--all-warnings"},
    {"-Qunused-arguments"},
    {"-ferror-limit=", 1},
    {"-fconstexpr-backtrace-limit=", 1},
    {"-fdiagnostics-color"},
    {"-fdiagnostics-color=", 1},
    {"-fdiagnostics-format=", 1},
    {"-fdiagnostics-show-option"},
    {"-fno-diagnostics-show-option"},
    {"-fdiagnostics-show-category=", 1},
    {"-fdisable-loc-tracking"},
    {"-disable-exception-handling"},
    // what else goes in Direct3D's container, or in a listing of it:
    {"-Zs"},
    {"-Zss"},
    {"-Zsb"},
    {"-Qembed_debug"},
    {"-Qstrip_debug"},
    {"-Qstrip_priv"},
    {"-Qstrip_reflect"},
    {"-Qstrip_reflect_from_dxil"},
    {"-Qkeep_reflect_in_dxil"},
    {"-Qstrip_rootsignature"},
    {"-Qsource_in_debug_module"},
    {"-Qpdb_in_private"},
    {"-rootsig-define", 1},
    {"-force-rootsig-ver", 1},
    {"-force_rootsig_ver", 1},
    {"-ignore-opt-semdefs"},
    {"-ignore-semdef", 1},
    {"-override-semdef", 1},
    {"-Cc"},
    {"-Ni"},
    {"-No"},
    {"-Lx"},
    // or they are for other stages, libraries and the Effects runtime:
    {"-pack-prefix-stable"},
    {"-pack_prefix_stable"},
    {"-pack-optimized"},
    {"-pack_optimized"},
    {"-precise-output", 1},
    {"-enable-payload-qualifiers"},
    {"-disable-payload-qualifiers"},
    {"-export-shaders-only"},
    {"-default-linkage", 1},
    {"-Gch"},
    {"-Gdp"},
    {"-fvk-invert-y"},
    {"-fvk-use-dx-position-w"},
    {"-fvk-support-nonzero-base-instance"},
    {"-fvk-support-nonzero-base-vertex"},
    {"-fvk-stage-io-order=", 1},
    {"-fspv-preserve-interface"},

    // The command line takes these for itself.
    refused("-Fo", 1, kCommandOnly),
    refused("-Fh", 1, kCommandOnly),
    refused("-Fc", 1, kCommandOnly),
    refused("-Fe", 1, kCommandOnly),
    refused("-Fd", 1, kCommandOnly),
    refused("-Vn", 1, kCommandOnly),
    refused("-P", 0, kCommandOnly),
    refused("-Po", 0, kCommandOnly),
    refused("-Fi", 1, kCommandOnly),
    refused("-M", 0, kCommandOnly),
    refused("-MD", 0, kCommandOnly),
    refused("-MF", 1, kCommandOnly),
    refused("-H", 0, kCommandOnly),
    refused("-Vi", 0, kCommandOnly),

    // The rest.
    refused("-Fre", 1, "'wavelane reflect --json' gives the reflection"),
    refused("-Fl", 1, kBytecode),
    refused("-Fx", 1, kBytecode),
    refused("-Frs", 1, kBytecode),
    refused("-Fsh", 1, kBytecode),
    refused("-dumpbin", 0, kBytecode),
    refused("-recompile", 0, kBytecode),
    refused("-link", 0, kBytecode),
    refused("-exports", 1, kBytecode),
    refused("-compress", 0, kBytecode),
    refused("-decompress", 0, kBytecode),
    refused("-setprivate", 1, kBytecode),
    refused("-getprivate", 1, kBytecode),
    refused("-setrootsignature", 1, kBytecode),
    refused("-extractrootsignature", 0, kBytecode),
    refused("-verifyrootsignature", 1, kBytecode),
    refused("-shtemplate", 1, kBytecode),
    refused("-mergeUAVs", 0, kBytecode),
    refused("-matchUAVs", 0, kBytecode),
    refused("-import-binding-table", 1, kBindingTable),
    refused("-binding-table-define", 1, kBindingTable),
    refused("-metal", 0, "Wavelane writes SPIR-V"),
    refused("-fspv-use-vulkan-memory-model", 0, "Wavelane's modules use the GLSL450 memory model"),
    refused("-fspv-use-descriptor-heap", 0, "Wavelane's modules have a heap as arrays of descriptors"),
    refused("-fspv-use-legacy-buffer-matrix-order", 0, "declare row_major the matrices that are in raw buffers"),
    refused("-ast-dump", 0, kInternals),
    refused("-ast-dump-implicit", 0, kInternals),
    refused("-fcgl", 0, kInternals),
    refused("-Odump", 0, kInternals),
    refused("-verify", 0, kInternals),
    refused("-verify=", 1, kInternals),
    refused("-print-before-all", 0, kInternals),
    refused("-print-after-all", 0, kInternals),
    refused("-print-before", 1, kInternals),
    refused("-print-after", 1, kInternals),
    refused("-fspv-print-all", 0, kInternals),
    refused("-ftime-report", 0, kInternals),
    refused("-ftime-trace", 0, kInternals),
    refused("-ftime-trace=", 1, kInternals),
    refused("-ftime-trace-granularity=", 1, kInternals),
    refused("-skip-serialization", 0, kInternals),
    refused("-external", 1, kInternals),
    refused("-external-fn", 1, kInternals),
};

}  // namespace

std::span<const Flag> allFlags() { return kFlags; }

}  // namespace wavelane::runtime
