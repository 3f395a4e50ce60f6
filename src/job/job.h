// What a job file says, as plain data; docs/reference/job-files.md describes the file.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "job/job_location.h"
#include "resolver/request.h"
#include "wavelane/wavelane.h"

namespace wavelane::job {

/// An index in Job::resources.
using ResourceId = size_t;

struct Shader {
  JobLocation place;
  std::string path;
  std::optional<std::string> source;  ///< In place of the file's contents.
  CompileOptions options;
};

/// That of a buffer, plus some bytes.
struct Address {
  ResourceId resource = 0;
  JobLocation place;
  int64_t offset = 0;
  size_t at = 0;  ///< Where it goes: a byte of a buffer, or a position among a setting's values.
};

struct ResourceSpec : resolver::Request {
  std::string name;
  JobLocation place;
  std::optional<ResourceId> model;  ///< What it is a view of, or else is like.
  std::optional<double> window;     ///< In `wavelane view`, the fraction of the window's size that replaces `size`.
  std::vector<Address> addresses;   ///< Written over its first contents.
};

struct Setting {
  std::string name;
  JobLocation place;
  std::vector<Number> values;
  std::vector<Address> addresses;  ///< Each replaces one of the values.
};

struct Dispatch {
  struct Binding {
    std::string variable;
    JobLocation place;
    std::vector<ResourceId> resources;  ///< Consecutive elements, where the variable is an array.
  };
  struct Counter {
    std::string name;
    JobLocation place;
    std::optional<ResourceId> resource;  ///< Nothing where the name must be a variable's.
    uint32_t value = 0;
  };
  struct Groups {
    Size3 count;
  };
  struct Threads {
    Size3 count;
  };
  struct ThreadForEach {
    ResourceId resource;
  };
  struct Indirect {
    ResourceId buffer;
    uint32_t offset;
  };

  size_t number = 0;  ///< Among the job's dispatches.
  size_t shader = 0;
  std::string name;  ///< Empty for the shader's only technique or entry point.
  std::variant<Groups, Threads, ThreadForEach, Indirect> extent;
  std::vector<Binding> bindings;
  std::vector<Setting> settings;
  std::vector<Counter> counters;
};

struct Copy {
  ResourceId from;
  ResourceId to;
};

struct CopyCounter {
  ResourceId from;
  ResourceId to;
  uint32_t offset;
};

struct Clear {
  ResourceId resource;
  std::vector<Number> value;
};

struct GenerateMips {
  ResourceId resource;
};

/// From then on each of the two names stands for the other's resource.
struct Swap {
  ResourceId first;
  ResourceId second;
};

struct Step;

struct Repeat {
  uint32_t count;
  std::vector<Step> steps;
};

struct Step {
  JobLocation place;
  std::variant<Dispatch, Copy, CopyCounter, Clear, GenerateMips, Swap, Repeat> action;
};

struct Save {
  ResourceId resource;
  JobLocation place;
  std::string path;
};

struct Expectation {
  ResourceId resource;
  JobLocation place;
  resolver::Source source;
  std::optional<double> tolerance;
  uint32_t ulp = 0;
  bool unordered = false;
  std::optional<uint32_t> counter;
};

struct Job {
  /// Throws InputError if it has none.
  ResourceId resourceNamed(const std::string& name) const;

  std::shared_ptr<const SourceMap> sources;
  std::vector<Shader> shaders;
  std::vector<ResourceSpec> resources;
  std::vector<Setting> settings;
  std::vector<Step> steps;
  std::vector<Save> saves;
  std::vector<ResourceId> prints;
  std::vector<Expectation> expectations;
  unsigned waveSize = 0;  ///< 0 leaves it to the device.
  std::optional<VulkanRules> vulkanRules;
};

/// What the command line adds to a job file while it is read.
struct Additions {
  std::span<const std::string> flags;  ///< Compiler flags, after the job's own.
  /// Resources that the steps may name though the file lacks them. Such a one comes out with only its name.
  std::span<const std::string> resources;
};

/// `path` is for messages, and for the paths that are relative to it.
Job parseJob(const std::string& path, std::string_view text, const Additions& additions = {});
Job readJob(const std::string& path, const Additions& additions = {});

/// The shaders and data that the job names, whether to fill a resource or to compare with one.
std::vector<std::string> inputFiles(const Job& job);

/// Visits every step but the repeats, as often as it runs.
template <class Visitor>
void forEachRun(std::span<const Step> steps, const Visitor& visit) {
  for (const Step& step : steps) {
    if (const auto* repeat = std::get_if<Repeat>(&step.action)) {
      for (uint32_t turn = 0; turn < repeat->count; ++turn) forEachRun(repeat->steps, visit);
    } else {
      visit(step);
    }
  }
}

}  // namespace wavelane::job
