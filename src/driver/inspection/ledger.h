// The one account of a process, which all its devices add to.
//
// A program may crash, call _exit or never destroy its device, so nothing waits for the end. A new finding is printed
// and passed on at once, and everything else at the end of its submission, before the program can learn of that end.
// Under `wavelane exec` it is passed on by a line at the end of a journal that all the processes share. Otherwise the
// ledger writes the files itself, and at exit prints the summary and turns a status of 0 into 1 if there was an error.
#pragma once

#include <map>
#include <string>

#include "driver/inspection/account.h"
#include "driver/inspection/options.h"
#include "process/fork.h"

namespace wavelane::driver {

class Ledger {
 public:
  /// The first call's settings hold.
  static Ledger& ofProcess(const InspectionOptions& options, bool checks);

  /// The number of a pipeline's next dispatch, from 1.
  uint64_t numberDispatch(const std::string& pipeline);
  uint64_t dispatchesOf(const std::string& pipeline);
  void addDispatch(const std::string& pipeline, uint64_t number, double seconds);
  /// Whether it has a finding that is neither allowed nor a repeat.
  bool hasNews(const std::string& shader, Report report);
  /// Returns the same.
  bool addReport(const std::string& shader, Report report);
  void addCapture(std::string job);
  void addFailure(std::string message);
  /// Comes at the end of a submission.
  void passOn();

 private:
  Ledger(InspectionOptions options, bool checks);

  void dropAllowed(Report& report) const;
  /// Moves `recent_` into `total_`, and into the journal.
  void settle();
  void writeFiles();
  /// Returns whether the process must fail.
  bool close();

  const InspectionOptions options_;
  const bool checks_;
  process::ForkSafeMutex mutex_;
  std::map<std::string, uint64_t> numbers_;
  Account total_;
  Account recent_;
  /// Cleared if the journal cannot be written, after which this process speaks for itself.
  bool hasJournal_;
  /// A forked child that does no work of its own has nothing to say.
  bool isIdleChild_ = false;
  process::AfterFork afterFork_;
};

}  // namespace wavelane::driver
