// Races that need more than barriers to judge, and what their findings say.
#include <gmock/gmock.h>

#include "interp/cases.h"
#include "interp/checked.h"

namespace wavelane::interp {
namespace {

using testing::HasSubstr;
using testing::Not;

/// Starts a kernel of N threads, in which s[lane] has been set.
#define FILLED(N) "groupshared uint s[" #N "]; MAIN(" #N ") { s[lane] = lane + 1; SYNC; "

const Case kWaves[] = {
    {"WriteAfterAQuadRead", 2, "", FILLED(8) "uint v = s[lane]; v += QuadReadAcrossX(v); if (lane == 0) s[1] = v; }"},
    {"WriteAfterAnotherQuadsRead", 1, "race error x1",
     FILLED(16) "uint v = s[lane]; v += QuadReadAcrossX(v); if (lane == 0) s[9] = v; }"},
    {"LanePastItsQuad", 2, "out-of-bounds error x8", "MAIN(8) { Out[id] = QuadReadLaneAt(lane, 3 + group); }"},
    {"WriteInEachQuad", 2, "", FILLED(64) "s[lane ^ 1] = QuadReadAcrossX(s[lane]); }"},
    {"ArmThatIsUsedLater", 1, "race error x1",
     FILLED(8) "uint v = s[lane]; uint u = WaveActiveSum(lane == 0 ? v : 1); if (lane == 0) s[1] = u; Out[id] = v; }"},
    {"ArmWithNoOtherUse", 1, "",
     FILLED(8) "uint v = s[lane]; uint u = WaveActiveSum(lane < 5 ? v : 1); if (lane == 0) s[1] = u; }"},
    {"WriteAfterAWaveSum", 2, "", FILLED(64) "uint v = WaveActiveSum(s[lane ^ 31]); s[lane] = v; }"},
    {"WriteAfterABallotInABranch", 1, "",
     FILLED(64) "if (lane % 32 != 0) s[lane] += WaveReadLaneAt(s[lane - 1], 1); }"},
    {"WriteAfterTheWaveReadsOneElement", 1, "",
     FILLED(64) "uint v = WaveActiveMax(s[lane & 32] + lane); if (lane % 32 == 5) s[lane & 32] = v; }"},
    {"BufferWriteAfterAWaveRead", 3, "", "MAIN(64) { Out[id ^ 1] = WavePrefixSum(Out[id] + 1); }"},
    {"WriteAfterAnotherWavesRead", 1, "race error x64", FILLED(64) "s[lane] = WaveActiveSum(s[lane ^ 32]); }"},
    {"WriteAfterEveryWaveReads", 1, "race error x1",
     FILLED(64) "uint v = WaveActiveMax(s[0] + lane); if (lane == 5) s[0] = v; }"},
    {"WaveOperationOnSomethingElse", 1, "race error x8",
     FILLED(8) "uint v = s[lane ^ 1]; s[lane] = WaveActiveSum(lane); Out[lane] = v; }"},
    {"WaveOperationWithoutTheWriter", 1, "race error x1",
     FILLED(8) "if (lane > 0) Out[lane] = WaveActiveSum(s[lane]); if (lane == 0) s[1] = 0; }"},
    {"WaveOperationAfterTheWrite", 1, "race error x8",
     FILLED(8) "uint v = s[lane ^ 1]; s[lane] = WaveActiveSum(9); Out[lane] = WaveActiveSum(v); }"},
    {"AWaveOperationIsNoFence", 1, "race error x8",
     FILLED(8) "s[lane] = 9; uint v = WaveActiveSum(lane); Out[lane] = s[lane ^ 1] + v; }"},
    {"FenceThenWaveOperation", 1, "",
     FILLED(8) "s[lane] = 9; GroupMemoryBarrier(); uint v = WaveActiveSum(lane); Out[lane] = s[lane ^ 1] + v; }"},
    {"InPlaceThroughGroupShared", 4, "",
     "groupshared uint s[64]; MAIN(64) { s[lane] = Out[id] + lane; SYNC; Out[id ^ 63] = s[lane ^ 1]; }"},
    {"InPlaceThroughALocal", 1, "race error x64", "MAIN(64) { uint x = Out[id] + 1; SYNC; Out[id ^ 63] = x; }"},
};

const Case kHandOffs[] = {
    {"CounterTicket", 4, "", R"(globallycoherent RWStructuredBuffer<uint> Parts, Tickets; MAIN(1) {
       Parts[id] = id; DeviceMemoryBarrier();
       if (Tickets.IncrementCounter() == 3) Out[0] = Parts[0] + Parts[1] + Parts[2]; })"},
    {"CounterTicketNotFenced", 4, "race error x1",
     R"(globallycoherent RWStructuredBuffer<uint> Parts, Tickets; MAIN(1) {
       Parts[id] = id;
       if (Tickets.IncrementCounter() == 3) Out[0] = Parts[0]; })"},
    {"AnotherThreadsFence", 2, "race error x1", R"(globallycoherent RWStructuredBuffer<uint> Parts; MAIN(2) {
       uint ticket; Parts[id] = id;
       if (lane == 0) DeviceMemoryBarrier();
       if (lane == 1) { InterlockedAdd(Out[0], 1, ticket); if (ticket == 1) Out[1] = Parts[1]; } })"},
    {"TicketForEachWave", 3, "", R"(globallycoherent RWStructuredBuffer<uint> Parts; MAIN(64) {
       uint ticket = 0; Parts[id] = id; DeviceMemoryBarrier();
       if (WaveIsFirstLane()) InterlockedAdd(Out[0], 1, ticket);
       if (ticket == 5) { for (uint i = 0; i < 192; ++i) Out[1] += Parts[i]; } })"},
    {"ProducerReadsItsDataAgain", 4, "", R"(globallycoherent RWStructuredBuffer<uint> Parts; MAIN(1) {
       uint ticket; Parts[id] = id; DeviceMemoryBarrier(); InterlockedAdd(Out[0], 1, ticket);
       Out[1 + id] = Parts[id] + (ticket == 3 ? Parts[0] : 0); })"},
    {"ProducerOverwritesWhatIsBeingRead", 1, "race error x1", R"(groupshared uint flag, data; MAIN(64) {
       if (lane == 0) flag = 0;
       SYNC;
       uint seen;
       if (lane == 0) { data = 1; GroupMemoryBarrier(); InterlockedExchange(flag, 1, seen); }
       if (lane == 32) { do InterlockedOr(flag, 0, seen); while (seen == 0); Out[0] = data; }
       if (lane == 0) data = 2; })"},
    {"GroupSharedLockOnABuffer", 1, "", R"(groupshared uint lock; MAIN(128) {
       if (lane == 0) lock = 0;
       SYNC;
       if (lane % 32 != 0) return;
       uint old;
       do InterlockedCompareExchange(lock, 0, 1, old); while (old != 0);
       Out[0] += 1; DeviceMemoryBarrier(); InterlockedExchange(lock, 0, old); })"},
    {"LastThreadResetsTheTickets", 1, "",
     "MAIN(64) { uint t; InterlockedAdd(Out[0], 1, t); if (t == 63) Out[0] = 0; }"},
    {"FirstThreadResetsTheTickets", 1, "race error x1",
     "MAIN(64) { uint t; InterlockedAdd(Out[0], 1, t); if (t == 0) Out[0] = 0; }"},
    {"HighestIdResetsTheTickets", 4, "race error x1",
     "MAIN(1) { uint t; InterlockedAdd(Out[0], 1, t); Out[1 + t] = 1; if (id == 3) Out[0] = 0; }"},
    {"AtomicLoadAndLoad", 4, "", "MAIN(8) { uint v; InterlockedOr(Out[255], 0, v); Out[id] = v + Out[255]; }"},
    {"AtomicLoadThroughAFunction", 4, "",
     "uint add(uint x) { uint v; InterlockedAdd(Out[255], x, v); return v; } MAIN(8) { Out[id] = add(0) + Out[255]; }"},
    {"AtomicLoadAndStore", 2, "race error x1",
     "MAIN(1) { uint v; if (id == 0) Out[255] = 1; else { InterlockedAdd(Out[255], 0, v); Out[0] = v; } }"},
};

#define PARTICLES "struct P { uint at, sum; }; RWStructuredBuffer<P> All; "

/// Starts a kernel that has copied a neighbour's vector, whose last component the neighbour writes.
#define COPIED "RWStructuredBuffer<uint4> V; MAIN(8) { uint4 v = V[id ^ 1]; V[id].w = id + 1; "
#define ARRAYS \
  "struct P { uint a[4]; }; RWStructuredBuffer<P> All; MAIN(8) { P p = All[id ^ 1]; All[id].a[0] = id + 1; "

const Case kIdioms[] = {
    {"LoopShortOfAComponent", 1, "", COPIED "for (int k = 0; k < 3; k++) Out[id] += v[k]; }"},
    {"LoopUpToAComponent", 1, "race error", COPIED "for (int k = 0; k <= 3; k++) Out[id] += v[k]; }"},
    {"LoopThatStepsFirst", 1, "race error", COPIED "for (int k = 0; k < 3;) { ++k; Out[id] += v[k]; } }"},
    {"LoopThatSkips", 1, "race error", COPIED "for (int k = 0; k < 3; k++) { if (k == 2) k++; Out[id] += v[k]; } }"},
    {"CounterAfterItsLoop", 1, "race error", COPIED "int k; for (k = 0; k < 3; k++) Out[id] += 1; Out[id] = v[k]; }"},
    {"RemainderShortOfAComponent", 1, "", COPIED "Out[id] = v[id % 3]; }"},
    {"RemainderUpToAComponent", 1, "race error", COPIED "Out[id] = v[1 + id % 3]; }"},
    {"IndexPastAnElement", 1, "", ARRAYS "Out[id] = p.a[1 + id % 3]; }"},
    {"IndexOfAnElement", 1, "race error", ARRAYS "Out[id] = p.a[id % 3]; }"},
    {"UnusedComponent", 4, "",
     "RWStructuredBuffer<uint4> V; MAIN(8) { uint4 next = V[id + 1]; V[id].w = next.x + next.y + 1; }"},
    {"UnusedComponentInGroupShared", 1, "",
     "groupshared uint2 s[8]; uint first(uint2 v) { return v.x; } MAIN(8) { s[lane] = 1; SYNC; s[lane].y = "
     "first(s[7 - lane]) + 1; }"},
    {"UsedComponent", 4, "race error",
     "RWStructuredBuffer<uint4> V; MAIN(8) { uint4 next = V[id + 1]; V[id].w = next.x + next.w + 1; }"},
    {"WriteBackOfAMember", 4, "race warning",
     PARTICLES "MAIN(8) { P me = All[id]; for (uint i = 0; i < 32; ++i) me.sum += All[i].at + 1; All[id] = me; }"},
    {"WriteBackOfComponents", 4, "race warning",
     "RWStructuredBuffer<uint4> V; MAIN(8) { uint4 me = V[id]; uint4 next = V[id + 1]; me.w = next.x + 1; V[id] = me; "
     "}"},
    {"WriteBackOfChannels", 1, "race warning", R"(RWTexture2D<float4> T; MAIN(7) {
       float4 me = T[uint2(id, 0)]; me.a = T[uint2(id + 1, 0)].r + 1; T[uint2(id, 0)] = me; })"},
    {"WriteBackThatChangesOnce", 4, "race error",
     PARTICLES "MAIN(8) { P me = All[id]; me.sum = All[id + 1].at; if (id == 20) me.at = 1; All[id] = me; }"},
    {"WriteBackOverAnotherWrite", 1, "race error x1",
     PARTICLES "MAIN(2) { if (lane == 0) { P me = All[0]; me.sum = 1; All[0] = me; } else All[0].at = 7; }"},
    {"UnchangedByChance", 4, "race error", "MAIN(8) { Out[id] += Out[id + 1]; }"},
    {"ShiftOfEqualValues", 1, "race error", "MAIN(8) { Out[64 + id] = Out[id]; Out[id] = Out[id + 1]; }"},
    {"TestBeforeAnAtomic", 4, "race warning", "MAIN(8) { if (id > Out[0]) InterlockedMax(Out[0], id); }"},
    {"ReturnBeforeAnAtomic", 4, "race warning",
     "MAIN(8) { if ((Out[0] >> id & 1) != 0) return; InterlockedOr(Out[0], 1 << id); }"},
    {"TestBeforeAnAtomicThatDecides", 4, "race warning", R"(MAIN(8) {
       uint old;
       if (Out[id / 2] == 0) { InterlockedCompareExchange(Out[id / 2], 0, 1, old); if (old == 0) Out[64 + id] = 1; } })"},
    {"TestBeforeAGroupSharedAtomic", 1, "race warning",
     "groupshared uint s; MAIN(8) { if (lane == 0) s = 0; SYNC; if (id > s) InterlockedMax(s, id); SYNC; Out[id] = s; "
     "}"},
    {"TestBeforeAnAtomicInAFunction", 4, "race warning",
     "void raise(uint i, uint x) { InterlockedMax(Out[i], x); } MAIN(8) { if (id > Out[id % 3]) raise(id % 3, id); }"},
    {"TestBeforeAConstantStore", 4, "race warning", "MAIN(1) { if (Out[id / 2] == 0) Out[id / 2] = 1; }"},
    {"TestBeforeAStoreOfAnId", 4, "race error", "MAIN(1) { if (Out[id / 2] == 0) Out[id / 2] = id + 1; }"},
    {"TestBeforeALostUpdate", 1, "race error",
     "MAIN(8) { uint old, v = Out[0]; if (v < 1000) InterlockedExchange(Out[0], v + 1, old); }"},
    {"TestBeforeAnExchangeOfAnId", 2, "race error",
     "MAIN(8) { uint old; if (Out[0] == 0) InterlockedExchange(Out[0], id + 1, old); }"},
    {"TestBeforeAnExchangeOfAConstant", 2, "race warning",
     "MAIN(8) { uint old; if (Out[0] == 0) InterlockedExchange(Out[0], 1, old); }"},
    {"TestOfOtherBits", 1, "race error", "MAIN(8) { if (Out[0] == 0) InterlockedOr(Out[0], 1u << id); }"},
    {"TestOfTheSameBits", 2, "race warning",
     "MAIN(8) { uint bit = 1u << id; if ((Out[0] & bit) == 0) InterlockedOr(Out[0], bit); }"},
    {"TestAgainstAnotherValue", 1, "race error", "MAIN(8) { if (id > 0 && Out[0] < 3) InterlockedMax(Out[0], id); }"},
    {"TestOfFloatBits", 2, "race warning",
     "MAIN(8) { float x = id; if (x > asfloat(Out[0])) InterlockedMax(Out[0], asuint(x)); }"},
    {"TestThatFeedsTheAtomic", 1, "race error",
     "MAIN(8) { uint v = Out[0]; if (v < 5) InterlockedMax(Out[0], v + 1); }"},
    {"TestsBeforeDifferentConstants", 1, "race error",
     "MAIN(8) { if (id == 0 && Out[0] == 0) Out[0] = 1; if (id == 5 && Out[0] == 0) Out[0] = 2; }"},
    {"TestBesideAnotherKindOfAtomic", 1, "race error",
     "MAIN(8) { if (id == 0) InterlockedMin(Out[0], 0); if (id == 5 && id > Out[0]) InterlockedMax(Out[0], id); }"},
    {"TestOfAnotherElement", 4, "race error", "MAIN(1) { if (Out[id] == 0) InterlockedMax(Out[id + 1], 1); }"},
    {"TestBeforeAnAddition", 4, "race error", "MAIN(8) { if (Out[0] < 20) InterlockedAdd(Out[0], 1); }"},
    {"TestThatDecidesMore", 4, "race error",
     "MAIN(8) { if (id > Out[0]) { InterlockedMax(Out[0], id); Out[1 + id] = 1; } }"},
    {"TestAfterAnAtomic", 4, "race error",
     "MAIN(8) { InterlockedMax(Out[0], id); if (id == Out[0]) Out[1 + id] = 1; }"},
    {"EveryThreadSetsAndReads", 1, "race warning x7", "groupshared uint s; MAIN(8) { s = group + 3; Out[lane] = s; }"},
    {"EveryThreadClearsAndAdds", 1, "race error",
     "groupshared uint s; MAIN(8) { if (lane == 0) s = 0; InterlockedAdd(s, 1); }"},
};

INSTANTIATE_TEST_SUITE_P(Waves, Findings, testing::ValuesIn(kWaves), nameCase);
INSTANTIATE_TEST_SUITE_P(HandOffs, Findings, testing::ValuesIn(kHandOffs), nameCase);
INSTANTIATE_TEST_SUITE_P(Idioms, Findings, testing::ValuesIn(kIdioms), nameCase);

/// The last line of the only finding.
std::string adviceFor(const std::string& source, uint32_t groups = 1) {
  const Outcome outcome = check(source, {groups});
  EXPECT_EQ(outcome.report.findings.size(), 1U) << outcome.text();
  const std::string text = outcome.text();
  return text.substr(std::min(text.rfind("note: "), text.size()));
}

TEST(Advice, IsNoBarrierWhereOtherGroupsRaceToo) {
  const std::string advice = adviceFor("MAIN(8) { uint n = Out[(id + 1) % 32];\nOut[id] = n + 1; }", 4);
  EXPECT_THAT(advice, HasSubstr("no barrier orders different groups"));
  EXPECT_THAT(advice, Not(HasSubstr("WithGroupSync")));
}

TEST(Advice, OfALaterDispatchIsKeptIfItDiffers) {
  const char* source = "MAIN(8) { uint n = Out[(id + 1) % 32];\nOut[id] = n + 1; }";
  Report report = check(source, {1}).report;
  report.append(check(source, {1}).report);
  ASSERT_EQ(report.findings.size(), 1U);
  EXPECT_EQ(report.findings[0].count, 14U);
  report.append(check(source, {2}).report);
  ASSERT_EQ(report.findings.size(), 2U);
  EXPECT_THAT(report.findings[1].text, HasSubstr("no barrier orders different groups"));
}

TEST(Advice, SaysWhereTheBarrierGoes) {
  EXPECT_THAT(adviceFor("MAIN(8) { uint n = Out[id ^ 1];\nOut[id] = n + 1; }", 4),
              HasSubstr("call DeviceMemoryBarrierWithGroupSync() between the two accesses;"));
  EXPECT_THAT(adviceFor(FILLED(8) "\ns[lane] += s[lane ^ 1]; }"), HasSubstr("read into a local variable, call Group"));
  const std::string advice =
      adviceFor(FILLED(8) "for (uint n = 4; n > 2; --n) if (lane == 4 - n) s[lane + 1] = s[lane]; }");
  EXPECT_THAT(advice, HasSubstr("at the end of the loop's body; every thread must reach the barrier"));
}

TEST(Advice, IsCoherenceWhereOnlyThatIsMissing) {
  const std::string advice = adviceFor(R"(RWStructuredBuffer<uint> Parts; MAIN(1) {
      uint ticket; Parts[id] = id; DeviceMemoryBarrier(); InterlockedAdd(Out[0], 1, ticket);
      if (ticket == 1) Out[1] = Parts[0]; })",
                                       2);
  EXPECT_THAT(advice, HasSubstr("only if 'Parts' is declared globallycoherent"));
}

TEST(Advice, NamesZetasBarrier) {
  Report report;
  const Device device("check", {.onReport = [&](Report latest) { report = std::move(latest); }});
  const char* source = "pub fn main(out: Vec<u32>) { let i = spirv_local_index(); out[i] = out[i ^ 1] + 1; }";
  Kernel(device, Program::fromSource(source, {.groupSize = Size3{2, 1, 1}}, "a.zeta"))
      .bind("out", Buffer(device, 8))
      .dispatch({1, 1, 1});
  ASSERT_EQ(report.findings.size(), 1U);
  EXPECT_THAT(report.findings[0].text, testing::EndsWith("call barrier(), and then write\n"));
}

/// Runs `main` with one buffer as both `Out` and `Other`.
Outcome checkAliased(const std::string& source, uint32_t groups, size_t words) {
  Outcome outcome;
  const Device device("check", {.threads = 3, .onReport = [&](Report report) { outcome.report = std::move(report); }});
  const Buffer buffer(device, 4 * words);
  Kernel(device, compile("RWStructuredBuffer<uint> Other; " + source))
      .bind("Out", buffer)
      .bind("Other", buffer)
      .dispatch({groups, 1, 1});
  outcome.out = buffer.read<uint32_t>();
  return outcome;
}

TEST(OtherSide, IsNamedThoughViewsOverlap) {
  const Outcome outcome = checkAliased(
      "groupshared uint s[2]; MAIN(2) { s[lane] = 1; Out[id] += s[lane ^ 1]; Other[id] += 2; Out[id] *= 5; }", 3, 6);
  EXPECT_THAT(outcome.summary(), HasSubstr("reads 's[1]' while thread (1, 0, 0) of group (0, 0, 0) writes it"));
  EXPECT_THAT(outcome.out, testing::Each(15U));
}

TEST(OtherSide, MayUseAnotherView) {
  const Outcome outcome = checkAliased("MAIN(2) { if (lane == 0) Out[0] = 1; else Out[1] = Other[0]; }", 1, 2);
  EXPECT_THAT(outcome.summary(), HasSubstr("reads 'Other[0]' while thread (0, 0, 0) of group (0, 0, 0) writes it"));
}

TEST(Suspects, ManyHarmlessOnesHideNoHarmfulOne) {
  const Outcome outcome = checkAliased("MAIN(256) { Out[id / 2] = id == 99999 ? 2 : 1; }", 400, 51200);
  EXPECT_THAT(outcome.summary(), HasSubstr("race error"));
  EXPECT_THAT(outcome.summary(), HasSubstr("writes 'Out[49999]'"));
}

TEST(Suspects, ThoseLeftOutAreStillCounted) {
  EXPECT_THAT(checkAliased("MAIN(256) { Out[id / 2] = id + 1; }", 400, 51200).summary(),
              testing::StartsWith("race error x51200: race: thread (1, 0, 0) of group (0, 0, 0) writes 'Out[0]'"));
}

}  // namespace
}  // namespace wavelane::interp
