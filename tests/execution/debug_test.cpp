#include <gmock/gmock.h>

#include "execution/devices.h"

namespace wavelane::execution {
namespace {

class Debug : public OnEachDevice {
 protected:
  static Report run(const std::string& body, Size3 groups) {
    Report report;
    DeviceOptions options = GetParam().options();
    options.onReport = [&](Report later) { report.append(std::move(later)); };
    const Device device = GetParam().open(options);
    Kernel kernel(device, Program::fromSource("[numthreads(2, 1, 1)] void main(uint3 id : SV_DispatchThreadID) {\n" +
                                              body + "}"));
    kernel.dispatch(groups);
    device.finish();
    return report;
  }
};

TEST_P(Debug, PrintfComesInThreadOrder) {
  const Report report =
      run(R"(printf("%u,%u:", id.x, id.y); for (uint i = 0; i < id.x; ++i) printf(" %d", -int(i)); printf("\n");)",
          {2, 2, 1});
  EXPECT_EQ(report.printed, "0,0:\n1,0: 0\n2,0: 0 -1\n3,0: 0 -1 -2\n0,1:\n1,1: 0\n2,1: 0 -1\n3,1: 0 -1 -2\n");
}

TEST_P(Debug, PrintfFormatsAsCDoes) {
  const Report report = run(
      R"(if (id.x == 1) printf("%5.2f|%-3d|%04x|%llu|%g|%d|100%%", id.x * 0.125f, id.x, id.x * 171, uint64_t(id.x) << 40, double(id.x) / 4, id.x > 0);)",
      {1, 1, 1});
  EXPECT_EQ(report.printed, " 0.12|1  |00ab|1099511627776|0.25|1|100%");
}

TEST_P(Debug, AFailedAssertionNamesItsFirstThread) {
  const Report report = run("assert(id.x < 9);\nassert(id.x % 4 != 3);", {4, 1, 1});
  ASSERT_EQ(report.findings.size(), 1U);
  EXPECT_EQ(report.findings[0].kind, FindingKind::Assert);
  EXPECT_EQ(report.findings[0].line, 3U);
  EXPECT_EQ(report.findings[0].count, 2U);
  EXPECT_THAT(report.findings[0].message, testing::HasSubstr("thread (1, 0, 0) of group (1, 0, 0)"));
}

INSTANTIATE_TEST_SUITE_P(, Debug, testing::ValuesIn(kTargets), nameOfTarget);

}  // namespace
}  // namespace wavelane::execution
