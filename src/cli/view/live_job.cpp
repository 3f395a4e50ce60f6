#include "cli/view/live_job.h"

#include <algorithm>
#include <cctype>
#include <cmath>

#include "cli/load_job.h"
#include "support/text.h"

namespace wavelane::cli {
namespace {

constexpr Size2 kDefaultWindow = {960, 540};

/// A lone shader's output textures follow the window, unless the command line gives them a size or an input to be like.
job::Job loadViewedJob(Arguments arguments) {
  if (isJobPath(arguments.paths[0])) return loadJob(arguments, arguments.paths[0]);
  const Program program = loadShader(arguments);
  std::vector<std::string> following;
  for (const ResourceInfo& variable : firstPass(arguments, program).resources) {
    if (!variable.used || !variable.writable || variable.kind != ResourceKind::Texture2D) continue;
    arguments.prints.push_back(variable.name);
    const auto names = [&](const std::string& pair) {
      return pair.starts_with(variable.name + "=") || pair.find('=') == std::string::npos;
    };
    if (!arguments.inputs.empty() || std::ranges::any_of(arguments.sizes, names)) continue;
    arguments.sizes.push_back(fmt::format("{}={},{}", variable.name, kDefaultWindow[0], kDefaultWindow[1]));
    following.push_back(variable.name);
  }
  job::Job job = loadJob(arguments, arguments.paths[0]);
  for (job::ResourceSpec& spec : job.resources) {
    if (std::ranges::count(following, spec.name) != 0) spec.window = 1;
  }
  return job;
}

/// In lower case, and without a prefix as in gTime, g_time, iTime or _Time.
std::string plainName(std::string name) {
  const bool hasLetterPrefix =
      name.size() > 1 && std::islower(name[0]) != 0 && (std::isupper(name[1]) != 0 || name[1] == '_');
  name.erase(0, name.find_first_not_of('_', hasLetterPrefix ? 1 : 0));
  return inLowerCase(name);
}

std::vector<Member> constantsOf(const job::Plan& plan) {
  std::vector<Member> constants;
  size_t next = 0;
  job::forEachRun(plan.job().steps, [&](const job::Step& step) {
    const auto* dispatch = std::get_if<job::Dispatch>(&step.action);
    if (dispatch == nullptr || dispatch->number < next) return;
    next = dispatch->number + 1;
    for (const job::Plan::Pass& pass : plan.passes(*dispatch)) {
      for (const ResourceInfo& resource : pass.entry->resources) {
        if (resource.kind == ResourceKind::ConstantBuffer)
          std::ranges::copy(resource.element.members, std::back_inserter(constants));
      }
    }
  });
  return constants;
}

void keepContents(const job::Held& from, const job::Held& to) {
  if (const auto* texture = std::get_if<Texture>(&from.resource)) {
    if (texture->shape() == to.texture().shape()) to.texture().copyFrom(*texture);
  } else if (const auto* buffer = std::get_if<Buffer>(&from.resource); buffer && buffer->size() == to.buffer().size()) {
    to.buffer().copyFrom(*buffer);
    to.buffer().setCounter(buffer->counter());
  }
}

}  // namespace

LiveJob::LiveJob(const Arguments& arguments, Session& session, std::optional<Size2> window)
    : job_(loadViewedJob(arguments)), device_(session.device(arguments.device, job_)) {
  for (const job::ResourceSpec& spec : job_.resources) {
    if (window || !spec.window) continue;
    const auto whole = [&](size_t axis) { return static_cast<uint32_t>(std::ceil((*spec.size)[axis] / *spec.window)); };
    window = {whole(0), whole(1)};
  }
  findSuppliedConstants();
  plan_ = std::make_unique<job::Plan>(job_);
  review(arguments, *plan_);
  resize(window.value_or(kDefaultWindow));
  findTextures();
  const Size3 shown = (*this)[textures_[0]].extent();
  if (!window) window_ = {shown[0], shown[1]};
}

bool LiveJob::followsWindow() const {
  return std::ranges::any_of(job_.resources, [](const job::ResourceSpec& spec) { return spec.window.has_value(); });
}

void LiveJob::findSuppliedConstants() {
  const std::map<std::string, Meaning> meanings = {{"time", Meaning::Time},
                                                   {"frame", Meaning::Number},
                                                   {"size", Meaning::Size},
                                                   {"resolution", Meaning::Size},
                                                   {"mouse", Meaning::Mouse}};
  for (const Member& constant : constantsOf(job::Plan(job_))) {
    const auto meaning = meanings.find(plainName(constant.name));
    if (meaning == meanings.end() || !constant.used || constant.type.kind > DataType::Kind::Vector) continue;
    // A job's own value is there for `run`, unless it is plainly the size of something else.
    const auto setting = std::ranges::find(job_.settings, constant.name, &job::Setting::name);
    const bool isSet = setting != job_.settings.end();
    if (meaning->second == Meaning::Size && (constant.type.columns < 2 || (isSet && !followsWindow()))) continue;
    if (isSet && !setting->place.inFile() && !supplied_.contains(constant.name)) continue;
    supplied_.emplace(constant.name, meaning->second);
    if (!isSet) job_.settings.push_back({constant.name, {}, std::vector<Number>(constant.type.columns, 0)});
  }
}

void LiveJob::findTextures() {
  std::vector<job::ResourceId> candidates;
  for (const job::Save& save : job_.saves) candidates.push_back(save.resource);
  std::vector<job::ResourceId> written;
  job::forEachRun(job_.steps, [&](const job::Step& step) {
    for (const job::ResourceId output : runner_->outputs(step)) written = {output};
  });
  candidates.insert(candidates.end(), written.begin(), written.end());
  for (job::ResourceId id = 0; id < job_.resources.size(); ++id) candidates.push_back(id);
  for (const job::ResourceId id : candidates) {
    if (std::holds_alternative<Texture>((*this)[id].resource) && std::ranges::count(textures_, id) == 0)
      textures_.push_back(id);
  }
  if (textures_.empty()) refuse("the job has no texture to show");
}

void LiveJob::resize(Size2 window) {
  window_ = window;
  if (runner_ && !followsWindow()) return;
  for (job::ResourceSpec& spec : job_.resources) {
    for (size_t axis = 0; spec.window && axis < 2; ++axis) {
      (*spec.size)[axis] = static_cast<uint32_t>(std::ceil(window[axis] * *spec.window));
    }
  }
  auto runner = std::make_unique<job::Runner>(*plan_, device_);
  runner->prepare();
  for (job::ResourceId id = 0; runner_ && id < job_.resources.size(); ++id) keepContents((*runner_)[id], (*runner)[id]);
  runner_ = std::move(runner);
}

std::vector<Number> LiveJob::valueOf(Meaning meaning, const DataType& type, const Frame& frame) const {
  std::array<double, 4> value = frame.mouse;
  if (meaning == Meaning::Time) value = {frame.seconds};
  if (meaning == Meaning::Number) value = {static_cast<double>(frame.number)};
  if (meaning == Meaning::Size) value = {1.0 * window_[0], 1.0 * window_[1], 1.0 / window_[0], 1.0 / window_[1]};
  std::vector<Number> numbers;
  for (const double number : std::span(value).first(type.columns)) {
    numbers.emplace_back(isFloat(type.scalar) ? number : std::max(std::floor(number), 0.0));
  }
  return numbers;
}

void LiveJob::execute(const job::Step& step, const Frame& frame) {
  if (const auto* dispatch = std::get_if<job::Dispatch>(&step.action)) {
    for (Kernel& kernel : runner_->kernels(*dispatch)) {
      for (const auto& [name, meaning] : supplied_) {
        const std::optional<Constant> found = findConstant(kernel.info(), name);
        const bool stepSetsIt = std::ranges::count(dispatch->settings, name, &job::Setting::name) != 0;
        if (found && !stepSetsIt) kernel.set(name, valueOf(meaning, *found->type, frame));
      }
    }
  }
  runner_->execute(step);
}

std::vector<double> LiveJob::run(const Frame& frame) {
  std::vector<double> times;
  for (const job::Step& step : job_.steps) {
    times.push_back(
        device_.time([&] { job::forEachRun({&step, 1}, [&](const job::Step& each) { execute(each, frame); }); }));
  }
  return times;
}

}  // namespace wavelane::cli
