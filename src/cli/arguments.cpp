#include "cli/arguments.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <filesystem>

#include "cli/commands.h"
#include "support/diagnostics.h"
#include "support/refuse.h"
#include "wavelane/program.h"

namespace wavelane::cli {
namespace {

constexpr const char* kCompilerFlags = R"(Compiler flags, as for DXC and FXC:
  -D NAME[=VALUE]  -I FOLDER  -T PROFILE  -HV YEAR  -Zpr  -Zpc  -Gis  -enable-16bit-types
  -fvk-{b,t,s,u}-shift AMOUNT SPACE  --map-include PREFIX=FOLDER  --group-size X,Y,Z  --specialize NAME=VALUE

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
  addText(app, "--header", a.header, "FILE", "Write the SPIR-V as a C array; also -Fh");
  addText(app, "--variable", a.variable, "NAME", "That array's name; also -Vn");
  addText(app, "--depfile", a.depfile, "FILE", "Write the dependencies for Make or Ninja; also -MF");
  app.add_flag("--plain-depfile", a.plainDepfile, "Leave out the escapes that only Make needs, as CMake requires");
  app.add_flag("-g,--lines", a.lineInformation, "Keep source lines in the SPIR-V; also -Zi");
  app.add_flag("--warnings-as-errors", a.warningsAsErrors, "Fail on any warning about the source; also -WX");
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

/// FXC's users write /E and /Fo. A path has a dot or another slash, or else exists.
std::string withDash(std::string word) {
  const bool startsLikeFlag = word == "/nologo" || (word.size() > 1 && word[0] == '/' &&
                                                    std::isupper(static_cast<unsigned char>(word[1])) != 0);
  const bool hasPathMarks = word.substr(0, word.find('=')).find_first_of("./", 1) != std::string::npos;
  if (std::error_code missing; startsLikeFlag && !hasPathMarks && !std::filesystem::exists(word, missing))
    word[0] = '-';
  return word;
}

/// DXC's flags have one dash and a long name, which CLI11 cannot parse. Gives the other words, in CLI11's order.
std::vector<std::string> takeCompilerFlags(const CLI::App& app, std::span<std::string> words,
                                           std::vector<std::string>& flags) {
  constexpr std::pair<std::string_view, std::string_view> kSynonyms[] = {{"-Fo", "--output"},
                                                                         {"-Fh", "--header"},
                                                                         {"-Vn", "--variable"},
                                                                         {"-MF", "--depfile"},
                                                                         {"-WX", "--warnings-as-errors"}};
  std::vector<std::string> rest;
  CompileOptions trial;
  while (!words.empty()) {
    words[0] = withDash(words[0]);
    const size_t taken = applyFlag(trial, words);
    std::ranges::copy(words.first(taken), std::back_inserter(flags));
    if (taken == 0) rest.push_back(words[0]);
    for (const auto& [flag, option] : kSynonyms) {
      if (words[0].starts_with(flag) && app.get_option_no_throw(std::string(option)) != nullptr)
        rest.back().replace(0, flag.size(), fmt::format("{}{}", option, words[0] == flag ? "" : "="));
    }
    words = words.subspan(std::max<size_t>(taken, 1));
  }
  std::ranges::reverse(rest);
  return rest;
}

void refuseExtra(const CLI::App& app, const std::string& word) {
  std::vector<std::string> names;
  for (const CLI::Option* option : app.get_options()) names.push_back(option->get_name());
  if (!word.starts_with('-')) refuse("'{0}' does not expect '{1}'; see '{0} --help'", app.get_name(), word);
  refuse("'{}' has no option '{}'{}", app.get_name(), word, suggestName(word, names));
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
  app.add_flag("--json", arguments.json, "Print one JSON object");
  try {
    std::vector<std::string> rest = takeCompilerFlags(app, words, arguments.compilerFlags);
    app.parse(rest);
  } catch (const CLI::CallForHelp&) {
    fmt::print("{}", app.help());
    return {};
  } catch (const CLI::ParseError& error) {
    refuse("{}; see '{} --help'", error.what(), app.get_name());
  }
  for (const std::string& word : app.remaining()) {
    if (word != "--") refuseExtra(app, word);
  }
  arguments.lineInformation |= std::ranges::count(arguments.compilerFlags, "-Zi") != 0;
  if (arguments.output == "-") {
    arguments.output.clear();
    if (arguments.emit.empty()) arguments.emit = "spirv";
  }
  arguments.command = command.run;
  return arguments;
}

}  // namespace wavelane::cli
