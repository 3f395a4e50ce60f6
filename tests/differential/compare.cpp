#include "differential/compare.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>

#include "job/results.h"

namespace wavelane::differential {
namespace {

/// Far more than a generated shader takes. Reduction makes endless ones.
constexpr uint64_t kStepLimit = 1000000;

Device open(const std::string& target) {
  if (target == "glslang") return Device("gpu", {.cacheFolder = ""});
  const bool hasWidth = target.starts_with("cpu") && target.size() > 3;
  return Device(hasWidth ? "cpu" : target,
                {.vectorBits = hasWidth ? static_cast<unsigned>(std::stoul(target.substr(3))) : 0, .cacheFolder = ""});
}

job::Job parse(const std::string& text) { return job::parseJob("generated.yaml", text); }

/// A temporary file of glslang's SPIR-V.
class Foreign {
 public:
  explicit Foreign(const std::string& source) {
    const std::string command =
        fmt::format("glslangValidator -D -V --stdin -S comp -e main --amb --nsf -Od --quiet -o '{}'", path);
    FILE* input = popen(command.c_str(), "w");
    if (input == nullptr || std::fputs(source.c_str(), input) < 0 || pclose(input) != 0)
      throw InputError("glslang failed");
  }
  Foreign(const Foreign&) = delete;
  ~Foreign() { std::remove(path.c_str()); }

  const std::string path = std::filesystem::temp_directory_path() / fmt::format("differential-{}.spv", getpid());
};

std::optional<Diagnostic> disagreement(job::Runner expected, job::Runner actual, const std::string& name) {
  return job::findDisagreement(expected, "check", actual, name, 0.0);
}

}  // namespace

Comparer::Comparer(const std::vector<std::string>& targets)
    : reference_("check", {.threads = 1, .check = {.stepLimit = kStepLimit}, .onReport = [this](Report report) {
                             report_ = std::move(report);
                           }}) {
  for (const std::string& target : targets) targets_.emplace_back(target, open(target));
}

Failure Comparer::compare(const Shader& shader) {
  std::string stage = "compiler";
  try {
    const job::Job job = parse(shader.job());
    const job::Plan plan(job);
    stage = "check";
    report_ = {};
    job::Runner(plan, reference_).run();
    for (const Finding& finding : report_.findings) {
      const bool meant = shader.returnsBeforeBarrier && finding.kind == FindingKind::DivergentBarrier;
      if (finding.severity != Severity::Note && !meant) return {stage, finding.text};
    }
    for (const auto& [name, device] : targets_) {
      if (!name.starts_with("cpu") && (shader.usesWaves || shader.returnsBeforeBarrier)) continue;
      stage = name;
      std::optional<Diagnostic> difference;
      if (name == "glslang") {
        stage = "compiler";
        const Foreign module(shader.source());
        const job::Job foreignJob = parse(shader.job(module.path));
        stage = name;
        difference = disagreement({plan, reference_}, {job::Plan(foreignJob), device}, name);
      } else {
        difference = disagreement({plan, reference_}, {plan, device}, name);
      }
      if (difference) return {name, difference->message};
    }
  } catch (const std::exception& error) {
    return {stage, error.what()};
  }
  return {};
}

}  // namespace wavelane::differential
