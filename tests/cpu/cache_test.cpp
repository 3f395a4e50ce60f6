#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <thread>

#include "back/cache/code_cache.h"
#include "wavelane/wavelane.h"

namespace wavelane::cpu {
namespace {

namespace fs = std::filesystem;

class Cache : public testing::Test {
 protected:
  void TearDown() override { fs::remove_all(folder_); }

  std::string get(const std::string& key, const CacheLimit& limit = {}) {
    const auto make = [&] {
      ++made_;
      return key + std::string(1000, '.');
    };
    return cached(folder_, key, make, limit).substr(0, key.size());
  }

  std::vector<fs::path> entries() const {
    std::vector<fs::path> paths;
    for (const fs::path& path : fs::directory_iterator(folder_)) {
      if (path.filename().string().starts_with("llvmcache-")) paths.push_back(path);
    }
    return paths;
  }

  const fs::path folder_ = fs::path(testing::TempDir()) / ("wavelane-cache-" + std::to_string(getpid()));
  std::atomic<int> made_ = 0;
};

TEST_F(Cache, MakesEachKeyOnceInAPrivateFolder) {
  for (const char* key : {"a", "b", "a", "b"}) EXPECT_EQ(get(key), key);
  EXPECT_EQ(made_, 2);
  EXPECT_EQ(fs::status(folder_).permissions(), fs::perms::owner_all);
}

TEST_F(Cache, RemakesDamagedEntries) {
  get("key");
  const fs::path entry = entries().at(0);
  for (const uintmax_t size : {0, 10, 500}) {
    fs::resize_file(entry, size);
    EXPECT_EQ(get("key"), "key");
  }
  std::fstream(entry).seekp(65) << 'x';
  EXPECT_EQ(get("key"), "key");
  EXPECT_EQ(get("key"), "key");
  EXPECT_EQ(made_, 5);
}

TEST_F(Cache, DistrustsAFolderThatOthersCanWrite) {
  get("key");
  fs::permissions(folder_, fs::perms::all);
  get("key");
  EXPECT_EQ(made_, 2);
}

TEST_F(Cache, StaysWithinItsSize) {
  for (int i = 0; i < 20; ++i) get(std::to_string(i), {5000, std::chrono::seconds(0)});
  EXPECT_EQ(entries().size(), 4);
}

TEST_F(Cache, PrunesWhatWasUsedLongestAgoAndNothingOfOthers) {
  get("old");
  get("used again");
  std::ofstream(folder_ / "notes.txt") << std::string(9000, '.');
  for (const fs::path& path : fs::directory_iterator(folder_))
    fs::last_write_time(path, fs::file_time_type::clock::now() - std::chrono::hours(1));
  get("used again");
  get("new", {.bytes = 2500});
  EXPECT_EQ(entries().size(), 2);
  get("used again");
  get("new");
  EXPECT_EQ(made_, 3);
  EXPECT_TRUE(fs::exists(folder_ / "notes.txt"));
}

TEST_F(Cache, TellsApartKeysThatShareAFile) {
  get("a");
  const fs::path first = entries().at(0);
  fs::rename(first, folder_ / "kept");
  get("b");
  fs::rename(folder_ / "kept", entries().at(0));
  EXPECT_EQ(get("b"), "b");
}

TEST_F(Cache, ServesConcurrentWriters) {
  std::vector<std::jthread> threads;
  for (int t = 0; t < 4; ++t) {
    threads.emplace_back([&] {
      for (int i = 0; i < 50; ++i) EXPECT_EQ(get(std::to_string(i)), std::to_string(i));
    });
  }
}

TEST_F(Cache, ReusesMachineCodeOnlyForTheSameSource) {
  const auto run = [&](uint32_t factor) {
    const Device device("cpu", {.cacheFolder = folder_});
    const Buffer out(device, 64 * 4);
    const std::string source =
        "RWStructuredBuffer<uint> Out; [numthreads(64, 1, 1)] void main(uint i : SV_GroupIndex) { Out[i] = i * " +
        std::to_string(factor) + "; }";
    Kernel(device, Program::fromSource(source)).bind("Out", out).dispatch({1, 1, 1});
    EXPECT_EQ(out.read<uint32_t>()[63], 63 * factor);
  };
  for (int round = 0; round < 2; ++round) {
    run(3);
    run(5);
    // Each kernel has its description and one object.
    EXPECT_EQ(entries().size(), 4);
  }
}

}  // namespace
}  // namespace wavelane::cpu
