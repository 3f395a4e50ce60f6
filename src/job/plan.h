#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "job/job.h"

namespace wavelane::job {

Program compile(const Shader& shader);

/// Whether an entry point cannot run until something is bound to the variable.
bool needsBinding(const ResourceInfo& variable);

/// A job with its shaders compiled and every name resolved, for any device. The job must outlive it.
class Plan {
 public:
  struct Link {
    Slot slot;
    ResourceId resource;
  };
  /// A buffer that is only read, such as a Zeta parameter, may be `set` like a constant.
  struct Literal {
    Slot slot;
    const Setting* setting;
  };
  /// One entry point of a dispatch step.
  struct Pass {
    std::string name;
    const EntryPointInfo* entry;
    std::vector<Link> links;
    std::vector<const Setting*> settings;
    std::vector<Literal> literals;
  };
  struct Counter {
    ResourceId resource;
    uint32_t value;
  };

  explicit Plan(const Job& job);

  const Job& job() const { return job_; }
  const std::vector<Program>& programs() const { return programs_; }
  const std::vector<Pass>& passes(const Dispatch& dispatch) const { return passes_[dispatch.number]; }
  const std::vector<Counter>& counters(const Dispatch& dispatch) const { return counters_[dispatch.number]; }
  /// The shader variable that a resource takes its type from, if any.
  const ResourceInfo* declaration(ResourceId resource) const { return declarations_[resource]; }
  /// The buffers whose addresses the job takes.
  const std::vector<ResourceId>& addressed() const { return addressed_; }
  /// The buffers, textures and samplers that a pass needs and is not given.
  std::vector<const ResourceInfo*> unbound() const;
  /// About the job itself, not its shaders.
  const std::vector<Diagnostic>& warnings() const { return warnings_; }
  /// All that it reads, with the shaders' includes.
  std::vector<std::string> inputFiles() const;

 private:
  void resolve(const std::vector<Step>& steps);
  void resolve(const Dispatch& dispatch, const JobLocation& place);
  const std::vector<Link>& linksByName(const EntryPointInfo& entry);
  Pass link(const Dispatch& dispatch, std::string name);
  Counter counter(const Dispatch::Counter& counter, const std::vector<Pass>& passes) const;
  void declare(ResourceId resource, const ResourceInfo* variable);
  void relate(ResourceId first, ResourceId second);
  void shareDeclarations();
  void reviewUnusedResources();
  void refuseUnknownConstants() const;

  const Job& job_;
  std::vector<Program> programs_;
  std::unordered_map<const EntryPointInfo*, std::vector<Link>> linksByName_;
  std::vector<std::vector<Pass>> passes_;
  std::vector<std::vector<Counter>> counters_;
  std::vector<const ResourceInfo*> declarations_;
  /// For each resource, those that hold the same kind of data, as they are copied, swapped or viewed.
  std::vector<std::vector<ResourceId>> relatives_;
  std::vector<ResourceId> addressed_;
  std::vector<bool> bound_;
  std::vector<bool> mentioned_;  ///< In any other way.
  std::vector<Diagnostic> warnings_;
};

}  // namespace wavelane::job
