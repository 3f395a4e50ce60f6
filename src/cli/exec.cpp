// `wavelane exec`: runs a program with our Vulkan driver as its only one, and sums up what the driver saw.
//
// Each option only sets the environment variable that the driver reads. The driver in every process that the program
// starts appends to one journal (driver/inspection/ledger.h), which is read here when the program has ended.
#include <fmt/ranges.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "cli/child_process.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/stopwatch.h"
#include "driver/inspection/summary.h"
#include "driver/settings.h"
#include "io/file.h"
#include "support/diagnostics.h"
#include "support/refuse.h"
#include "support/text.h"

namespace wavelane::cli {
namespace {

namespace fs = std::filesystem;

/// It lies beside the command in a build and in the wheel, and otherwise where `cmake --install` puts it.
std::string findManifest() {
  const fs::path folder = fs::read_symlink("/proc/self/exe").parent_path();
  const fs::path installed = (folder / WAVELANE_DRIVER_FROM_COMMAND).lexically_normal();
  for (const fs::path& place : {folder, installed}) {
    if (fs::exists(place / "wavelane_icd.json") && fs::exists(place / "libvulkan_wavelane.so"))
      return place / "wavelane_icd.json";
  }
  throw DeviceError(fmt::format("the Vulkan driver is neither in {} nor in {}", folder.string(), installed.string()));
}

void set(const char* variable, const std::string& value) {
  if (!value.empty()) setenv(variable, value.c_str(), 1);
}

void setNumber(const char* variable, uint64_t value) {
  if (value != 0) set(variable, std::to_string(value));
}

void exportOptions(const Arguments& arguments) {
  const DeviceOptions& device = arguments.deviceOptions;
  const Arguments::Exec& exec = arguments.exec;
  set("WAVELANE_DRIVER_DEVICE", arguments.device);
  setNumber("WAVELANE_THREADS", device.threads);
  setNumber("WAVELANE_VECTOR_BITS", device.vectorBits);
  setNumber("WAVELANE_WAVE_SIZE", device.waveSize);
  set("WAVELANE_SHARED_MEMORY", exec.sharedMemory);
  set("WAVELANE_WITHOUT", joined(exec.without, ","));
  setNumber("WAVELANE_POSE_AS_GPU", exec.posesAsGpu ? 1 : 0);
  set("WAVELANE_JSON", exec.json);
  set("WAVELANE_JUNIT", arguments.junit);
  set("WAVELANE_CAPTURE", exec.captureFolder);
  set("WAVELANE_CAPTURE_DISPATCH", joined(exec.captures, ";"));
  setNumber("WAVELANE_PROFILE", exec.profiles ? 1 : 0);
  set("WAVELANE_ALLOW", joined(exec.allowed, ","));
  set("WAVELANE_WATCH", joined(device.check.watch, ";"));
  if (device.check.trace) set("WAVELANE_TRACE", fmt::format("{}", fmt::join(*device.check.trace, ",")));
  setNumber("WAVELANE_FIRST_NAN", device.check.firstNan ? 1 : 0);
  if (device.check.stepLimit != CheckOptions().stepLimit)
    set("WAVELANE_STEP_LIMIT", std::to_string(device.check.stepLimit));
}

void selectDriver(const std::string& manifest) {
  if (manifest.find(':') != std::string::npos)
    throw DeviceError(fmt::format("the Vulkan loader cannot take a driver with a colon in its path: {}", manifest));
  set("VK_DRIVER_FILES", manifest);
  // Loaders before 1.3.207 know only this name.
  set("VK_ICD_FILENAMES", manifest);
  for (const char* other : {"VK_ADD_DRIVER_FILES", "VK_LOADER_DRIVERS_SELECT", "VK_LOADER_DRIVERS_DISABLE"})
    unsetenv(other);
}

/// A long run must not end in finding that its results have nowhere to go.
void tryOutputs(const driver::InspectionOptions& options, const std::string& program) {
  io::OutputFiles trial;
  for (const std::string& path : {options.json, options.junit}) {
    if (io::isSameFile(path, program)) refuse("{} is the program, and cannot take the results", path);
    if (!path.empty()) trial.stage(path, "");
  }
  if (!options.captureFolder.empty()) trial.stage(options.captureFolder + "/job.yaml", "");
}

class Journal {
 public:
  Journal() : path_(fs::absolute(fs::temp_directory_path()) / "wavelane-journal-XXXXXX") {
    const int descriptor = mkstemp(path_.data());
    if (descriptor < 0) throw DeviceError(fmt::format("cannot make {}: {}", path_, std::strerror(errno)));
    close(descriptor);
    file_.open(path_);
  }
  Journal(const Journal&) = delete;
  ~Journal() { unlink(path_.c_str()); }

  const std::string& path() const { return path_; }

  driver::Account read() {
    driver::Account all;
    for (std::string line; std::getline(file_, line);) {
      if (const auto account = driver::Account::fromLine(line)) all.add(*account);
    }
    return all;
  }

 private:
  std::string path_;
  /// Open from the start, in case the program clears the temporary folder.
  std::ifstream file_;
};

std::string describeFailure(const ChildEnding& ending, double timeout) {
  if (ending.timedOut) return fmt::format("the program was stopped at its timeout of {} s", timeout);
  if (ending.signal != 0) return fmt::format("the program was ended by a signal: {}", strsignal(ending.signal));
  return ending.status != 0 ? fmt::format("the program's exit status was {}", ending.status) : "";
}

/// Returns how `wavelane exec` itself must end.
ChildEnding runInspected(const Arguments& arguments, const driver::Settings& settings) {
  Journal journal;
  set("WAVELANE_JOURNAL", journal.path());
  const Stopwatch stopwatch;
  const ChildEnding ending = runChild(arguments.exec.command, arguments.timeout);
  Outcome program{.job = arguments.exec.command[0], .seconds = stopwatch.seconds()};
  if (const std::string failure = describeFailure(ending, arguments.timeout); !failure.empty())
    program.failures.push_back(describe(SourceMap(), Severity::Error, {}, failure));

  const driver::Account account = journal.read();
  const driver::Summary summary{account, settings.inspection, settings.checks, program};
  const bool failed = account.allFindings().hasErrors() || !account.failures.empty() || ending.timedOut;
  // A shell would have said so, had the signal been passed on.
  if (failed) print(program.messages(Severity::Error), stderr);
  print(summary.text(), stderr);
  summary.writeFiles();
  return failed ? ChildEnding{.status = kFailure} : ending;
}

}  // namespace

int execCommand(const Arguments& arguments) {
  if (arguments.exec.command.empty()) refuse("'wavelane exec' needs a program, as in 'wavelane exec -- ./my_tests'");
  exportOptions(arguments);
  const driver::Settings settings = driver::Settings::fromEnvironment();
  const CheckOptions& check = arguments.deviceOptions.check;
  if (!settings.checks && (!check.watch.empty() || check.trace || check.firstNan))
    refuse("--watch, --trace and --first-nan need --device check");
  selectDriver(findManifest());
  tryOutputs(settings.inspection, arguments.exec.command[0]);
  // The program's processes may start in other folders.
  set("WAVELANE_CAPTURE", settings.inspection.captureFolder);
  try {
    return endLike(runInspected(arguments, settings));
  } catch (const CannotStart& error) {
    print(fmt::format("error: {}\n", error.what()), stderr);
    return error.status;
  }
}

}  // namespace wavelane::cli
