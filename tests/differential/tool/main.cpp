// Long runs of the differential test. Devices live in child processes, so that a crash or a hang is a failure too.
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "differential/compare.h"
#include "differential/reduce.h"

namespace wavelane::differential {
namespace {

constexpr unsigned kSecondsForEachShader = 120;

struct Settings {
  uint64_t first = 0;
  uint64_t count = 1000;
  std::vector<std::string> targets = {"cpu128", "cpu256", "cpu512"};
  std::string folder = "failures";
  unsigned limit = 5;
  bool portable = false;
  bool whole = false;
  bool print = false;

  Shader shader(uint64_t seed) const {
    return generate(seed, portable ? Dialect::Portable : Dialect::Direct3D, targets == std::vector<std::string>{"gpu"});
  }
};

/// What a child tells its parent.
struct Progress {
  uint64_t next;
  char target[16];
  char message[4000];
};

/// Gives the child's wait status.
int inChild(const std::function<void()>& work) {
  const pid_t child = fork();
  if (child == 0) {
    work();
    _exit(0);
  }
  int status = 0;
  waitpid(child, &status, 0);
  return status;
}

Failure compareInTime(Comparer& comparer, const Shader& shader) {
  alarm(kSecondsForEachShader);
  return comparer.compare(shader);
}

/// Compares shaders from `next` up to `end`, and leaves `next` at the first that fails.
Failure compareInChild(const std::vector<std::string>& targets, uint64_t& next, uint64_t end,
                       const std::function<Shader(uint64_t)>& shaderAt) {
  static auto* const progress = static_cast<Progress*>(
      mmap(nullptr, sizeof(Progress), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  *progress = {next};
  const int status = inChild([&] {
    Comparer comparer(targets);
    for (; progress->next < end; ++progress->next) {
      const Failure failure = compareInTime(comparer, shaderAt(progress->next));
      failure.target.copy(progress->target, sizeof progress->target - 1);
      failure.message.copy(progress->message, sizeof progress->message - 1);
      if (!failure.target.empty()) break;
    }
  });
  next = progress->next;
  if (status != 0) return {"crash", WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "the process failed"};
  return {progress->target, progress->message};
}

std::string pathOf(const Settings& settings, uint64_t seed) { return fmt::format("{}/{}.yaml", settings.folder, seed); }

void save(const Settings& settings, const Shader& shader, const Failure& failure) {
  std::filesystem::create_directories(settings.folder);
  std::ofstream file(pathOf(settings, shader.seed));
  std::istringstream lines(failure.target + ": " + failure.message);
  for (std::string line; std::getline(lines, line);) file << "# " << line << '\n';
  file << shader.job();
}

/// Saves each cut that still fails, so a reduction that ends early loses nothing.
void reduceAndSave(const Settings& settings, const Shader& shader, const Failure& failure) {
  const auto reduceBy = [&](const std::function<Failure(const Shader&)>& compare) {
    reduce(shader, [&](const Shader& candidate) {
      const Failure found = compare(candidate);
      if (found.target == failure.target) save(settings, candidate, found);
      return found.target == failure.target;
    });
  };
  // A refusal or a finding is not reduced, as any cut may make a shader that deserves one.
  if (failure.target == "crash") {
    reduceBy([&](const Shader& candidate) {
      uint64_t next = 0;
      return compareInChild(settings.targets, next, 1, [&](uint64_t) { return candidate; });
    });
  } else if (std::ranges::count(settings.targets, failure.target) != 0) {
    // One child serves every cut, as a driver is slow to open.
    inChild([&] {
      Comparer comparer({failure.target});
      reduceBy([&](const Shader& candidate) { return compareInTime(comparer, candidate); });
    });
  }
}

int run(const Settings& settings) {
  const uint64_t end = settings.first + settings.count;
  uint64_t next = settings.first;
  unsigned failures = 0;
  while (next < end && failures < settings.limit) {
    const Failure failure =
        compareInChild(settings.targets, next, end, [&](uint64_t seed) { return settings.shader(seed); });
    if (failure.target.empty()) break;
    ++failures;
    const Shader shader = settings.shader(next++);
    save(settings, shader, failure);
    fmt::print("{}: {}: {}\n", pathOf(settings, shader.seed), failure.target,
               failure.message.substr(0, failure.message.find('\n')));
    std::fflush(stdout);
    if (!settings.whole) reduceAndSave(settings, shader, failure);
  }
  fmt::print("{} shaders, {} failed\n", next - settings.first, failures);
  return failures == 0 ? 0 : 1;
}

}  // namespace
}  // namespace wavelane::differential

int main(int argc, char** argv) {
  wavelane::differential::Settings settings;
  CLI::App app("Compares devices with the interpreter on generated shaders, and saves each failure as a reduced job.");
  app.option_defaults()->always_capture_default();
  app.add_option("--first", settings.first, "The first seed");
  app.add_option("--count", settings.count, "How many shaders");
  app.add_option("--devices", settings.targets, "cpu128, cpu256, cpu512, gpu, or glslang with --portable")
      ->delimiter(',');
  app.add_option("--folder", settings.folder, "Where failures go");
  app.add_option("--limit", settings.limit, "Stop after this many failures");
  app.add_flag("--portable", settings.portable, "Only what glslang and Vulkan define as Direct3D does");
  app.add_flag("--whole", settings.whole, "Save failures without reducing them");
  app.add_flag("--print", settings.print, "Print the first seed's job, and run nothing");
  CLI11_PARSE(app, argc, argv);
  if (!settings.print) return run(settings);
  fmt::print("{}", settings.shader(settings.first).job());
}
