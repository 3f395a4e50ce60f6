#include "job/results.h"

#include <algorithm>

#include "io/data_files.h"
#include "job/compare.h"

namespace wavelane::job {
namespace {

using resolver::Contents;
using resolver::Source;

constexpr Tolerance kBetweenDevices = {.absolute = 1e-4, .relative = 1e-4, .ulp = 1, .exactIntegers = true};

const std::string& nameOf(const Runner& runner, ResourceId id) { return runner.plan().job().resources[id].name; }

Tolerance inUnitsOf(const Contents& form, const Tolerance& tolerance) {
  const auto* image = std::get_if<io::Image>(&form);
  return image != nullptr ? tolerance.forFormat(image->format) : tolerance;
}

void keepRows(Table& table, size_t rows) { table.bytes.resize(std::min(rows, table.rows()) * table.stride); }

/// With a tolerance, values are compared as they are given, not as the texels' format would round them.
Table expectedTable(const Expectation& expectation, const Contents& form) {
  const Source& source = expectation.source;
  const auto* image = std::get_if<io::Image>(&form);
  if (image == nullptr) return tableOf(load(source, form));
  if (expectation.tolerance && source.data) return Table(*image).with(*source.data);
  if (expectation.tolerance && source.isTypedArray()) {
    io::Array array = arrayIn(source);
    const size_t count =
        size_t{image->size[0]} * image->size[1] * image->size[2] * formatInfo(image->format).channelCount();
    if (io::isFloat(array.type) && array.count() == count) return Table(*image).with(std::move(array));
  }
  return tableOf(load(source, form));
}

/// Both as words of the expectation's type.
std::pair<Table, Table> asWords(const Source& source, Contents actual) {
  Contents expected = load(source, Table(ScalarType::UInt32));
  return {Table(*source.type, std::move(bytesOf(actual))), Table(*source.type, std::move(bytesOf(expected)))};
}

/// A raw buffer has no type of its own, so it is compared in that of a .npy file, as it would be filled from one.
Source typedSource(Source source, const ResourceInfo* declared) {
  if (!source.type && declared != nullptr && declared->kind == ResourceKind::RawBuffer && source.isTypedArray()) {
    source.type = arrayIn(source).type;
  }
  return source;
}

std::optional<Diagnostic> checkContents(const Expectation& expectation, const Held& held, const std::string& name,
                                        const ResourceInfo* declared) {
  const Source source = typedSource(expectation.source, declared);
  auto [actual, expected] = source.type ? asWords(source, held.download())
                                        : std::pair(tableOf(held.download()), expectedTable(expectation, held.form));
  // What lies past a counter is of no account.
  if (std::holds_alternative<Buffer>(held.resource) && expected.rows() < actual.rows() && held.extent()[0] != 0) {
    const size_t counted = held.buffer().counter() * (actual.rows() / held.extent()[0]);
    if (counted == expected.rows() && (counted != 0 || expectation.counter)) keepRows(actual, counted);
  }
  if (actual.size != expected.size) {
    return expectation.place.error(fmt::format("'{}' is {}x{}x{}, but {}x{}x{} was expected", name, actual.size[0],
                                               actual.size[1], actual.size[2], expected.size[0], expected.size[1],
                                               expected.size[2]));
  }
  if (actual.bytes.size() != expected.bytes.size()) {
    return expectation.place.error(
        fmt::format("'{}' has {} elements, but {} were expected", name, actual.rows(), expected.rows()));
  }
  const Tolerance given{.absolute = expectation.tolerance.value_or(0), .ulp = expectation.ulp};
  const Differences differences =
      compare(actual, expected, source.type ? given : inUnitsOf(held.form, given), expectation.unordered);
  if (differences.differing == 0) return std::nullopt;
  std::string lines;
  for (const Difference& difference : differences.earliest) {
    lines += fmt::format("\n  {}{} is {}, expected {}", name, difference.place, difference.first, difference.second);
  }
  Diagnostic failure =
      expectation.place.error(fmt::format("'{}' is not as expected in {} of {} elements{}", name, differences.differing,
                                          differences.rows, expectation.unordered ? ", in any order" : ""));
  failure.message += lines;
  failure.text += lines.substr(1) + '\n';
  return failure;
}

/// A file that the job reads only some of cannot be saved over. An archive keeps its other arrays.
void checkReplacement(const Runner& runner, const Save& save) {
  const std::vector<ResourceSpec>& resources = runner.plan().job().resources;
  for (ResourceId id = 0; id < resources.size(); ++id) {
    const Source& source = resources[id].source;
    if (!io::isSameFile(source.file, save.path)) continue;
    const bool isOtherArray = io::extensionOf(save.path) == ".npz" && id != save.resource;
    if (!isOtherArray) io::checkNothingIsLost(save.path, leftOutOf(source, runner[id].form));
  }
}

/// An array that is saved to the archive that it came from keeps its name there.
std::string pathToSave(const Job& job, const Save& save) {
  const std::string& input = job.resources[save.resource].source.file;
  const bool returns =
      io::extensionOf(save.path) == ".npz" && io::splitPart(save.path).part.empty() && io::isSameFile(input, save.path);
  return returns ? input : save.path;
}

bool usesCounter(const Plan& plan, const Step& step, ResourceId name) {
  const auto* dispatch = std::get_if<Dispatch>(&step.action);
  return dispatch != nullptr && std::ranges::any_of(plan.passes(*dispatch), [&](const Plan::Pass& pass) {
           return std::ranges::any_of(pass.links, [&](const Plan::Link& link) {
             return link.resource == name && pass.entry->resources[link.slot.resource].hasCounter;
           });
         });
}

/// Afterwards the second holds what the first does, so that each step is judged on the same input.
Differences compareAndAlign(const Held& first, const Held& second, const Tolerance& tolerance, bool counted) {
  if (counted && first.buffer().counter() != second.buffer().counter()) {
    return {
        1, 1, {{"'s counter", std::to_string(first.buffer().counter()), std::to_string(second.buffer().counter())}}};
  }
  Contents ours = first.download();
  Contents theirs = second.download();
  if (bytesOf(ours) == bytesOf(theirs)) return {};
  second.upload(bytesOf(ours));
  return compare(tableOf(std::move(ours)), tableOf(std::move(theirs)), inUnitsOf(first.form, tolerance), counted);
}

}  // namespace

std::vector<Diagnostic> checkExpectations(const Runner& runner) {
  std::vector<Diagnostic> failures;
  for (const Expectation& expectation : runner.plan().job().expectations) {
    const std::string& name = nameOf(runner, expectation.resource);
    const Held& held = runner[expectation.resource];
    const auto check = [&] {
      if (expectation.counter && held.buffer().counter() != *expectation.counter) {
        failures.push_back(expectation.place.error(fmt::format("the counter of '{}' is {}, expected {}", name,
                                                               held.buffer().counter(), *expectation.counter)));
      }
      if (!expectation.source.given()) return;
      const ResourceInfo* declared = runner.plan().declaration(expectation.resource);
      if (auto failure = checkContents(expectation, held, name, declared)) failures.push_back(std::move(*failure));
    };
    expectation.place.blame(check, name);
  }
  return failures;
}

std::vector<Diagnostic> saveOutputs(const Runner& runner, bool failed) {
  const Job& job = runner.plan().job();
  const std::vector<std::string> inputs = runner.plan().inputFiles();
  std::vector<Diagnostic> notes;
  io::DataFiles files;
  for (const Save& save : job.saves) {
    const bool isInput =
        std::ranges::any_of(inputs, [&](const std::string& input) { return io::isSameFile(save.path, input); });
    if (failed && isInput) {
      notes.push_back(save.place.say(
          Severity::Note, fmt::format("'{}' is left as it was, because the job reads it and failed", save.path)));
      continue;
    }
    save.place.blame([&] {
      if (isInput) checkReplacement(runner, save);
      files.stage(pathToSave(job, save), encode(save.path, runner[save.resource].download()),
                  nameOf(runner, save.resource), isInput);
    });
  }
  files.commit();
  return notes;
}

std::string printOutputs(const Runner& runner) {
  std::string text;
  for (const ResourceId id : runner.plan().job().prints) {
    const ResourceSpec& spec = runner.plan().job().resources[id];
    text += spec.place.blame([&] { return tableOf(runner[id].download()).print(spec.name); }, spec.name);
    const ResourceInfo* declared = runner.plan().declaration(id);
    if (declared != nullptr && declared->hasCounter)
      text += fmt::format("counter: {}\n", runner[id].buffer().counter());
  }
  return text;
}

std::optional<Diagnostic> findDisagreement(Runner& first, const std::string& firstName, Runner& second,
                                           const std::string& secondName, std::optional<double> tolerance) {
  const Tolerance allowed = tolerance ? Tolerance{.absolute = *tolerance, .exactIntegers = true} : kBetweenDevices;
  std::optional<Diagnostic> found;
  size_t number = 0;
  forEachRun(first.plan().job().steps, [&](const Step& step) {
    if (found) return;
    ++number;
    first.execute(step);
    second.execute(step);
    for (const ResourceId id : first.outputs(step)) {
      const Differences differences =
          compareAndAlign(first[id], second[id], allowed, usesCounter(first.plan(), step, id));
      if (differences.differing == 0) continue;
      const auto* dispatch = std::get_if<Dispatch>(&step.action);
      const std::string entry = dispatch != nullptr ? " (" + first.plan().passes(*dispatch).back().name + ")" : "";
      found = step.place.error(fmt::format("{} and {} disagree after step {}{}: '{}' differs in {} of {} elements",
                                           firstName, secondName, number, entry, nameOf(first, id),
                                           differences.differing, differences.rows));
      for (const Difference& difference : differences.earliest) {
        found->text += fmt::format("  {}{} is {} on {} and {} on {}\n", nameOf(first, id), difference.place,
                                   difference.first, firstName, difference.second, secondName);
      }
      return;
    }
  });
  return found;
}

}  // namespace wavelane::job
