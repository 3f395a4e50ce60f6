// GLSL source, through glslang as a library.
#include <gmock/gmock.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "spirv_reader/module.h"

namespace wavelane {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr const char* kHead = R"(#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint data[]; };
)";

class Glsl : public testing::Test {
 protected:
  ~Glsl() override { fs::remove_all(folder_); }

  std::string write(const std::string& name, const std::string& text) const {
    fs::create_directories((folder_ / name).parent_path());
    std::ofstream(folder_ / name) << text;
    return folder_ / name;
  }

  Diagnostic firstError(const std::string& body) const {
    try {
      Program::fromFile(write("bad.comp", kHead + body)).reflect();
    } catch (const CompileError& error) {
      return error.diagnostics().front();
    }
    return {};
  }

  const fs::path folder_ = fs::temp_directory_path() / ("wavelane glsl " + std::to_string(getpid()));
};

TEST_F(Glsl, TakesDefinitionsAndIncludes) {
  const std::string inner = write("library/deep/inner.glsl", "const uint kOffset = 100;\n");
  const std::string outer = write("library/deep/outer.glsl", "#include \"inner.glsl\"\n");
  const std::string path = write("main.comp", std::string(kHead) + R"(#include <deep/outer.glsl>
      void main() { data[gl_LocalInvocationIndex] = gl_LocalInvocationIndex * FACTOR + kOffset; })");
  const Program program =
      Program::fromFile(path, {.defines = {{"FACTOR", "3"}}, .includeFolders = {folder_ / "library"}});
  EXPECT_THAT(program.dependencies(), ElementsAre(path, outer, inner));
  for (const char* device : kDevices)
    EXPECT_THAT(run(Device(device), program, {0, 0, 0, 0}), ElementsAre(100, 103, 106, 109)) << device;
}

TEST_F(Glsl, TakesTheLooseUniformsOfOpenGl) {
  const Program program = Program::fromSource(R"(#version 430
      layout(local_size_x = 1) in;
      uniform uint step;
      layout(std430) buffer Data { uint data[]; };
      void main() { data[0] += step; })",
                                              {}, "loose.glsl");
  const Device device("cpu");
  const Buffer buffer(device, std::vector<uint32_t>{1});
  Kernel(device, program).bind("data", buffer).set("step", 5U).dispatch({1, 1, 1});
  EXPECT_THAT(buffer.read<uint32_t>(), ElementsAre(6));
}

TEST_F(Glsl, PlacesErrors) {
  const std::string included = write("part.glsl", "\nuint f() { return missing; }\n");
  const Diagnostic error = firstError("#include \"part.glsl\"\nvoid main() {}\n");
  EXPECT_EQ(error.file, included);
  EXPECT_EQ(error.line, 2U);
  EXPECT_EQ(error.column, 19U);
  EXPECT_THAT(error.text, AllOf(HasSubstr("undeclared identifier"), HasSubstr("return missing;")));

  const Diagnostic lost = firstError("#include \"nowhere.glsl\"\n");
  EXPECT_EQ(lost.line, 4U);
  EXPECT_THAT(lost.message, AllOf(HasSubstr("cannot find"), HasSubstr("nowhere.glsl")));
  EXPECT_THAT(firstError("").message, HasSubstr("entry point"));
  write("self.glsl", "#include \"self.glsl\"\n");
  EXPECT_THAT(firstError("#include \"self.glsl\"\n").message, HasSubstr("nested 64 deep"));
}

TEST_F(Glsl, RefusesADefinitionOfSeveralLines) {
  EXPECT_THAT([] { Program::fromSource(kHead, {.defines = {{"A", "1\nvoid main() {}"}}}, "a.comp"); },
              ThrowsMessage<InputError>(HasSubstr("must be one line")));
}

TEST_F(Glsl, FindingsShowTheLineOfAnInclude) {
  const std::string included = write("race.glsl", "void race() {\n  data[0] = gl_LocalInvocationIndex;\n}\n");
  const Program program =
      Program::fromFile(write("main.comp", std::string(kHead) + "#include \"race.glsl\"\nvoid main() { race(); }\n"));
  try {
    run(Device("check"), program, {0});
    FAIL();
  } catch (const FindingError& error) {
    const Finding& finding = error.findings().front();
    EXPECT_EQ(finding.file, included);
    EXPECT_EQ(finding.line, 2U);
    EXPECT_THAT(finding.text, HasSubstr("data[0] = gl_LocalInvocationIndex;"));
  }
}

}  // namespace
}  // namespace wavelane
