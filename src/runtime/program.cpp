#include <algorithm>
#include <set>

#include "analysis/divergent_barriers.h"
#include "back/interp/report/allowances.h"
#include "back/spirv/writer.h"
#include "front/glsl/glsl.h"
#include "front/hlsl/hlsl.h"
#include "front/spirv/reader.h"
#include "front/zeta/zeta.h"
#include "passes/inline_calls.h"
#include "passes/passes.h"
#include "passes/run_pass.h"
#include "process/isolation.h"
#include "runtime/environment.h"
#include "runtime/flags/warnings.h"
#include "runtime/source_file.h"
#include "runtime/state.h"
#include "support/diagnostic_kinds.h"
#include "support/text.h"

namespace wavelane {
namespace runtime {
namespace {

std::unique_ptr<front::Module> load(const std::string& name, std::string text, const CompileOptions& options) {
  const bool isSpirv = name.ends_with(".spv") || spirv_reader::isModule(text);
  const bool isGlsl = !isSpirv && glsl::isSourceName(name);
  if (!isSpirv && !isGlsl && !inLowerCase(name).ends_with(".zeta")) return hlsl::load(name, std::move(text), options);
  if (options.vulkan.layout == BufferLayout::OpenGl) refuse("-fvk-use-gl-layout is for HLSL, which {} is not", name);
  if (options.denormals == Denormals::Preserve) refuse("-denorm preserve is for HLSL, which {} is not", name);
  if (isGlsl) return glsl::load(name, std::move(text), options);
  return isSpirv ? spirv_reader::load(name, text, options) : zeta::load(name, std::move(text), options);
}

/// What stands for no name: -E, or with a profile `main`, as in FXC and DXC.
std::string_view defaultName(const CompileOptions& options, const std::vector<std::string>& entryPoints) {
  if (!options.entryPoint.empty()) return options.entryPoint;
  return !options.profile.empty() && std::ranges::count(entryPoints, "main") != 0 ? "main" : "";
}

/// The one of `names` that `wanted` means.
const std::string& choose(const std::string& file, std::string_view wanted, const std::vector<std::string>& names) {
  if (wanted.empty() && names.size() == 1) return names.front();
  if (const auto found = std::ranges::find(names, wanted); found != names.end()) return *found;

  if (names.empty()) {
    const bool hlsl = !inLowerCase(file).ends_with(".zeta") && !file.ends_with(".spv");
    refuse("{} has no entry point{}{}", file, wanted.empty() ? "" : fmt::format(" '{}'", wanted),
           hlsl ? ": no function has [numthreads]" : "");
  }
  if (wanted.empty()) refuse("{} has several entry points; name one of {}", file, joined(names));
  refuse("{} has no entry point '{}', only {}{}", file, wanted, joined(names), suggestName(wanted, names));
}

Entry analyse(ir::Kernel kernel) {
  std::vector<unsigned> traits(kernel.entry.resources.size());
  ir::walk(kernel.body(), [&](const ir::Inst& inst) {
    if (ir::has(inst.op, ir::kResource) && !isCounting(inst)) traits[inst.object] |= ir::info(inst.op).traits;
  });
  return {std::move(kernel), std::move(traits)};
}

std::vector<Diagnostic> warningsOf(const ir::Kernel& kernel) {
  bool synchronises = false;
  ir::walk(kernel.body(), [&](const ir::Inst& inst) { synchronises |= isGroupSync(inst); });
  if (!synchronises) return {};
  ir::Kernel promoted = kernel.clone();
  passes::promoteVariables(promoted);
  std::vector<Diagnostic> warnings;
  for (const auto& [location, missing] : analysis::findDivergentBarriers(promoted)) {
    if (interp::isAllowed(*kernel.sources, location, FindingKind::DivergentBarrier)) continue;
    const std::string message =
        fmt::format("{} of a group's {} threads never reach this barrier, which is undefined on a GPU", missing,
                    kernel.threadsPerGroup());
    warnings.push_back(describe(*kernel.sources, diag::DivergentBarrier, location, message));
  }
  return warnings;
}

std::vector<Diagnostic> warningsOf(const ProgramState& program) {
  std::vector<Diagnostic> all = warningsAboutFlags(program.options.warnings);
  std::ranges::move(program.module->warnings(), std::back_inserter(all));
  return all;
}

/// Every device wants small functions inlined, and the warnings follow threads to each barrier.
ir::Kernel prepare(ir::Kernel kernel, const ProgramState& program) {
  kernel.afterPass = program.afterPass;
  passes::finishPass("the front end", kernel);
  RUN_PASS(passes::inlineSmallCalls, kernel);
  spirv::assignBindings(kernel.entry, program.options);
  return kernel;
}

Entry lowerEntry(const ProgramState& program, const std::string& entryPoint, uint32_t waveSize) {
  const CompileOptions& options = program.options;
  const auto lower = [&] { return program.module->lowerForWaveSize(entryPoint, waveSize); };
  ir::Kernel kernel = prepare(withWarningOptions(options.warnings, lower), program);
  if (hasFatalWarnings(options.warnings)) {
    refuseFatalWarnings(warningsOf(program), options.warnings);
    refuseFatalWarnings(warningsOf(kernel), options.warnings);
  }
  return analyse(std::move(kernel));
}

/// The kernel of a SPIR-V module. Where a specialisation constant is open it may use more resources than the entry
/// point does when it runs here, with the default.
ir::Kernel kernelToExport(ProgramState& program, std::string_view entryPoint) {
  const ir::Kernel& specialized = program.entry(entryPoint).kernel;
  const std::lock_guard lock(program.mutex);
  if (program.module->dependsOnWaveSize())
    refuse("{} has cooperative matrices, which run on every device but cannot be written as SPIR-V", program.name);
  ir::Kernel kernel = specialized.entry.specializationConstants.empty()
                          ? specialized.clone()
                          : prepare(program.module->lowerUnspecialized(specialized.entry.name), program);
  program.module->restoreDeclarations(kernel.entry);
  return kernel;
}

}  // namespace

// Syntax trees may be as deep as the source.
ProgramState::~ProgramState() {
  try {
    process::isolated([&] {
      entries.clear();
      module.reset();
    });
  } catch (const DeviceError&) {
    // With no memory for a stack, the caller's has to do.
  }
}

const Entry& ProgramState::entry(std::string_view entryPoint, uint32_t waveSize) {
  const std::lock_guard lock(mutex);
  if (!module->dependsOnWaveSize()) waveSize = 0;
  if (const auto known = entries.find({std::string(entryPoint), waveSize}); known != entries.end())
    return known->second;
  if (entryPoint.empty()) entryPoint = defaultName(options, module->entryPoints());
  const std::string chosen = choose(name, entryPoint, module->entryPoints());
  const std::pair key(chosen, waveSize);
  if (!entries.contains(key)) process::isolated([&] { entries.emplace(key, lowerEntry(*this, chosen, waveSize)); });
  return entries.at(key);
}

}  // namespace runtime

Program Program::fromFile(const std::string& path, const CompileOptions& options) {
  return fromSource(runtime::readSource(path), options, path);
}

Program Program::fromSource(std::string source, const CompileOptions& options, const std::string& name) {
  auto state = std::make_shared<runtime::ProgramState>();
  state->name = name;
  state->options = options;
  runtime::withWarningOptions(options.warnings, [&] {
    process::isolated([&] { state->module = runtime::load(name, std::move(source), options); });
  });
  runtime::refuseFatalWarnings(runtime::warningsOf(*state), options.warnings);
  return Program(std::move(state));
}

std::vector<std::string> Program::entryPoints() const {
  const std::lock_guard lock(state_->mutex);
  return state_->module->entryPoints();
}

std::vector<TechniqueInfo> Program::techniques() const {
  const std::lock_guard lock(state_->mutex);
  return state_->module->techniques();
}

std::vector<std::string> Program::passes(std::string_view name) const {
  std::vector<std::string> names;
  const std::vector<TechniqueInfo> all = techniques();
  if (name.empty())
    name = all.empty() ? runtime::defaultName(state_->options, entryPoints())
                       : std::string_view(state_->options.entryPoint);
  for (const TechniqueInfo& technique : all) {
    if (name.empty() ? all.size() == 1 : technique.name == name) return technique.passes;
    names.push_back(technique.name);
  }
  if (!name.empty() || all.empty()) std::ranges::copy(entryPoints(), std::back_inserter(names));
  return {runtime::choose(state_->name, name, names)};
}

const EntryPointInfo& Program::reflect(std::string_view entryPoint) const {
  return state_->entry(entryPoint).kernel.entry;
}

std::vector<Diagnostic> Program::warnings() const {
  const std::lock_guard lock(state_->mutex);
  std::vector<Diagnostic> all = runtime::warningsOf(*state_);
  process::isolated([&] {
    std::set<std::string_view> seen;
    for (const auto& [key, entry] : state_->entries) {
      if (!seen.insert(key.first).second) continue;
      std::ranges::move(runtime::warningsOf(entry.kernel), std::back_inserter(all));
    }
  });
  return runtime::applyWarningOptions(std::move(all), state_->options.warnings);
}

std::vector<std::string> Program::dependencies() const {
  const std::lock_guard lock(state_->mutex);
  return state_->module->dependencies();
}

std::string Program::list(std::string_view entryPoint, Listing listing, const DeviceOptions& options) const {
  const DeviceOptions settled = runtime::withEnvironment(options);
  return runtime::listKernel(state_->entry(entryPoint, settled.waveSize).kernel, nullptr, listing, settled);
}

std::vector<uint32_t> Program::spirv(std::string_view entryPoint, bool lineInformation) const {
  CompileOptions options = state_->options;
  options.lineInformation |= lineInformation;
  std::vector<uint32_t> words;
  process::isolated([&] { words = spirv::write(runtime::kernelToExport(*state_, entryPoint), options); });
  return words;
}

std::vector<VulkanBinding> Program::vulkanBindings(std::string_view entryPoint) const {
  const EntryPointInfo& entry = reflect(entryPoint);
  std::vector<VulkanBinding> bindings;
  for (const ResourceInfo& resource : entry.resources) bindings.push_back(resource.descriptor);
  if (entry.specializationConstants.empty()) return bindings;
  process::isolated([&] {
    const ir::Kernel exported = runtime::kernelToExport(*state_, entryPoint);
    for (size_t index = 0; index < bindings.size(); ++index)
      bindings[index] = exported.entry.resources[index].descriptor;
  });
  return bindings;
}

}  // namespace wavelane
