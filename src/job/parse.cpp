// From a job file's tree to a Job.
#include <algorithm>
#include <map>
#include <unordered_map>

#include "job/addresses.h"
#include "job/job.h"
#include "job/node.h"
#include "resolver/words.h"

namespace wavelane::job {
namespace {

constexpr size_t kMaxFileBytes = size_t{16} << 20;

io::Number parseType(const Node& node) {
  constexpr std::string_view kNames[] = {"int8",  "uint8",  "int16", "uint16", "int",   "uint",
                                         "int64", "uint64", "half",  "float",  "double"};
  const std::string_view name =
      node.string().ends_with("_t") ? std::string_view(node.text).substr(0, node.text.size() - 2) : node.text;
  for (size_t index = 0; index < std::size(kNames); ++index) {
    if (name == io::nameOf(static_cast<io::Number>(index))) return static_cast<io::Number>(index);
  }
  return static_cast<io::Number>(node.choice(kNames));
}

std::optional<uint32_t> wholeAt(const Node& map, std::string_view key, uint32_t least = 0) {
  const Node* node = map.find(key);
  return node != nullptr ? std::optional(node->whole(least)) : std::nullopt;
}

/// The one of the keys that the map has, if any.
const Node* onlyOne(const Node& map, std::initializer_list<std::string_view> keys) {
  const Node* found = nullptr;
  for (const Node& entry : map.entries()) {
    if (std::ranges::find(keys, entry.key) == keys.end()) continue;
    if (found != nullptr) entry.keyPlace.fail("'{}' and '{}' cannot go together", found->key, entry.key);
    found = &entry;
  }
  return found;
}

void refuseBareNumbers(const Node& node) {
  if (node.kind == Node::Kind::List) node.place.fail("'{0}' takes a map; write {0}: {{data: [...]}}", node.key);
}

/// Turns of nothing would take time, with no step between which to stop.
Repeat repeatOf(uint32_t count, std::vector<Step> steps) {
  const bool idle = std::ranges::all_of(steps, [](const Step& step) {
    const auto* inner = std::get_if<Repeat>(&step.action);
    return inner != nullptr && inner->count == 0;
  });
  return {idle ? 0 : count, std::move(steps)};
}

/// FNV-1a, so that resources differ from each other and stay the same everywhere.
uint64_t seedFrom(std::string_view name) {
  uint64_t hash = 0xcbf29ce484222325;
  for (const unsigned char letter : name) hash = (hash ^ letter) * 0x100000001b3;
  return hash;
}

/// Lists are flattened.
void addValues(const Node& node, const FindResource& find, Setting& setting) {
  if (node.kind == Node::Kind::List) {
    for (const Node& item : node.children) addValues(item, find, setting);
  } else if (std::optional<Address> address = parseAddress(node, find)) {
    address->at = setting.values.size();
    setting.addresses.push_back(*address);
    setting.values.emplace_back(0);
  } else {
    std::ranges::copy(node.numbers(), std::back_inserter(setting.values));
  }
}

/// A map sets a struct's members by name, and a list of maps those of an array's elements.
void addSettings(const Node& node, const std::string& name, const JobLocation& place, const FindResource& find,
                 std::vector<Setting>& settings) {
  if (node.kind == Node::Kind::Map) {
    for (const Node& member : node.children)
      addSettings(member, name + "." + member.key, member.keyPlace, find, settings);
  } else if (!node.children.empty() && node.children[0].kind == Node::Kind::Map) {
    for (size_t i = 0; i < node.children.size(); ++i) {
      addSettings(node.children[i], fmt::format("{}[{}]", name, i), node.children[i].place, find, settings);
    }
  } else {
    addValues(node, find, settings.emplace_back(Setting{name, place}));
  }
}

/// With its `=`. The preprocessor would take most of YAML's words for true as unknown names, which are 0.
std::string macroValue(const Node& node) {
  if (node.kind == Node::Kind::Null) return "";
  if (const std::optional<bool> truth = node.truth()) return *truth ? "=true" : "=false";
  return "=" + node.string();
}

std::span<const Node> entriesAt(const Node& map, std::string_view key) {
  const Node* node = map.find(key);
  return node != nullptr ? node->entries() : std::span<const Node>();
}

std::span<const Node> listAt(const Node& map, std::string_view key) {
  const Node* node = map.find(key);
  return node != nullptr ? node->list() : std::span<const Node>();
}

std::vector<Setting> parseSettings(const Node& map, const FindResource& find) {
  std::vector<Setting> settings;
  for (const Node& entry : entriesAt(map, "set")) addSettings(entry, entry.key, entry.keyPlace, find, settings);
  return settings;
}

/// Text in the job file, moved down and across to where it stands there, so that messages about it point there.
std::string inPlace(const Node& text) {
  const Position at = text.place.sources->position(text.place.location);
  const std::string_view rest = std::string_view(at.file->text).substr(text.place.location.raw - at.file->start.raw);
  if (!rest.starts_with('|')) return std::string(at.line - 1, '\n') + text.string();
  const size_t first = rest.find_first_not_of(" \r\n", rest.find('\n'));
  const size_t indent = first == std::string_view::npos ? 0 : first - rest.rfind('\n', first) - 1;
  std::string source(at.line, '\n');
  for (const char letter : text.string()) {
    if (source.back() == '\n' && letter != '\n') source.append(std::min<size_t>(indent, 64), ' ');
    source += letter;
  }
  return source;
}

std::optional<Sampler> parseSampler(const Node& map) {
  const std::span<const std::string_view> keys = resolver::samplerKeys();
  if (std::ranges::none_of(keys, [&](std::string_view key) { return map.find(key) != nullptr; })) return std::nullopt;
  map.allow(keys);
  Sampler sampler;
  for (const std::string_view key : keys) {
    if (const Node* given = map.find(key))
      given->place.blame([&] { resolver::setSamplerKey(sampler, key, given->words()); });
  }
  return sampler;
}

VulkanRules parseRules(const Node& map) {
  map.allow({"robust_buffers", "robust_images"});
  const auto isOn = [&](std::string_view key) { return map.find(key) != nullptr && map.need(key).flag(); };
  return {isOn("robust_buffers"), isOn("robust_images")};
}

Format parseFormat(const Node& node) {
  return node.place.blame([&] { return resolver::formatNamed(node.string()); });
}

class Parser {
 public:
  Parser(const std::string& path, const Node& root, const Additions& additions)
      : path_(path), root_(root), additions_(additions) {}

  Job parse() {
    if (root_.kind == Node::Kind::Null) root_.place.fail("the job file is empty");
    root_.allow({"shader", "source", "language", "defines", "flags", "wave_size", "vulkan", "resources", "set", "steps",
                 "save", "print", "expect"});
    job_.waveSize = wholeAt(root_, "wave_size").value_or(0);
    if (const Node* rules = root_.find("vulkan")) job_.vulkanRules = parseRules(*rules);
    // All the names come first, as a resource may refer to a later one.
    for (const Node& entry : entriesAt(root_, "resources")) addResource(entry.key);
    for (const std::string& name : additions_.resources) addResource(name);
    for (const Node& entry : entriesAt(root_, "resources")) job_.resources[ids_[entry.key]] = resource(entry);
    job_.settings = parseSettings(root_, finder());
    job_.steps = steps(root_.need("steps"));
    for (const Node& entry : entriesAt(root_, "save")) {
      for (const Node& file : entry.list())
        job_.saves.push_back({id(entry.key, entry.keyPlace), file.place, path(file)});
      if (entry.list().empty()) entry.place.fail("'{}' needs a file to be saved to", entry.key);
    }
    for (const Node& name : listAt(root_, "print")) job_.prints.push_back(id(name));
    for (const Node& entry : entriesAt(root_, "expect")) job_.expectations.push_back(expectation(entry));
    return std::move(job_);
  }

 private:
  void addResource(const std::string& name) {
    if (ids_.emplace(name, ids_.size()).second) job_.resources.push_back({{}, name});
  }

  ResourceId id(const std::string& name, const JobLocation& place) const {
    if (const auto found = ids_.find(name); found != ids_.end()) return found->second;
    return place.blame([&] { return job_.resourceNamed(name); });
  }

  ResourceId id(const Node& name) const { return id(name.string(), name.place); }

  FindResource finder() const {
    return [this](const std::string& name) {
      const auto found = ids_.find(name);
      return found != ids_.end() ? std::optional(found->second) : std::nullopt;
    };
  }

  /// One of a resource's `addresses`, whose key is a byte offset.
  Address addressIn(const Node& entry) const {
    std::optional<Address> address = parseAddress(entry, finder());
    if (!address) address = {id(entry), entry.place};
    address->at = entry.keyPlace.blame([&] { return resolver::wholeOf("addresses", entry.key, 0); });
    return *address;
  }

  std::string besideJob(std::string relative) const {
    std::ranges::replace(relative, '\\', '/');
    return relative.starts_with('/') ? relative : path_.substr(0, path_.rfind('/') + 1) + relative;
  }

  std::string path(const Node& node) const {
    if (node.string().empty()) node.place.fail("the path is empty");
    return besideJob(node.text);
  }

  resolver::Source source(const Node& map) const {
    resolver::Source source{.name = map.key};
    if (const Node* file = map.find("file")) source.file = path(*file);
    if (const Node* data = map.find("data")) source.data = data->numbers();
    if (const Node* type = map.find("type")) source.type = parseType(*type);
    return source;
  }

  ResourceSpec resource(const Node& node) const {
    refuseBareNumbers(node);
    ResourceSpec spec{{.sampler = parseSampler(node)}, node.key, node.keyPlace};
    if (spec.sampler) return spec;
    if (const Node* parent = node.find("view")) {
      node.allow({"view", "first", "count", "offset", "bytes", "mip", "mips", "layer", "layers", "format", "swizzle",
                  "counter"});
      spec.model = id(*parent);
      spec.view = {wholeAt(node, "first").value_or(0), wholeAt(node, "mip").value_or(0),
                   wholeAt(node, "layer").value_or(0), wholeAt(node, "layers", 1)};
      if (const Node* swizzle = node.find("swizzle"))
        spec.view->swizzle = swizzle->place.blame([&] { return resolver::swizzleNamed(swizzle->string()); });
      spec.view->offset = wholeAt(node, "offset");
      spec.view->bytes = wholeAt(node, "bytes");
      if (node.find("mip") != nullptr) spec.mips = 1;
      if (node.find("layer") != nullptr && !spec.view->layers) spec.view->layers = 1;
    } else {
      node.allow({"file", "data", "type", "fill", "seed", "like", "format", "size", "window", "dimensions", "mips",
                  "count", "stride", "counter", "view", "filter", "address", "addresses"});
    }
    onlyOne(node, {"file", "data", "fill"});
    onlyOne(node, {"size", "count"});
    spec.source = source(node);
    if (const Node* like = node.find("like")) spec.model = id(*like);
    if (const Node* format = node.find("format")) spec.format = parseFormat(*format);
    if (const Node* size = node.find("size")) spec.size = size->sizes();
    if (const Node* window = node.find("window")) {
      spec.window = window->number().toDouble();
      if (!spec.size) window->keyPlace.fail("'window' needs a 'size' too, for the commands that have no window");
      if (!(*spec.window >= 0.001 && *spec.window <= 16))
        window->place.fail("'window' is a fraction of the window's size, such as 1 or 0.5");
    }
    if (const Node* mips = node.find("mips")) spec.mips = mips->text == "all" ? TextureShape::kAllMips : mips->whole();
    for (const Node& entry : entriesAt(node, "addresses")) spec.addresses.push_back(addressIn(entry));
    spec.dimensions = wholeAt(node, "dimensions", 1);
    spec.count = wholeAt(node, "count");
    spec.stride = wholeAt(node, "stride");
    spec.counter = wholeAt(node, "counter").value_or(0);
    if (const Node* fill = node.find("fill"); fill != nullptr && fill->text == "random") {
      spec.seed = node.find("seed") != nullptr ? node.need("seed").whole() : seedFrom(spec.name);
    } else if (fill != nullptr) {
      spec.fill = fill->numbers();
    }
    return spec;
  }

  Expectation expectation(const Node& node) const {
    refuseBareNumbers(node);
    node.allow({"data", "file", "type", "tolerance", "ulp", "unordered", "counter"});
    if (onlyOne(node, {"data", "file"}) == nullptr && node.find("counter") == nullptr) {
      node.keyPlace.fail("an expectation needs 'data', 'file' or 'counter'");
    }
    Expectation expectation{id(node.key, node.keyPlace), node.keyPlace, source(node)};
    if (const Node* tolerance = node.find("tolerance")) {
      expectation.tolerance = tolerance->number().toDouble();
      if (!(*expectation.tolerance >= 0)) tolerance->place.fail("a tolerance cannot be below 0");
    }
    expectation.ulp = wholeAt(node, "ulp").value_or(0);
    expectation.unordered = node.find("unordered") != nullptr && node.need("unordered").flag();
    expectation.counter = wholeAt(node, "counter");
    return expectation;
  }

  void addFlags(const Node& map, std::vector<std::string>& flags) const {
    for (const Node& entry : entriesAt(map, "defines")) {
      flags.push_back("-D" + entry.key + macroValue(entry));
    }
    std::vector<std::string> own;
    for (const Node& flag : listAt(map, "flags")) {
      if (&flag == map.find("flags") && flag.string().find(" -") != std::string::npos)
        flag.place.fail("'flags' takes a list, such as [-T, cs_6_0, -Zpr]");
      own.push_back(flag.string().starts_with('@') ? "@" + besideJob(flag.string().substr(1)) : flag.string());
    }
    CompileOptions trial;
    if (!own.empty()) map.need("flags").place.blame([&] { applyFlags(trial, own); });
    flags.insert(flags.end(), own.begin(), own.end());
  }

  size_t shader(const Node& step) {
    const Node* own = onlyOne(step, {"shader", "source"});
    const Node* code = own != nullptr ? own : onlyOne(root_, {"shader", "source"});
    if (code == nullptr) step.place.fail("neither the job nor this step has a 'shader' or a 'source'");
    std::vector<std::string> identity;
    addFlags(root_, identity);
    addFlags(step, identity);
    const std::vector<std::string> flags = identity;
    identity.push_back(code->key == "shader" ? path(*code) : std::to_string(code->place.location.raw));
    const auto [known, isNew] = shaders_.emplace(std::move(identity), job_.shaders.size());
    if (!isNew) return known->second;

    Shader& shader = job_.shaders.emplace_back(Shader{code->place, code->key == "shader" ? path(*code) : path_});
    if (code->key == "source") shader.source = inPlace(*code);
    if (const Node* language = (own != nullptr ? step : root_).find("language"); language != nullptr && shader.source) {
      constexpr std::string_view kLanguages[] = {"hlsl", "fx", "compute", "zeta", "glsl"};
      if (const size_t index = language->choice(kLanguages)) shader.path += fmt::format(".{}", kLanguages[index]);
    }
    applyFlags(shader.options, flags);
    for (std::string& folder : shader.options.includeFolders) folder = besideJob(folder);
    for (auto& [prefix, folder] : shader.options.includePrefixes) folder = besideJob(folder);
    applyFlags(shader.options, additions_.flags);
    return known->second;
  }

  Dispatch dispatch(const Node& node) {
    const Node& name = node.need("dispatch");
    Dispatch dispatch{dispatches_++, shader(node), name.kind == Node::Kind::Null ? "" : name.string()};
    const Node* extent = onlyOne(node, {"groups", "threads", "indirect"});
    if (extent == nullptr) node.place.fail("a dispatch needs 'groups', 'threads' or 'indirect'");
    if (extent->key == "groups") {
      dispatch.extent = Dispatch::Groups{extent->sizes()};
    } else if (extent->key == "indirect") {
      dispatch.extent = Dispatch::Indirect{id(*extent), wholeAt(node, "offset").value_or(0)};
    } else if (extent->kind == Node::Kind::Scalar && !Number::parse(extent->text)) {
      dispatch.extent = Dispatch::ThreadForEach{id(*extent)};
    } else {
      dispatch.extent = Dispatch::Threads{extent->sizes()};
    }
    for (const Node& entry : entriesAt(node, "bind")) {
      dispatch.bindings.push_back({entry.key, entry.keyPlace});
      for (const Node& resource : entry.list()) dispatch.bindings.back().resources.push_back(id(resource));
    }
    dispatch.settings = parseSettings(node, finder());
    for (const Node& entry : entriesAt(node, "counters")) {
      const auto named = ids_.find(entry.key);
      dispatch.counters.push_back({entry.key, entry.keyPlace,
                                   named != ids_.end() ? std::optional(named->second) : std::nullopt, entry.whole()});
    }
    return dispatch;
  }

  /// `verb` is the key that says what the step does.
  void addAction(const Node& node, const Node& verb, std::vector<Step>& steps) {
    if (verb.key == "dispatch") return steps.push_back({node.place, dispatch(node)});
    if (verb.key == "clear") {
      node.allow({"clear", "value", "repeat", "swap"});
      const Node* value = node.find("value");
      return steps.push_back(
          {node.place, Clear{id(verb), value != nullptr ? value->numbers() : std::vector<Number>()}});
    }
    node.allow({verb.key, "repeat", "swap"});
    if (verb.key == "steps") {
      if (verb.list().empty()) verb.place.fail("'steps' is empty");
      std::ranges::move(this->steps(verb), std::back_inserter(steps));
    } else if (verb.key == "generate_mips") {
      steps.push_back({node.place, GenerateMips{id(verb)}});
    } else if (verb.key == "copy") {
      verb.allow({"from", "to"});
      steps.push_back({node.place, Copy{id(verb.need("from")), id(verb.need("to"))}});
    } else {
      verb.allow({"from", "to", "offset"});
      const uint32_t offset = wholeAt(verb, "offset").value_or(0);
      steps.push_back({node.place, CopyCounter{id(verb.need("from")), id(verb.need("to")), offset}});
    }
  }

  std::vector<Step> steps(const Node& list) {
    std::vector<Step> all;
    for (const Node& node : list.list()) {
      node.allow({"dispatch",     "shader",   "source", "language",      "defines", "flags",    "groups",
                  "threads",      "indirect", "offset", "bind",          "set",     "counters", "copy",
                  "copy_counter", "clear",    "value",  "generate_mips", "swap",    "repeat",   "steps"});
      const Node* verb = onlyOne(node, {"dispatch", "copy", "copy_counter", "clear", "generate_mips", "steps"});
      const Node* swap = node.find("swap");
      if (verb == nullptr && swap == nullptr) {
        node.place.fail("a step needs one of dispatch, copy, copy_counter, clear, generate_mips, swap and steps");
      }
      std::vector<Step> body;
      if (verb != nullptr) {
        addAction(node, *verb, body);
      } else {
        node.allow({"swap", "repeat"});
      }
      if (swap != nullptr) {
        if (swap->list().size() != 2) swap->place.fail("'swap' takes two resources");
        body.push_back({swap->place, Swap{id(swap->list()[0]), id(swap->list()[1])}});
      }
      if (const std::optional<uint32_t> count = wholeAt(node, "repeat")) {
        all.push_back({node.place, repeatOf(*count, std::move(body))});
      } else {
        std::ranges::move(body, std::back_inserter(all));
      }
    }
    return all;
  }

  const std::string& path_;
  const Node& root_;
  const Additions& additions_;
  Job job_;
  std::unordered_map<std::string, ResourceId> ids_;
  std::map<std::vector<std::string>, size_t> shaders_;
  size_t dispatches_ = 0;
};

}  // namespace

Job parseJob(const std::string& path, std::string_view text, const Additions& additions) {
  const auto sources = std::make_shared<SourceMap>();
  Job job = Parser(path, parseYaml(*sources, path, text), additions).parse();
  job.sources = sources;
  return job;
}

Job readJob(const std::string& path, const Additions& additions) {
  return parseJob(path, io::readText(path, kMaxFileBytes), additions);
}

ResourceId Job::resourceNamed(const std::string& name) const {
  const auto found = std::ranges::find(resources, name, &ResourceSpec::name);
  if (found != resources.end()) return found - resources.begin();
  std::vector<std::string> names;
  for (const ResourceSpec& spec : resources) names.push_back(spec.name);
  refuse("the job has no resource '{}'{}", name, suggestName(name, names));
}

std::vector<std::string> inputFiles(const Job& job) {
  std::vector<std::string> files;
  for (const Shader& shader : job.shaders) files.push_back(shader.path);
  for (const ResourceSpec& spec : job.resources) files.push_back(io::splitPart(spec.source.file).file);
  for (const Expectation& expectation : job.expectations) files.push_back(io::splitPart(expectation.source.file).file);
  std::erase(files, "");
  return files;
}

}  // namespace wavelane::job
