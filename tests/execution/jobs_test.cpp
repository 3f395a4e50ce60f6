// Every job file of the tests. A comment `# devices: cpu check` keeps a job to those, `# not on lavapipe: WHY` keeps
// it from that driver, `# not as SPIR-V: WHY` from the round trip, and `# finding: KIND` says what is wrong with it.
#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>

#include "execution/devices.h"
#include "job/results.h"

namespace wavelane::execution {
namespace {

std::vector<std::string> jobsUnder(std::initializer_list<const char*> folders) {
  std::vector<std::string> paths;
  for (const char* folder : folders) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
      if (entry.path().extension() == ".yaml") paths.push_back(entry.path());
    }
  }
  std::ranges::sort(paths);
  return paths;
}

std::string commentOf(const std::string& path, const std::string& key) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with("# " + key + ": ")) return line.substr(key.size() + 4);
  }
  return "";
}

std::string identifier(std::string path) {
  std::ranges::replace_if(path, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
  return path;
}

std::vector<std::string> errorsOf(const job::Job& job, const Target& target) {
  std::vector<std::string> kinds;
  DeviceOptions options = target.options();
  options.onReport = [&](const Report& report) {
    for (const Finding& finding : report.findings) {
      if (finding.severity == Severity::Error) kinds.emplace_back(nameOf(finding.kind));
    }
  };
  const job::Plan plan(job);
  job::Runner(plan, target.open(options)).run();
  return kinds;
}

class RightJob : public testing::TestWithParam<std::tuple<std::string, Target>> {};

TEST_P(RightJob, MeetsItsExpectations) {
  const auto& [path, target] = GetParam();
  const std::string devices = commentOf(path, "devices");
  if (!devices.empty() && devices.find(target.device) == std::string::npos) return;
  const std::string fault = commentOf(path, "not on lavapipe");
  if (!fault.empty() && deviceFor(target).info().description.starts_with("llvmpipe")) GTEST_SKIP() << fault;
  const std::string refusal = commentOf(path, "not as SPIR-V");
  if (!refusal.empty() && target.roundTrip) GTEST_SKIP() << refusal;
  const job::Job job = job::readJob(path);
  ASSERT_FALSE(job.expectations.empty());
  DeviceOptions options = target.options();
  options.waveSize = job.waveSize;
  const job::Plan plan(job);
  job::Runner runner(plan, job.waveSize == 0 ? deviceFor(target) : target.open(options));
  runner.run();
  for (const Diagnostic& failure : job::checkExpectations(runner)) ADD_FAILURE() << failure.text;
}

INSTANTIATE_TEST_SUITE_P(, RightJob,
                         testing::Combine(testing::ValuesIn(jobsUnder({"tests/cases/right", "tests/jobs"})),
                                          testing::ValuesIn(kTargets)),
                         [](const auto& info) {
                           return identifier(std::get<0>(info.param)) + "_" + std::get<1>(info.param).name();
                         });

class FaultyJob : public testing::TestWithParam<std::string> {};

TEST_P(FaultyJob, GetsItsFindingAndHarmsNoDevice) {
  const job::Job job = job::readJob(GetParam());
  for (const Target& target : kHostTargets) {
    const std::vector<std::string> errors = errorsOf(job, target);
    if (target.device == "check") EXPECT_THAT(errors, testing::ElementsAre(commentOf(GetParam(), "finding")));
  }
}

INSTANTIATE_TEST_SUITE_P(, FaultyJob, testing::ValuesIn(jobsUnder({"tests/cases/faulty"})),
                         [](const auto& info) { return identifier(info.param); });

/// Two groups on each axis, and generated contents to match, show the same races sooner.
void shrink(job::Job& job) {
  for (job::ResourceSpec& resource : job.resources) {
    if (resource.source.given()) continue;
    if (resource.count) resource.count = std::min(*resource.count, 1U << 14);
    for (size_t axis = 0; resource.size && axis < 3; ++axis)
      (*resource.size)[axis] = std::min((*resource.size)[axis], 300U);
  }
  for (job::Step& step : job.steps) {
    auto* dispatch = std::get_if<job::Dispatch>(&step.action);
    auto* groups = dispatch != nullptr ? std::get_if<job::Dispatch::Groups>(&dispatch->extent) : nullptr;
    if (groups == nullptr) continue;
    for (uint32_t& count : groups->count) count = std::min(count, 2U);
    for (job::Dispatch::Counter& counter : dispatch->counters) counter.value = std::min(counter.value, 1U << 14);
  }
}

/// Removes or weakens each of the shader's barriers in turn, and returns how many mutants that made.
size_t expectMutantsCaught(job::Job& job, job::Shader& shader) {
  const bool isZeta = shader.path.ends_with(".zeta");
  const std::string barrier = isZeta ? "barrier();" : "GroupMemoryBarrierWithGroupSync();";
  std::vector<const char*> weakerOnes = {""};
  if (!isZeta) weakerOnes = {";", "GroupMemoryBarrier();", "DeviceMemoryBarrierWithGroupSync();"};
  const std::string source = shader.source ? *shader.source : io::readText(shader.path);
  size_t mutants = 0;
  for (size_t at = source.find(barrier); at != std::string::npos; at = source.find(barrier, at + 1)) {
    for (const char* weaker : weakerOnes) {
      shader.source = std::string(source).replace(at, barrier.size(), weaker);
      EXPECT_THAT(errorsOf(job, {"check"}), testing::Contains("race")) << "with '" << weaker << "' at byte " << at;
      ++mutants;
    }
  }
  shader.source = source;
  return mutants;
}

TEST(Mutation, TheCheckerMissesNoBarrierOfTheBenchmarksAndExamples) {
  size_t mutants = 0;
  for (const std::string& path : jobsUnder({"bench/jobs", "examples"})) {
    SCOPED_TRACE(path);
    job::Job job = job::readJob(path);
    shrink(job);
    EXPECT_THAT(errorsOf(job, {"check"}), testing::IsEmpty());
    for (job::Shader& shader : job.shaders) mutants += expectMutantsCaught(job, shader);
  }
  EXPECT_GE(mutants, 57U);
}

}  // namespace
}  // namespace wavelane::execution
