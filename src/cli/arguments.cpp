#include "cli/arguments.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <filesystem>

#include "cli/commands.h"
#include "runtime/flags/parse.h"
#include "support/diagnostics.h"
#include "support/refuse.h"
#include "wavelane/program.h"

namespace wavelane::cli {
namespace {

constexpr const char* kCompilerFlags =
    R"(Compiler flags are those of DXC and FXC, after - or /, or in a response file, @FILE. The commonest:
  -D NAME[=VALUE]  -I FOLDER  -T PROFILE  -HV YEAR  -Zpr  -Zpc  -Gis  -enable-16bit-types  -WX  -Wno-NAME
  -spirv  -fspv-target-env=ENV  -fvk-use-{dx,gl,scalar}-layout  -fvk-{b,t,s,u}-shift AMOUNT SPACE
Wavelane adds:
  --map-include PREFIX=FOLDER  --group-size X,Y,Z  --specialize NAME=VALUE

)";

void addList(CLI::App& app, const char* name, std::vector<std::string>& values, const char* form, const char* help) {
  app.add_option(name, values, help)->allow_extra_args(false)->type_name(form);
}

void addText(CLI::App& app, const char* name, std::string& value, const char* form, const char* help) {
  app.add_option(name, value, help)->type_name(form);
}

void addAmount(CLI::App& app, const char* name, const std::function<void(const double&)>& store, const char* form,
               const char* help) {
  app.add_option_function(name, store, help)->type_name(form)->check(CLI::Range(0.0, 1e9).description(""));
}

void addShader(CLI::App& app, Arguments& a, const char* form) {
  app.add_option_function<std::string>(form, [&](const std::string& path) { a.paths = {path}; })
      ->required()
      ->type_name("");
  addText(app, "-E,--entry", a.entryPoint, "NAME", "The entry point, kernel or technique");
}

void addTarget(CLI::App& app, Arguments& a) {
  app.add_option("--vector-bits", a.deviceOptions.vectorBits, "Keep cpu to 128, 256 or 512 bits")->type_name("N");
  app.add_option("--wave-size", a.deviceOptions.waveSize, "Lanes in a wave, 4 to 128")->type_name("N");
}

void addCores(CLI::App& app, Arguments& a) {
  app.add_option("--cores", a.deviceOptions.threads, "Host threads for cpu and check")->type_name("N");
}

void addExecution(CLI::App& app, Arguments& a) {
  addTarget(app, a);
  addCores(app, a);
  addAmount(
      app, "--timeout", [&](double seconds) { a.timeout = seconds; }, "SECONDS", "Stop a job that runs for longer");
}

void addDeviceName(CLI::App& app, Arguments& a) {
  addText(app, "--device", a.device, "NAME", "cpu, check, gpu or gpu:N; WAVELANE_DEVICE or cpu by default");
}

void addDevice(CLI::App& app, Arguments& a) {
  addDeviceName(app, a);
  addExecution(app, a);
}

void addChecks(CLI::App& app, Arguments& a) {
  CheckOptions& check = a.deviceOptions.check;
  addList(app, "--watch", check.watch, "ELEMENT", "On check: list who reads and writes, say, 'gOutput[3,4]'");
  const std::function trace = [&](const std::vector<unsigned>& id) {
    std::ranges::copy(id, check.trace.emplace().begin());
  };
  app.add_option_function("--trace", trace, "On check: list one thread's lines and values")
      ->delimiter(',')
      ->expected(1, 3)
      ->allow_extra_args(false)
      ->type_name("X,Y,Z");
  app.add_flag("--first-nan", check.firstNan, "On check: report where the first NaN arose");
  app.add_option("--step-limit", check.stepLimit, "On check: loop turns of 32 threads after which a group hangs")
      ->type_name("N");
}

void addJob(CLI::App& app, Arguments& a, const char* outputNames = "-o,--out") {
  addShader(app, a, "JOB_OR_SHADER");
  addList(app, "--in", a.inputs, "NAME=FILE", "Fill a resource from a picture, .dds, .npy, .npz, .csv or .bin");
  addList(app, outputNames, a.outputs, "NAME=FILE",
          "Save a resource; it is like the first input unless told otherwise");
  addList(app, "--print", a.prints, "NAME", "Print a resource as a table");
  addList(app, "--set", a.settings, "NAME=VALUE,...", "Set a constant");
  addList(app, "--size", a.sizes, "NAME=W,H,D", "A texture's size");
  addList(app, "--count", a.counts, "NAME=N", "A buffer's number of elements");
  addList(app, "--format", a.formats, "NAME=FORMAT", "A DXGI format, such as R32_FLOAT");
  addList(app, "--sampler", a.samplers, "NAME=FILTER,MODE", "A sampler, such as linear,wrap");
  addText(app, "--threads", a.threads, "X,Y,Z", "By default, one for each element of the first output");
  addText(app, "--groups", a.groups, "X,Y,Z", "In place of --threads");
}

void addRun(CLI::App& app, Arguments& a) {
  addJob(app, a);
  addDevice(app, a);
  addChecks(app, a);
}

void addCheck(CLI::App& app, Arguments& a) {
  addRun(app, a);
  app.get_option("--device")
      ->each([](const std::string& name) {
        if (name != "check") refuse("'wavelane check' runs on the checker; for '{}', use 'wavelane run'", name);
      })
      ->group("");
  app.add_option("--wave-sizes", a.waveSizes, "Also report results that differ between these wave sizes")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->type_name("N,N");
}

void addTest(CLI::App& app, Arguments& a) {
  app.add_option("JOB_OR_FOLDER", a.paths)->required()->type_name("");
  addText(app, "--junit", a.junit, "FILE", "Write the results as JUnit XML");
  addDevice(app, a);
  addChecks(app, a);
}

void addBench(CLI::App& app, Arguments& a) {
  addJob(app, a);
  addDevice(app, a);
  app.add_option("--runs", a.runs, "Timed runs; by default, as many as fit a second, from 5 to 200")
      ->type_name("N")
      ->check(CLI::Range(1, 100000000).description(""));
  addAmount(
      app, "--warm-up", [&](double seconds) { a.warmUp = seconds; }, "SECONDS", "Of untimed runs: 0.1, or 1 on a GPU");
  app.add_flag("--explain", a.explain, "Say by source line where gathers, divergence and spills remain on cpu");
}

void addDiff(CLI::App& app, Arguments& a) {
  addJob(app, a);
  addExecution(app, a);
  app.add_option("--devices", a.devices, "cpu,gpu by default")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->type_name("A,B");
  addAmount(
      app, "--tolerance", [&](double value) { a.tolerance = value; }, "X",
      "For floats; by default 1e-4, or one step of a texel");
}

void addCompile(CLI::App& app, Arguments& a) {
  addShader(app, a, "SHADER");
  addText(app, "-o,--output", a.output, "FILE", "Also -Fo; - is standard output");
  app.add_option("--emit", a.emit, "spirv, which is the default, or ir, wave, llvm or asm")
      ->check(CLI::IsMember({"spirv", "ir", "wave", "llvm", "asm"}).description(""))
      ->type_name("FORM");
  app.add_flag("--dump-passes", a.dumpsPasses, "Print the IR after each pass, to standard error");
  addText(app, "--header", a.header, "FILE", "Write the SPIR-V as a C array; also -Fh");
  addText(app, "--variable", a.variable, "NAME", "That array's name; also -Vn");
  addText(app, "--depfile", a.depfile, "FILE", "Write the dependencies for Make or Ninja; also -MF");
  app.add_flag("--plain-depfile", a.plainDepfile, "Leave out the escapes that only Make needs, as CMake requires");
  app.add_flag("--depfile-beside-shader", a.depfileBesideShader, "Name the depfile as the shader, with .d; also -MD");
  app.add_flag("--dependencies", a.listsDependencies, "Print what a depfile would hold; also -M");
  app.add_flag("--includes", a.listsIncludes, "Name each included file on standard error; also -H and -Vi");
  addText(app, "--disassembly", a.disassembly, "FILE", "Write the SPIR-V as text; also -Fc");
  addText(app, "--messages", a.messageFile, "FILE", "Also write the errors and warnings there; also -Fe");
  app.add_flag("--preprocess", a.preprocesses, "Only expand the macros and includes; also -P");
  addText(app, "--preprocessed", a.preprocessed, "FILE", "Where to; by default the shader's name with .i; also -Fi");
  app.add_option("--debug-file", a.debugFile)->group("");
  app.add_flag_callback(
      "-g,--lines", [&] { a.compilerFlags.emplace_back("-Zi"); }, "Keep source lines in the SPIR-V; also -Zi");
  app.add_flag_callback(
      "--warnings-as-errors", [&] { a.compilerFlags.emplace_back("-WX"); },
      "Fail on any warning about the source; also -WX");
  addTarget(app, a);
}

void addReflect(CLI::App& app, Arguments& a) {
  addShader(app, a, "SHADER");
  app.add_flag("--cpp", a.cppStructs, "Write C++ structs that match the layouts");
  addText(app, "-o,--output", a.output, "FILE", "In place of standard output");
}

template <class T>
CLI::Option* addPair(CLI::App& app, const char* name, std::vector<T>& values, int least, const char* form,
                     const char* help) {
  const std::function store = [&values, name, least, form](const std::string& text) {
    const std::vector<std::string> parts = CLI::detail::split(CLI::detail::find_and_replace(text, "x", ","), ',');
    values.resize(parts.size());
    bool valid = std::ssize(parts) >= least && parts.size() <= 2;
    for (size_t i = 0; valid && i < parts.size(); ++i) valid = CLI::detail::lexical_cast(parts[i], values[i]);
    if (!valid) refuse("{} takes {}, not '{}'", name, form, text);
  };
  return app.add_option_function(name, store, help)->type_name(form);
}

void addBlur(CLI::App& app, Arguments& a) {
  app.add_option("IN_OUT", a.paths, "A picture and its output, or any number of them and a folder")
      ->required()
      ->expected(2, -1)
      ->type_name("");
  addPair(app, "--sigma", a.blur.sigma, 1, "S or X,Y", "In texels")->required();
  addPair(app, "--radius", a.blur.radius, 1, "R or X,Y", "Taps on each side; three sigma by default");
  app.add_option("--passes", a.blur.passes, "Blur this many times")->type_name("N");
  app.add_option("--downscale", a.blur.downscale, "Blur a copy that is N times smaller: faster, and approximate")
      ->type_name("N");
  app.add_flag("--linear", a.blur.linearLight, "Take the colours as sRGB, and blur their light");
  app.add_flag("--premultiplied", a.blur.premultiplied, "Do not weight the colours by alpha");
  addDeviceName(app, a);
  addCores(app, a);
}

void addView(CLI::App& app, Arguments& a) {
  addJob(app, a, "--out");
  addDevice(app, a);
  addChecks(app, a);
  addPair(app, "--window", a.view.window, 2, "W,H", "The window's first size");
  addText(app, "--show", a.view.show, "NAME", "The texture to show; by default, the one that is saved or written last");
  app.add_option("--frames", a.view.frames, "Stop after this many")->type_name("N");
  app.add_option("--fps", a.view.framesPerSecond, "Frames a second; 60 by default")
      ->type_name("N")
      ->check(CLI::Range(0.001, 1e6).description(""));
  addText(app, "-o,--output", a.output, "PATTERN",
          "With --frames: open no window, and write files such as frame%03d.png");
}

void addExec(CLI::App& app, Arguments& a) {
  Arguments::Exec& exec = a.exec;
  app.add_option("PROGRAM", exec.command, "And its arguments, after --")->type_name("");
  app.positionals_at_end();
  addText(app, "--device", a.device, "NAME", "cpu, which is the default, or check");
  addExecution(app, a);
  app.get_option("--timeout")->description("Stop a program that runs for longer");
  addText(app, "--shared-memory", exec.sharedMemory, "BYTES", "The most that a group may have: 16384 to 65536");
  addList(app, "--without", exec.without, "FEATURE", "Do not offer a feature or an extension, by its name in Vulkan");
  app.add_flag("--pose-as-gpu", exec.posesAsGpu, "For a program that insists on a GPU, or on graphics");
  addText(app, "--json", exec.json, "FILE", "Write the findings and the pipelines' times as JSON");
  addText(app, "--junit", a.junit, "FILE", "Write the findings as JUnit XML");
  addList(app, "--allow", exec.allowed, "KIND", "Do not report findings of a kind, such as race");
  app.add_flag("--profile", exec.profiles, "List the time in each pipeline");
  addText(app, "--capture", exec.captureFolder, "FOLDER",
          "Save as jobs the first dispatch with each finding, or on cpu the first of each pipeline");
  addList(app, "--capture-dispatch", exec.captures, "PIPELINE#N", "Save this one instead; * stands for every pipeline");
  addChecks(app, a);
}

struct Command {
  std::string_view name;
  const char* summary;
  const char* example;
  int (*run)(const Arguments&);
  void (*addOptions)(CLI::App&, Arguments&);
  bool compiles = true;
};

constexpr Command kCommands[] = {
    {"run", "Run a job file, or one shader on files",
     "run invert.hlsl --in gInput=photo.png --out gOutput=inverted.png", runCommand, addRun},
    {"test", "Run jobs, and compare their results with what they expect",
     "test tests/ --device check --junit results.xml", testCommand, addTest},
    {"check", "Run on the checker, which finds races and bad accesses", "check reduce.yaml --watch 'gSums[0]'",
     checkCommand, addCheck},
    {"bench", "Time a job's steps", "bench blur.yaml --runs 50 --explain", benchCommand, addBench},
    {"diff", "Find where two devices disagree", "diff blur.yaml --devices cpu,gpu", diffCommand, addDiff},
    {"exec", "Run a Vulkan application on the cpu or under the checker", "exec --device check -- ./my_tests",
     execCommand, addExec, false},
    {"compile", "Write SPIR-V, or list the IR or machine code", "compile blur.hlsl -E Horizontal -o horizontal.spv",
     compileCommand, addCompile},
    {"reflect", "Show a shader's entry points, bindings and layouts", "reflect particles.hlsl --cpp -o particles.h",
     reflectCommand, addReflect},
    {"blur", "Give pictures a Gaussian blur", "blur photo.png soft.png --sigma 4", blurCommand, addBlur, false},
    {"view", "Run a job in a window, and reload it on each save", "view examples/demo/demo.yaml", viewCommand, addView},
    {"devices", "List the devices", "devices --json", devicesCommand, [](CLI::App&, Arguments&) {}, false},
};

void printOverview() {
  fmt::print(
      "Wavelane compiles compute shaders, and runs them on a CPU, on a GPU or under a race checker.\n"
      "Usage: wavelane COMMAND [OPTIONS]\n\nCommands:\n");
  for (const Command& command : kCommands) fmt::print("  {:<9}{}\n", command.name, command.summary);
  fmt::print("\nExample:\n  wavelane {}\n\n'wavelane COMMAND --help' lists a command's options.\n",
             kCommands[0].example);
}

/// Takes the command's name out of the words. Options may come before it.
const Command& takeCommand(std::vector<std::string>& words) {
  const size_t candidates = words[0].starts_with('-') ? words.size() : 1;
  for (size_t index = 0; index < candidates; ++index) {
    for (const Command& command : kCommands) {
      if (words[index] != command.name || (index > 0 && words[index - 1] == "--device")) continue;
      words.erase(words.begin() + static_cast<ptrdiff_t>(index));
      return command;
    }
  }
  std::vector<std::string> names;
  for (const Command& command : kCommands) names.emplace_back(command.name);
  std::string hint = suggestName(words[0], names);
  if (std::error_code missing; std::filesystem::is_regular_file(words[0], missing))
    hint = fmt::format("; did you mean 'wavelane run {}'?", words[0]);
  refuse("there is no command '{}'{}", words[0], hint.empty() ? "; 'wavelane --help' lists them" : hint);
}

/// FXC's flags start with a slash, and so do paths. It is a path if its first name exists, as in `/tmp/new.spv`, or if
/// a flag would have a macro, an entry point or a profile with a slash in its name, as in `/Data/missing.hlsl`.
bool isAbsolutePath(const std::string& word) {
  if (!word.starts_with('/')) return false;
  const size_t slash = word.find('/', 1);
  if (std::error_code missing; std::filesystem::exists(word.substr(0, slash), missing)) return true;
  return word.find_first_of("DET") == 1 && slash < word.find('=');
}

/// The compilers' flags that are options of a command, where the command has them.
constexpr std::pair<std::string_view, const char*> kSynonyms[] = {
    {"-E", "--entry"},         {"-Fo", "--output"},      {"-Fh", "--header"},
    {"-Vn", "--variable"},     {"-Fc", "--disassembly"}, {"-Fe", "--messages"},
    {"-Fd", "--debug-file"},   {"-MF", "--depfile"},     {"-MD", "--depfile-beside-shader"},
    {"-M", "--dependencies"},  {"-P", "--preprocess"},   {"-Po", "--preprocess"},
    {"-Fi", "--preprocessed"}, {"-H", "--includes"},     {"-Vi", "--includes"}};

const char* synonymOf(const CLI::App& app, std::string_view flag) {
  for (const auto& [name, option] : kSynonyms) {
    if (name == flag && app.get_option_no_throw(option) != nullptr) return option;
  }
  return nullptr;
}

bool takesValue(const CLI::App& app, const std::string& word) {
  const CLI::Option* option = word.starts_with('-') ? app.get_option_no_throw(word) : nullptr;
  return option != nullptr && option->get_items_expected_min() > 0;
}

/// DXC's flags have one dash and a long name, which CLI11 cannot parse. The other words go to `rest`.
void takeCompilerFlags(CLI::App& app, std::span<const std::string> words, std::vector<std::string>& flags,
                       std::vector<std::string>& rest) {
  while (!words.empty()) {
    const std::string& word = words[0];
    const auto flag = isAbsolutePath(word) ? std::nullopt : runtime::parseFlag(words);
    size_t taken = flag ? flag->words : 1;
    if (word.empty()) {
      // A script leaves one where it has no flag to give.
    } else if (word.starts_with('@')) {
      takeCompilerFlags(app, runtime::readResponseFile(word.substr(1)), flags, rest);
    } else if (word == "/?" || word == "-?" || word == "/help" || word == "-help") {
      rest.emplace_back("--help");
    } else if (!flag) {
      if (takesValue(app, word) && words.size() > 1) taken = 2;
      if (word == "--") taken = words.size();
      std::ranges::copy(words.first(taken), std::back_inserter(rest));
    } else if (const char* option = synonymOf(app, flag->name)) {
      // As in both compilers, the last of a repeated flag counts.
      app.get_option(option)->take_last();
      rest.emplace_back(option);
      std::ranges::copy(flag->values, std::back_inserter(rest));
    } else {
      CompileOptions trial;
      applyFlag(trial, words);
      std::ranges::copy(words.first(taken), std::back_inserter(flags));
    }
    words = words.subspan(taken);
  }
}

/// FXC has the file for its output straight after `/P`. DXC has `-Fi` for that, and may have its shader there.
void findPreprocessedFile(const std::vector<std::string>& words, std::vector<std::string>& extras,
                          Arguments& arguments) {
  const auto flag = std::ranges::find(words, "--preprocess");
  if (!arguments.preprocessed.empty() || extras.size() != 1 || std::distance(flag, words.end()) < 2) return;
  if (extras[0].starts_with('-')) return;
  if (flag[1] == arguments.paths[0]) std::swap(arguments.paths[0], extras[0]);
  if (flag[1] != extras[0]) return;
  arguments.preprocessed = extras[0];
  extras.clear();
}

void refuseExtra(const CLI::App& app, const std::string& word) {
  std::vector<std::string> names;
  for (const CLI::Option* option : app.get_options()) names.push_back(option->get_name());
  if (word.starts_with('/') && !isAbsolutePath(word) && word.find_first_of("./", 1) == std::string::npos)
    refuse("'{}' has no option '{}'{}", app.get_name(), word, runtime::suggestFlag("-" + word.substr(1)));
  if (!word.starts_with('-')) refuse("'{0}' does not expect '{1}'; see '{0} --help'", app.get_name(), word);
  const std::string hint = word.starts_with("--") ? suggestName(word, names) : runtime::suggestFlag(word);
  refuse("'{}' has no option '{}'{}", app.get_name(), word, hint);
}

}  // namespace

Arguments parseArguments(std::vector<std::string> words) {
  if (words.size() > 1 && words[0] == "help") words = {words[1], "--help"};
  if (words.empty() || words[0] == "--help" || words[0] == "-h" || words[0] == "help") {
    printOverview();
    if (words.empty()) refuse("no command was given");
    return {};
  }
  if (words[0] == "--version") {
    fmt::print("wavelane {}\n", WAVELANE_VERSION);
    return {};
  }

  const Command& command = takeCommand(words);
  Arguments arguments;
  CLI::App app(command.summary, fmt::format("wavelane {}", command.name));
  app.allow_extras()->footer(
      fmt::format("{}Example:\n  wavelane {}", command.compiles ? kCompilerFlags : "", command.example));
  app.get_formatter()->column_width(36);
  command.addOptions(app, arguments);
  if (app.get_option_no_throw("--json") == nullptr) app.add_flag("--json", arguments.json, "Print one JSON object");
  std::vector<std::string> rest;
  try {
    if (command.compiles) {
      takeCompilerFlags(app, words, arguments.compilerFlags, rest);
    } else {
      rest = words;
    }
    app.parse(std::vector(rest.rbegin(), rest.rend()));
  } catch (const CLI::CallForHelp&) {
    fmt::print("{}", app.help());
    return {};
  } catch (const CLI::ParseError& error) {
    refuse("{}; see '{} --help'", error.what(), app.get_name());
  }
  std::vector<std::string> extras = app.remaining();
  findPreprocessedFile(rest, extras, arguments);
  for (const std::string& word : extras) {
    if (word != "--") refuseExtra(app, word);
  }
  if (arguments.output == "-") {
    arguments.output.clear();
    if (arguments.emit.empty()) arguments.emit = "spirv";
  }
  arguments.command = command.run;
  return arguments;
}

}  // namespace wavelane::cli
