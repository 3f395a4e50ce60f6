#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>

#include "back/interp/barrier_warnings.h"
#include "back/spirv/writer.h"
#include "front/hlsl/hlsl.h"
#include "front/spirv/reader.h"
#include "front/zeta/zeta.h"
#include "process/isolation.h"
#include "runtime/state.h"
#include "support/diagnostics.h"
#include "support/text.h"

namespace wavelane {
namespace runtime {
namespace {

constexpr size_t kMaxSourceBytes = size_t{64} << 20;

std::string readSource(const std::string& path) {
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "rb"), std::fclose);
  std::string text;
  char block[16384];
  while (const size_t count = file ? std::fread(block, 1, sizeof block, file.get()) : 0) {
    text.append(block, count);
    if (text.size() > kMaxSourceBytes) refuse("{} is past the limit of {} MiB", path, kMaxSourceBytes >> 20);
  }
  if (!file || std::ferror(file.get()) != 0) refuse("cannot read {}: {}", path, std::strerror(errno));
  return text;
}

std::unique_ptr<front::Module> load(const std::string& name, std::string text, const CompileOptions& options) {
  if (name.ends_with(".spv") || spirv_reader::isModule(text)) return spirv_reader::load(name, text, options);
  if (inLowerCase(name).ends_with(".zeta")) return zeta::load(name, std::move(text), options);
  return hlsl::load(name, std::move(text), options);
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
    const bool counts = inst.op == ir::Op::Increment || inst.op == ir::Op::Decrement;
    if (ir::has(inst.op, ir::kResource) && !counts) traits[inst.object] |= ir::info(inst.op).traits;
  });
  return {std::move(kernel), std::move(traits)};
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

const Entry& ProgramState::entry(std::string_view entryPoint) {
  const std::lock_guard lock(mutex);
  if (const auto known = entries.find(entryPoint); known != entries.end()) return known->second;
  const std::string chosen = choose(name, entryPoint, module->entryPoints());
  if (!entries.contains(chosen)) process::isolated([&] { entries.emplace(chosen, analyse(module->lower(chosen))); });
  return entries.at(chosen);
}

}  // namespace runtime

Program Program::fromFile(const std::string& path, const CompileOptions& options) {
  return fromSource(runtime::readSource(path), options, path);
}

Program Program::fromSource(std::string source, const CompileOptions& options, const std::string& name) {
  auto state = std::make_shared<runtime::ProgramState>();
  state->name = name;
  state->options = options;
  process::isolated([&] { state->module = runtime::load(name, std::move(source), options); });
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
  std::vector<Diagnostic> all = state_->module->warnings();
  process::isolated([&] {
    for (const auto& [name, entry] : state_->entries) {
      std::ranges::move(interp::warnOfDivergentBarriers(entry.kernel), std::back_inserter(all));
    }
  });
  return all;
}

std::vector<std::string> Program::dependencies() const {
  const std::lock_guard lock(state_->mutex);
  return state_->module->dependencies();
}

std::string Program::list(std::string_view entryPoint, Listing listing, const DeviceOptions& options) const {
  return runtime::listKernel(state_->entry(entryPoint).kernel, nullptr, listing, runtime::withEnvironment(options));
}

std::vector<uint32_t> Program::spirv(std::string_view entryPoint, bool lineInformation) const {
  std::vector<uint32_t> words;
  process::isolated([&] {
    words = spirv::write(state_->entry(entryPoint).kernel.clone(), {state_->options.bindingShifts, lineInformation});
  });
  return words;
}

std::vector<VulkanBinding> Program::vulkanBindings(std::string_view entryPoint) const {
  std::vector<VulkanBinding> bindings;
  for (const spirv::Binding& binding : spirv::assignBindings(reflect(entryPoint), state_->options.bindingShifts)) {
    bindings.push_back({binding.set, binding.binding, binding.counter});
  }
  return bindings;
}

}  // namespace wavelane
