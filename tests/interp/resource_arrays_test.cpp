#include <gmock/gmock.h>

#include "interp/cases.h"
#include "interp/checked.h"

namespace wavelane::interp {
namespace {

#define BUFFERS "StructuredBuffer<uint> Many[2]; "
#define PICTURES "Texture2D<float> Pictures[2]; SamplerState Samplers[2]; "

const Case kCases[] = {
    {"Unmarked", 2,
     "nonuniform-index error x4: thread (0, 0, 0) of group (0, 0, 0) uses 'Many[0]' while thread (1, 0, 0) of group "
     "(0, 0, 0) uses 'Many[1]' in the same wave",
     BUFFERS "MAIN(64) { Out[id] = Many[lane % 2][0]; }"},
    {"Marked", 2, "", BUFFERS "MAIN(64) { Out[id] = Many[NonUniformResourceIndex(lane % 2)][0]; }"},
    {"MarkedInACaller", 1, "",
     BUFFERS "uint first(StructuredBuffer<uint> b) { return b[0]; }"
             "MAIN(8) { uint i = NonUniformResourceIndex(lane % 2); Out[id] = first(Many[i]); }"},
    {"MarkedElsewhere", 1, "nonuniform-index error x1",
     BUFFERS "MAIN(8) { uint i = lane % 2; Out[id] = Many[NonUniformResourceIndex(i)][0] + Many[i][1]; }"},
    {"UniformInEachWave", 2, "", BUFFERS "MAIN(64) { Out[id] = Many[lane / 32][0]; }"},
    {"UniformAmongTheActiveLanes", 1, "",
     BUFFERS
     "MAIN(8) { for (uint i = lane % 2;;) { if (i == WaveReadLaneFirst(i)) { Out[id] = Many[i][0]; break; } } }"},
    {"UnmarkedTexture", 1, "nonuniform-index error x1",
     PICTURES "MAIN(8) { Out[id] = Pictures[lane % 2][uint2(0, 0)]; }"},
    {"UnmarkedSampler", 1, "nonuniform-index error x1: thread (0, 0, 0) of group (0, 0, 0) uses 'Samplers[0]'",
     PICTURES "MAIN(8) { Out[id] = Pictures[0].SampleLevel(Samplers[lane % 2], 0, 0); }"},
    {"AllowedUnmarked", 1, "",
     BUFFERS "MAIN(8) { Out[id] = Many[lane % 2][0]; }  // wavelane: allow(nonuniform-index)"},
    {"PastBuffers", 3,
     "out-of-bounds error x1: thread (0, 0, 0) of group (2, 0, 0) uses 'Many[2]', outside its 2 resources",
     BUFFERS "MAIN(1) { Out[id] = Many[group][0]; }"},
    {"PastAnUnboundedArray", 3,
     "out-of-bounds error x1: thread (0, 0, 0) of group (2, 0, 0) uses 'Many[2]', outside its 2",
     "RWStructuredBuffer<uint> Many[]; MAIN(1) { Many[group][0] = 1; }"},
    {"PastAnInnerDimension", 3, "out-of-bounds error x1",
     "StructuredBuffer<uint> Grid[2][1]; MAIN(1) { Out[id] = Grid[0][group / 2][0]; }"},
    {"WithinEachDimension", 1, "",
     "StructuredBuffer<uint> Grid[1][2]; MAIN(8) { Out[id] = Grid[group][NonUniformResourceIndex(lane % 2)][0]; }"},
    {"PastTextures", 1, "out-of-bounds error x1: thread (0, 0, 0) of group (0, 0, 0) uses 'Pictures[-1]'",
     PICTURES "MAIN(1) { Out[id] = Pictures[group - 1].SampleLevel(Samplers[0], 0, 0); }"},
    {"PastSamplers", 3, "out-of-bounds error x1: thread (0, 0, 0) of group (2, 0, 0) uses 'Samplers[2]'",
     PICTURES "MAIN(1) { Out[id] = Pictures[0].SampleLevel(Samplers[group], 0, 0); }"},
};

INSTANTIATE_TEST_SUITE_P(ResourceArrays, Findings, testing::ValuesIn(kCases), nameCase);

}  // namespace
}  // namespace wavelane::interp
