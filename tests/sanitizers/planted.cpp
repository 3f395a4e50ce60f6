// Faults that a sanitiser must report, to show that nothing in its set-up hides them.
#include <atomic>
#include <climits>
#include <string_view>
#include <thread>
#include <vector>

#include "back/workers/workers.h"

namespace {

/// Two of the cpu device's workers, which meet without any order between them.
int race() {
  std::atomic<unsigned> arrived = 0;
  int total = 0;
  wavelane::Workers(2).share(2, [&](unsigned) {
    ++total;
    arrived.fetch_add(1, std::memory_order_relaxed);
    while (arrived.load(std::memory_order_relaxed) != 2) std::this_thread::yield();
  });
  return total;
}

}  // namespace

int main(int argc, char** argv) {
  const std::string_view fault = argv[argc - 1];
  if (fault == "race") return race();
  if (fault == "overrun") return *(std::vector<int>(argc).data() + argc);
  return INT_MAX - 1 + argc;
}
