#include "front/glsl/glsl.h"

#include <fmt/core.h>
#include <glslang/Public/ResourceLimits.h>
#include <glslang/SPIRV/GlslangToSpv.h>

#include <span>

#include "front/glsl/files.h"
#include "front/glsl/messages.h"
#include "front/spirv/reader.h"
#include "support/refuse.h"
#include "support/text.h"

using Initialiser = void (*)();
extern "C" const Initialiser wavelaneGlslangInitialisers[];
extern "C" const Initialiser wavelaneGlslangInitialisersEnd[];

namespace wavelane::glsl {
namespace {

/// For a file with no #version.
constexpr int kDefaultVersion = 460;
constexpr auto kMessages = static_cast<EShMessages>(EShMsgSpvRules | EShMsgVulkanRules | EShMsgDebugInfo);

/// cmake/late_initialisers.ld puts the initialisers off until now, so a process that reads no GLSL does not pay for
/// them.
bool startGlslang() {
  for (const Initialiser initialise : std::span(+wavelaneGlslangInitialisers, +wavelaneGlslangInitialisersEnd))
    initialise();
  return glslang::InitializeProcess();
}

std::string preambleFor(const CompileOptions& options) {
  std::string preamble = "#extension GL_GOOGLE_include_directive : enable\n";
  for (const auto& [name, value] : options.defines) {
    if ((name + value).find_first_of("\r\n") != std::string::npos || value.ends_with('\\'))
      refuse("the definition of the macro '{}' must be one line", name);
    preamble += fmt::format("#define {} {}\n", name, value);
  }
  return preamble;
}

/// The newest Vulkan, so that every extension can be used. Its relaxed rules also let in what OpenGL's shaders have:
/// uniforms outside blocks, atomic counters, and resources with no binding.
void setEnvironment(glslang::TShader& shader) {
  shader.setEnvInput(glslang::EShSourceGlsl, EShLangCompute, glslang::EShClientVulkan, 100);
  shader.setEnvClient(glslang::EShClientVulkan, glslang::EShTargetVulkan_1_3);
  shader.setEnvTarget(glslang::EShTargetSpv, glslang::EShTargetSpv_1_6);
  shader.setEnvInputVulkanRulesRelaxed();
  shader.setAutoMapBindings(true);
  shader.setAutoMapLocations(true);
}

/// Gives the module's words, and adds to the warnings.
std::vector<uint32_t> compile(Files& files, const CompileOptions& options, std::vector<Diagnostic>& warnings) {
  [[maybe_unused]] static const bool kStarted = startGlslang();
  const std::string preamble = preambleFor(options);
  const char* text = files.main().text.data();
  const char* name = files.main().name.c_str();
  const int length = static_cast<int>(files.main().text.size());
  glslang::TShader shader(EShLangCompute);
  shader.setStringsWithLengthsAndNames(&text, &length, &name, 1);
  shader.setPreamble(preamble.c_str());
  setEnvironment(shader);
  const bool parsed = shader.parse(GetDefaultResources(), kDefaultVersion, false, kMessages, files);
  takeMessages(shader.getInfoLog(), parsed, files.sources(), warnings);

  glslang::TProgram program;
  program.addShader(&shader);
  const bool linked = program.link(kMessages) && program.mapIO();
  takeMessages(program.getInfoLog(), linked, files.sources(), warnings);

  std::vector<uint32_t> words;
  spv::SpvBuildLogger logger;
  glslang::SpvOptions withLines;
  withLines.generateDebugInfo = true;
  glslang::GlslangToSpv(*program.getIntermediate(EShLangCompute), words, &logger, &withLines);
  // What it logs here is what it could not translate.
  const std::string complaints = logger.getAllMessages();
  takeMessages(complaints, complaints.empty(), files.sources(), warnings);
  return words;
}

class GlslModule : public front::Module {
 public:
  GlslModule(const std::string& name, std::string text, const CompileOptions& options) {
    Files files(name, std::move(text), options);
    const std::vector<uint32_t> words = compile(files, options, warnings_);
    for (const SourceFile& file : files.sources().files()) dependencies_.push_back(file.name);
    spirv_ = spirv_reader::load(name, {reinterpret_cast<const char*>(words.data()), 4 * words.size()}, options);
  }

  const std::vector<std::string>& entryPoints() const override { return spirv_->entryPoints(); }
  ir::Kernel lower(const std::string& entryPoint) override { return spirv_->lower(entryPoint); }
  bool dependsOnWaveSize() const override { return spirv_->dependsOnWaveSize(); }
  ir::Kernel lowerForWaveSize(const std::string& entryPoint, uint32_t waveSize) override {
    return spirv_->lowerForWaveSize(entryPoint, waveSize);
  }
  void restoreDeclarations(EntryPointInfo& entry) const override { spirv_->restoreDeclarations(entry); }
  std::vector<Diagnostic> warnings() const override { return warnings_; }
  std::vector<std::string> dependencies() const override { return dependencies_; }

 private:
  std::unique_ptr<front::Module> spirv_;
  std::vector<Diagnostic> warnings_;
  std::vector<std::string> dependencies_;
};

}  // namespace

bool isSourceName(std::string_view name) {
  const std::string lower = inLowerCase(std::string(name));
  return lower.ends_with(".comp") || lower.ends_with(".glsl");
}

std::unique_ptr<front::Module> load(const std::string& name, std::string text, const CompileOptions& options) {
  return std::make_unique<GlslModule>(name, std::move(text), options);
}

}  // namespace wavelane::glsl
