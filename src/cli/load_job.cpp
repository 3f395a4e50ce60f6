#include "cli/load_job.h"

#include <algorithm>

#include "cli/output.h"
#include "support/text.h"

namespace wavelane::cli {
namespace {

using job::Node;

/// Direct3D's largest stride. A larger element is a whole parameter, as in Zeta, of which there is one.
constexpr uint32_t kMaxStride = 2048;

void setText(Node& node, std::string text) {
  node = {.kind = Node::Kind::Scalar, .text = std::move(text), .key = node.key};
}

/// From "1,2,3" or "[1, 2, 3]".
void setList(Node& node, std::string_view text, const char* separators = ", []()") {
  node = {.kind = Node::Kind::List, .key = node.key};
  for (size_t start = text.find_first_not_of(separators); start != std::string_view::npos;) {
    const size_t end = text.find_first_of(separators, start);
    setText(node.children.emplace_back(Node{.key = node.key}), std::string(text.substr(start, end - start)));
    start = text.find_first_not_of(separators, end);
  }
}

void append(Node& list, std::string text) {
  if (list.kind == Node::Kind::Scalar) list.children.push_back(Node{list.kind, list.place, list.text});
  list.kind = Node::Kind::List;
  setText(list.children.emplace_back(), std::move(text));
}

template <class Visitor>
void forEachPair(const std::vector<std::string>& pairs, std::string_view option, const Visitor& visit) {
  for (const std::string& pair : pairs) {
    const size_t equals = pair.find('=');
    if (equals == std::string::npos || equals == 0) refuse("{} takes NAME=VALUE, not '{}'", option, pair);
    visit(pair.substr(0, equals), pair.substr(equals + 1));
  }
}

void applyOptions(const Arguments& arguments, Node& root) {
  const auto resource = [&](const std::string& name) -> Node& { return root["resources"][name]; };
  forEachPair(arguments.inputs, "--in", [&](const std::string& name, std::string file) {
    std::erase_if(resource(name).children,
                  [](const Node& entry) { return entry.key == "data" || entry.key == "fill"; });
    setText(resource(name)["file"], std::move(file));
  });
  forEachPair(arguments.sizes, "--size", [&](auto name, auto size) { setList(resource(name)["size"], size, ",x"); });
  forEachPair(arguments.counts, "--count", [&](auto name, auto count) { setText(resource(name)["count"], count); });
  forEachPair(arguments.formats, "--format",
              [&](auto name, auto format) { setText(resource(name)["format"], format); });
  forEachPair(arguments.samplers, "--sampler", [&](const std::string& name, const std::string& state) {
    const size_t comma = state.find(',');
    setText(resource(name)["filter"], state.substr(0, comma));
    if (comma != std::string::npos) setList(resource(name)["address"], state.substr(comma));
  });
  forEachPair(arguments.settings, "--set", [&](auto name, auto values) { setList(root["set"][name], values); });
  forEachPair(arguments.outputs, "--out", [&](auto name, auto file) { append(root["save"][name], file); });
  for (const std::string& name : arguments.prints) append(root["print"], name);
}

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

/// With no input to be like, an output has an element for each thread.
void sizeByThreads(const EntryPointInfo& entry, const Node& step, Node& output) {
  const ResourceInfo& variable = entry.resources[slotNamed(entry, output.key).resource];
  const bool texture = isTexture(variable.kind);
  if (variable.fixedBlock || variable.element.size > kMaxStride) return setText(output["count"], "1");
  const Node* extent = step.find("groups") != nullptr ? step.find("groups") : step.find("threads");
  if (extent == nullptr) {
    refuse("no input says how large '{0}' is; give --threads, or {1} {0}={2}", output.key,
           texture ? "--size" : "--count", texture ? "W,H" : "N");
  }
  std::array<double, 3> threads;
  for (size_t axis = 0; axis < 3; ++axis)
    threads[axis] = 1.0 * extent->sizes()[axis] * (extent->key == "groups" ? entry.groupSize[axis] : 1);
  if (!texture) return setText(output["count"], fmt::format("{}", threads[0] * threads[1] * threads[2]));
  setList(output["size"], fmt::format("{},{},{}", threads[0], threads[1], threads[2]));
}

void addShaderStep(const Arguments& arguments, LoneShader& shader, Node& root) {
  Node step;
  setText(root["shader"], arguments.paths[0]);
  setText(step["dispatch"], arguments.entryPoint);
  if (!arguments.groups.empty()) setList(step["groups"], arguments.groups, ",x");
  if (!arguments.threads.empty()) setList(step["threads"], arguments.threads, ",x");

  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  forEachPair(arguments.inputs, "--in", [&](auto name, auto) { inputs.push_back(name); });
  forEachPair(arguments.outputs, "--out", [&](auto name, auto) { outputs.push_back(name); });
  std::ranges::copy(arguments.prints, std::back_inserter(outputs));
  for (const std::string& name : outputs) root["resources"][name];
  for (Node& resource : root["resources"].children) {
    if (resource.find("file") != nullptr || resource.find("filter") != nullptr) continue;
    outputs.push_back(resource.key);
    if (!inputs.empty()) {
      setText(resource["like"], inputs[0]);
    } else if (resource.find("size") == nullptr && resource.find("count") == nullptr) {
      sizeByThreads(shader.entry(), step, resource);
    }
  }
  if (arguments.groups.empty() && arguments.threads.empty()) {
    if (outputs.empty() && inputs.empty()) refuseWithoutExtent(shader.entry());
    setText(step["threads"], outputs.empty() ? inputs[0] : outputs[0]);
  }
  root["steps"].kind = Node::Kind::List;
  root["steps"].children.push_back(std::move(step));
}

job::Document documentForShader(Arguments arguments) {
  LoneShader shader(arguments);
  addNames(arguments, shader);
  job::Document document;
  applyOptions(arguments, document.root);
  addShaderStep(arguments, shader, document.root);
  return document;
}

}  // namespace

bool isJobPath(const std::string& path) {
  const std::string extension = io::extensionOf(path);
  return extension == ".yaml" || extension == ".yml";
}

job::Job loadJob(const Arguments& arguments, const std::string& path) {
  if (!isJobPath(path)) return job::parseJob(documentForShader(arguments), arguments.compilerFlags);
  if (!arguments.entryPoint.empty() || !arguments.threads.empty() || !arguments.groups.empty()) {
    refuse("-E, --threads and --groups go with a shader; a job file's steps say their own");
  }
  job::Document document = job::readDocument(path);
  applyOptions(arguments, document.root);

  return job::parseJob(document, arguments.compilerFlags);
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
