// /proc/self/cgroup gives the process's path in each hierarchy of cgroups, and /proc/self/mountinfo says which part of
// a hierarchy is mounted where. A container often sees only its own part. See cgroups(7) and proc(5).
#include "process/cgroups.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <vector>

#include "support/rounding.h"
#include "support/text.h"

namespace wavelane::process {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> linesOf(const fs::path& path) {
  std::vector<std::string> lines;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) lines.push_back(line);
  return lines;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (size_t end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
    parts.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  parts.push_back(text);
  return parts;
}

/// Of a list such as "rw,cpu,cpuacct".
bool names(std::string_view list, std::string_view controller) {
  return std::ranges::count(split(list, ','), controller) != 0;
}

/// mountinfo writes a space or a backslash in a path as an octal escape, such as \040.
std::string unescaped(std::string_view text) {
  std::string path;
  while (!text.empty()) {
    const bool escape = text[0] == '\\' && text.size() >= 4;
    path += escape ? parseAs<char>(text.substr(1, 3), 8).value_or('?') : text[0];
    text.remove_prefix(escape ? 4 : 1);
  }
  return path;
}

/// A mounted hierarchy that may hold a controller's limits.
struct Mount {
  bool version2;
  fs::path top;  ///< The cgroup that `folder` shows.
  fs::path folder;
};

/// A line reads "ID PARENT DEVICE TOP FOLDER OPTIONS [TAG...] - TYPE SOURCE OPTIONS".
std::optional<Mount> parseMount(std::string_view line, std::string_view controller) {
  const std::vector<std::string_view> fields = split(line, ' ');
  if (fields.size() < 10) return std::nullopt;
  const std::string_view type = fields[fields.size() - 3];
  const bool version1 = type == "cgroup" && names(fields.back(), controller);
  if (!version1 && type != "cgroup2") return std::nullopt;
  return Mount{!version1, unescaped(fields[3]), unescaped(fields[4])};
}

/// The process's cgroup, from the mount's top. A line reads "ID:CONTROLLERS:PATH", with no controllers in version 2.
std::optional<fs::path> findCgroup(const std::vector<std::string>& memberships, const Mount& mount,
                                   std::string_view controller) {
  for (const std::string& line : memberships) {
    const std::vector<std::string_view> fields = split(line, ':');
    if (fields.size() < 3) continue;
    if (mount.version2 ? !fields[1].empty() : !names(fields[1], controller)) continue;
    const fs::path whole = line.substr(fields[0].size() + fields[1].size() + 2);
    const fs::path below = whole.lexically_relative(mount.top);
    if (!below.empty() && *below.begin() != "..") return below;
  }
  return std::nullopt;
}

/// A cgroup may use `quota` microseconds in each `period`. With no limit the quota is "max" or -1.
std::optional<uint64_t> quotaOf(const fs::path& folder, bool version2) {
  int64_t quota = 0;
  int64_t period = 0;
  if (version2) {
    std::ifstream(folder / "cpu.max") >> quota >> period;
  } else {
    std::ifstream(folder / "cpu.cfs_quota_us") >> quota;
    std::ifstream(folder / "cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return std::nullopt;
  return std::min<uint64_t>(divideUp<uint64_t>(quota, period), UINT32_MAX);
}

/// With no limit, the file says "max" in version 2, and has a huge number in version 1.
std::optional<uint64_t> memoryLimitOf(const fs::path& folder, bool version2) {
  uint64_t bytes = 0;
  std::ifstream(folder / (version2 ? "memory.max" : "memory.limit_in_bytes")) >> bytes;
  if (bytes == 0) return std::nullopt;
  return bytes;
}

using LimitReader = std::optional<uint64_t>(const fs::path& folder, bool version2);

std::optional<uint64_t> tightestLimit(const std::string& root, std::string_view controller, LimitReader* limitOf) {
  const std::vector<std::string> memberships = linesOf(root + "/proc/self/cgroup");
  std::optional<uint64_t> tightest;
  for (const std::string& line : linesOf(root + "/proc/self/mountinfo")) {
    const std::optional<Mount> mount = parseMount(line, controller);
    if (!mount) continue;
    const std::optional<fs::path> cgroup = findCgroup(memberships, *mount, controller);
    if (!cgroup) continue;
    for (fs::path level = *cgroup;; level = level.parent_path()) {
      const std::optional<uint64_t> limit = limitOf((root + mount->folder.string()) / level, mount->version2);
      if (limit && (!tightest || *limit < *tightest)) tightest = limit;
      if (level.empty()) break;
    }
  }
  return tightest;
}

}  // namespace

std::optional<unsigned> quotaInCores(const std::string& root) { return tightestLimit(root, "cpu", quotaOf); }

std::optional<uint64_t> memoryLimit(const std::string& root) { return tightestLimit(root, "memory", memoryLimitOf); }

}  // namespace wavelane::process
