// blur: picture files in, picture files out.
#include "wavelane/blur.h"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <future>
#include <mutex>
#include <set>

#include "cli/commands.h"
#include "cli/output.h"
#include "cli/session.h"
#include "io/image.h"
#include "job/job_location.h"
#include "process/cores.h"
#include "resolver/textures.h"
#include "wavelane/texels.h"

namespace wavelane::cli {
namespace {

namespace fs = std::filesystem;

struct Task {
  std::string input;
  std::string output;
};

std::vector<Task> tasksFor(std::vector<std::string> paths) {
  const std::string last = paths.back();
  paths.pop_back();
  if (std::error_code unreadable; !last.ends_with('/') && !fs::is_directory(last, unreadable)) {
    if (paths.size() > 1)
      refuse("several pictures need a folder to go to, and '{}' is not one; end it in / to make it", last);
    return {{paths[0], last}};
  }
  std::vector<Task> tasks;
  std::set<std::string> outputs;
  for (const std::string& input : paths) {
    tasks.push_back({input, last / fs::path(io::splitPart(input).file).filename()});
    if (!outputs.insert(tasks.back().output).second)
      refuse("two pictures would both be written to '{}'", tasks.back().output);
  }
  return tasks;
}

BlurOptions optionsFor(const Arguments::Blur& given, bool isOpaque) {
  BlurOptions options{.sigma = {given.sigma.front(), given.sigma.back()},
                      .passes = given.passes,
                      .downscale = given.downscale,
                      .linearLight = given.linearLight,
                      .premultiplied = given.premultiplied || isOpaque};
  if (!given.radius.empty()) options.radius = {given.radius.front(), given.radius.back()};
  return options;
}

/// The picture's own format, or else one that a shader can write and that loses nothing.
Format writableFormat(Format format) {
  const FormatInfo& plain = formatInfo(withoutSrgb(formatInfo(format).decoded));
  return plain.writable                ? plain.format
         : plain.channels[0].bits <= 8 ? Format::R8G8B8A8_UNORM
                                       : Format::R32G32B32A32_FLOAT;
}

/// Decoding and encoding take far longer than blurring, so several files are at work at once.
class Batch {
 public:
  Batch(const Arguments& arguments, const Device& device)
      : tasks_(tasksFor(arguments.paths)),
        device_(device),
        opaqueBlur_(device, optionsFor(arguments.blur, true)),
        alphaBlur_(device, optionsFor(arguments.blur, false)),
        showsProgress_(tasks_.size() > 1 && isatty(STDERR_FILENO) != 0) {}

  /// A bad file does not stop the others.
  Outcome run() {
    constexpr size_t kMaxAtOnce = 8;
    std::vector<std::future<void>> helpers;
    while (helpers.size() + 1 < std::min({tasks_.size(), size_t{process::usableCores()}, kMaxAtOnce})) {
      helpers.push_back(std::async(std::launch::async | std::launch::deferred, [this] { work(); }));
    }
    work();
    for (std::future<void>& helper : helpers) helper.get();
    return outcome_;
  }

 private:
  void work() {
    for (size_t index = next_++; index < tasks_.size(); index = next_++) {
      Outcome failed;
      try {
        const Task& task = tasks_[index];
        io::editImage(task.input, task.output, [&](io::Image image) { return blurred(std::move(image), task.input); });
      } catch (const InputError&) {
        failed = Outcome::ofCurrentError();
      }
      const std::lock_guard lock(mutex_);
      outcome_.errorStatus = std::max(outcome_.errorStatus, failed.errorStatus);
      std::ranges::move(failed.failures, std::back_inserter(outcome_.failures));
      showProgress(++done_);
    }
  }

  io::Image blurred(io::Image image, const std::string& path) {
    const Format original = image.format;
    image = io::convert(std::move(image), writableFormat(original));
    io::Image result{image.format, image.kind, image.size, image.mips, {}, image.fileChannels, image.alpha};
    {
      const std::lock_guard lock(mutex_);
      const Texture target(device_, resolver::shapeOf(image, image.mips));
      const bool weighsByAlpha = image.fileChannels % 2 == 0 && image.alpha == io::Alpha::Straight;
      Blur& blur = weighsByAlpha ? alphaBlur_ : opaqueBlur_;
      job::JobLocation().blame(
          [&] { blur.run(Texture::wrap(device_, resolver::shapeOf(image, 1), image.mip(0)), target); }, path);
      if (image.mips > 1) target.generateMips();
      result = resolver::download(target, std::move(result));
    }
    return formatInfo(original).compressed() ? result : io::convert(std::move(result), original);
  }

  void showProgress(size_t done) const {
    constexpr size_t kWidth = 40;
    if (!showsProgress_) return;
    print(fmt::format("\r[{:<{}}] {} of {}{}", std::string(done * kWidth / tasks_.size(), '#'), kWidth, done,
                      tasks_.size(), done == tasks_.size() ? "\n" : ""),
          stderr);
  }

  std::vector<Task> tasks_;
  Device device_;
  Blur opaqueBlur_;
  Blur alphaBlur_;
  bool showsProgress_;
  std::atomic<size_t> next_ = 0;
  std::mutex mutex_;  ///< Guards the blurs, and what follows.
  size_t done_ = 0;
  Outcome outcome_;
};

}  // namespace

int blurCommand(const Arguments& arguments) {
  Session session(arguments, !arguments.json);
  Outcome outcome = Batch(arguments, session.device(arguments.device, 0U)).run();
  outcome.report = session.takeReport();
  return conclude(arguments, outcome);
}

}  // namespace wavelane::cli
