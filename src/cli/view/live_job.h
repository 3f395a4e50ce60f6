// A job that runs once for each frame of `wavelane view`.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "cli/session.h"
#include "cli/view/window.h"
#include "job/runner.h"

namespace wavelane::cli {

struct Frame {
  uint32_t number = 0;
  double seconds = 0;
  std::array<double, 4> mouse{};  ///< In the window's pixels, and then the left and right buttons.
};

class LiveJob {
 public:
  /// Loads and compiles everything. With no size, the window has that of the job's own textures.
  LiveJob(const Arguments& arguments, Session& session, std::optional<Size2> window);
  LiveJob(const LiveJob&) = delete;

  const job::Job& job() const { return job_; }
  const job::Held& operator[](job::ResourceId name) const { return (*runner_)[name]; }
  /// The one that the job saves, or else writes last, comes first.
  const std::vector<job::ResourceId>& textures() const { return textures_; }
  Size2 window() const { return window_; }
  /// Those that it was made from.
  std::vector<std::string> files() const { return plan_->inputFiles(); }

  /// Textures that follow the window start afresh. The other resources keep their contents.
  void resize(Size2 window);
  /// Gives the milliseconds of each of the job's steps.
  std::vector<double> run(const Frame& frame);

 private:
  enum class Meaning : uint8_t { Time, Number, Size, Mouse };

  bool followsWindow() const;
  void findSuppliedConstants();
  void findTextures();
  void execute(const job::Step& step, const Frame& frame);
  std::vector<Number> valueOf(Meaning meaning, const DataType& type, const Frame& frame) const;

  job::Job job_;
  Device device_;
  Size2 window_{};
  std::map<std::string, Meaning> supplied_;
  std::unique_ptr<job::Plan> plan_;
  std::unique_ptr<job::Runner> runner_;
  std::vector<job::ResourceId> textures_;
};

}  // namespace wavelane::cli
