#include <unistd.h>

#include <map>

#include "cli/commands.h"
#include "cli/load_job.h"
#include "cli/output.h"
#include "cli/writers/depfile.h"
#include "cli/writers/identifier.h"
#include "cli/writers/json.h"
#include "support/text.h"

namespace wavelane::cli {
namespace {

std::string cHeader(const std::string& variable, std::span<const uint32_t> words) {
  std::string text =
      fmt::format("#pragma once\n\n#include <stdint.h>\n\nstatic const uint32_t {}[] = {{", identifier(variable));
  for (size_t i = 0; i < words.size(); ++i) text += fmt::format("{}0x{:08x},", i % 8 == 0 ? "\n    " : " ", words[i]);
  return text + "\n};\n";
}

std::string depfile(const Arguments& arguments, const Program& program) {
  if (arguments.output.empty() && arguments.header.empty()) refuse("a depfile needs -o or --header for its target");
  const std::string& target = arguments.output.empty() ? arguments.header : arguments.output;
  return cli::depfile(target, program.dependencies(), arguments.plainDepfile);
}

/// DXC's mapping puts t0 and u0 at one binding, which no descriptor set can serve.
void warnOfSharedBindings(const Program& program, const std::string& pass) {
  const std::vector<ResourceInfo>& resources = program.reflect(pass).resources;
  const std::vector<VulkanBinding> bindings = program.vulkanBindings(pass);
  std::map<std::pair<uint32_t, uint32_t>, const ResourceInfo*> taken;
  for (size_t i = 0; i < resources.size(); ++i) {
    const ResourceInfo& resource = resources[i];
    if (!resource.used || resource.pushConstant || resource.vulkanBinding) continue;
    const ResourceInfo& first =
        *taken.emplace(std::pair(bindings[i].set, bindings[i].binding), &resource).first->second;
    if (registerClassOf(first) == registerClassOf(resource)) continue;
    fmt::print(stderr, "warning: '{}' and '{}' are both at Vulkan binding {} of set {}; try -fvk-{}-shift 100 all\n",
               first.name, resource.name, bindings[i].binding, bindings[i].set, registerClassOf(resource));
  }
}

/// Gives what is for standard output.
std::string emitSpirv(const Arguments& arguments, const Program& program, const std::vector<std::string>& passes,
                      io::OutputFiles& files) {
  const bool toFile = !arguments.output.empty() || !arguments.header.empty();
  const bool toStream = !toFile && !arguments.emit.empty() && !arguments.json;
  if (toStream && isatty(STDOUT_FILENO) != 0) refuse("SPIR-V is binary; give -o FILE");
  if (passes.size() > 1 && (toFile || toStream)) {
    refuse("a SPIR-V module holds one pass of a technique; with -E, name one of {}", joined(passes));
  }
  for (const std::string& pass : passes) {
    const std::vector<uint32_t> words = program.spirv(pass, arguments.lineInformation);
    if (toFile || toStream) warnOfSharedBindings(program, pass);
    const std::string_view bytes(reinterpret_cast<const char*>(words.data()), 4 * words.size());
    if (toStream) return std::string(bytes);
    if (!arguments.output.empty()) files.stage(arguments.output, bytes);
    if (!arguments.header.empty())
      files.stage(arguments.header, cHeader(arguments.variable.empty() ? "g_" + pass : arguments.variable, words));
  }
  return {};
}

std::string emitListing(const Arguments& arguments, const Program& program, const std::vector<std::string>& passes,
                        io::OutputFiles& files) {
  if (!arguments.header.empty()) refuse("a header holds SPIR-V, not {}", arguments.emit);
  const Listing listing = arguments.emit == "ir"     ? Listing::Ir
                          : arguments.emit == "wave" ? Listing::Wave
                          : arguments.emit == "llvm" ? Listing::Llvm
                                                     : Listing::Assembly;
  std::string text;
  for (const std::string& pass : passes) text += program.list(pass, listing, arguments.deviceOptions);
  if (arguments.output.empty()) return text;
  files.stage(arguments.output, text);
  return {};
}

}  // namespace

int compileCommand(const Arguments& arguments) {
  const Program program = loadShader(arguments);
  const std::vector<std::string> passes = program.passes(arguments.entryPoint);
  const bool spirv = arguments.emit.empty() || arguments.emit == "spirv";
  io::OutputFiles files;
  const std::string text = (spirv ? emitSpirv : emitListing)(arguments, program, passes, files);
  if (!arguments.depfile.empty()) files.stage(arguments.depfile, depfile(arguments, program));
  protectSources(program.dependencies(), {arguments.output, arguments.header, arguments.depfile});
  const std::vector<Diagnostic> warnings = program.warnings();
  printWarnings(warnings);
  if (arguments.warningsAsErrors && !warnings.empty()) refuse("-WX makes these warnings errors");
  files.commit();
  print(arguments.json ? compiledJson(program, passes, text) : text);
  return kSuccess;
}

}  // namespace wavelane::cli
