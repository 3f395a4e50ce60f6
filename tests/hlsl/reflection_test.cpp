#include <cstring>

#include "hlsl/compile.h"
#include "ir/text.h"

namespace wavelane::hlsl {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

ResourceInfo find(const ir::Kernel& kernel, const std::string& name) {
  const auto found = std::ranges::find(kernel.entry.resources, name, &ResourceInfo::name);
  if (found == kernel.entry.resources.end()) throw std::runtime_error("no resource " + name);
  return *found;
}

std::vector<uint32_t> offsets(const DataType& type) {
  std::vector<uint32_t> all;
  for (const Member& member : type.members) all.push_back(member.offset);
  all.push_back(type.size);
  return all;
}

TEST(Layout, FollowsDirect3D) {
  const std::pair<const char*, std::vector<uint32_t>> cases[] = {
      {"float2 a; float4 b; float2 c;", {0, 16, 32, 40}},
      {"float a; float3 b; bool c;", {0, 4, 16, 20}},
      {"float a[2]; float b;", {0, 20, 24}},
      {"min16float a; min16uint b; float c; half d;", {0, 4, 16, 20, 24}},
      {"float a; struct { float2 x; } b; float c;", {0, 16, 24, 28}},
      {"float a; float2x3 b; float c;", {0, 16, 56, 60}},
      {"float a; row_major float2x3 b; float3x1 c;", {0, 16, 48, 60}},
      {"float a; double b; float16_t c; float16_t3 d; double3 e;", {0, 8, 16, 18, 32, 56}},
      {"float a : packoffset(c2.y); Texture2D t; float2 b : packoffset(c0);", {36, 0, 40}},
  };
  for (const auto& [members, expected] : cases) {
    EXPECT_EQ(offsets(find(compile(shader(std::string("cbuffer C {") + members + "}")), "C").element), expected)
        << members;
  }
  const ir::Kernel kernel =
      compile(shader("struct S { float3 a; double b; float2x3 c; float16_t d; }; StructuredBuffer<S> B;"));
  EXPECT_THAT(offsets(find(kernel, "B").element), ElementsAre(0, 16, 24, 48, 56));
  EXPECT_THAT(offsets(find(compile(shader("float2x3 m; float f;"), {.rowMajor = true}), "$Globals").element),
              ElementsAre(0, 28, 32));
}

TEST(Reflection, SaysWhatIsUsed) {
  const std::string source =
      shader("struct S { int a, b; Texture2D t; }; S s; float unused = 2; Texture2D Idle; int b(S x) { return x.b; }",
             "Out[Out.IncrementCounter()] = b(s) + s.t[id.xx].x; if (false) Out[0] = Idle[id.xx].x;");
  const ir::Kernel kernel = compile(source);
  const std::vector<Member> globals = find(kernel, "$Globals").element.members;
  EXPECT_THAT(
      (std::vector{globals[0].used, globals[0].type.members[0].used, globals[0].type.members[1].used, globals[1].used}),
      ElementsAre(true, false, true, false));
  EXPECT_TRUE(find(kernel, "s.t").used && find(kernel, "Out").hasCounter && !find(kernel, "Idle").used);
  float initial = 0;
  ASSERT_EQ(globals[1].initial.size(), sizeof initial);
  std::memcpy(&initial, globals[1].initial.data(), sizeof initial);
  EXPECT_EQ(initial, 2);
  EXPECT_TRUE(find(compile(source, {.profile = "cs_6_0"}), "$Globals").element.members[1].initial.empty());
}

TEST(Reflection, GivesRegisters) {
  const ir::Kernel kernel =
      compile(shader("Texture2D Idle; Texture2D Fixed : register(t1); Texture2D Pair[2]; Texture2D Single;"
                     "[[vk::binding(3, 1)]] globallycoherent RWBuffer<uint> All[] : register(u4, space2);"
                     "struct P { int x; }; [[vk::push_constant]] P Push;",
                     "Out[0] = Pair[id][id.xx].x + Single[id.xx].x + Push.x; Texture3D<int> t = "
                     "ResourceDescriptorHeap[id]; Out[1] = t[id.xxx];"));
  EXPECT_THAT((std::vector{find(kernel, "Single").slot, find(kernel, "Fixed").slot, find(kernel, "Pair").slot}),
              ElementsAre(0, 1, 2));
  const std::string beside = shader("Buffer<int> Idle : register(t0), Read;", "Out[0] = Read[0];");
  EXPECT_EQ(find(compile(beside, {.profile = "cs_6_0"}), "Read").slot, 0);
  const ResourceInfo all = find(kernel, "All");
  EXPECT_THAT((std::vector{all.slot, all.space, *all.vulkanBinding, *all.vulkanSet, all.arraySize}),
              ElementsAre(4, 2, 3, 1, ResourceInfo::kUnbounded));
  EXPECT_TRUE(all.coherent && all.hasRegister && find(kernel, "Push").pushConstant);
  EXPECT_EQ(find(kernel, "ResourceDescriptorHeap").kind, ResourceKind::Texture3D);
}

TEST(Reflection, GivesSamplersTheirState) {
  using enum AddressMode;
  const ir::Kernel effect =
      compile(shader("SamplerState S { Filter = MIN_POINT_MAG_LINEAR_MIP_POINT; AddressV = Mirror_Once;"
                     "BorderColor = float4(1, 2, 3, 4); ComparisonFunc = LESS_EQUAL; MaxLOD = 2; };"));
  EXPECT_EQ(find(effect, "S").defaultSampler, (Sampler{Filter::Point,
                                                       Filter::Linear,
                                                       Filter::Point,
                                                       {Clamp, MirrorOnce, Clamp},
                                                       Comparison::LessEqual,
                                                       {1, 2, 3, 4},
                                                       0,
                                                       -FLT_MAX,
                                                       2}));
  const auto stateOf = [](const std::string& declaration, const std::string& name = "S") {
    return find(compile(shader(declaration)), name).defaultSampler.value();
  };
  EXPECT_EQ(stateOf("SamplerState S { MaxAnisotropy = 8; };"), (Sampler{.border = {0, 0, 0, 0}}));
  EXPECT_EQ(stateOf("SamplerState S { Filter = COMPARISON_ANISOTROPIC; };").maxAnisotropy, 16);
  EXPECT_EQ(stateOf("SamplerState S { MaxAnisotropy = 4; Filter = ANISOTROPIC; };").maxAnisotropy, 4);
  EXPECT_EQ(stateOf("SamplerState S { Filter = MINIMUM_MIN_MAG_LINEAR_MIP_POINT; };"),
            (Sampler{.mipFilter = Filter::Point, .border = {0, 0, 0, 0}, .reduction = FilterReduction::Minimum}));
  EXPECT_EQ(stateOf("#pragma kernel main\nSamplerState linear_clamp_aniso8;", "linear_clamp_aniso8"),
            (Sampler{.maxAnisotropy = 8}));
  const ir::Kernel unity = compile(shader("#pragma kernel main\nSamplerState Trilinear_RepeatU_Clamp, sampler_Main;"));
  EXPECT_EQ(find(unity, "Trilinear_RepeatU_Clamp").defaultSampler, (Sampler{.address = {Wrap, Clamp, Clamp}}));
  EXPECT_FALSE(find(unity, "sampler_Main").defaultSampler);
}

TEST(Lowering, TakesSpecialisationConstants) {
  const std::string source =
      "[[vk::constant_id(7)]] const int kWidth = 4; [numthreads(kWidth, 1, 1)] [WaveSize(8, 16)] void main() {}";
  EXPECT_EQ(compile(source).entry.groupSize[0], 4);
  EXPECT_EQ(compile(source).entry.waveSize, 16);
  EXPECT_EQ(compile(source, {.specializations = {{"7", "9"}}}).entry.groupSize[0], 9);
  EXPECT_THAT(errorsOf(source, {.specializations = {{"kWidht", "9"}}}), HasSubstr("did you mean 'kWidth'"));
}

TEST(Lowering, MarksAllThatFeedsAPreciseValue) {
  const ir::Kernel kernel = compile(shader("float a, b; float product() { if (a > 0) return a * b; return 0; }",
                                           "float t = 0; t += product(); precise float p = t - a; Out[0] = p / b;"));
  std::vector<std::pair<ir::Op, bool>> seen;
  ir::walk(kernel.body(), [&](const ir::Inst& inst) {
    if (isOneOf(inst.op, {ir::Op::FAdd, ir::Op::FSub, ir::Op::FMul, ir::Op::FDiv}))
      seen.emplace_back(inst.op, inst.precise);
  });
  using enum ir::Op;
  EXPECT_EQ(seen, (decltype(seen){{FMul, true}, {FAdd, true}, {FSub, true}, {FDiv, false}}));
}

TEST(Lowering, CopiesLargeArraysByLoopsAndLocatesEverything) {
  const ir::Kernel kernel =
      compile(shader("static float4 a[4000];", "float4 b[4000] = a; b[id] = 1; a = b; Out[0] = a[0].x;"));
  EXPECT_LT(kernel.instCount(), 100);
  ir::walk(kernel.body(), [](const ir::Inst& inst) { EXPECT_TRUE(inst.location); });
}

TEST(Lowering, GivesEachScalarOfAMessageItsConversion) {
  const ir::Kernel kernel =
      compile(shader("", R"(printf("%u%% at " "%.1f %v2d\n", id, float2(1, 2), id.xx); assert(id < 1);)"));
  EXPECT_THAT(kernel.messages, ElementsAre("%u%% at %.1f, %.1f %d, %d\n", ""));
  EXPECT_THAT(ir::print(kernel), HasSubstr("assertfailed"));
  EXPECT_THAT(ir::print(compile(shader("", "assert(1 < 2);"))), Not(HasSubstr("assertfailed")));
}

}  // namespace
}  // namespace wavelane::hlsl
