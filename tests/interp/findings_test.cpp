#include <gmock/gmock.h>

#include "interp/cases.h"
#include "interp/checked.h"

namespace wavelane::interp {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

/// The last group to draw a ticket adds up what the others wrote.
#define LAST_GROUP(qualifier, fence)                                                                                   \
  qualifier                                                                                                            \
      " RWStructuredBuffer<uint> Parts; RWStructuredBuffer<uint> Tickets; groupshared uint ticket;"                    \
      "MAIN(4) { Parts[id] = id;" fence                                                                                \
      "; if (lane == 0) InterlockedAdd(Tickets[0], 1, ticket); SYNC;"                                                  \
      "  if (ticket == 5) { for (uint i = 0; i < 6; ++i) Out[lane] += Parts[4 * i + lane]; if (lane == 1) Tickets[0] " \
      "= 0; } }"

const Case kCases[] = {
    // Races
    {"ReadAfterWrite", 1,
     "race error x8: race: thread (0, 0, 0) of group (0, 0, 0) reads 's[1]' while thread (1, 0, 0) of group (0, 0, 0) "
     "writes it",
     "groupshared uint s[8]; MAIN(8) { s[lane] = lane; Out[lane] = s[lane ^ 1]; }"},
    {"WriteAfterRead", 3,
     "race error x24: race: thread (0, 0, 0) of group (0, 0, 0) writes 's[0]' while thread (7, 0, 0) of group (0, 0, "
     "0) reads it",
     "groupshared uint s[8]; MAIN(8) { s[lane] = 1; SYNC; Out[id] = s[7 - lane]; s[lane] = 2; }"},
    {"WriteAfterEveryoneReads", 1,
     "race error x1: race: thread (0, 0, 0) of group (0, 0, 0) writes 's' while thread (7, 0, 0)",
     "groupshared uint s; MAIN(8) { if (lane == 0) s = 1; SYNC; Out[lane] = s; if (lane == 0) s = 2; }"},
    {"WriteAfterManyReads", 1, "race error",
     "groupshared uint s[8]; MAIN(8) { s[lane] = 1; SYNC; uint x = s[7 - lane]; for (uint i = 0; i < 600; ++i) x += "
     "s[lane]; s[lane] = x; }"},
    {"WriteInTheOtherArm", 1, "race error x4",
     "groupshared uint s[4]; MAIN(8) { if (lane < 4) s[lane] = 0; SYNC; if (lane < 4) Out[lane] = s[lane]; else s[lane "
     "- 4] = 1; }"},
    {"TwoWrites", 1, "race error x4: race: thread (1, 0, 0) of group (0, 0, 0) writes 'Out[0]' while thread (0, 0, 0)",
     "MAIN(8) { Out[lane / 2] = lane; }"},
    {"SameValue", 40, "race warning x319", "MAIN(8) { Out[3] = 1; }"},
    {"SameValueInGroupShared", 1, "race warning x7", "groupshared uint s; MAIN(8) { s = 5; SYNC; Out[lane] = s; }"},
    {"BetweenGroups", 32,
     "race error x31: race: thread (0, 0, 0) of group (1, 0, 0) writes 'Out[8]' while thread (7, 0, 0) of group (0, 0, "
     "0) reads it",
     "MAIN(8) { uint x = Out[min(id + 1, 255)]; AllMemoryBarrierWithGroupSync(); Out[id] = x + 1; }"},
    {"InATexture", 1, "race error x1: race: thread (7, 0, 0) of group (0, 0, 0) writes 'Image[0, 2]'",
     "RWTexture2D<float4> Image; MAIN(8) { Image[uint2(lane % 7, 2)] = lane; }"},
    {"InAMember", 1, "race error x1: race: thread (1, 0, 0) of group (0, 0, 0) writes 'Items[2].b.y'",
     "struct Item { uint a; float3 b; }; RWStructuredBuffer<Item> Items; MAIN(2) { Items[2].b.y = lane; }"},
    {"SeparateComponents", 1, "",
     "groupshared uint4 s; RWStructuredBuffer<uint4> Quads; MAIN(4) { s[lane] = lane; Quads[0][lane] = s[lane]; }"},
    {"UnusedMember", 4, "",
     "struct Item { uint a, b; }; RWStructuredBuffer<Item> Items; MAIN(8) { Item next = Items[id + 1]; Items[id].b = "
     "next.a; }"},
    {"GroupSharedBarrierForABuffer", 1, "race error x8",
     "MAIN(8) { Out[lane] = 1; SYNC; Out[lane + 8] = Out[7 - lane]; }"},
    {"DeviceBarrierForGroupShared", 1, "race error x8",
     "groupshared uint s[8]; MAIN(8) { s[lane] = 1; DeviceMemoryBarrierWithGroupSync(); Out[lane] = s[7 - lane]; }"},
    {"FenceWithoutSync", 1, "race error x8",
     "groupshared uint s[8]; MAIN(8) { s[lane] = 1; GroupMemoryBarrier(); Out[lane] = s[7 - lane]; }"},
    {"DeviceBarrier", 4, "",
     "MAIN(8) { Out[id] = 1; DeviceMemoryBarrierWithGroupSync(); Out[id + 64] = Out[id ^ 7]; }"},
    {"FenceThenSync", 4, "", "MAIN(8) { Out[id] = 1; DeviceMemoryBarrier(); SYNC; Out[id + 64] = Out[id ^ 7]; }"},
    {"Atomics", 50, "", "MAIN(8) { InterlockedAdd(Out[lane / 2], 1); }"},
    {"AtomicAndStore", 4, "race error",
     "MAIN(8) { if (id == 0) Out[0] = 0; else if (group != 0) InterlockedAdd(Out[0], 1); }"},
    {"AtomicAndLoad", 1, "race error x8",
     "groupshared uint s; MAIN(8) { if (lane == 0) s = 0; SYNC; InterlockedAdd(s, 1); Out[lane] = s; }"},
    {"CompareExchangeLoop", 5, "", R"(MAIN(8) {
       uint expected = Out[0], found;
       for (;;) { InterlockedCompareExchange(Out[0], expected, expected * 3 + 1, found); if (found == expected) break; expected = found; } })"},
    {"HandOff", 6, "", LAST_GROUP("globallycoherent", "DeviceMemoryBarrierWithGroupSync()")},
    {"HandOffNotCoherent", 6, "race error x20", LAST_GROUP("", "DeviceMemoryBarrierWithGroupSync()")},
    {"HandOffNotFenced", 6, "race error x20", LAST_GROUP("globallycoherent", "SYNC")},
    {"HandOffNotWaitedFor", 6, "race error x15", LAST_GROUP("globallycoherent", "DeviceMemoryBarrier()")},
    {"PolledFlag", 20, "", R"(globallycoherent RWStructuredBuffer<uint> Flags, Data; MAIN(1) {
       if (group > 0) { bool ready = false; while (!ready) { if (Flags[group - 1] != 0) ready = true; } }
       Data[group + 1] = Data[group] + Data[group / 2] + 1; DeviceMemoryBarrier(); Flags[group] = 1; })"},
    {"TicketForEachThread", 8, "", R"(globallycoherent RWStructuredBuffer<uint> Data; MAIN(8) {
       uint ticket; Data[id] = id; DeviceMemoryBarrier(); InterlockedAdd(Out[0], 1, ticket);
       if (ticket == 63) { for (uint i = 0; i < 64; ++i) Out[1] += Data[i]; } })"},
    {"WriteAfterTheTicket", 8, "race error x63", R"(globallycoherent RWStructuredBuffer<uint> Data; MAIN(8) {
       uint ticket; DeviceMemoryBarrier(); InterlockedAdd(Out[0], 1, ticket); Data[id] = id;
       if (ticket == 63) { for (uint i = 0; i < 64; ++i) Out[1] += Data[i]; } })"},
    // The second thread to reach a node of a tree adds up its children.
    {"TreeFromItsLeaves", 16, "", R"(globallycoherent RWStructuredBuffer<uint> Sums; MAIN(4) {
       Sums[64 + id] = id;
       for (uint node = (64 + id) / 2, earlier; node != 0; node /= 2) {
         DeviceMemoryBarrier(); InterlockedAdd(Out[node], 1, earlier);
         if (earlier == 0) return;
         Sums[node] = Sums[2 * node] + Sums[2 * node + 1]; } })"},
    {"ATicketTellsTheGroupNothingOfItsOwnThread", 3, "race error x3", R"(globallycoherent RWStructuredBuffer<uint> Data;
       MAIN(2) { uint ticket = 0;
       if (lane == 0) { Data[group] = 1; DeviceMemoryBarrier(); InterlockedAdd(Out[0], 1, ticket); }
       Out[1 + id] = Data[group] + ticket; })"},
    {"TicketsAfterLongWork", 24, "", R"(globallycoherent RWStructuredBuffer<uint> Data; MAIN(2) {
       uint x = id, ticket;
       for (uint i = 0; i < 9000 - 300 * group; ++i) x = x * 5 + 1;
       Data[id] = x; DeviceMemoryBarrierWithGroupSync(); InterlockedAdd(Out[0], 1, ticket); Out[1 + ticket] = Data[id / 2]; })"},
    {"RaceAfterLongWork", 24, "race error x23", R"(AppendStructuredBuffer<uint> List; MAIN(1) {
       uint x = id;
       for (uint i = 0; i < 9000 - 300 * group; ++i) x = x * 5 + 1;
       Out[0] = x; List.Append(x); })"},
    // These two are long enough for groups to meet on several threads, where TSan watches the checker's own accesses.
    {"UnusedMemberAfterLongWork", 200, "", R"(struct Item { uint a, b; }; RWStructuredBuffer<Item> Items; MAIN(1) {
       uint x = id;
       for (uint i = 0; i < 2000; ++i) x = x * 5 + 1;
       Item other = Items[199 - id]; Items[id].b = x + other.a; })"},
    {"StoresAfterLongWork", 200, "race error x199", R"(MAIN(1) {
       uint x = id;
       for (uint i = 0; i < 2000; ++i) x = x * 5 + 1;
       Out[0] = x; })"},
    {"Allowed", 9, "", "MAIN(8) { Out[0] = id; }  // wavelane: allow(race)"},
    {"AllowedOnTheLineBefore", 1, "", "MAIN(8) {\n// Any thread's id will do. wavelane: allow(race)\nOut[0] = id; }"},
    {"AllowedElsewhere", 1, "race error x7", "MAIN(8) { Out[0] = id;  // wavelane: allow(race)\nOut[1] = id; }"},

    // Bounds
    {"PastABuffer", 1,
     "out-of-bounds note x2: thread (6, 0, 0) of group (0, 0, 0) writes 'Out[256]', outside its 256 elements",
     "MAIN(8) { Out[250 + lane] = 1; }"},
    {"PastATexture", 1,
     "out-of-bounds note x1: thread (0, 0, 0) of group (0, 0, 0) reads 'Image[-1, 3]', outside its 8x8 texels",
     "Texture2D<uint> Image; MAIN(8) { Out[lane] = Image[int2(lane - 1, 3)]; }"},
    {"WritePastGroupShared", 1, "out-of-bounds error x2: thread (6, 0, 0) of group (0, 0, 0) writes 's[3][0]'",
     "groupshared uint s[3][2]; MAIN(8) { s[lane / 2][lane % 2] = 1; }"},
    {"WritePastALocal", 1, "out-of-bounds error x5",
     "MAIN(8) { uint a[3] = {0, 0, 0}; a[lane] = 1; Out[lane] = a[0]; }"},
    {"UsedReadPastGroupShared", 1,
     "out-of-bounds error x1: thread (0, 0, 0) of group (0, 0, 0) writes to 'Out[0]' a value from 's[-1]'",
     "groupshared uint s[8]; MAIN(8) { s[lane] = 1; SYNC; Out[lane] = 2 * s[lane - 1]; }"},
    {"UnusedReadPastGroupShared", 1, "",
     "groupshared uint s[8]; MAIN(8) { s[lane] = 1; SYNC; uint x = s[lane - 1]; Out[lane] = lane > 0 ? x : 0; if "
     "(and(lane > 0, x > 0)) ++Out[lane]; }"},
    {"MisalignedWrite", 1, "out-of-bounds error x1",
     "RWByteAddressBuffer Bytes; MAIN(2) { Bytes.Store(lane * 6, 1); }"},
    {"MisalignedRead", 1, "out-of-bounds error x1",
     "ByteAddressBuffer Bytes; MAIN(2) { Out[lane] = Bytes.Load(lane * 6); }"},
    {"PastAnElement", 1, "out-of-bounds error x1",
     "struct Item { uint a[3]; }; RWStructuredBuffer<Item> Items; MAIN(4) { Items[lane].a[lane] = 1; }"},
    {"WritePastAnInnerArray", 1,
     "out-of-bounds error x2: thread (2, 0, 0) of group (0, 0, 0) writes at index 2, outside a vector, matrix or array "
     "of 2",
     "groupshared uint s[3][2]; MAIN(4) { s[0][lane] = 1; }"},
    {"UsedReadPastAnInnerArray", 1,
     "out-of-bounds error x1: thread (0, 0, 0) of group (0, 0, 0) writes to 'Out[0]' a value read at index -1, outside",
     "MAIN(2) { uint a[2][2] = {1, 2, 3, 4}; Out[lane] = a[1 - lane][lane - 1]; }"},
    {"WritePastAMemberArray", 1, "out-of-bounds error x1: thread (2, 0, 0) of group (0, 0, 0) writes at index 2",
     "struct Item { uint a[2], b; }; RWStructuredBuffer<Item> Items; MAIN(3) { Items[0].a[lane] = 1; }"},
    {"WritePastAVector", 1, "out-of-bounds error x5", "MAIN(8) { uint3 v = 0; v[lane] = 1; Out[lane] = v.x; }"},
    {"AtomicPastAVector", 1, "out-of-bounds error x2", "groupshared uint2 s; MAIN(4) { InterlockedOr(s[lane], 1); }"},
    {"UsedReadPastAVector", 1, "out-of-bounds error x4", "MAIN(8) { Out[lane] = uint4(1, 2, 3, 4)[lane]; }"},
    {"UsedReadPastAMatrixRow", 1, "out-of-bounds error x1",
     "StructuredBuffer<uint2x3> Grids; MAIN(4) { Out[lane] = Grids[0][0][lane]; }"},
    {"UsedReadPastAMatrix", 1, "out-of-bounds error x2",
     "MAIN(4) { uint2x2 m[2] = {1, 2, 3, 4, 5, 6, 7, 8}; Out[lane] = m[0][lane].x; }"},
    {"UnusedReadPastAVector", 1, "",
     "groupshared uint4 s; MAIN(8) { if (lane == 0) s = 1; SYNC; uint x = s[lane]; if (lane < 4) Out[lane] = x; }"},

    // Uninitialised values
    {"UnsetLocal", 1, "uninitialized error x4: thread (4, 0, 0) of group (0, 0, 0) writes to 'Out[4]' a value from 'x'",
     "MAIN(8) { uint x; if (lane < 4) x = 1; Out[lane] = x + 1; }"},
    {"UnsetInALaterTurn", 1, "uninitialized error x1",
     "MAIN(1) { for (uint i = 0; i < 2; ++i) { uint x; if (i == 0) x = 1; Out[i] = x; } }"},
    {"UnsetBranch", 1, "uninitialized error x2: thread (0, 0, 0) of group (0, 0, 0) branches on a value from 's[0]'",
     "groupshared uint s[8]; MAIN(2) { if (s[lane] > 0) Out[lane] = 1; }"},
    {"UnsetIndex", 1,
     "uninitialized error x1: thread (0, 0, 0) of group (0, 0, 0) indexes 'Out' with a value from 'a[1]'",
     "MAIN(1) { uint a[2]; a[lane] = 0; Out[a[1]] = 1; }"},
    {"UnsetInALaterGroup", 2, "uninitialized error x1: thread (0, 0, 0) of group (1, 0, 0)",
     "groupshared uint s; MAIN(1) { if (group == 0) s = 1; Out[id] = s; }"},
    {"UnsetThroughGroupSharedAndWaves", 1, "uninitialized error x8",
     "groupshared uint s[8]; MAIN(8) { uint x; if (lane != 3) x = 1; s[lane] = x; SYNC; Out[lane] = WaveActiveSum(s[7 "
     "- lane]); }"},
    {"UnsetAtomic", 1, "uninitialized error x8",
     "groupshared uint s; MAIN(8) { InterlockedAdd(s, 1); SYNC; Out[lane] = s; }"},
    {"InactiveLane", 1, "uninitialized error x4", "MAIN(8) { if (lane < 4) Out[lane] = WaveReadLaneAt(lane, 6); }"},
    {"LanePastTheWave", 1,
     "uninitialized error x64: thread (0, 0, 0) of group (0, 0, 0) writes to 'Out[0]' a value from lane 63, which is "
     "outside its wave of 32",
     "MAIN(64) { Out[lane] = WaveReadLaneAt(lane, 63); }"},
    {"LaneBeforeTheWave", 1, "uninitialized error x2",
     "MAIN(64) { Out[lane] = WaveReadLaneAt(lane, WaveGetLaneIndex() - 1); }"},
    {"LanePastTheWaveButUnused", 1, "",
     "MAIN(64) { uint i = WaveGetLaneIndex(), x = WaveReadLaneAt(lane, i + 1); Out[lane] = i < 31 ? x : 0; }"},
    {"UnsetButUnused", 1, "",
     "groupshared uint4 s[8]; MAIN(8) { uint4 v; v.y = 1; s[lane] = v * 2; SYNC; Out[lane] = s[7 - lane].y; }"},
    {"UnsetButDropped", 1, "out-of-bounds note x4", "MAIN(8) { uint x; if (lane < 4) x = 1; Out[252 + lane] = x; }"},
    {"SetInBothArms", 1, "", "MAIN(8) { uint x; if (lane & 1) x = 1; else x = 2; Out[lane] = x; }"},
    {"SetByBitFields", 1, "",
     "struct Bits { uint a : 3; uint b : 9; }; MAIN(8) { Bits bits; bits.a = lane; bits.b = 2; Out[lane] = bits.a + "
     "bits.b; }"},

    // The rest
    {"BarrierInABranch", 2,
     "divergent-barrier error x2: only 4 of the 8 threads of group (0, 0, 0) reach this barrier; missing, by "
     "SV_GroupIndex: 1, 5-7",
     "MAIN(8) { if (lane < 5 && lane != 1) SYNC; }"},
    {"BarrierInUnequalLoops", 1, "divergent-barrier error x1", "MAIN(8) { for (uint i = lane; i < 20; i += 8) SYNC; }"},
    {"BarrierInAUniformBranch", 2, "",
     "groupshared uint s; MAIN(8) { if (lane == 0) s = group; SYNC; if (s != 0) SYNC; }"},
    {"Overflow", 33,
     "counter error x8: the counter of 'List' overflows: it is 256 when thread (0, 0, 0) of group (32, 0, 0)",
     "AppendStructuredBuffer<uint> List; MAIN(8) { List.Append(id); }  // wavelane: allow(out-of-bounds)"},
    {"Underflow", 1, "counter error x8: the counter of 'List' underflows",
     "RWStructuredBuffer<uint> List; MAIN(8) { Out[lane] = List.DecrementCounter(); }"},
    {"Endless", 20, "hang error x1: thread (2, 0, 0) of group (7, 0, 0)",
     "MAIN(8) { while (group >= 7 && lane >= 2) {} }"},
    {"WaitsForALaterGroup", 2, "hang error",
     "globallycoherent RWStructuredBuffer<uint> Flags; MAIN(1) { if (group == 0) { while (Flags[0] == 0) {} } else "
     "InterlockedOr(Flags[0], 1); }"},
    {"Assertion", 3, "assert error x5: assertion failed in thread (3, 0, 0) of group (2, 0, 0)",
     "MAIN(8) { assert(id < 19); }"},
};

TEST_P(Findings, AreTheSameOnAnyNumberOfThreads) {
  const Case& test = GetParam();
  Outcome serial = check(test.source, {test.groups, 1});
  for (const unsigned threads : {2, 5}) {
    const Outcome parallel = check(test.source, {test.groups, threads});
    EXPECT_EQ(parallel.text(), serial.text());
    EXPECT_EQ(parallel.out, serial.out);
  }
  EXPECT_EQ(serial.report.findings.size(), *test.finding != 0 ? 1U : 0U) << serial.text();
  EXPECT_THAT(serial.summary(), StartsWith(test.finding));
}

INSTANTIATE_TEST_SUITE_P(, Findings, testing::ValuesIn(kCases), nameCase);

TEST(Report, ARaceShowsBothLinesAndTheFix) {
  const Outcome outcome =
      check("groupshared uint tile[2];\nMAIN(2) {\n  tile[lane] = lane;\n  Out[lane] = tile[1 - lane];\n}");
  ASSERT_EQ(outcome.report.findings.size(), 1U);
  const std::string& text = outcome.report.findings[0].text;
  EXPECT_THAT(
      text,
      testing::ContainsRegex(
          "^a.hlsl:4:[0-9]+: error: race.*\n  Out.lane. = tile.1 - lane.;\n +\\^\n"
          "a.hlsl:3:[0-9]+: note: thread .1, 0, 0. of group .0, 0, 0. writes it here\n  tile.lane. = lane;\n +\\^\n"));
  EXPECT_THAT(text, HasSubstr("call GroupMemoryBarrierWithGroupSync() between"));
}

TEST(Report, AnAtomicOutOfRangeIsAnErrorOnlyIfItsResultIsUsed) {
  const std::string start = "MAIN(8) { uint old; InterlockedAdd(Out[250 + lane], 1, old); ";
  EXPECT_FALSE(check(start + "if (lane < 6) Out[lane] = old; }").report.hasErrors());
  EXPECT_THAT(
      check(start + "Out[lane] = old; }").summary(),
      HasSubstr("out-of-bounds error x2: thread (6, 0, 0) of group (0, 0, 0) writes to 'Out[6]' a value from an "
                "atomic outside 'Out'"));
}

TEST(Report, ZetaHasItsInnerIndicesCheckedToo) {
  const Device device("check");
  const char* source = "pub fn main(out: Vec<[[u32; 2]; 2]>) { let i = spirv_local_index(); out[0][0][i] = 1; }";
  const auto run = [&](uint32_t threads) {
    Kernel(device, Program::fromSource(source, {.groupSize = Size3{threads, 1, 1}}, "a.zeta"))
        .bind("out", Buffer(device, 16))
        .dispatch({1, 1, 1});
    device.finish();
  };
  EXPECT_NO_THROW(run(2));
  EXPECT_THROW(run(3), FindingError);
}

TEST(Report, RunningAgainToExplainARaceLeavesOneRunsResults) {
  const Outcome outcome =
      check("MAIN(8) { Out[id + 1] += id; InterlockedAdd(Out[255], 1); if (lane == 0) Out[0] += 1; }",
            {.groups = 30, .threads = 3});
  EXPECT_TRUE(outcome.report.hasErrors());
  EXPECT_EQ(outcome.out[0], 30U);
  EXPECT_EQ(outcome.out[255], 240U);
  for (uint32_t id = 0; id < 240; ++id) ASSERT_EQ(outcome.out[id + 1], id);
}

TEST(Report, OverlappingWritableViewsAreAliasing) {
  Report report;
  const Device device("check", {.onReport = [&](Report latest) { report = std::move(latest); }});
  Kernel kernel(device, compile("RWStructuredBuffer<uint> Other; MAIN(4) { Out[3 - lane] = 1; Other[lane] = 2; }"));
  const Buffer buffer(device, 32);
  kernel.bind("Out", buffer.range(0, 16)).bind("Other", buffer.range(16, 16)).dispatch({1, 1, 1});
  EXPECT_TRUE(report.findings.empty());
  kernel.bind("Other", buffer.range(12, 16)).dispatch({1, 1, 1});
  ASSERT_EQ(report.findings.size(), 1U);
  EXPECT_EQ(report.findings[0].kind, FindingKind::Aliasing);
}

TEST(Report, AnArrayFullOfOneViewIsOneFinding) {
  Report report;
  const Device device("check", {.onReport = [&](Report latest) { report = std::move(latest); }});
  Kernel kernel(device, compile("RWStructuredBuffer<uint> Many[5000]; MAIN(1) { InterlockedAdd(Many[group][0], 1); }"));
  const Buffer buffer(device, 4);
  for (int i = 0; i < 5000; ++i) kernel.bind("Many[" + std::to_string(i) + "]", buffer);
  kernel.dispatch({1, 1, 1});
  EXPECT_TRUE(report.findings.empty());
  kernel.dispatch({5000, 1, 1});
  ASSERT_EQ(report.findings.size(), 1U);
  EXPECT_THAT(report.findings[0].message, HasSubstr("'Many[0]' and 'Many[1]' overlap"));
}

TEST(Debugging, WatchListsWhoReadAndWrote) {
  const char* source =
      "RWTexture2D<float> Image; groupshared int s[2][2];\nMAIN(4) {\nImage[uint2(id, 4)] = id + 0.5;\ns[lane / "
      "2][lane % 2] = -int(id); SYNC;\nOut[id] = s[1][0];\n}";
  EXPECT_EQ(check(source, {2, 2, {.watch = {"Image[6, 4]"}}}).report.printed,
            "a.hlsl:3: thread (2, 0, 0) of group (1, 0, 0) writes Image[6, 4] = 6.5\n");
  EXPECT_THAT(check(source, {1, 2, {.watch = {"s[1][0]"}}}).report.printed,
              StartsWith("a.hlsl:4: thread (2, 0, 0) of group (0, 0, 0) writes s[1][0] = -2\na.hlsl:5: thread (0, 0, "
                         "0) of group (0, 0, 0) reads s[1][0] = -2\n"));
  EXPECT_EQ(check(source, {1, 2, {.watch = {"Imag[0, 4]"}}}).report.printed,
            "no thread of 'main' touches 'Imag[0, 4]'\n");
  EXPECT_THROW(check(source, {1, 2, {.watch = {"s[1"}}}), InputError);
}

TEST(Debugging, TraceListsOneThreadsLinesAndValues) {
  const Outcome outcome = check("MAIN(4) {\n  float2 v = float2(id, 0.5);\n  if (id > 5)\n    Out[id] = v.x * 2;\n}",
                                {3, 2, {.trace = Size3{6, 0, 0}}});
  EXPECT_THAT(outcome.report.printed,
              testing::EndsWith("a.hlsl:2: float2 v = float2(id, 0.5);\n    writes v = (6, 0.5)\n"
                                "a.hlsl:3: if (id > 5)\n    the condition is true\n"
                                "a.hlsl:4: Out[id] = v.x * 2;\n    writes Out[6] = 12\n"));
}

TEST(Debugging, TraceSaysWhereALoopGoes) {
  const Outcome outcome = check("MAIN(4) { for (uint i = 0; i < id; ++i) {} }", {1, 1, {.trace = Size3{1, 0, 0}}});
  EXPECT_THAT(outcome.report.printed,
              testing::EndsWith("i = 0\n    the loop goes on\n    writes i = 1\n    the loop ends\n"));
}

TEST(Debugging, TheFirstNanIsTheFirstThatMatters) {
  const char* source =
      "MAIN(4) {\nfloat x = id, ratio = x / x;\nfloat safe = x > 0 ? ratio : 1;\nfloat root = sqrt(5 - x);\nOut[id] = "
      "asuint(safe + root * 2);\n}";
  EXPECT_EQ(check(source, {3}).summary(), "");
  const Outcome outcome = check(source, {3, 2, {.firstNan = true}});
  ASSERT_EQ(outcome.report.findings.size(), 1U);
  EXPECT_EQ(outcome.report.findings[0].line, 4U);
  EXPECT_THAT(outcome.text(), HasSubstr("thread (2, 0, 0) of group (1, 0, 0) writes to 'Out[6]'"));
}

TEST(Compiler, WarnsOnlyOfBarriersThatProvablyDiverge) {
  const auto warnings = [](const std::string& body) {
    const Program program = compile("uint n; void wait(uint who) { if (who % 2 == 0) SYNC; } MAIN(8) {" + body + "}");
    program.reflect();
    return program.warnings().size();
  };
  for (const char* body : {"if (lane < 3) SYNC;", "if (id >= 5) return; SYNC;", "wait(lane);",
                           "for (uint i = 0; i < n; ++i) { if (lane == 2) continue; SYNC; }"}) {
    EXPECT_EQ(warnings(body), 1U) << body;
  }
  for (const char* body : {"if (lane < 8) SYNC;", "if (id >= n) return; SYNC;", "wait(group);",
                           "if (lane < 3) Out[lane] = 1; SYNC;", "if (lane < 3) GroupMemoryBarrier();"}) {
    EXPECT_EQ(warnings(body), 0U) << body;
  }
}

}  // namespace
}  // namespace wavelane::interp
