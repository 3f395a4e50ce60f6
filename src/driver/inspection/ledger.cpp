#include "driver/inspection/ledger.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include "driver/inspection/summary.h"

namespace wavelane::driver {
namespace {

void print(std::string_view text, FILE* stream) {
  std::fwrite(text.data(), 1, text.size(), stream);
  std::fflush(stream);
}

/// One write to the end of a file is never mixed with another process's. The first line break ends any line that a
/// full disk cut short. The file is not kept open, since programs close descriptors that they do not know.
bool appendLine(const std::string& path, const std::string& line) {
  const int descriptor = open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
  if (descriptor < 0) return false;
  const std::string text = '\n' + line;
  const bool whole = write(descriptor, text.data(), text.size()) == std::ssize(text);
  close(descriptor);
  return whole;
}

/// Each process can have files of its own, by `%p` in their names.
std::string withProcessId(std::string path) {
  if (const size_t mark = path.rfind("%p"); mark != std::string::npos) path.replace(mark, 2, std::to_string(getpid()));
  return path;
}

}  // namespace

Ledger::Ledger(InspectionOptions options, bool checks)
    : options_(std::move(options)), checks_(checks), hasJournal_(!options_.journal.empty()), afterFork_([this] {
        total_ = {};
        recent_ = {};
        numbers_ = {};
        isIdleChild_ = true;
      }) {
  // glibc lets a handler call exit: the other handlers still run, and the last status counts.
  const auto atExit = [](int status, void* ledger) {
    if (static_cast<Ledger*>(ledger)->close() && status == kSuccess) std::exit(kFailure);
  };
  on_exit(atExit, this);
}

Ledger& Ledger::ofProcess(const InspectionOptions& options, bool checks) {
  const process::DelayFork delay;
  static auto* const ledger = new Ledger(options, checks);
  return *ledger;
}

uint64_t Ledger::numberDispatch(const std::string& pipeline) {
  const std::lock_guard lock(mutex_);
  isIdleChild_ = false;
  return ++numbers_[pipeline];
}

uint64_t Ledger::dispatchesOf(const std::string& pipeline) {
  const std::lock_guard lock(mutex_);
  return numbers_[pipeline];
}

void Ledger::addDispatch(const std::string& pipeline, uint64_t number, double seconds) {
  const std::lock_guard lock(mutex_);
  recent_.add({.pipelines = {{pipeline, {1, seconds, number, seconds}}}});
}

void Ledger::dropAllowed(Report& report) const {
  std::erase_if(report.findings,
                [&](const Finding& finding) { return std::ranges::count(options_.allowed, finding.kind) != 0; });
}

bool Ledger::hasNews(const std::string& shader, Report report) {
  dropAllowed(report);
  if (report.findings.empty()) return false;
  const std::lock_guard lock(mutex_);
  Report all = total_.findings[shader];
  const size_t known = all.findings.size();
  all.append(std::move(report));
  return all.findings.size() > known;
}

bool Ledger::addReport(const std::string& shader, Report report) {
  if (!report.printed.empty()) print(std::exchange(report.printed, {}), stdout);
  dropAllowed(report);
  if (report.findings.empty()) return false;
  const bool isNew = hasNews(shader, report);
  const std::lock_guard lock(mutex_);
  recent_.findings[shader].append(std::move(report));
  if (!isNew) return false;
  const std::vector<Finding>& all = total_.findings[shader].findings;
  const size_t known = all.size();
  settle();
  for (size_t index = known; index < all.size(); ++index) print(all[index].text, stderr);
  if (!hasJournal_) writeFiles();
  return true;
}

void Ledger::addCapture(std::string job) {
  const std::lock_guard lock(mutex_);
  recent_.captures.push_back(std::move(job));
  settle();
}

void Ledger::addFailure(std::string message) {
  const std::lock_guard lock(mutex_);
  recent_.failures.push_back(std::move(message));
  settle();
}

void Ledger::passOn() {
  const std::lock_guard lock(mutex_);
  settle();
}

void Ledger::settle() {
  if (recent_.empty()) return;
  if (hasJournal_ && !appendLine(options_.journal, recent_.toLine())) {
    print(fmt::format("warning: 'wavelane exec' cannot be reached by {}, so this process reports for itself\n",
                      options_.journal),
          stderr);
    hasJournal_ = false;
  }
  total_.add(std::exchange(recent_, {}));
}

void Ledger::writeFiles() {
  // The files are those of `wavelane exec`, even if it is out of reach.
  if (!options_.journal.empty()) return;
  const InspectionOptions own{.json = withProcessId(options_.json), .junit = withProcessId(options_.junit)};
  try {
    Summary{total_, own, checks_}.writeFiles();
  } catch (const InputError& error) {
    if (std::ranges::count(total_.failures, error.what()) == 0) total_.failures.emplace_back(error.what());
  }
}

bool Ledger::close() {
  const std::lock_guard lock(mutex_);
  settle();
  if (hasJournal_ || isIdleChild_) return false;
  writeFiles();
  const Summary summary{total_, options_, checks_};
  print(summary.text(), stderr);
  return summary.outcome().status() != kSuccess;
}

}  // namespace wavelane::driver
