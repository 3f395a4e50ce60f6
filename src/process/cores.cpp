// /proc/self/cgroup gives the process's path in each hierarchy of cgroups, and /proc/self/mountinfo says which part of
// a hierarchy is mounted where. A container often sees only its own part. See cgroups(7) and proc(5).
#include "process/cores.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <vector>

#include "support/rounding.h"
#include "support/text.h"

namespace wavelane::process {
namespace {

namespace fs = std::filesystem;

/// Room for 8,192 cores, which is the most that Linux supports.
using Mask = std::array<cpu_set_t, 8>;

std::optional<Mask> processMask() {
  Mask mask;
  if (sched_getaffinity(getpid(), sizeof mask, mask.data()) != 0) return std::nullopt;
  return mask;
}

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
bool namesCpu(std::string_view list) { return std::ranges::count(split(list, ','), "cpu") != 0; }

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

/// A mounted hierarchy that may hold CPU quotas.
struct Mount {
  bool version2;
  fs::path top;  ///< The cgroup that `folder` shows.
  fs::path folder;
};

/// A line reads "ID PARENT DEVICE TOP FOLDER OPTIONS [TAG...] - TYPE SOURCE OPTIONS".
std::optional<Mount> parseMount(std::string_view line) {
  const std::vector<std::string_view> fields = split(line, ' ');
  if (fields.size() < 10) return std::nullopt;
  const std::string_view type = fields[fields.size() - 3];
  const bool version1 = type == "cgroup" && namesCpu(fields.back());
  if (!version1 && type != "cgroup2") return std::nullopt;
  return Mount{!version1, unescaped(fields[3]), unescaped(fields[4])};
}

/// The process's cgroup, from the mount's top. A line reads "ID:CONTROLLERS:PATH", with no controllers in version 2.
std::optional<fs::path> findCgroup(const std::vector<std::string>& memberships, const Mount& mount) {
  for (const std::string& line : memberships) {
    const std::vector<std::string_view> fields = split(line, ':');
    if (fields.size() < 3) continue;
    if (mount.version2 ? !fields[1].empty() : !namesCpu(fields[1])) continue;
    const fs::path whole = line.substr(fields[0].size() + fields[1].size() + 2);
    const fs::path below = whole.lexically_relative(mount.top);
    if (!below.empty() && *below.begin() != "..") return below;
  }
  return std::nullopt;
}

/// A cgroup may use `quota` microseconds in each `period`. With no limit the quota is "max" or -1.
std::optional<unsigned> quotaOf(const fs::path& folder, bool version2) {
  int64_t quota = 0;
  int64_t period = 0;
  if (version2) {
    std::ifstream(folder / "cpu.max") >> quota >> period;
  } else {
    std::ifstream(folder / "cpu.cfs_quota_us") >> quota;
    std::ifstream(folder / "cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return std::nullopt;
  return static_cast<unsigned>(std::min<uint64_t>(divideUp<uint64_t>(quota, period), UINT32_MAX));
}

}  // namespace

std::optional<unsigned> quotaInCores(const std::string& root) {
  const std::vector<std::string> memberships = linesOf(root + "/proc/self/cgroup");
  std::optional<unsigned> tightest;
  for (const std::string& line : linesOf(root + "/proc/self/mountinfo")) {
    const std::optional<Mount> mount = parseMount(line);
    if (!mount) continue;
    const std::optional<fs::path> cgroup = findCgroup(memberships, *mount);
    if (!cgroup) continue;
    for (fs::path level = *cgroup;; level = level.parent_path()) {
      const std::optional<unsigned> quota = quotaOf((root + mount->folder.string()) / level, mount->version2);
      if (quota && (!tightest || *quota < *tightest)) tightest = quota;
      if (level.empty()) break;
    }
  }
  return tightest;
}

unsigned usableCores() {
  const std::optional<Mask> mask = processMask();
  const unsigned allowed = mask ? CPU_COUNT_S(sizeof *mask, mask->data()) : 1;
  return std::min(allowed, quotaInCores().value_or(allowed));
}

void useAllCores() {
  if (const std::optional<Mask> mask = processMask()) sched_setaffinity(0, sizeof *mask, mask->data());
}

}  // namespace wavelane::process
