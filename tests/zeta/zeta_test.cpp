#include <gmock/gmock.h>

#include <cmath>
#include <numeric>
#include <random>

#include "wavelane/wavelane.h"

namespace wavelane {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

Program compile(const std::string& source, const CompileOptions& options = {.groupSize = Size3{1, 1, 1}}) {
  Program program = Program::fromSource(source, options, "test.zeta");
  program.reflect();
  return program;
}

std::string repeated(const std::string& text, size_t count) {
  std::string all;
  while (count-- != 0) all += text;
  return all;
}

TEST(Zeta, FillsAStructFromThreadIds) {
  const Program program = compile(
      "\xEF\xBB\xBFpub struct Grid { cells: [u32; 1024], }\r\n"
      "pub fn main(grid: Grid) { /* a /* nested */ \xB9\xFE comment */\r\n"
      "\tlet\xC2\xA0"
      "at = spirv_local(); let cell = at[1] * 32 + at[0]; grid.cells[cell] = cell; }",
      {.groupSize = Size3{32, 32, 1}});
  std::vector<uint32_t> expected(1024);
  std::iota(expected.begin(), expected.end(), 0);
  for (const char* name : {"cpu", "check"}) {
    const Device device(name);
    const Buffer grid(device, 4096);
    Kernel(device, program).bind("grid", grid).dispatch({1, 1, 1});
    EXPECT_EQ(grid.read<uint32_t>(), expected);
  }
}

TEST(Zeta, ADefineReplacesAConstant) {
  const Program program = compile("const N: u32 = 4; #[group_size(N, 2)] fn main() {}", {.defines = {{"N", "3 * 5"}}});
  EXPECT_EQ(program.reflect().groupSize, (Size3{15, 2, 1}));
  EXPECT_THAT([] { compile("fn main() {}", {}); }, ThrowsMessage<CompileError>(HasSubstr("needs a group size")));
  EXPECT_THAT([] { compile("fn main() {}", {.groupSize = Size3{256, 256, 1}}); },
              ThrowsMessage<CompileError>(HasSubstr("1024 threads")));
}

TEST(Zeta, ReadsUtf16) {
  std::string text = "\xFF\xFE";
  for (char letter : std::string("#[group_size(7)] fn main() {}")) text += {letter, '\0'};
  EXPECT_EQ(compile(text, {}).reflect().groupSize, (Size3{7, 1, 1}));
}

TEST(Zeta, RefusesASpecialisationThatItLacks) {
  EXPECT_THAT([] { compile("const N = 1; fn main() {}", {.specializations = {{"M", "2"}}}); },
              ThrowsMessage<InputError>(HasSubstr("no constant 'M'")));
}

TEST(Zeta, ExamplesAgreeWithHlsl) {
  const struct {
    std::string name;
    std::vector<std::string> buffers;  ///< The HLSL names, in Zeta's order; the last is the output.
    std::vector<uint32_t> settings;
    Size3 groups;
  } examples[] = {{"reduce", {"gValues", "gSums"}, {}, {4, 1, 1}},
                  {"bitonic", {"gKeys", "gSorted"}, {}, {2, 1, 1}},
                  {"matmul", {"gA", "gB", "gC"}, {32}, {2, 2, 1}},
                  {"mandelbrot", {"gSteps"}, {32, 50}, {4, 4, 1}}};
  const Device device("check");
  std::mt19937 random(1);
  std::vector<float> numbers(1024);
  for (float& number : numbers) number = std::uniform_real_distribution<float>()(random);
  for (const auto& [name, buffers, settings, groups] : examples) {
    Kernel hlsl(device, Program::fromFile("bench/jobs/" + name + ".hlsl"));
    Kernel zeta(device, Program::fromFile("examples/zeta/" + name + ".zeta"));
    const Buffer expected(device, numbers);
    const Buffer actual(device, numbers);
    for (size_t i = 0; i < buffers.size(); ++i) {
      const Buffer input(device, numbers);
      hlsl.bind(buffers[i], i + 1 < buffers.size() ? input : expected);
      zeta.bind(std::to_string(i), i + 1 < buffers.size() ? input : actual);
    }
    if (!settings.empty()) {
      hlsl.bind("Settings", Buffer(device, settings));
      zeta.bind(std::to_string(buffers.size()), Buffer(device, settings));
    }
    hlsl.dispatch(groups);
    zeta.dispatch(groups);
    EXPECT_NE(actual.read<float>(), numbers) << name;
    EXPECT_EQ(actual.read<uint32_t>(), expected.read<uint32_t>()) << name;
  }
}

TEST(Zeta, DoublesFollowLibm) {
  const std::pair<std::string, double (*)(double)> functions[] = {
      {"exp(x)", std::exp},
      {"exp2(x)", std::exp2},
      {"ln(x)", std::log},
      {"log2(x)", std::log2},
      {"log10(x)", std::log10},
      {"sin(x)", std::sin},
      {"cos(x)", std::cos},
      {"tan(x)", std::tan},
      {"asin(x)", std::asin},
      {"acos(x)", std::acos},
      {"atan(x)", std::atan},
      {"sinh(x)", std::sinh},
      {"cosh(x)", std::cosh},
      {"tanh(x)", std::tanh},
      {"atan2(x, -2)", [](double x) { return std::atan2(x, -2); }},
      {"pow(x, 3)", [](double x) { return std::pow(x, 3); }}};
  std::vector<double> inputs = {0, 1, -1, 1e-310, 709.5, 1e6, INFINITY, -INFINITY, NAN};
  for (double x = 1e-9; x < 2000; x *= -1.1) inputs.push_back(x);
  const Device device("check");
  for (const auto& [call, exact] : functions) {
    const Buffer values(device, inputs);
    Kernel kernel(device,
                  compile("fn main(v: Vec<f64>) { for i in 0..v.len() { let x = v[i]; v[i] = " + call + "; } }"));
    kernel.bind("v", values).dispatch({1, 1, 1});
    const std::vector<double> results = values.read<double>();
    for (size_t i = 0; i < inputs.size(); ++i) {
      const double expected = exact(inputs[i]);
      const double tolerance = std::isfinite(expected) ? 1e-14 * std::abs(expected) + 1e-322 : 0;
      ASSERT_THAT(results[i], testing::NanSensitiveDoubleNear(expected, tolerance)) << call << " at " << inputs[i];
    }
  }
}

TEST(Zeta, ErrorsNameTheirCause) {
  std::string doubling = "fn f0() -> u32 { 1 }";
  for (int i = 1; i < 40; ++i)
    doubling += "fn f" + std::to_string(i) + "() -> u32 {" + repeated("f" + std::to_string(i - 1) + "() + ", 2) + "0 }";
  const std::string statements[][2] = {
      {"let value = 1; out[0] = valeu;", "test.zeta:1:54: error: unknown name 'valeu'; did you mean 'value'?"},
      {"let a = missing; let b = a + 1; let c: bool = 1;", "expected bool, not i32"},
      {"out[0] = 1.5;", "convert it with 'as'"},
      {"out[0] += 1.5;", "the result is f32"},
      {"out[0] = -1;", "does not fit u32"},
      {"let a = 5000000000u32;", "does not fit u32"},
      {"let a = 99999999999999999999;", "no type can hold"},
      {"let a = 1.0.count_ones();", "cannot take f32"},
      {"let a = -out[0];", "'-' cannot take u32"},
      {"let a = 1 < 2 < 3;", "do not chain"},
      {"let a = vec2(1, 2) + vec3(1);", "cannot combine"},
      {"let a = vec2(1, 2); a.z = 1;", "no field 'z'"},
      {"let a = vec2(1, 2); a.xy = a;", "can be changed"},
      {"let a = [1, 2]; a[2] = 0;", "outside [i32; 2]"},
      {"let a = if true { 1 };", "needs an 'else'"},
      {"let n = 3; let a = [0; n];", "not a constant"},
      {"let a = [0; spirv_local_index()];", "a constant cannot use"},
      {"let a = [0; 100000];", "too large"},
      {"let a = 0; atomic_add(&a, 1);", "needs a buffer or a static"},
      {"static BIG: [f32; 9000]; BIG[0] = 1;", "36000 bytes"},
      {"break;", "not inside a loop"},
      {"for i in out {}", "expected a range"},
      {"main(out);", "calls itself"},
      {"match 1 {}", "Zeta has no 'match'"},
      {"let a = 1", "expected ';'"},
      {"/* open", "does not end"},
      {"let a = " + repeated("(", 5000), "nested more than"},
      {"let a = 1" + repeated("+1", 5000) + ";", "nested more than"},
      {"} struct S { s: S } fn f() {", "contains itself"},
      {"} struct S { s: Vec<u32> } fn f() {", "only a parameter can be a Vec"},
      {"} const A = B; const B = A; fn f() {", "in terms of itself"},
      {"f(); } fn f<T>() {", "cannot infer 'T'"},
      {"f(true); } fn f<T>(x: T) { x * x;", "in 'f::<bool>', called here"},
      {"f::<0>(); } fn f<const N: u32>() { f::<{N + 1}>();", "nest more than"},
      {"let a = [0; f39()]; }" + doubling + "fn g() {", "too long to compute as a constant"},
  };
  for (const auto& row : statements) {
    EXPECT_THAT([&] { compile("pub fn main(out: Vec<u32>) { " + row[0] + " }"); },
                ThrowsMessage<CompileError>(HasSubstr(row[1])))
        << row[0].substr(0, 80);
  }
}

}  // namespace
}  // namespace wavelane
