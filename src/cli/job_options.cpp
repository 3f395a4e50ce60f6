#include "cli/job_options.h"

#include <algorithm>

#include "resolver/words.h"

namespace wavelane::cli {
namespace {

struct Pair {
  std::string name;
  std::string value;
};

std::vector<Pair> pairsOf(const std::vector<std::string>& given, std::string_view option) {
  std::vector<Pair> pairs;
  for (const std::string& pair : given) {
    const size_t equals = pair.find('=');
    if (equals == std::string::npos || equals == 0) refuse("{} takes NAME=VALUE, not '{}'", option, pair);
    pairs.push_back({pair.substr(0, equals), pair.substr(equals + 1)});
  }
  return pairs;
}

void addNames(const std::vector<std::string>& given, std::string_view option, std::vector<std::string>& names) {
  for (const Pair& pair : pairsOf(given, option)) names.push_back(pair.name);
}

/// From "1,2,3" or "[1, 2, 3]".
std::vector<std::string> wordsIn(std::string_view text, const char* separators = ", []()") {
  std::vector<std::string> words;
  for (size_t start = text.find_first_not_of(separators); start != std::string_view::npos;) {
    const size_t end = text.find_first_of(separators, start);
    words.emplace_back(text.substr(start, end - start));
    start = text.find_first_not_of(separators, end);
  }
  return words;
}

const std::string& pathIn(const Pair& pair) {
  if (pair.value.empty()) refuse("the path for '{}' is empty", pair.name);
  return pair.value;
}

/// In place of any other contents.
void setFile(job::ResourceSpec& resource, const std::string& path) {
  resource.source = {.file = path, .name = resource.name, .type = resource.source.type};
  resource.seed.reset();
  resource.fill.clear();
}

/// From a filter and any address modes, as in "linear,wrap".
void setSampler(job::ResourceSpec& resource, const std::string& text) {
  const size_t comma = text.find(',');
  Sampler sampler = resource.sampler.value_or(Sampler());
  resolver::setSamplerKey(sampler, "filter", std::array{text.substr(0, comma)});
  if (comma != std::string::npos) resolver::setSamplerKey(sampler, "address", wordsIn(text.substr(comma)));
  resource.sampler = sampler;
}

/// In place of the job's setting of that constant, or of its parts.
void setConstant(job::Job& job, const Pair& pair) {
  std::erase_if(job.settings, [&](const job::Setting& setting) {
    return setting.name == pair.name || setting.name.starts_with(pair.name + '.') ||
           setting.name.starts_with(pair.name + '[');
  });
  job::Setting& setting = job.settings.emplace_back(job::Setting{pair.name});
  for (const std::string& word : wordsIn(pair.value)) setting.values.push_back(resolver::numberOf(pair.name, word));
}

}  // namespace

std::vector<std::string> inputResources(const Arguments& arguments) {
  std::vector<std::string> names;
  addNames(arguments.inputs, "--in", names);
  return names;
}

std::vector<std::string> outputResources(const Arguments& arguments) {
  std::vector<std::string> names;
  addNames(arguments.outputs, "--out", names);
  names.insert(names.end(), arguments.prints.begin(), arguments.prints.end());
  return names;
}

std::vector<std::string> describedResources(const Arguments& arguments) {
  std::vector<std::string> names = inputResources(arguments);
  addNames(arguments.sizes, "--size", names);
  addNames(arguments.counts, "--count", names);
  addNames(arguments.formats, "--format", names);
  addNames(arguments.samplers, "--sampler", names);
  return names;
}

void applyOptions(const Arguments& arguments, job::Job& job) {
  const auto resource = [&](const Pair& pair) -> job::ResourceSpec& {
    return job.resources[job.resourceNamed(pair.name)];
  };
  for (const Pair& pair : pairsOf(arguments.inputs, "--in")) setFile(resource(pair), pathIn(pair));
  for (const Pair& pair : pairsOf(arguments.sizes, "--size")) resource(pair).size = sizesIn("size", pair.value);
  for (const Pair& pair : pairsOf(arguments.counts, "--count"))
    resource(pair).count = resolver::wholeOf("count", pair.value);
  for (const Pair& pair : pairsOf(arguments.formats, "--format"))
    resource(pair).format = resolver::formatNamed(pair.value);
  for (const Pair& pair : pairsOf(arguments.samplers, "--sampler")) setSampler(resource(pair), pair.value);
  for (const Pair& pair : pairsOf(arguments.settings, "--set")) setConstant(job, pair);
  for (const Pair& pair : pairsOf(arguments.outputs, "--out"))
    job.saves.push_back({job.resourceNamed(pair.name), {}, pathIn(pair)});
  for (const std::string& name : arguments.prints) job.prints.push_back(job.resourceNamed(name));
}

Size3 sizesIn(std::string_view key, std::string_view text) { return resolver::sizesOf(key, wordsIn(text, ",x")); }

}  // namespace wavelane::cli
