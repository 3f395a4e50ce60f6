// The tightest limits of the process's cgroup and of those around it, in either version of cgroups. Every path that is
// read starts with `root`.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace wavelane::process {

/// Rounded up to whole cores.
std::optional<unsigned> quotaInCores(const std::string& root = "");

/// In bytes.
std::optional<uint64_t> memoryLimit(const std::string& root = "");

}  // namespace wavelane::process
