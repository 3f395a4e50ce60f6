// The quota of a cgroup, read from a folder that stands for the root of the file system.
#include "process/cores.h"

#include <gtest/gtest.h>
#include <sched.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "process/cgroups.h"

namespace wavelane::process {
namespace {

namespace fs = std::filesystem;

class Quota : public testing::Test {
 protected:
  void TearDown() override { fs::remove_all(root_); }

  void write(const std::string& path, const std::string& text) const {
    fs::create_directories(fs::path(root_ + path).parent_path());
    std::ofstream(root_ + path) << text;
  }
  void writeVersion1(const std::string& folder, const std::string& quota) const {
    write(folder + "/cpu.cfs_quota_us", quota + "\n");
    write(folder + "/cpu.cfs_period_us", "100000\n");
  }
  std::optional<unsigned> cores() const { return quotaInCores(root_); }

  const std::string root_ = testing::TempDir() + "wavelane-root-" + std::to_string(getpid());
};

TEST_F(Quota, IsTheTightestOfTheNestedCgroups) {
  write("/proc/self/cgroup", "0::/pods/one:a/app\n");
  write("/proc/self/mountinfo",
        "22 1 8:1 / / rw - ext4 /dev/sda1 rw\n"
        "30 22 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n");
  write("/sys/fs/cgroup/pods/one:a/app/cpu.max", "max 100000\n");
  write("/sys/fs/cgroup/pods/other/cpu.max", "100000 100000\n");
  EXPECT_EQ(cores(), std::nullopt);
  write("/sys/fs/cgroup/pods/one:a/app/cpu.max", "800000 100000\n");
  EXPECT_EQ(cores(), 8);
  write("/sys/fs/cgroup/pods/cpu.max", "125000 50000\n");
  EXPECT_EQ(cores(), 3);
  write("/sys/fs/cgroup/pods/one:a/cpu.max", "1000 100000\n");
  EXPECT_EQ(cores(), 1);
}

TEST_F(Quota, OfAContainerIsAtTheTopOfItsMount) {
  write("/proc/self/cgroup", "0::/\n");
  write("/proc/self/mountinfo", "30 22 0:26 / /my\\040cgroups ro - cgroup2 cgroup rw\n");
  write("/my cgroups/cpu.max", "200000 100000\n");
  EXPECT_EQ(cores(), 2);
}

TEST_F(Quota, InVersion1BelongsToTheCpuController) {
  write("/proc/self/cgroup", "5:cpuset:/other\n4:cpu,cpuacct:/docker/abc/job\n0::/\n");
  write("/proc/self/mountinfo",
        "31 30 0:27 / /sys/fs/cgroup/cpuset rw - cgroup cgroup rw,cpuset\n"
        "32 30 0:28 /docker/abc /sys/fs/cgroup/cpu,cpuacct rw master:9 - cgroup cgroup rw,cpu,cpuacct\n"
        "33 30 0:28 /docker/ab /elsewhere rw - cgroup cgroup rw,cpu,cpuacct\n"
        "34 30 0:29 / /sys/fs/cgroup/unified rw - cgroup2 cgroup2 rw\n");
  writeVersion1("/sys/fs/cgroup/cpuset/other", "100000");
  writeVersion1("/elsewhere", "100000");
  writeVersion1("/sys/fs/cgroup/cpu,cpuacct/job", "-1");
  EXPECT_EQ(cores(), std::nullopt);
  writeVersion1("/sys/fs/cgroup/cpu,cpuacct", "600000");
  EXPECT_EQ(cores(), 6);
  writeVersion1("/sys/fs/cgroup/cpu,cpuacct/job", "350000");
  EXPECT_EQ(cores(), 4);
}

TEST_F(Quota, OfMemoryIsTheTightestInEitherVersion) {
  write("/proc/self/cgroup", "4:memory:/job\n0::/pod/app\n");
  write("/proc/self/mountinfo",
        "30 22 0:26 / /unified rw - cgroup2 cgroup2 rw\n"
        "31 22 0:27 / /memory rw - cgroup cgroup rw,memory\n");
  write("/unified/pod/app/memory.max", "max\n");
  EXPECT_EQ(memoryLimit(root_), std::nullopt);
  write("/unified/pod/memory.max", "8589934592\n");
  EXPECT_EQ(memoryLimit(root_), uint64_t{8} << 30);
  write("/memory/job/memory.limit_in_bytes", "1048576\n");
  EXPECT_EQ(memoryLimit(root_), 1 << 20);
}

TEST_F(Quota, IsNoneWithoutFilesThatMakeSense) {
  EXPECT_EQ(cores(), std::nullopt);
  write("/proc/self/cgroup", "\n0:\n0::/\n");
  write("/proc/self/mountinfo", "\n30 22\n30 22 0:26 / /cgroup rw - cgroup2 cgroup2 rw\n");
  write("/cgroup/cpu.max", "100000 0\n");
  EXPECT_EQ(cores(), std::nullopt);
}

TEST(Cores, FollowTheAffinityMask) {
  cpu_set_t all;
  ASSERT_EQ(sched_getaffinity(0, sizeof all, &all), 0);
  cpu_set_t one{};
  CPU_SET(sched_getcpu(), &one);
  ASSERT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
  EXPECT_EQ(usableCores(), 1);
  sched_setaffinity(0, sizeof all, &all);
}

}  // namespace
}  // namespace wavelane::process
