// What the benchmark needs of Wavelane that the command line does not give.
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <fstream>

#include "describe.h"
#include "job/runner.h"

namespace wavelane::bench {
namespace {

constexpr size_t kWarmUpRuns = 5;
constexpr const char* kUsage =
    "usage: bench_ours describe JOB FOLDER | wall JOB RUNS | memory JOB COMPILES | up BYTES RUNS | down BYTES RUNS";

void report(const Device& device, size_t runs, const std::function<void()>& work) {
  std::vector<double> times;
  for (size_t run = 0; run < kWarmUpRuns + runs; ++run) {
    const auto start = std::chrono::steady_clock::now();
    work();
    device.finish();
    const std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - start;
    if (run >= kWarmUpRuns) times.push_back(taken.count());
  }
  std::ranges::sort(times);
  fmt::print("{{\"median_ms\": {}}}\n", times.at(runs / 2));
}

double residentMegabytes() {
  double pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * static_cast<double>(sysconf(_SC_PAGESIZE)) / 1e6;
}

/// Compiles and runs the job over and over, with a hundred runs for each compile.
void watchMemory(const job::Job& job, size_t compiles) {
  const Device device;
  for (size_t done = 1; done <= compiles; ++done) {
    const job::Plan plan(job);
    job::Runner runner(plan, device);
    for (int run = 0; run < 100; ++run) runner.run();
    if (done == 1 || done % std::max<size_t>(1, compiles / 4) == 0) {
      fmt::print("{:.1f} MB after {} compiles and {} runs\n", residentMegabytes(), done, 100 * done);
    }
  }
}

void obey(const std::string& command, const std::string& subject, const std::string& last) {
  if (command == "up" || command == "down") {
    const Device device;
    std::vector<std::byte> heap(std::stoul(subject), std::byte{1});
    const Buffer buffer(device, heap.size());
    return report(device, std::stoul(last),
                  [&] { command == "up" ? buffer.writeBytes(heap) : buffer.readBytes(heap); });
  }
  const job::Job job = job::readJob(subject);
  if (command == "memory") return watchMemory(job, std::stoul(last));
  const job::Plan plan(job);
  if (command == "describe") return fmt::print("{}\n", describe(plan, last));
  if (command != "wall") throw InputError(kUsage);
  const Device device;
  job::Runner runner(plan, device);
  report(device, std::stoul(last), [&] { runner.run(); });
}

}  // namespace
}  // namespace wavelane::bench

int main(int argc, char** argv) try {
  if (argc != 4) throw wavelane::InputError(wavelane::bench::kUsage);
  wavelane::bench::obey(argv[1], argv[2], argv[3]);
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
