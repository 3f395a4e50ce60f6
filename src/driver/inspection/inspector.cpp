#include "driver/inspection/inspector.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <map>
#include <utility>

#include "back/interp/memory/unwritten.h"
#include "driver/device.h"
#include "driver/inspection/barrier_checker.h"
#include "driver/inspection/capture/capture.h"
#include "driver/inspection/ledger.h"
#include "driver/pipelines/pipeline.h"
#include "runtime/check/check_device.h"
#include "support/diagnostics.h"

namespace wavelane::driver {
namespace {

/// Serves `cpu`, and is the base of the one for `check`.
class Inspector : public Observer {
 public:
  explicit Inspector(Device& device)
      : device_(device),
        options_(device.physical.settings.inspection),
        ledger_(Ledger::ofProcess(options_, device.physical.settings.checks)),
        wantsEveryDispatch_(device.physical.settings.checks || options_.profiles || !options_.captureFolder.empty() ||
                            !options_.json.empty() || !options_.junit.empty()) {}

  void submissionEnds() override {
    if (std::exchange(hasNews_, false)) ledger_.passOn();
  }

  void dispatch(const Queue& queue, const Dispatch& dispatch, const std::function<void()>& run) override {
    if (!wantsEveryDispatch_ && dispatch.pipeline.shader->kernel.messages.empty()) return run();
    Inspected inspected = identify(dispatch);
    if (isChosen(inspected.name)) keepInputs(inspected);
    // The dispatch may never end.
    saveCapture(inspected);
    // Compiling is no part of a pipeline's time.
    dispatch.launch.prepare(dispatch.groups);
    const auto start = std::chrono::steady_clock::now();
    execute(queue, inspected, run);
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    ledger_.addDispatch(inspected.name.name, inspected.name.dispatch, time.count());
    Report report = std::exchange(device_.backend->report, {});
    attribute(report, inspected.name);
    if (addReport(inspected.shader, std::move(report))) saveCapture(inspected);
  }

 protected:
  struct Inspected {
    const Dispatch& dispatch;
    CommandName name;
    /// Findings fold among the pipelines of one module, but not if the application has given them different names.
    std::string shader;
    std::optional<JobDraft> capture;
  };

  virtual void execute(const Queue& /*queue*/, Inspected& /*inspected*/, const std::function<void()>& run) { run(); }

  /// With no dispatch chosen, `check` captures the first with each finding, and `cpu` the first of each pipeline.
  bool capturesUnchosen() const { return !options_.captureFolder.empty() && options_.captures.empty(); }

  void keepInputs(Inspected& inspected) {
    try {
      inspected.capture = captureDispatch(device_, inspected.dispatch, titleOf(inspected.name));
    } catch (const std::exception& error) {
      failCapture(inspected, error);
    }
  }

  std::string nameOf(const Pipeline& pipeline) const {
    const std::lock_guard lock(device_.labels);
    return pipeline.name.empty() ? pipeline.shader->name : pipeline.name;
  }

  static void attribute(Report& report, const CommandName& name) {
    for (Finding& finding : report.findings) {
      finding.pipeline = name.name;
      finding.dispatch = name.dispatch;
      finding.text.insert(0, fmt::format("In dispatch {} of the pipeline '{}':\n", name.dispatch, name.name));
    }
  }

  /// Returns whether any finding is new.
  bool addReport(const std::string& shader, Report report) {
    hasNews_ = true;
    return ledger_.addReport(shader, std::move(report));
  }

  Device& device_;
  const InspectionOptions& options_;
  Ledger& ledger_;

 private:
  static std::string titleOf(const CommandName& name) { return fmt::format("{}#{}", name.name, name.dispatch); }

  Inspected identify(const Dispatch& dispatch) {
    const Shader& shader = *dispatch.pipeline.shader;
    const std::string name = nameOf(dispatch.pipeline);
    return {dispatch,
            {Stage::Compute, name, ledger_.numberDispatch(name)},
            name == shader.name ? shader.fileName : name + ' ' + shader.fileName};
  }

  bool isChosen(const CommandName& name) const {
    if (capturesUnchosen()) return !device_.physical.settings.checks && name.dispatch == 1;
    return std::ranges::any_of(options_.captures,
                               [&](const DispatchChoice& choice) { return choice.matches(name.name, name.dispatch); });
  }

  void saveCapture(Inspected& inspected) {
    const std::optional<JobDraft> job = std::exchange(inspected.capture, std::nullopt);
    if (!job) return;
    try {
      const std::string folder = fmt::format("{}-{}", inspected.name.name, inspected.name.dispatch);
      ledger_.addCapture(job->save(options_.captureFolder, folder));
    } catch (const std::exception& error) {
      failCapture(inspected, error);
    }
  }

  void failCapture(const Inspected& inspected, const std::exception& error) {
    ledger_.addFailure(fmt::format("cannot capture {}: {}", titleOf(inspected.name), error.what()));
  }

  const bool wantsEveryDispatch_;
  bool hasNews_ = false;
};

class CheckingInspector : public Inspector {
 public:
  using Inspector::Inspector;

  void allocated(const Allocation& allocation) override {
    if (std::ranges::count(options_.allowed, FindingKind::UnwrittenMemory) == 0)
      interp::markUnwritten({allocation.data(), allocation.size()});
  }

  void hostSynchronised() override { ++synchronisations_; }

  void submissionStarts(const Queue& queue, bool waitedForSemaphore) override {
    queues_[&queue].startSubmission(synchronisations_, waitedForSemaphore);
  }

  void barrier(const Queue& queue, const std::vector<Dependency>& dependencies) override {
    queues_[&queue].barrier(dependencies);
  }

  void transfer(const Queue& queue, const Transfer& transfer) override {
    const CommandName name{Stage::Transfer, transfer.command};
    if (auto finding = queues_[&queue].access(name, transfer.reads, transfer.writes)) addReport({}, {{*finding}});
  }

  void readsCounts(const Queue& queue, const Pipeline& pipeline, const MemoryRange& counts) override {
    CommandName name{Stage::Indirect, nameOf(pipeline)};
    name.dispatch = ledger_.dispatchesOf(name.name) + 1;
    Report report;
    if (auto finding = queues_[&queue].access(name, {counts}, {})) report.findings.push_back(*finding);
    if (std::ranges::any_of(std::array{0, 4, 8}, [&](int word) { return interp::isUnwritten(counts.data() + word); })) {
      const char* message = "vkCmdDispatchIndirect reads its group counts from memory that was never written";
      report.findings.push_back({describe(SourceMap(), Severity::Error, {}, message), FindingKind::UnwrittenMemory});
    }
    attribute(report, name);
    addReport(name.name, std::move(report));
  }

 private:
  void execute(const Queue& queue, Inspected& inspected, const std::function<void()>& run) override {
    BarrierChecker& barriers = queues_[&queue];
    interp::Surroundings surroundings = barriers.beforeDispatch();
    if (capturesUnchosen()) {
      surroundings.wantsInputs = [&](Report report) { return ledger_.hasNews(inspected.shader, std::move(report)); };
      surroundings.keepInputs = [&] { keepInputs(inspected); };
    }
    const auto forget = [](runtime::Backend* backend) { runtime::setSurroundings(*backend, nullptr); };
    const std::unique_ptr<runtime::Backend, decltype(forget)> guard(device_.backend.get(), forget);
    runtime::setSurroundings(*device_.backend, &surroundings);
    run();
    barriers.afterDispatch(inspected.name, std::move(surroundings.footprint));
  }

  std::atomic<uint64_t> synchronisations_ = 0;
  std::map<const Queue*, BarrierChecker> queues_;
};

}  // namespace

std::unique_ptr<Observer> makeInspector(Device& device) {
  if (device.physical.settings.checks) return std::make_unique<CheckingInspector>(device);
  return std::make_unique<Inspector>(device);
}

}  // namespace wavelane::driver
