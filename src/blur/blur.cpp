// Plans the dispatches of shaders/blur.hlsl.
#include "wavelane/blur.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <string>

#include "process/modes.h"
#include "support/refuse.h"
#include "support/rounding.h"
#include "wavelane/texels.h"
#include "wavelane/wavelane.h"

namespace wavelane {
namespace {

constexpr const char* kShader =
#include "blur.hlsl.inc"
    ;

constexpr uint32_t kMaxRadius = 1'000'000;
constexpr uint32_t kMaxSigma = kMaxRadius / 4;
constexpr uint32_t kMaxPasses = 1000;
constexpr uint32_t kMaxDownscale = 64;
/// The shader's MAX_RADIUS.
constexpr uint32_t kMaxCpuRadius = 64;
/// Beyond this, the sums of a column no longer fit a GPU's registers.
constexpr uint32_t kMaxGpuRadius = 16;

using Defines = std::map<std::string, uint32_t>;
/// By distance from the centre.
using Weights = std::vector<float>;

uint32_t radiusOf(const Weights& weights) { return static_cast<uint32_t>(weights.size()) - 1; }

uint32_t radiusOf(const BlurOptions& options, size_t axis) {
  return options.radius ? (*options.radius)[axis] : static_cast<uint32_t>(std::ceil(3 * options.sigma[axis]));
}

void checkSigma(double sigma) {
  if (!(sigma >= 0 && sigma <= kMaxSigma)) refuse("a blur's sigma must be from 0 to {}", kMaxSigma);
}

void checkCount(const char* what, uint32_t count, uint32_t least, uint32_t most) {
  if (count < least || count > most) refuse("a blur's {} must be from {} to {}, not {}", what, least, most, count);
}

void checkTextures(const TextureShape& from, const TextureShape& to) {
  for (const TextureShape* shape : {&from, &to}) {
    if (shape->dimensions != 2 || shape->size[2] != 1) refuse("a blur takes a 2D texture with one layer");
    const FormatInfo& info = formatInfo(shape->format);
    if (info.integer()) refuse("a blur cannot take the integer format {}", info.name);
  }
  if (from.size != to.size) refuse("a blur's input and output must have one size");
}

/// For an axis of `length` texels, after any downscaling.
Weights weightsFor(const BlurOptions& options, size_t axis, uint32_t length) {
  double sigma = options.sigma[axis];
  const double scale = options.downscale;
  // Reducing and enlarging blur too, by a variance of (scale^2 - 1) / 12 and about scale^2 / 6.
  if (scale > 1)
    sigma = std::sqrt(std::max(sigma * sigma - (3 * scale * scale - 1) / 12 / options.passes, 0.0)) / scale;
  const uint32_t radius = divideUp(radiusOf(options, axis), options.downscale);
  std::vector<double> weights = gaussianWeights(sigma, radius);
  weights.erase(weights.begin(), weights.begin() + radius);

  // From anywhere, a tap as far away as the picture is long reads the texel at the edge.
  const size_t farthest = std::min(radius, std::max(length - 1, 1U));
  weights[farthest] = std::accumulate(weights.begin() + static_cast<ptrdiff_t>(farthest), weights.end(), 0.0);
  Weights kept(weights.begin(), weights.begin() + static_cast<ptrdiff_t>(farthest) + 1);
  while (kept.back() == 0) kept.pop_back();
  return kept;
}

/// How an entry point that blurs both axes at once divides the picture.
struct Tiling {
  const char* entryPoint;
  Defines defines;
  uint32_t columns;
  uint32_t rows;
};

/// The fastest of those tried on an H100. Wide texels wait on memory, and narrow ones on arithmetic.
Tiling gpuTiling(uint32_t radiusX, uint32_t radiusY, uint32_t texelBytes) {
  constexpr uint32_t kSpan = 4;
  const bool isWide = texelBytes >= 16;
  const uint32_t threads = isWide && radiusX <= 8 ? 64 : 128;
  const uint32_t gap = isWide ? 2 : 1;
  const uint32_t columns = (threads - 2 * radiusX) / (gap * kSpan) * (gap * kSpan);
  return {"Columns",
          {{"THREADS", threads}, {"COLUMNS", columns}, {"SPAN", kSpan}, {"GAP", gap}, {"BATCH", isWide ? 8 : 4}},
          columns,
          radiusY <= 8 ? 64U : 128U};
}

/// Each group blurs its apron of rows across again, so it must be much taller than that.
Tiling cpuTiling(uint32_t radiusY, uint32_t height) {
  constexpr uint32_t kLanes = 16;
  const uint32_t vectors = radiusY <= 24 ? 16 : 8;
  const uint32_t batch = radiusY <= 2 ? 4 : 8;
  const uint32_t bands = divideUp(height, std::max(24 * radiusY, 128U));
  return {
      "Strips", {{"VECTORS", vectors}, {"BATCH", batch}}, vectors * kLanes, divideUp(height, bands * batch) * batch};
}

}  // namespace

std::vector<double> gaussianWeights(double sigma, uint32_t radius) {
  const process::StandardFloats floats;
  checkSigma(sigma);
  checkCount("radius", radius, 0, kMaxRadius);
  std::vector<double> weights(2 * size_t{radius} + 1, 1);
  for (uint32_t distance = 1; distance <= radius; ++distance) {
    weights[radius - distance] = weights[radius + distance] = std::exp(-0.5 * std::pow(distance / sigma, 2));
  }
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (double& weight : weights) weight /= total;
  return weights;
}

/// The steps for one pair of shapes. Between steps the picture is in 32-bit floats, so it is rounded only once.
class Blur::Plan {
 public:
  Plan(const Device& device, const BlurOptions& options, const TextureShape& from, const TextureShape& to)
      : device_(device), from_(from), to_(to) {
    checkTextures(from, to);
    const FormatInfo& source = formatInfo(from.format);
    const FormatInfo& target = formatInfo(to.format);
    const auto reach = [](const FormatInfo& info) { return info.channels[3].bits != 0 ? 4 : info.channelCount(); };
    const uint32_t channels = std::max(reach(source), reach(target)) > 2 ? 4 : std::max(reach(source), reach(target));
    defines_ = {{"CHANNELS", channels},
                {"WEIGH_BY_ALPHA", source.channels[3].bits != 0 && !options.premultiplied},
                {"SRGB", options.linearLight}};
    working_ = {*findFormat(Encoding::Float, 32, channels),
                {divideUp(from.size[0], options.downscale), divideUp(from.size[1], options.downscale), 1}};

    const bool isReduced = options.downscale > 1;
    const std::array weights = {weightsFor(options, 0, working_.size[0]), weightsFor(options, 1, working_.size[1])};
    if (isReduced) addStep("Reduce", {}, false, working_.size).set("gScale", options.downscale);
    for (uint32_t pass = 1; pass <= options.passes; ++pass) addPass(weights, pass == options.passes && !isReduced);
    if (isReduced) addStep("Enlarge", {}, true, to.size).set("gScale", options.downscale);
    while (scratch_.size() < std::min<size_t>(steps_.size() - 1, 2)) scratch_.emplace_back(device, working_);
  }

  bool serves(const TextureShape& from, const TextureShape& to) const { return from == from_ && to == to_; }

  void run(const Texture& from, const Texture& to) {
    for (size_t index = 0; index < steps_.size(); ++index) {
      Step& step = steps_[index];
      step.kernel.bind("gInput", index == 0 ? from : scratch_[(index - 1) % 2]);
      step.kernel.bind("gOutput", index + 1 == steps_.size() ? to : scratch_[index % 2]);
      step.kernel.dispatchThreads(step.threads);
    }
  }

 private:
  struct Step {
    Kernel kernel;
    Size3 threads;
  };

  Kernel& addStep(const char* entryPoint, Defines defines, bool isLast, Size3 threads) {
    const bool isFirst = steps_.empty();
    defines.insert({{"FIRST", isFirst}, {"LAST", isLast}});
    defines.insert(defines_.begin(), defines_.end());
    if (!programs_.contains(defines)) {
      CompileOptions options;
      for (const auto& [name, value] : defines) options.defines.emplace_back(name, std::to_string(value));
      programs_.emplace(defines, Program::fromSource(kShader, options, "blur.hlsl"));
    }
    Kernel& kernel = steps_.emplace_back(Step{Kernel(device_, programs_.at(defines), entryPoint), threads}).kernel;
    const Size3 input = isFirst ? from_.size : working_.size;
    return kernel.set("gLast", {input[0] - 1, input[1] - 1});
  }

  void addPass(const std::array<Weights, 2>& weights, bool isLast) {
    const bool onGpu = device_.info().name.starts_with("gpu");
    const uint32_t radiusX = radiusOf(weights[0]);
    const uint32_t radiusY = radiusOf(weights[1]);
    if (std::max(radiusX, radiusY) > (onGpu ? kMaxGpuRadius : kMaxCpuRadius)) {
      for (const int axis : {0, 1}) {
        addStep("OneAxis", {}, isLast && axis == 1, working_.size)
            .set("gAxis", {1 - axis, axis})
            .set("gRadius", radiusOf(weights[axis]))
            .bind("gLongWeights", Buffer(device_, weights[axis]));
      }
      return;
    }

    const uint32_t texelBytes = formatInfo((isLast ? to_ : working_).format).bytes;
    Tiling tiling = onGpu ? gpuTiling(radiusX, radiusY, texelBytes) : cpuTiling(radiusY, working_.size[1]);
    tiling.defines.insert({{"RADIUS_X", radiusX}, {"RADIUS_Y", radiusY}});
    std::vector<Number> pairs;
    for (size_t distance = 0; distance <= kMaxCpuRadius; ++distance) {
      for (const Weights& axis : weights) pairs.emplace_back(distance < axis.size() ? axis[distance] : 0.0F);
    }
    Kernel& kernel =
        addStep(tiling.entryPoint, tiling.defines, isLast, {}).set("gRows", tiling.rows).set("gWeights", pairs);
    steps_.back().threads = {divideUp(working_.size[0], tiling.columns) * kernel.info().groupSize[0],
                             divideUp(working_.size[1], tiling.rows), 1};
  }

  Device device_;
  TextureShape from_;
  TextureShape to_;
  TextureShape working_;
  Defines defines_;
  std::map<Defines, Program> programs_;
  std::vector<Step> steps_;
  std::vector<Texture> scratch_;
};

Blur::Blur(const Device& device, const BlurOptions& options) : device_(device), options_(options) {
  const process::StandardFloats floats;
  for (const size_t axis : {0, 1}) {
    checkSigma(options.sigma[axis]);
    checkCount("radius", radiusOf(options, axis), 0, kMaxRadius);
  }
  checkCount("number of passes", options.passes, 1, kMaxPasses);
  checkCount("downscale", options.downscale, 1, kMaxDownscale);
}

Blur::Blur(Blur&&) noexcept = default;
Blur& Blur::operator=(Blur&&) noexcept = default;
Blur::~Blur() = default;

void Blur::run(const Texture& from, const Texture& to) {
  if (!plan_ || !plan_->serves(from.shape(), to.shape())) {
    const process::StandardFloats floats;
    plan_ = std::make_unique<Plan>(device_, options_, from.shape(), to.shape());
  }
  const auto stored = [](const Texture& texture) { return texture.mips(0).as(withoutSrgb(texture.shape().format)); };
  plan_->run(stored(from), stored(to));
}

}  // namespace wavelane
