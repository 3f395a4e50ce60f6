// A job file and its data, in memory.
#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "runtime/backend/backend.h"

namespace wavelane::driver {

/// Any text as one YAML scalar.
std::string yamlText(const std::string& text);
/// The name by which a job binds that element of the entry point's resource.
std::string variableName(const EntryPointInfo& entry, uint32_t resource, uint32_t element);

struct JobDraft {
  /// Returns the `file` key that names it.
  std::string addFile(std::vector<std::byte> contents);
  void addResource(const std::string& name, const std::vector<std::string>& keys);

  /// Makes a folder of that name in `parent`, whole or not at all, and returns the job's path. If the name is taken, a
  /// number is added to it. Throws std::exception.
  std::string save(const std::string& parent, const std::string& name) const;

  std::string text;
  std::map<std::string, std::vector<std::byte>> files;
};

// Each adds the resources of its kind, with their present contents.
void addBuffers(JobDraft& job, runtime::Backend& backend, const EntryPointInfo& entry,
                const runtime::Bindings& bindings);
void addImagesAndSamplers(JobDraft& job, runtime::Backend& backend, const EntryPointInfo& entry,
                          const runtime::Bindings& bindings);

}  // namespace wavelane::driver
