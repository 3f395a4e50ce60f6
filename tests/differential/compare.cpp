#include "differential/compare.h"

#include "job/results.h"

namespace wavelane::differential {
namespace {

/// Far more than a generated shader takes. Reduction makes endless ones.
constexpr uint64_t kStepLimit = 200000;

Device open(const std::string& target) {
  const bool hasWidth = target.starts_with("cpu") && target.size() > 3;
  return Device(hasWidth ? "cpu" : target,
                {.vectorBits = hasWidth ? static_cast<unsigned>(std::stoul(target.substr(3))) : 0, .cacheFolder = ""});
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
    job::Document document{"generated.yaml"};
    document.root = job::parseYaml(*document.sources, document.path, shader.job());
    const job::Job job = job::parseJob(document);
    const job::Plan plan(job);
    stage = "check";
    report_ = {};
    job::Runner(plan, reference_).run();
    for (const Finding& finding : report_.findings) {
      const bool meant = shader.returnsBeforeBarrier && finding.kind == FindingKind::DivergentBarrier;
      if (finding.severity != Severity::Note && !meant) return {stage, finding.text};
    }
    for (const auto& [name, device] : targets_) {
      if (name.starts_with("gpu") && (shader.usesWaves || shader.returnsBeforeBarrier)) continue;
      stage = name;
      job::Runner expected(plan, reference_);
      job::Runner actual(plan, device);
      if (const auto difference = job::findDisagreement(expected, "check", actual, name, 0.0))
        return {name, difference->message};
    }
  } catch (const std::exception& error) {
    return {stage, error.what()};
  }
  return {};
}

}  // namespace wavelane::differential
