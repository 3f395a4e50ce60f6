#include "cli/load_job.h"

#include <algorithm>
#include <array>
#include <functional>

#include "cli/job_options.h"
#include "cli/output.h"
#include "resolver/resolve.h"
#include "support/text.h"

namespace wavelane::cli {
namespace {

/// A lone shader, which is compiled only if the command line leaves something to it.
class LoneShader {
 public:
  explicit LoneShader(const Arguments& arguments) : arguments_(arguments) {}

  const EntryPointInfo& entry() {
    if (!program_) program_ = loadShader(arguments_);
    return firstPass(arguments_, *program_);
  }

  /// The names of the buffers and textures that it writes, or else of those that it only reads.
  std::vector<std::string> variables(bool written) {
    std::vector<std::string> names;
    for (const ResourceInfo& variable : entry().resources) {
      if (job::needsBinding(variable) && variable.kind != ResourceKind::Sampler && variable.writable == written &&
          !isSet(variable))
        names.push_back(variable.name);
    }
    return names;
  }

 private:
  bool isSet(const ResourceInfo& variable) const {
    return std::ranges::any_of(arguments_.settings,
                               [&](const std::string& pair) { return pair.starts_with(variable.name + "="); });
  }

  const Arguments& arguments_;
  std::optional<Program> program_;
};

/// An option's NAME= may be left out where the shader has only one input, or only one output.
void addNames(Arguments& arguments, LoneShader& shader) {
  const auto name = [&](std::vector<std::string>& values, std::string_view option, bool written) {
    for (std::string& value : values) {
      if (value.find('=') != std::string::npos) continue;
      std::vector<std::string> names = shader.variables(written);
      if (names.empty() && !written) names = shader.variables(true);
      if (names.size() > 1) refuse("{} takes NAME={}, where NAME is one of {}", option, value, joined(names));
      if (!names.empty()) value.insert(0, names[0] + "=");
    }
  };
  name(arguments.inputs, "--in", false);
  name(arguments.outputs, "--out", true);
  name(arguments.sizes, "--size", true);
  name(arguments.counts, "--count", true);
  name(arguments.formats, "--format", true);
}

std::string optionFor(const ResourceInfo& variable) {
  if (variable.kind == ResourceKind::Sampler) return fmt::format("--sampler {}=linear", variable.name);
  return fmt::format("{} {}=FILE", variable.writable ? "--out" : "--in", variable.name);
}

[[noreturn]] void refuseWithoutExtent(const EntryPointInfo& entry) {
  std::string options;
  for (const ResourceInfo& variable : entry.resources) {
    if (job::needsBinding(variable)) options += " " + optionFor(variable);
  }
  refuse("nothing says how many threads to run; give --threads or --groups{}{}", options.empty() ? "" : ", or else",
         options);
}

/// --groups or --threads. With neither, there is a thread for each element of the first output, or else input.
job::Dispatch dispatchFor(const Arguments& arguments, const job::Job& job, std::span<const std::string> resources,
                          LoneShader& shader) {
  using job::Dispatch;
  const std::string& name = arguments.entryPoint;
  if (!arguments.groups.empty() && !arguments.threads.empty()) refuse("--groups and --threads cannot go together");
  if (!arguments.groups.empty()) return {.name = name, .extent = Dispatch::Groups{sizesIn("groups", arguments.groups)}};
  if (!arguments.threads.empty())
    return {.name = name, .extent = Dispatch::Threads{sizesIn("threads", arguments.threads)}};
  if (resources.empty()) refuseWithoutExtent(shader.entry());
  return {.name = name, .extent = Dispatch::ThreadForEach{job.resourceNamed(resources[0])}};
}

/// With no input to be like, an output has an element for each thread.
void sizeByThreads(const EntryPointInfo& entry, const job::Dispatch& dispatch, job::ResourceSpec& output) {
  const ResourceInfo& variable = entry.resources[slotNamed(entry, output.name).resource];
  std::array<uint64_t, 3> threads = {1, 1, 1};
  if (const auto* given = std::get_if<job::Dispatch::Threads>(&dispatch.extent)) {
    std::ranges::copy(given->count, threads.begin());
  } else if (const auto* groups = std::get_if<job::Dispatch::Groups>(&dispatch.extent)) {
    std::ranges::transform(groups->count, entry.groupSize, threads.begin(), std::multiplies<uint64_t>());
  } else if (!resolver::isSingleElement(variable)) {
    const bool texture = isTexture(variable.kind);
    refuse("no input says how large '{0}' is; give --threads, or {1} {0}={2}", output.name,
           texture ? "--size" : "--count", texture ? "W,H" : "N");
  }
  resolver::sizeForThreads(output, variable, threads);
}

job::Job jobForShader(Arguments arguments) {
  LoneShader shader(arguments);
  addNames(arguments, shader);
  job::Job job{.shaders = {{.path = arguments.paths[0]}}};
  applyFlags(job.shaders[0].options, arguments.compilerFlags);
  const std::vector<std::string> inputs = inputResources(arguments);
  std::vector<std::string> outputs = outputResources(arguments);
  for (const std::vector<std::string>& names : {describedResources(arguments), outputs}) {
    for (const std::string& name : names) {
      if (std::ranges::count(job.resources, name, &job::ResourceSpec::name) == 0) job.resources.push_back({{}, name});
    }
  }
  applyOptions(arguments, job);

  const auto isOutput = [](const job::ResourceSpec& resource) { return !resource.source.given() && !resource.sampler; };
  for (const job::ResourceSpec& resource : job.resources) {
    if (isOutput(resource)) outputs.push_back(resource.name);
  }
  const job::Dispatch dispatch = dispatchFor(arguments, job, outputs.empty() ? inputs : outputs, shader);
  for (job::ResourceSpec& resource : job.resources) {
    if (!isOutput(resource)) continue;
    if (!inputs.empty()) {
      resource.model = job.resourceNamed(inputs[0]);
    } else if (!resource.size && !resource.count) {
      sizeByThreads(shader.entry(), dispatch, resource);
    }
  }
  job.steps.push_back({{}, dispatch});
  return job;
}

}  // namespace

bool isJobPath(const std::string& path) {
  const std::string extension = io::extensionOf(path);
  return extension == ".yaml" || extension == ".yml";
}

job::Job loadJob(const Arguments& arguments, const std::string& path) {
  if (!isJobPath(path)) return jobForShader(arguments);
  if (!arguments.entryPoint.empty() || !arguments.threads.empty() || !arguments.groups.empty()) {
    refuse("-E, --threads and --groups go with a shader; a job file's steps say their own");
  }
  const std::vector<std::string> described = describedResources(arguments);
  job::Job job = job::readJob(path, {arguments.compilerFlags, described});
  applyOptions(arguments, job);
  return job;
}

Program loadShader(const Arguments& arguments) {
  if (isJobPath(arguments.paths[0])) refuse("{} is a job file, and this command takes a shader", arguments.paths[0]);
  CompileOptions options;
  applyFlags(options, arguments.compilerFlags);
  return Program::fromFile(arguments.paths[0], options);
}

const EntryPointInfo& firstPass(const Arguments& arguments, const Program& program) {
  const std::vector<std::string> passes = program.passes(arguments.entryPoint);
  if (passes.empty()) refuse("the technique of {} has no compute pass", arguments.paths[0]);
  return program.reflect(passes[0]);
}

void review(const Arguments& arguments, const job::Plan& plan) {
  for (const Program& program : plan.programs()) printWarnings(program.warnings());
  printWarnings(plan.warnings());
  if (isJobPath(arguments.paths[0])) return;
  std::vector<std::string> options;
  for (const ResourceInfo* variable : plan.unbound()) {
    if (std::ranges::count(options, optionFor(*variable)) == 0) options.push_back(optionFor(*variable));
  }
  if (!options.empty()) refuse("the shader uses what is not bound; add {}", joined(options, " "));
}

void protectSources(const std::vector<std::string>& sources, const std::vector<std::string>& outputs) {
  for (const std::string& output : outputs) {
    for (const std::string& source : sources) {
      if (io::isSameFile(source, output)) refuse("the output '{}' would replace the source '{}'", output, source);
    }
  }
}

}  // namespace wavelane::cli
