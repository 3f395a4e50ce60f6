#include <unistd.h>

#include <filesystem>
#include <spirv-tools/libspirv.hpp>

#include "cli/commands.h"
#include "cli/engine_warnings.h"
#include "cli/load_job.h"
#include "cli/output.h"
#include "cli/writers/depfile.h"
#include "cli/writers/identifier.h"
#include "cli/writers/json.h"
#include "front/hlsl/preprocess/preprocessed_text.h"
#include "runtime/flags/warnings.h"
#include "runtime/source_file.h"
#include "runtime/state.h"
#include "support/text.h"

namespace wavelane::cli {
namespace {

std::string cHeader(const std::string& variable, std::span<const uint32_t> words) {
  std::string text =
      fmt::format("#pragma once\n\n#include <stdint.h>\n\nstatic const uint32_t {}[] = {{", identifier(variable));
  for (size_t i = 0; i < words.size(); ++i) text += fmt::format("{}0x{:08x},", i % 8 == 0 ? "\n    " : " ", words[i]);
  return text + "\n};\n";
}

std::string disassembly(const std::vector<uint32_t>& words) {
  spvtools::SpirvTools tools(SPV_ENV_UNIVERSAL_1_6);
  std::string problem;
  tools.SetMessageConsumer([&](auto, auto, const auto&, const char* message) { problem = message; });
  std::string text;
  if (!tools.Disassemble(words, &text, SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES | SPV_BINARY_TO_TEXT_OPTION_INDENT))
    refuse("this version of SPIRV-Tools cannot disassemble the module: {}", problem);
  return text;
}

/// As in DXC, its target is the shader when there is no output.
std::string dependencyRule(const Arguments& arguments, const Program& program) {
  std::string target = arguments.output;
  if (target.empty()) target = arguments.header;
  if (target.empty()) target = arguments.paths[0];
  return depfile(target, program.dependencies(), arguments.plainDepfile);
}

CompileOptions optionsOf(const Arguments& arguments) {
  CompileOptions options;
  applyFlags(options, arguments.compilerFlags);
  return options;
}

std::string besideShader(const Arguments& arguments, const char* extension) {
  return std::filesystem::path(arguments.paths[0]).replace_extension(extension).string();
}

std::string depfilePath(const Arguments& arguments) {
  if (!arguments.depfile.empty() || !arguments.depfileBesideShader) return arguments.depfile;
  return besideShader(arguments, ".d");
}

bool writesSpirvFile(const Arguments& arguments) {
  return !arguments.output.empty() || !arguments.header.empty() || !arguments.disassembly.empty();
}

/// Gives what is for standard output.
std::string emitSpirv(const Arguments& arguments, const Program& program, const std::vector<std::string>& passes,
                      io::OutputFiles& files) {
  const bool toFile = writesSpirvFile(arguments);
  const bool toStream =
      arguments.output.empty() && arguments.header.empty() && !arguments.emit.empty() && !arguments.json;
  if (toStream && isatty(STDOUT_FILENO) != 0) refuse("SPIR-V is binary; give -o FILE");
  if (passes.size() > 1 && (toFile || toStream)) {
    refuse("a SPIR-V module holds one pass of a technique; with -E, name one of {}", joined(passes));
  }
  for (const std::string& pass : passes) {
    const std::vector<uint32_t> words = program.spirv(pass);
    const std::string_view bytes(reinterpret_cast<const char*>(words.data()), 4 * words.size());
    if (!arguments.disassembly.empty()) files.stage(arguments.disassembly, disassembly(words));
    if (toStream) return std::string(bytes);
    if (!arguments.output.empty()) files.stage(arguments.output, bytes);
    if (!arguments.header.empty())
      files.stage(arguments.header, cHeader(arguments.variable.empty() ? "g_" + pass : arguments.variable, words));
  }
  return {};
}

std::string emitListing(const Arguments& arguments, const Program& program, const std::vector<std::string>& passes,
                        io::OutputFiles& files) {
  if (!arguments.header.empty()) refuse("a header holds SPIR-V, not {}", arguments.emit);
  if (!arguments.disassembly.empty()) refuse("a disassembly is of SPIR-V, not {}", arguments.emit);
  const Listing listing = arguments.emit == "ir"     ? Listing::Ir
                          : arguments.emit == "wave" ? Listing::Wave
                          : arguments.emit == "llvm" ? Listing::Llvm
                                                     : Listing::Assembly;
  std::string text;
  for (const std::string& pass : passes) text += program.list(pass, listing, arguments.deviceOptions);
  if (arguments.output.empty()) return text;
  files.stage(arguments.output, text);
  return {};
}

/// The warnings about the source, and about what the module leaves to the application.
std::vector<Diagnostic> warningsOf(const Arguments& arguments, const Program& program,
                                   std::span<const std::string> modules) {
  std::vector<Diagnostic> warnings = program.warnings();
  // No change to the source may be able to avoid the second sort, so -WX passes over it. -Werror=KIND does not.
  WarningOptions options = optionsOf(arguments).warnings;
  options.asErrors = false;
  for (const std::string& pass : modules) {
    std::ranges::move(runtime::refuseFatalWarnings(warningsForEngine(program, pass), options),
                      std::back_inserter(warnings));
  }
  return warnings;
}

void preprocess(const Arguments& arguments) {
  if (writesSpirvFile(arguments) || !arguments.emit.empty() || !depfilePath(arguments).empty() || arguments.json)
    refuse("-P writes only the preprocessed source, to the file that -Fi names");
  const std::string& shader = arguments.paths[0];
  const std::string output = arguments.preprocessed.empty() ? besideShader(arguments, ".i") : arguments.preprocessed;
  const CompileOptions options = optionsOf(arguments);
  const hlsl::PreprocessedText result = runtime::withWarningOptions(
      options.warnings, [&] { return hlsl::preprocessToText(shader, runtime::readSource(shader), options); });
  printWarnings(runtime::refuseFatalWarnings(runtime::warningsAboutFlags(options.warnings), options.warnings));
  printWarnings(runtime::refuseFatalWarnings(result.warnings, options.warnings));
  protectSources(result.dependencies, {output});
  if (output == "-") return print(result.text);
  io::writeFile(output, result.text);
}

void dumpPasses(const Program& program) {
  program.state()->afterPass = [previous = std::make_shared<std::string>()](std::string_view pass,
                                                                            const std::string& text) {
    if (text == *previous) return print(fmt::format("; {} changed nothing\n", pass), stderr);
    print(fmt::format("; after {}\n{}\n", pass, text), stderr);
    *previous = text;
  };
}

void compile(const Arguments& arguments) {
  if (arguments.preprocesses) return preprocess(arguments);
  if (!arguments.preprocessed.empty()) refuse("-Fi goes with -P");
  const Program program = loadShader(arguments);
  if (arguments.dumpsPasses) dumpPasses(program);
  const std::vector<std::string> passes = program.passes(arguments.entryPoint);
  const bool spirv = arguments.emit.empty() || arguments.emit == "spirv";
  io::OutputFiles files;
  std::string text = (spirv ? emitSpirv : emitListing)(arguments, program, passes, files);
  const std::vector<std::string> sources = program.dependencies();
  const std::string depfile = depfilePath(arguments);
  if (!depfile.empty()) files.stage(depfile, dependencyRule(arguments, program));
  if (arguments.listsDependencies && depfile.empty()) text += dependencyRule(arguments, program);

  const bool writesModule = spirv && (writesSpirvFile(arguments) || !arguments.emit.empty());
  const std::vector<Diagnostic> warnings =
      warningsOf(arguments, program, writesModule ? passes : std::vector<std::string>());
  std::string messages;
  for (const Diagnostic& warning : warnings) messages += warning.text;
  if (!arguments.messageFile.empty()) files.stage(arguments.messageFile, messages);
  protectSources(sources, {arguments.output, arguments.header, depfile, arguments.disassembly, arguments.messageFile});
  if (arguments.listsIncludes) {
    for (const std::string& path : std::span(sources).subspan(1)) print("included " + path + "\n", stderr);
  }
  if (!arguments.debugFile.empty()) print("note: -Fd writes no file; -Zi keeps source lines in the SPIR-V\n", stderr);
  print(messages, stderr);
  files.commit();
  print(arguments.json ? compiledJson(program, passes, warnings, text) : text);
}

}  // namespace

int compileCommand(const Arguments& arguments) {
  try {
    compile(arguments);
  } catch (const CompileError& error) {
    if (arguments.messageFile.empty()) throw;
    std::vector<std::string> sources = arguments.paths;
    for (const Diagnostic& diagnostic : error.diagnostics()) sources.push_back(diagnostic.file);
    protectSources(sources, {arguments.messageFile});
    io::writeFile(arguments.messageFile, std::string(error.what()) + "\n");
    throw;
  }
  return kSuccess;
}

}  // namespace wavelane::cli
