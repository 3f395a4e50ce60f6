#include "test_file.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <sstream>

namespace wavelane::offload {
namespace {

using Words = std::vector<std::string>;
using Parts = std::map<std::string, std::string>;

Words wordsOf(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

bool has(const std::string& text, std::string_view piece) { return text.find(piece) != std::string::npos; }

Parts split(const Words& lines) {
  Parts parts;
  std::string* current = nullptr;
  for (const std::string& line : lines) {
    if (line.starts_with("#--- ") || line.starts_with("//--- ")) {
      current = &parts["%t/" + wordsOf(line).back()];
    } else if (current != nullptr) {
      *current += line + '\n';
    }
  }
  return parts;
}

/// The conditions name the suite's own devices and compilers, so none holds here.
Words withoutConditionals(const Words& command) {
  Words kept;
  bool skipping = false;
  for (const std::string& word : command) {
    skipping |= word == "%if";
    if (!skipping && word != "%else" && word != "%{" && word != "%}") kept.push_back(word);
    skipping &= word != "%}";
  }
  return kept;
}

/// What follows a compiler's name. The pipeline names the entry point.
Run compileStep(const Words& command, const Parts& parts) {
  Run run;
  for (auto word = command.begin() + 1; word < command.end(); ++word) {
    if (const auto part = parts.find(*word); part != parts.end()) {
      run.source = part->second;
    } else if ((*word == "-Fo" || *word == "-E") && word + 1 != command.end()) {
      ++word;
    } else if (*word != "-fspv-enable-maximal-reconvergence") {  // Every device always does.
      run.flags.push_back(*word);
    }
  }
  const bool compute = std::ranges::any_of(run.flags, [](const std::string& flag) { return has(flag, "cs_"); });
  if (!compute) throw Skip("not a compute shader");
  const auto layout =
      std::ranges::find_if(run.flags, [](const std::string& flag) { return flag.starts_with("-fspv-"); });
  if (layout != run.flags.end()) throw Skip("it tests DXC's option " + *layout);
  return run;
}

Run executeStep(const Words& command, const Parts& parts, Run run) {
  for (auto word = command.begin() + 1; word != command.end(); ++word) {
    if (const auto part = parts.find(*word); part != parts.end()) run.pipeline = part->second;
    if (*word == "FileCheck") run.checkPrefix = "CHECK";
    if (word->starts_with("--check-prefix=")) run.checkPrefix = word->substr(word->find('=') + 1);
    if (word->starts_with("--") && !word->starts_with("--check-prefix=") && !run.checkPrefix.empty()) {
      throw Skip("it needs FileCheck's option " + *word);
    }
  }
  if (run.source.empty() || run.pipeline.empty()) throw Skip("a RUN line lacks its shader or its pipeline");
  return run;
}

}  // namespace

std::vector<std::string> linesOf(const std::string& text) {
  Words lines;
  std::istringstream stream(text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text);
  for (std::string line; std::getline(stream, line); lines.push_back(line)) {
    if (line.ends_with('\r')) line.pop_back();
  }
  return lines;
}

TestFile::TestFile(const std::string& text) {
  const Words lines = linesOf(text);
  const Parts parts = split(lines);
  Run compiled;
  for (const std::string& line : lines) {
    onlyVulkan |=
        has(line, "REQUIRES: Vulkan") || (has(line, "UNSUPPORTED:") && (has(line, "!Vulkan") || has(line, "DirectX")));
    const size_t start = line.find("RUN:");
    const Words command = start != std::string::npos ? withoutConditionals(wordsOf(line.substr(start + 4))) : Words{};
    if (command.empty() || command[0] == "split-file") continue;
    if (command[0].starts_with("%dxc_target")) {
      compiled = compileStep(command, parts);
    } else if (command[0] == "%offloader") {
      runs.push_back(executeStep(command, parts, compiled));
    } else {
      throw Skip(command[0] == "not" ? "it tests an error message of the suite's own runner"
                                     : "it needs " + command[0]);
    }
  }
  if (runs.empty()) throw Skip("it runs nothing");
}

}  // namespace wavelane::offload
