// Checks for a shader of one thread. Report[0] becomes 1 at FINISH; the lines of failed checks follow it.
RWStructuredBuffer<uint> Report;
static uint failures;

void note(bool passed, uint line) { if (!passed) Report[++failures] = line; }

#define EXPECT(condition) note(all(condition), __LINE__)
#define EQUAL(actual, expected) note(all((actual) == (expected)), __LINE__)
#define WITHIN(actual, expected, tolerance) note(all(abs((actual) - (expected)) <= (tolerance)), __LINE__)
#define NEAR(actual, expected) WITHIN(actual, expected, 1e-5 * max(1.0, abs(expected)))
#define BITS(actual, expected) EQUAL(asuint(actual), expected)
#define FINISH Report[0] = 1

// A value that the compiler cannot know, so that the device does the work.
static const bool kRunning = Report[0] == 0;
#define LIVE(value) (kRunning ? (value) : 0)
#define INF LIVE(asfloat(0x7F800000))
#define NAN LIVE(asfloat(0x7FC00000))
