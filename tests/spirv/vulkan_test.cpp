// DXC's flags and attributes for Vulkan. The expected values follow from its SPIR-V manual and its source.
#include <gmock/gmock.h>

#include <filesystem>
#include <iterator>
#include <sstream>

#include "job/plan.h"
#include "spirv/validated.h"
#include "wavelane/program.h"

namespace wavelane::spirv {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

CompileOptions optionsOf(const std::string& flags) {
  std::istringstream text(flags);
  const std::vector<std::string> words{std::istream_iterator<std::string>(text), {}};
  CompileOptions options;
  applyFlags(options, words);
  return options;
}

Program programOf(const std::string& flags, const std::string& declarations, const std::string& body = "") {
  return Program::fromSource(
      declarations + "\n[numthreads(64, 1, 1)] void main(uint i : SV_DispatchThreadID) {" + body + "}",
      optionsOf(flags));
}

std::string textOf(const std::string& flags, const std::string& declarations, const std::string& body = "") {
  return validText(programOf(flags, declarations, body).spirv());
}

/// Such as "a 0.1, b 0.2+3", where 3 is a counter's binding.
std::string bindingsOf(const std::string& flags, const std::string& declarations, const std::string& body = "") {
  const Program program = programOf(flags, declarations, body);
  const std::vector<VulkanBinding> bindings = program.vulkanBindings();
  std::ostringstream text;
  for (size_t i = 0; i < bindings.size(); ++i) {
    text << (i == 0 ? "" : ", ") << program.reflect().resources[i].name << ' ' << bindings[i].set << '.'
         << bindings[i].binding;
    if (bindings[i].counter) text << '+' << *bindings[i].counter;
  }
  return text.str();
}

/// The offsets of a struct's members as constants and as a structured buffer's element, and then its stride.
std::vector<uint32_t> layoutOf(const std::string& flags, const std::string& structs) {
  const Program program = programOf(flags, structs + "ConstantBuffer<T> c; StructuredBuffer<T> s;");
  std::vector<uint32_t> numbers;
  for (const ResourceInfo& resource : program.reflect().resources) {
    for (const Member& member : resource.element.members) numbers.push_back(member.offset);
  }
  numbers.push_back(program.reflect().resources[1].element.size);
  return numbers;
}

void expectRefusal(const std::string& flags, const std::string& declarations, const std::string& body,
                   const std::string& message) {
  EXPECT_THAT([&] { programOf(flags, declarations, body).spirv(); }, ThrowsMessage<InputError>(HasSubstr(message)));
}

TEST(Layouts, EachFlagHasItsRules) {
  const std::string structs =
      "struct Inner { float3 v; };"
      "struct T { float a; float3 b; Inner c; float2x3 d; row_major float2x3 e; int f[3]; float2 g[2]; };";
  const auto direct3d = ElementsAre(0, 4, 16, 32, 80, 112, 160, 0, 4, 16, 28, 52, 76, 88, 104);
  EXPECT_THAT(layoutOf("", structs), direct3d);
  EXPECT_THAT(layoutOf("-spirv -fvk-use-dx-layout", structs), direct3d);
  EXPECT_THAT(layoutOf("-spirv", structs), ElementsAre(0, 4, 16, 32, 80, 112, 160, 0, 4, 16, 32, 64, 96, 112, 128));
  EXPECT_THAT(layoutOf("-fvk-use-gl-layout", structs),
              ElementsAre(0, 16, 32, 48, 96, 128, 176, 0, 16, 32, 48, 80, 112, 128, 144));
  EXPECT_THAT(layoutOf("-fvk-use-scalar-layout", structs),
              ElementsAre(0, 4, 16, 28, 52, 76, 88, 0, 4, 16, 28, 52, 76, 88, 104));
}

TEST(Layouts, TheRelaxedRulesAtTheirEdges) {
  EXPECT_THAT(layoutOf("-spirv", "struct T { float a; double2 b; float c; float3x1 d; };"),
              ElementsAre(0, 16, 32, 36, 0, 16, 32, 36, 48));
  EXPECT_THAT(layoutOf("-spirv", "struct B { float2 a; float b; }; struct T : B { float c; };"),
              ElementsAre(0, 8, 16, 0, 8, 16, 24));
  EXPECT_THAT(layoutOf("-spirv", "struct T { uint a : 1; uint b : 1; int c : 1; };"), ElementsAre(0, 4, 0, 4, 8));
}

TEST(Layouts, AnElementThatIsAVectorOfThreeIsPaddedAsInAnArray) {
  const auto strideOf = [](const std::string& flags, const std::string& element) {
    return programOf(flags, "StructuredBuffer<" + element + "> s;").reflect().resources[0].element.size;
  };
  EXPECT_EQ(strideOf("", "float3"), 12);
  EXPECT_EQ(strideOf("-spirv -fvk-use-scalar-layout", "float3"), 12);
  EXPECT_EQ(strideOf("-spirv", "float3"), 16);
  EXPECT_EQ(strideOf("-spirv", "float1x3"), 16);
  EXPECT_EQ(strideOf("-spirv -fvk-use-gl-layout", "double3"), 32);
  EXPECT_THAT(textOf("-spirv", "RWStructuredBuffer<uint3> s;", "s[i] = i;"), HasSubstr("ArrayStride 16"));
}

TEST(Layouts, LooseGlobalsMayShareARegisterOnlyInDirect3D) {
  const std::string globals = "float4 x : register(c0); float y : register(c0); RWStructuredBuffer<float> o;";
  EXPECT_NO_THROW(programOf("-T cs_6_6", globals, "o[i] = x.y + y;").reflect());
  expectRefusal("-T cs_6_6 -spirv", globals, "o[i] = x.y + y;", "overlap");
}

TEST(Target, FrexpAndAtan2KeepTheSignAsVulkansDo) {
  // Both results are folded to constants.
  const std::string text = textOf("-spirv", "RWStructuredBuffer<float> o;",
                                  "float e; o[0] = frexp(-6.0f, e); o[1] = 5 * sign(atan2(-0.0f, -1.0f));");
  EXPECT_THAT(text, AllOf(HasSubstr(" -0.75"), HasSubstr(" -5")));
}

TEST(Layouts, AnOffsetHoldsInEveryBuffer) {
  EXPECT_THAT(layoutOf("", "struct T { float a; [[vk::offset(32)]] float b; float c; [[vk::offset(8)]] float d; };"),
              ElementsAre(0, 32, 36, 8, 0, 32, 36, 8, 40));
  expectRefusal("", "struct T { float2 a; [[vk::offset(4)]] float b; }; StructuredBuffer<T> s;", "", "overlaps 'a'");
  expectRefusal("", "struct T { [[vk::offset(2)]] float a; }; StructuredBuffer<T> s;", "", "not a multiple");
}

TEST(Layouts, AScalarLayoutKeepsItsTypes) {
  spvtools::ValidatorOptions scalar;
  scalar.SetScalarBlockLayout(true);
  const Program program =
      programOf("-fvk-use-scalar-layout", "float3 v[2]; RWBuffer<float3> o;", "o[i] = v[1] + v[i];");
  EXPECT_THAT(validText(program.spirv(), SPV_ENV_VULKAN_1_2, scalar), HasSubstr("%_arr_v3float_uint_2 ArrayStride 12"));
}

TEST(Bindings, AttributesComeFirstThenRegistersThenTheRest) {
  EXPECT_EQ(bindingsOf("-fvk-u-shift 100 0",
                       "AppendStructuredBuffer<uint> loose; Texture2D first : register(t0);"
                       "RWBuffer<uint> shifted : register(u2); RWBuffer<uint> spaced : register(u2, space1);"
                       "[[vk::binding(2)]] Buffer<uint> chosen : register(t9); Buffer<uint> last;",
                       "loose.Append(1);"),
            "loose 0.1+3, first 0.0, shifted 0.102, spaced 1.2, chosen 0.2, last 0.4");
  EXPECT_EQ(bindingsOf(
                "", "Texture2D t; float g; cbuffer C { float c; SamplerState s; } tbuffer B : register(t7) { int b; }"),
            "$Globals 0.1, t 0.0, C 0.3, s 0.2, B 0.7");
}

TEST(Bindings, Counters) {
  const std::string buffers =
      "RWStructuredBuffer<uint> a; AppendStructuredBuffer<uint> unused; [[vk::counter_binding(1)]] "
      "ConsumeStructuredBuffer<uint> b;";
  const std::string body = "a[a.IncrementCounter()] = b.Consume();";
  EXPECT_EQ(bindingsOf("", buffers, body), "a 0.0+2, unused 0.3, b 0.4+1");
  EXPECT_EQ(bindingsOf("-spirv", buffers, body), "a 0.0+5, unused 0.2, b 0.4+1");
  EXPECT_THAT(textOf("-spirv -fspv-reflect", buffers, body),
              AllOf(HasSubstr("%counter_var_b Binding 1"), HasSubstr("OpDecorateId %a CounterBuffer %counter_var_a"),
                    HasSubstr("%a UserTypeGOOGLE \"rwstructuredbuffer:<uint>\"")));
}

TEST(Bindings, Flags) {
  const std::string resources =
      "float g; Texture2D t : register(t1); Texture2D l; RWBuffer<float> o : register(u0, space2);";
  const std::string body = "o[i] = g + t[0].x;";
  EXPECT_EQ(bindingsOf("-auto-binding-space 3 -fvk-t-shift 10 3", resources), "$Globals 3.0, t 3.11, l 3.1, o 2.0");
  EXPECT_EQ(bindingsOf("-fvk-auto-shift-bindings -fvk-t-shift 10 all -fvk-b-shift 20 0", resources),
            "$Globals 0.20, t 0.11, l 0.10, o 2.0");
  EXPECT_EQ(bindingsOf("-fvk-bind-globals 4 1 -fvk-bind-register t1 0 5 6 -vkbr u0 2 7 8", resources, body),
            "$Globals 1.4, t 6.5, l 0.0, o 8.7");
  expectRefusal("-fvk-bind-globals 4 1 -vkbr u0 2 7 8", resources, body, "'t' needs -fvk-bind-register t1 0");
  expectRefusal("-fvk-t-shift 4294967295 0", resources, body, "past 32 bits");
  EXPECT_THAT(textOf("", resources), Not(HasSubstr("Binding")));
  EXPECT_THAT(textOf("-fspv-preserve-bindings", resources),
              AllOf(HasSubstr("%_Globals Binding 0"), HasSubstr("%l Binding 2"), HasSubstr("%o DescriptorSet 2")));
}

TEST(Bindings, Heaps) {
  const std::string body =
      "SamplerState s = SamplerDescriptorHeap[0]; Texture2D t = ResourceDescriptorHeap[1];"
      "AppendStructuredBuffer<float4> o = ResourceDescriptorHeap[2]; o.Append(t.SampleLevel(s, 0, 0));";
  EXPECT_EQ(bindingsOf("-spirv", "Texture2D u;", body),
            "u 0.0, SamplerDescriptorHeap 0.2, ResourceDescriptorHeap 0.1, ResourceDescriptorHeap 0.1+3");
  EXPECT_EQ(bindingsOf("-fvk-bind-resource-heap 4 1 -fvk-bind-sampler-heap 5 2 -fvk-bind-counter-heap 6 1", "", body),
            "SamplerDescriptorHeap 2.5, ResourceDescriptorHeap 1.4, ResourceDescriptorHeap 1.4+6");
}

TEST(Bindings, FlattenedArrays) {
  EXPECT_THAT(textOf("-fspv-flatten-resource-arrays", "Texture2D t[3]; RWBuffer<float4> o;", "o[i] = t[i][0];"),
              AllOf(HasSubstr("%t_0_ Binding 0"), HasSubstr("%t_2_ Binding 2"), HasSubstr("%o Binding 3")));
}

TEST(Attributes, ACombinedImageSamplerIsOneVariable) {
  const std::string output = "RWBuffer<float4> o : register(u0);";
  const std::string body = "o[i] = t[i].SampleLevel(s[i], 0, 0) + t[0][0];";
  const std::string sampler = "[[vk::combinedImageSampler]] SamplerState s[2] : register(s1);";
  EXPECT_THAT(textOf("-fvk-t-shift 10 0 -fvk-s-shift 20 0",
                     output + sampler + "[[vk::combinedImageSampler]] Texture2D t[2] : register(t1);", body),
              AllOf(HasSubstr("%t Binding 11"), HasSubstr("OpTypeSampledImage"), Not(HasSubstr("OpTypeSampler"))));
  EXPECT_THAT(textOf("", output + "vk::SampledTexture2D<float4> t;", "o[i] = t.SampleLevel(0, 0);"),
              Not(HasSubstr("OpTypeSampler")));
  expectRefusal("", output + sampler + "Texture2D t[2] : register(t1);", body, "no texture with that attribute");
}

TEST(Attributes, AnImageFormatIsDeclared) {
  EXPECT_THAT(textOf("", "[[vk::image_format(\"rg16f\")]] RWTexture2D<float2> o;", "o[i] += 1;"),
              AllOf(HasSubstr(" 2 Rg16f"), Not(HasSubstr("WithoutFormat"))));
  expectRefusal("", "[[vk::image_format(\"rgba9\")]] RWTexture2D<float4> o;", "", "did you mean 'rgba8'");
  expectRefusal("", "[[vk::image_format(\"r32ui\")]] RWTexture2D<float> o;", "", "does not hold");
}

TEST(Attributes, ASpecialisationConstantStaysOpen) {
  const std::string declarations =
      "[[vk::constant_id(1)]] const bool kOn = false; [[vk::constant_id(2)]] const int kStep = -3;"
      "[[vk::constant_id(3)]] const uint kSize = 4; groupshared int shared[kSize];"
      "static const int kTwice = 2 * kStep; AppendStructuredBuffer<int> o;";
  const std::string body = "if (kOn) o.Append(kTwice + kSize);";
  EXPECT_THAT(textOf("", declarations, body),
              AllOf(HasSubstr("%kOn SpecId 1"), HasSubstr("%kOn = OpSpecConstantFalse"),
                    HasSubstr("%kStep = OpSpecConstant %int -3"), Not(HasSubstr("SpecId 3"))));
  EXPECT_TRUE(programOf("", declarations, body).reflect().specializationConstants.at(2).fixed);
  EXPECT_EQ(bindingsOf("", declarations, body), "o 0.0+1");
  EXPECT_THAT(textOf("--specialize kOn=true --specialize 2=5", declarations, body),
              AllOf(Not(HasSubstr("SpecId")), HasSubstr("OpConstant %uint 14")));
}

TEST(Attributes, NoneIsIgnoredInSilence) {
  const std::string builtIn = "[[vk::ext_builtin_input(24)]] static const uint3 groups; RWBuffer<uint> o;";
  EXPECT_NO_THROW(programOf("", builtIn).spirv());
  expectRefusal("", builtIn, "o[i] = groups.x;", "'vk::ext_builtin_input' is not supported");
  expectRefusal("", "[[vk::ext_instruction(1)]] uint f();", "f();", "'vk::ext_instruction' is not supported");
  expectRefusal("-E other", "[numthreads(1, 1, 1)] void other([[vk::builtin(\"DeviceIndex\")]] uint d : SV_GroupID) {}",
                "", "vk::builtin(\"DeviceIndex\")");
  expectRefusal("-spirv", "[[vk::binding(1)]] float x;", "", "'vk::binding' belongs on a resource");
  expectRefusal("-WX", "[[vk::binding(1)]] float x;", "", "has no effect here");
  expectRefusal("-WX", "[[vk::bindng(1)]] Texture2D t;", "", "did you mean 'vk::binding'");
}

TEST(Target, HasItsVersionAndName) {
  const auto versionOf = [](const char* flags, const char* body = "") {
    return programOf(flags, "RWBuffer<uint> o;", body).spirv()[1];
  };
  EXPECT_EQ(versionOf(""), 0x10500U);
  EXPECT_EQ(versionOf("-spirv"), 0x10000U);
  EXPECT_EQ(versionOf("-spirv", "o[i] = WaveActiveSum(i);"), 0x10300U);
  EXPECT_EQ(versionOf("-fspv-target-env=vulkan1.3"), 0x10600U);
  expectRefusal("-fspv-target-env=vulkan1.0", "RWBuffer<uint> o;", "o[i] = WaveActiveSum(i);", "vulkan1.1 or later");
  expectRefusal("-spirv -fspv-extension=KHR", "RWBuffer<uint> o[];", "o[i][0] = 1;", "SPV_EXT_descriptor_indexing");
  EXPECT_THAT(textOf("-fspv-entrypoint-name=go -denorm ftz", ""),
              AllOf(ContainsRegex("OpEntryPoint GLCompute %[a-z]+ \"go\""), HasSubstr("DenormFlushToZero 32")));
  EXPECT_THAT(textOf("-res_may_alias", "ByteAddressBuffer a; RWByteAddressBuffer b;", "b.Store(0, a.Load(0));"),
              AllOf(HasSubstr("%a Aliased"), HasSubstr("%b Aliased"), Not(HasSubstr("Restrict"))));
}

TEST(Target, TheJobsShadersAreValidForEachVersionAndLayout) {
  spvtools::ValidatorOptions relaxed;
  relaxed.SetRelaxBlockLayout(true);
  const std::pair<const char*, spv_target_env> kTargets[] = {
      {"-spirv -fspv-preserve-bindings -fspv-reflect", SPV_ENV_VULKAN_1_0},
      {"-spirv -fspv-target-env=vulkan1.1spirv1.4 -fvk-use-gl-layout", SPV_ENV_VULKAN_1_1_SPIRV_1_4}};
  size_t modules = 0;
  for (const auto& file : std::filesystem::directory_iterator("tests/jobs/hlsl")) {
    if (file.path().extension() != ".yaml" || isBeyondSpirv(file.path())) continue;
    for (job::Shader shader : job::readJob(file.path()).shaders) {
      for (const auto& [flags, environment] : kTargets) {
        SCOPED_TRACE(file.path().string() + " " + flags);
        shader.options.vulkan = optionsOf(flags).vulkan;
        const Program program = job::compile(shader);
        for (const std::string& entry : program.entryPoints()) {
          const std::vector<uint32_t> words = program.spirv(entry);
          validText(words, words[1] == 0x10300 ? SPV_ENV_VULKAN_1_1 : environment, relaxed);
          ++modules;
        }
      }
    }
  }
  EXPECT_GT(modules, 50U);
}

}  // namespace
}  // namespace wavelane::spirv
