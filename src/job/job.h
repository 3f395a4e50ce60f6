// What a job file says, as plain data; docs/job-files.md describes the file.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "io/array.h"
#include "job/node.h"
#include "wavelane/wavelane.h"

namespace wavelane::job {

/// An index in Job::resources.
using ResourceId = size_t;

struct Shader {
  Place place;
  std::string path;
  std::optional<std::string> source;  ///< In place of the file's contents.
  CompileOptions options;
};

/// Contents, for a resource or an expectation.
struct Source {
  bool given() const { return !file.empty() || data; }

  std::string file;  ///< It may end in a part, as in io/file.h.
  std::string name;  ///< The resource's, which chooses among the arrays of an archive.
  std::optional<std::vector<Number>> data;
  std::optional<io::Number> type;  ///< The numbers are raw words of this type.
};

/// A part of another resource, in its elements, or its mips and layers.
struct ViewSpec {
  ResourceId of = 0;
  uint32_t first = 0;
  uint32_t mip = 0;
  uint32_t layer = 0;
  std::optional<uint32_t> layers;
};

struct ResourceSpec {
  std::string name;
  Place place;
  Source source;
  std::optional<ResourceId> like;
  std::optional<ViewSpec> view;
  std::optional<Sampler> sampler;

  std::optional<Format> format;
  std::optional<Size3> size;
  std::optional<double> window;  ///< In `wavelane view`, the fraction of the window's size that replaces `size`.
  std::optional<uint32_t> dimensions;
  std::optional<uint32_t> mips;
  std::optional<uint32_t> count;
  std::optional<uint32_t> stride;
  uint32_t counter = 0;

  std::optional<uint64_t> seed;  ///< Of a random fill.
  std::vector<Number> fill;
};

struct Setting {
  std::string name;
  Place place;
  std::vector<Number> values;
};

struct Dispatch {
  struct Binding {
    std::string variable;
    Place place;
    std::vector<ResourceId> resources;  ///< Consecutive elements, where the variable is an array.
  };
  struct Counter {
    std::string name;
    Place place;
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
  Place place;
  std::variant<Dispatch, Copy, CopyCounter, Clear, GenerateMips, Swap, Repeat> action;
};

struct Save {
  ResourceId resource;
  Place place;
  std::string path;
};

struct Expectation {
  ResourceId resource;
  Place place;
  Source source;
  std::optional<double> tolerance;
  uint32_t ulp = 0;
  bool unordered = false;
  std::optional<uint32_t> counter;
};

struct Job {
  std::shared_ptr<const SourceMap> sources;
  std::vector<Shader> shaders;
  std::vector<ResourceSpec> resources;
  std::vector<Setting> settings;
  std::vector<Step> steps;
  std::vector<Save> saves;
  std::vector<ResourceId> prints;
  std::vector<Expectation> expectations;
  unsigned waveSize = 0;  ///< 0 leaves it to the device.
};

/// A job file as a tree, which the command line may add to.
struct Document {
  std::string path;
  std::shared_ptr<SourceMap> sources = std::make_shared<SourceMap>();
  Node root;
};

Document readDocument(const std::string& path);
/// `flags` are compiler flags that follow the job's own.
Job parseJob(const Document& document, std::span<const std::string> flags = {});
inline Job readJob(const std::string& path) { return parseJob(readDocument(path)); }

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
