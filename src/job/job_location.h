#pragma once

#include <fmt/core.h>

#include <string>
#include <utility>

#include "support/diagnostics.h"
#include "support/refuse.h"

namespace wavelane::job {

/// Where in a job file something was said. A job that comes from the command line has no places.
struct JobLocation {
  const SourceMap* sources = nullptr;
  Location location;

  bool inFile() const { return sources != nullptr; }

  Diagnostic say(Severity severity, std::string message) const {
    if (!inFile()) return describe(SourceMap(), severity, location, std::move(message));
    return describe(*sources, severity, location, std::move(message));
  }
  Diagnostic error(std::string message) const { return say(Severity::Error, std::move(message)); }

  template <class... Arguments>
  [[noreturn]] void fail(fmt::format_string<Arguments...> format, Arguments&&... arguments) const {
    throw CompileError({error(fmt::format(format, std::forward<Arguments>(arguments)...))});
  }

  /// Does the work, and points any complaint that has no place of its own at this one.
  template <class Work>
  decltype(auto) blame(const Work& work, std::string_view subject = {}) const {
    try {
      return work();
    } catch (const CompileError&) {
      throw;
    } catch (const InputError& complaint) {
      if (subject.empty()) fail("{}", complaint.what());
      fail("'{}': {}", subject, complaint.what());
    }
  }
};

}  // namespace wavelane::job
