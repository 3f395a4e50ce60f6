#include "back/workers/workers.h"

#include <gmock/gmock.h>

#include <atomic>
#include <cfenv>
#include <csignal>
#include <latch>
#include <thread>
#include <vector>

namespace wavelane {
namespace {

using testing::Each;

TEST(Workers, MakeEachCallOnce) {
  Workers workers(3);
  for (unsigned round = 0; round < 2000; ++round) {
    std::vector<int> made(1 + round % 7);
    workers.share(made.size(), [&](unsigned call) { ++made[call]; });
    ASSERT_THAT(made, Each(1));
  }
}

TEST(Workers, AllWakeForCallsThatWaitForEachOther) {
  Workers workers(9);
  ASSERT_EQ(workers.startThreads(20), 9);
  for (int round = 0; round < 3; ++round) {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    std::latch everyone(9);
    workers.share(9, [&](unsigned) { everyone.arrive_and_wait(); });
  }
}

TEST(Workers, PassOnAFailureOnceAllHaveEnded) {
  Workers workers(4);
  std::atomic<int> ended = 0;
  const auto work = [&](unsigned call) {
    if (call == 2) throw std::range_error("two");
    ++ended;
  };
  EXPECT_THROW(workers.share(4, work), std::range_error);
  EXPECT_EQ(ended, 3);
  EXPECT_NO_THROW(workers.share(2, work));
}

TEST(Workers, TakeNeitherTheHostsSignalsNorItsRounding) {
  std::latch both(2);
  sigset_t blocked;
  int rounding = FE_UPWARD;
  std::fesetround(FE_UPWARD);
  Workers(2).share(2, [&](unsigned call) {
    both.arrive_and_wait();
    if (call == 0) return;
    pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
    rounding = std::fegetround();
  });
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(rounding, FE_TONEAREST);
  EXPECT_TRUE(sigismember(&blocked, SIGTERM));
  EXPECT_FALSE(sigismember(&blocked, SIGSEGV));
}

}  // namespace
}  // namespace wavelane
