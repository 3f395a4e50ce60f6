// view: a job's texture in a window, or its frames in files.
#include <algorithm>
#include <filesystem>
#include <set>
#include <sstream>
#include <thread>

#include "cli/commands.h"
#include "cli/output.h"
#include "cli/stopwatch.h"
#include "cli/view/live_job.h"
#include "cli/view/viewport.h"
#include "io/data_files.h"
#include "texel/limits.h"
#include "wavelane/texels.h"

namespace wavelane::cli {
namespace {

namespace fs = std::filesystem;

/// Replaces "%d" or "%04d". Empty where the pattern has neither.
std::string numbered(std::string pattern, uint32_t number) {
  for (size_t start = pattern.find('%'); start != std::string::npos; start = pattern.find('%', start + 1)) {
    const size_t end = pattern.find_first_not_of("0123456789", start + 1);
    if (end == std::string::npos || pattern[end] != 'd' || end - start > 3) continue;
    const int width = std::stoi("0" + pattern.substr(start + 1, end - start - 1));
    return pattern.replace(start, end + 1 - start, fmt::format("{:0{}}", number, std::max(width, 1)));
  }
  return {};
}

std::optional<Size2> requestedWindow(const Arguments& arguments) {
  const std::vector<uint32_t>& size = arguments.view.window;
  if (size.empty()) return std::nullopt;
  if (std::ranges::min(size) == 0 || std::ranges::max(size) > texel::kMaxSide)
    refuse("--window takes sizes from 1 to {}", texel::kMaxSide);
  return Size2{size[0], size[1]};
}

/// Its place among the job's textures.
std::optional<size_t> findTexture(const LiveJob& live, const std::string& name) {
  for (size_t index = 0; index < live.textures().size(); ++index) {
    if (name.empty() || live.job().resources[live.textures()[index]].name == name) return index;
  }
  return std::nullopt;
}

size_t requestedTexture(const Arguments& arguments, const LiveJob& live) {
  if (const auto index = findTexture(live, arguments.view.show)) return *index;
  refuse("the job has no texture '{}'", arguments.view.show);
}

int writeFrames(const Arguments& arguments) {
  Session session(arguments, !arguments.json);
  LiveJob live(arguments, session, requestedWindow(arguments));
  std::vector<job::Save> saves;
  std::ranges::copy_if(live.job().saves, std::back_inserter(saves),
                       [](const job::Save& save) { return !save.place.inFile(); });
  if (!arguments.output.empty())
    saves.push_back({live.textures()[requestedTexture(arguments, live)], {}, arguments.output});

  for (uint32_t number = 0; number < arguments.view.frames; ++number) {
    session.guard([&] { live.run({number, number / arguments.view.framesPerSecond}); });
    for (const job::Save& save : saves) {
      std::string path = numbered(save.path, number);
      if (path.empty() && number + 1 == arguments.view.frames) path = save.path;
      if (!path.empty()) io::writeDataFile(path, resolver::encode(path, live[save.resource].download()));
    }
  }
  return conclude(arguments, {.report = session.takeReport()});
}

/// Notices when any of some files is saved.
class Watcher {
 public:
  void watch(const std::string& path) { times_.try_emplace(path, timeOf(path)); }

  bool anyChanged() {
    bool changed = false;
    for (auto& [path, time] : times_) {
      const auto now = timeOf(path);
      changed |= std::exchange(time, now) != now;
    }
    return changed;
  }

 private:
  static fs::file_time_type timeOf(const std::string& path) {
    std::error_code missing;
    return fs::last_write_time(path, missing);
  }

  std::map<std::string, fs::file_time_type> times_;
};

class Viewer {
 public:
  explicit Viewer(const Arguments& arguments)
      : arguments_(arguments),
        session_(arguments, !arguments.json),
        live_(std::make_unique<LiveJob>(arguments, session_, requestedWindow(arguments))),
        shown_(requestedTexture(arguments, *live_)),
        window_("Wavelane: " + arguments.paths[0], firstSize()) {
    watchFiles();
  }

  void loop() {
    while (arguments_.view.frames == 0 || frame_.number < arguments_.view.frames) {
      const Stopwatch stopwatch;
      const WindowState& state = window_.poll();
      if (state.closed || state.typed.find_first_of("q\x1b") != std::string::npos) return;
      const bool reloaded = watcher_.anyChanged() && reload();
      const bool resized = state.size != live_->window();
      if (resized) live_->resize(state.size);
      if (!paused_ || reloaded || resized) runFrame(state);
      for (const char key : state.typed) press(key, state);
      draw(state);
      std::this_thread::sleep_for(
          std::chrono::duration<double>(1 / arguments_.view.framesPerSecond - stopwatch.seconds()));
      if (!paused_) frame_.seconds += stopwatch.seconds();
    }
  }

 private:
  job::ResourceId shown() const { return live_->textures()[shown_]; }
  const std::string& shownName() const { return live_->job().resources[shown()].name; }

  /// A texture of a fixed size may be too small to see, or too large for the screen.
  Size2 firstSize() const {
    const auto [width, height] = live_->window();
    if (requestedWindow(arguments_)) return {width, height};
    return {std::clamp(width, 320U, 1920U), std::clamp(height, 240U, 1080U)};
  }

  void watchFiles() {
    watcher_.watch(arguments_.paths[0]);
    for (const std::string& path : live_->files()) watcher_.watch(path);
  }

  void tell(const std::string& message) {
    print(message, stderr);
    message_ = message;
  }

  /// Does the work, and shows any fault in the user's files rather than ending.
  bool attempt(const std::function<void()>& work) {
    try {
      work();
      return true;
    } catch (const InputError&) {
      const Outcome outcome = Outcome::ofCurrentError();
      for (const Diagnostic& failure : outcome.failures) watcher_.watch(failure.file);
      tell(outcome.messages(Severity::Note));
      return false;
    }
  }

  bool reload() {
    return attempt([&] {
      const std::string name = shownName();
      live_ = std::make_unique<LiveJob>(arguments_, session_, live_->window());
      shown_ = findTexture(*live_, name).value_or(0);
      reported_.clear();
      watchFiles();
      print("Reloaded.\n", stderr);
      message_.clear();
    });
  }

  void runFrame(const WindowState& state) {
    const Size3 size = (*live_)[shown()].extent();
    viewport_.fit(state.size, size);
    const Viewport::Point texel = viewport_.toTexture(state.pointer);
    if (state.pointer != std::array{0, 0}) {
      frame_.mouse = {texel[0] / size[0] * state.size[0], texel[1] / size[1] * state.size[1],
                      state.buttons[0] ? 1.0 : 0.0, state.buttons[1] ? 1.0 : 0.0};
    }
    session_.guard([&] { times_ = live_->run(frame_); });
    ++frame_.number;
    for (const Finding& finding : session_.takeReport().findings) {
      if (finding.severity != Severity::Note && reported_.insert(finding.line).second) tell(finding.text);
    }
  }

  void press(char key, const WindowState& state) {
    switch (key) {
      case '\t': shown_ = (shown_ + 1) % live_->textures().size(); break;
      case ' ': paused_ = !paused_; break;
      case '+':
      case '=': viewport_.zoom(1, state.pointer); break;
      case '-': viewport_.zoom(-1, state.pointer); break;
      case '0': viewport_ = {}; break;
      case 'h': showsText_ = !showsText_; break;
      case 's': attempt([&] { save(); }); break;
      default: break;
    }
  }

  void save() {
    std::string path;
    for (int number = 1; path.empty() || fs::exists(path); ++number)
      path = fmt::format("{}-{}.png", shownName(), number);
    io::writeDataFile(path, resolver::encode(path, (*live_)[shown()].download()));
    tell(fmt::format("Saved {}.\n", path));
  }

  std::string describeTexel(const io::Image& image, std::array<int, 2> pointer) const {
    const auto [x, y] = viewport_.toTexture(pointer);
    const FormatInfo& format = formatInfo(image.format);
    if (x < 0 || y < 0 || x >= image.size[0] || y >= image.size[1]) return {};
    const auto column = static_cast<size_t>(x);
    const auto row = static_cast<size_t>(y);
    std::array<double, 4> value{};
    decodeTexels(image.format, image.mip(0).subspan((row * image.size[0] + column) * format.bytes, format.bytes),
                 value);
    std::string text = fmt::format("[{}, {}] =", column, row);
    for (const double channel : value) text += fmt::format(" {:.{}g}", channel, format.integer() ? 10 : 6);
    return text;
  }

  std::vector<std::string> describe(const io::Image& image, const WindowState& state) const {
    std::vector<std::string> lines = {
        fmt::format("{}: {} x {} {}", shownName(), image.size[0], image.size[1], formatInfo(image.format).name),
        describeTexel(image, state.pointer),
        fmt::format("frame {}, {:.1f} s{}", frame_.number, frame_.seconds, paused_ ? ", paused" : "")};
    for (size_t index = 0; index < times_.size(); ++index) {
      const auto* dispatch = std::get_if<job::Dispatch>(&live_->job().steps[index].action);
      lines.push_back(fmt::format("{:7.2f} ms  step {} {}", times_[index], index + 1, dispatch ? dispatch->name : ""));
    }
    lines.emplace_back("Tab texture, + - 0 zoom, Space pause, S save, H hide, Q quit");
    return lines;
  }

  void draw(const WindowState& state) {
    io::Image image = std::get<io::Image>((*live_)[shown()].download());
    image = io::convert(image, formatInfo(image.format).decoded);
    viewport_.fit(state.size, image.size);
    viewport_.zoom(state.wheel, state.pointer);
    std::vector<std::string> lines = showsText_ ? describe(image, state) : std::vector<std::string>();
    std::istringstream message(message_);
    for (std::string line; std::getline(message, line);) lines.push_back(line);
    std::vector<uint32_t> pixels = viewport_.paint(image);
    window_.show(pixels, lines);
  }

  const Arguments& arguments_;
  Session session_;
  std::unique_ptr<LiveJob> live_;
  size_t shown_;
  Window window_;
  Viewport viewport_;
  Watcher watcher_;
  Frame frame_;
  std::vector<double> times_;
  std::set<uint32_t> reported_;  ///< The lines whose findings have been shown.
  std::string message_;
  bool paused_ = false;
  bool showsText_ = true;
};

}  // namespace

int viewCommand(const Arguments& arguments) {
  if (arguments.output.empty() && arguments.outputs.empty()) {
    Viewer(arguments).loop();
    return conclude(arguments, {});
  }
  if (arguments.view.frames == 0) refuse("-o and --out need --frames, to say how many to write");
  return writeFrames(arguments);
}

}  // namespace wavelane::cli
