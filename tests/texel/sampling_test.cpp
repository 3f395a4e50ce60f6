// Sampling against a direct reading of the Direct3D 11.3 Functional Specification, in doubles.
#include <cmath>
#include <numbers>

#include "texel/devices.h"

namespace wavelane {
namespace {

using enum AddressMode;
using enum Filter;
using Vector = std::array<double, 3>;
using Rgba = std::array<double, 4>;
using Index = std::array<int, 3>;

/// One call's arguments, as the shader sees them.
struct Query {
  std::array<float, 4> at;
  std::array<float, 3> ddx;
  float level;
  std::array<float, 3> ddy;
  float reference;
};

/// The outward, rightward and downward axes of each face.
constexpr Vector kFaces[6][3] = {{{1, 0, 0}, {0, 0, -1}, {0, -1, 0}}, {{-1, 0, 0}, {0, 0, 1}, {0, -1, 0}},
                                 {{0, 1, 0}, {1, 0, 0}, {0, 0, 1}},   {{0, -1, 0}, {1, 0, 0}, {0, 0, -1}},
                                 {{0, 0, 1}, {1, 0, 0}, {0, -1, 0}},  {{0, 0, -1}, {-1, 0, 0}, {0, -1, 0}}};

double dot(const Vector& a, const Vector& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

double lengthOf(const Vector& vector) { return std::sqrt(dot(vector, vector)); }

/// u and v on a face, and the face.
Vector project(const Vector& direction, int face = -1) {
  if (face < 0) {
    for (int next = face = 0; next < 6; ++next) {
      if (dot(direction, kFaces[next][0]) >= dot(direction, kFaces[face][0])) face = next;
    }
  }
  const double out = 2 * dot(direction, kFaces[face][0]);
  return {dot(direction, kFaces[face][1]) / out + 0.5, dot(direction, kFaces[face][2]) / out + 0.5, double(face)};
}

/// With eight bits of fraction.
double fixedPoint(double number) { return std::nearbyint(number * 256) / 256; }

/// -1 for the border.
int addressed(AddressMode mode, int texel, int size) {
  const int mirrored = texel < 0 ? -1 - texel : texel;
  if (mode == Wrap) return (texel % size + size) % size;
  if (mode == Mirror) return mirrored / size % 2 == 0 ? mirrored % size : size - 1 - mirrored % size;
  if (mode == Border) return texel >= 0 && texel < size ? texel : -1;
  return std::clamp(mode == Clamp ? texel : mirrored, 0, size - 1);
}

struct Weighted {
  Rgba texel;
  double weight;
};

Rgba reduce(FilterReduction reduction, const std::vector<Weighted>& taps) {
  Rgba result = reduction == FilterReduction::Average ? Rgba{} : taps[0].texel;
  for (const auto& [texel, weight] : taps) {
    for (size_t channel = 0; channel < 4; ++channel) {
      double& value = result[channel];
      if (reduction == FilterReduction::Average) value += weight * texel[channel];
      if (reduction == FilterReduction::Minimum) value = std::min(value, texel[channel]);
      if (reduction == FilterReduction::Maximum) value = std::max(value, texel[channel]);
    }
  }
  return result;
}

struct Model {
  TextureShape shape;
  std::vector<std::vector<double>> mips;
  Sampler sampler;
  bool isCube = false;
  bool compares = false;
  Index offset{};
  Query query{};
  double tolerance = 1e-4;

  size_t axes() const { return shape.dimensions; }
  Vector direction() const { return {query.at[0], query.at[1], query.at[2]}; }
  Vector coordinates() const { return isCube ? project(direction()) : direction(); }

  int layer() const {
    const int faces = isCube ? 6 : 1;
    const double given = query.at[isCube ? 3 : axes()];
    return faces * std::clamp(int(std::nearbyint(given)), 0, int(shape.size[2]) / faces - 1);
  }

  Rgba compared(Rgba texel) const {
    if (!compares) return texel;
    const double a = query.reference;
    const double b = texel[0];
    texel.fill(std::array{false, a < b, a == b, a <= b, a > b, a != b, a >= b, true}[size_t(sampler.comparison)]);
    return texel;
  }

  Rgba stored(const Index& at, int mip) const {
    const Size3 size = shape.mipSize(mip);
    const double* texel = &mips[mip][((at[2] * size[1] + at[1]) * size[0] + at[0]) * size_t{4}];
    return compared({texel[0], texel[1], texel[2], texel[3]});
  }

  Rgba cubeTap(int x, int y, int mip) const {
    const int size = int(shape.mipSize(mip)[0]);
    const int insideX = std::clamp(x, 0, size - 1);
    const int insideY = std::clamp(y, 0, size - 1);
    Rgba mean{};
    if (x != insideX && y != insideY) {
      for (const Rgba& near : {cubeTap(insideX, y, mip), cubeTap(x, insideY, mip), cubeTap(insideX, insideY, mip)}) {
        for (size_t channel = 0; channel < 4; ++channel) mean[channel] += near[channel] / 3;
      }
      return mean;
    }
    const auto& [out, right, down] = kFaces[int(coordinates()[2])];
    Vector centre;
    for (size_t axis = 0; axis < 3; ++axis) {
      centre[axis] = out[axis] * size + right[axis] * (2 * x + 1 - size) + down[axis] * (2 * y + 1 - size);
    }
    const Vector hit = project(centre);
    return stored({int(hit[0] * size), int(hit[1] * size), layer() + int(hit[2])}, mip);
  }

  Rgba tap(Index at, int mip) const {
    if (isCube) return cubeTap(at[0], at[1], mip);
    for (size_t axis = 0; axis < axes(); ++axis) {
      at[axis] = addressed(sampler.address[axis], at[axis] + offset[axis], int(shape.mipSize(mip)[axis]));
      if (at[axis] < 0) return compared({sampler.border[0], sampler.border[1], sampler.border[2], sampler.border[3]});
    }
    if (axes() < 3) at[2] = layer();
    return stored(at, mip);
  }

  double position(size_t axis, int mip, Filter filter) const {
    const double texels = coordinates()[axis] * shape.mipSize(mip)[axis];
    return filter == Point ? std::floor(isCube ? std::min(texels, shape.mipSize(mip)[0] - 1.0) : texels)
                           : fixedPoint(texels - 0.5);
  }

  Rgba sample(double level) const {
    level = std::max<double>(sampler.minLod, std::min<double>(level + sampler.lodBias, sampler.maxLod));
    const Filter filter = level > 0 ? sampler.minFilter : sampler.magFilter;
    level = std::clamp(sampler.mipFilter == Point ? std::floor(level + 0.5) : fixedPoint(level), 0.0, shape.mips - 1.0);
    std::vector<Weighted> taps;
    for (int mip = int(level); mip <= std::ceil(level); ++mip) {
      for (int corner = 0; corner < 1 << axes(); ++corner) {
        double weight = 1 - std::abs(level - mip);
        Index at{};
        for (size_t axis = 0; axis < axes(); ++axis) {
          at[axis] = int(std::floor(position(axis, mip, filter))) + (corner >> axis & 1);
          weight *= 1 - std::abs(position(axis, mip, filter) - at[axis]);
        }
        if (weight > 0) taps.push_back({tap(at, mip), weight});
      }
    }
    return reduce(sampler.reduction, taps);
  }

  Vector inTexels(const std::array<float, 3>& gradient) const {
    constexpr double kStep = 1e-6;
    Vector moved = direction();
    for (size_t axis = 0; axis < 3; ++axis) moved[axis] += gradient[axis] * kStep;
    if (isCube) moved = project(moved, int(coordinates()[2]));
    Vector texels{};
    for (size_t axis = 0; axis < axes(); ++axis)
      texels[axis] = (moved[axis] - coordinates()[axis]) * shape.size[axis] / kStep;
    return texels;
  }

  /// The long and the short axis of the ellipse that the gradients span, whose points are dx cos t + dy sin t.
  std::pair<Vector, Vector> ellipse() const {
    const Vector dx = inTexels(query.ddx);
    const Vector dy = inTexels(query.ddy);
    const auto pointAt = [&](double t) {
      Vector point;
      for (size_t axis = 0; axis < 3; ++axis) point[axis] = dx[axis] * std::cos(t) + dy[axis] * std::sin(t);
      return point;
    };
    const double furthest = std::atan2(2 * dot(dx, dy), dot(dx, dx) - dot(dy, dy)) / 2;
    return {pointAt(furthest), pointAt(furthest + std::numbers::pi / 2)};
  }

  Rgba sampleGrad() const { return sample(std::log2(lengthOf(ellipse().first))); }

  /// The level and the ratio are the specification's. The probes are those of docs/reference/formats.md.
  Rgba sampleAnisotropically() const {
    const auto [longAxis, shortAxis] = ellipse();
    const double major = lengthOf(longAxis);
    const double minor = std::max(lengthOf(shortAxis), major / sampler.maxAnisotropy);
    const double ratio = std::max(major / std::max(minor, 1.0), 1.0);
    const double texelWidth = std::clamp(minor, 1.0, std::exp2(shape.mips - 1));
    std::vector<Weighted> probes;
    for (int pair = 0; pair < ratio / 2; ++pair) {
      const double distance = texelWidth * (ratio < 2 ? 1 - 1 / ratio : pair + 0.5);
      for (const double sign : {-1, 1}) {
        Model moved = *this;
        for (size_t axis = 0; axis < 2; ++axis)
          moved.query.at[axis] += float(sign * distance * longAxis[axis] / major / shape.size[axis]);
        probes.push_back({moved.sample(std::log2(minor)), std::min(ratio / 2 - pair, 1.0) / ratio});
      }
    }
    return reduce(sampler.reduction, probes);
  }

  Rgba gather(size_t channel) const {
    const int x = int(std::floor(position(0, 0, Linear)));
    const int y = int(std::floor(position(1, 0, Linear)));
    return {tap({x, y + 1}, 0)[channel], tap({x + 1, y + 1}, 0)[channel], tap({x + 1, y}, 0)[channel],
            tap({x, y}, 0)[channel]};
  }
};

Rgba byLevel(const Model& model) { return model.sample(model.query.level); }

Sampler samplerOf(Filter filter, AddressMode mode) { return {filter, filter, filter, {mode, mode, mode}}; }

class Sampling : public OnEachDevice {
 protected:
  /// `call` is a method of the texture, with `s` for the sampler and `q` for a Query.
  void check(const std::string& type, const std::string& call, Model model,
             const std::function<Rgba(const Model&)>& expect) {
    SCOPED_TRACE(type + " " + call + ", mode " + std::to_string(int(model.sampler.address[0])) + ", filter " +
                 std::to_string(int(model.sampler.magFilter)));
    model.isCube = type.starts_with("TextureCube");
    model.compares = call.find("Cmp") != std::string::npos;
    const Texture texture = randomTexture(model);
    const std::vector<Query> queries = randomQueries(model.isCube);
    const Buffer results(device(), queries.size() * 16);
    const Program program =
        Program::fromSource(type + " t; Sampler" + (model.compares ? "Comparison" : "") + R"(State s;
      struct Query { float4 at; float3 ddx; float level; float3 ddy; float reference; };
      StructuredBuffer<Query> queries; RWStructuredBuffer<float4> results;
      [numthreads(32, 1, 1)] void main(uint id : SV_DispatchThreadID) { Query q = queries[id]; results[id] = t.)" +
                            call + "; }");
    Kernel kernel(device(), program);
    kernel.bind("t", texture)
        .bind("s", model.sampler)
        .bind("queries", Buffer(device(), queries))
        .bind("results", results);
    kernel.dispatchThreads({uint32_t(queries.size()), 1, 1});

    const auto actual = results.read<std::array<float, 4>>();
    for (size_t index = 0; index < queries.size(); ++index) {
      model.query = queries[index];
      const Rgba expected = expect(model);
      for (size_t channel = 0; channel < 4; ++channel) {
        ASSERT_NEAR(actual[index][channel], expected[channel], isGpu() ? 0.03 : model.tolerance)
            << "at " << testing::PrintToString(model.query.at) << ", level " << model.query.level;
      }
    }
    EXPECT_EQ(findings, 0);
  }

 private:
  Texture randomTexture(Model& model) {
    const Texture texture(device(), model.shape);
    for (uint32_t mip = 0; mip < model.shape.mips; ++mip) {
      const Size3 size = model.shape.mipSize(mip);
      const auto codes = randomBytes(formatInfo(Format::R8G8B8A8_UNORM).byteCount(size));
      texture.write(convertTexels(Format::R8G8B8A8_UNORM, model.shape.format, size, codes), mip);
      model.mips.push_back(valuesOf(texture, mip));
    }
    return texture;
  }

  /// Coordinates stay clear of the edges and centres of texels, where a GPU's rounding may pick either side.
  std::vector<Query> randomQueries(bool isCube) {
    const auto clear = [&](double low, double high) { return float((std::floor(uniform(low, high) * 60) + 0.5) / 60); };
    const auto gradient = [&] { return float(uniform(-0.4, 0.4)); };
    std::vector<Query> queries(256);
    for (Query& query : queries) {
      for (float& value : query.at) value = isCube ? clear(-1, 1) : clear(-2.5, 3.5);
      if (isCube) query.at[random() % 3] = random() % 2 == 0 ? 1 : -1;
      query.at[3] = float(random() % 6) / 2 - 0.5F;
      query.ddx = {gradient(), gradient(), gradient()};
      query.ddy = {gradient(), gradient(), gradient()};
      query.level = float(random() % 14) * 0.3F - 0.55F;
      query.reference = float(random() % 4) / 3;
    }
    return queries;
  }
};

constexpr TextureShape kPicture = {Format::R8G8B8A8_UNORM, {6, 5, 1}};
constexpr TextureShape kMipped = {Format::R32G32B32A32_FLOAT, {6, 5, 3}, 3};
constexpr TextureShape kCubes = {Format::R16G16B16A16_FLOAT, {5, 5, 12}, 3};

TEST_P(Sampling, AddressModes) {
  for (const AddressMode mode : {Wrap, Mirror, Clamp, Border, MirrorOnce}) {
    for (const Filter filter : {Point, Linear}) {
      check("Texture2D", "SampleLevel(s, q.at.xy, q.level)", {kPicture, {}, samplerOf(filter, mode)}, byLevel);
      check("Texture2D", "SampleLevel(s, q.at.xy, q.level, int2(-8, 7))",
            {.shape = kPicture, .sampler = samplerOf(filter, mode), .offset = {-8, 7}}, byLevel);
    }
    check("Texture2D", "GatherGreen(s, q.at.xy, int2(2, -1))",
          {.shape = kPicture, .sampler = samplerOf(Point, mode), .offset = {2, -1}},
          [](const Model& model) { return model.gather(1); });
  }
}

TEST_P(Sampling, KindsAndFormats) {
  Sampler mixed{.address = {Wrap, Border, Mirror}, .border = {0, 0, 0, 1}};
  if (!isGpu()) mixed.border = {0.25F, 0, 0.75F, 1};
  const std::string x = "SampleLevel(s, q.at.x, q.level)";
  const std::string xy = "SampleLevel(s, q.at.xy, q.level)";
  const std::string xyz = "SampleLevel(s, q.at.xyz, q.level)";
  check("Texture1D", x, {{Format::R16_UNORM, {6, 1, 1}, 3, 1}, {}, mixed}, byLevel);
  check("Texture1DArray", xy, {{Format::R8G8_SNORM, {6, 1, 3}, 2, 1}, {}, mixed}, byLevel);
  check("Texture2D", xy, {{Format::R8G8B8A8_UNORM_SRGB, {6, 5, 1}, 3}, {}, mixed}, byLevel);
  check("Texture2DArray", xyz, {{Format::R11G11B10_FLOAT, {6, 5, 3}, 2}, {}, mixed}, byLevel);
  check("Texture3D", xyz, {{Format::R10G10B10A2_UNORM, {3, 5, 6}, 3, 3}, {}, mixed}, byLevel);
}

TEST_P(Sampling, LevelsOfDetail) {
  const Sampler samplers[] = {{Point, Point, Point},
                              {Point, Linear, Linear},
                              {Linear, Point, Point},
                              {.lodBias = 0.5F, .minLod = 0.25F, .maxLod = 1.5F},
                              {.minLod = 1.25F, .maxLod = 0.5F}};
  for (const Sampler& sampler : samplers) {
    check("Texture2DArray", "SampleLevel(s, q.at.xyz, q.level)", {kMipped, {}, sampler}, byLevel);
  }
  check("Texture2DArray", "SampleLevel(s, q.at.xyz, 1)", {kMipped}, [](const Model& model) { return model.sample(1); });
  // A GPU may estimate a gradient's length.
  if (isGpu()) return;
  check("Texture2DArray", "SampleGrad(s, q.at.xyz, q.ddx.xy, q.ddy.xy)", {kMipped}, &Model::sampleGrad);
  check("TextureCubeArray", "SampleGrad(s, q.at, q.ddx, q.ddy)", {kCubes}, &Model::sampleGrad);
  check("Texture3D", "SampleGrad(s, q.at.xyz, q.ddx, q.ddy)", {{Format::R32_FLOAT, {6, 5, 4}, 3, 3}},
        &Model::sampleGrad);
}

TEST_P(Sampling, Anisotropy) {
  // A GPU estimates the ellipse. tests/jobs/textures holds it to gradients along the axes.
  if (isGpu()) GTEST_SKIP() << "Direct3D leaves the probes to the hardware";
  for (const uint32_t mips : {1, 5}) {
    for (const uint32_t most : {3, 16}) {
      // A probe's position may round either way.
      check("Texture2DArray", "SampleGrad(s, q.at.xyz, q.ddx.xy, q.ddy.xy)",
            {.shape = {Format::R8G8B8A8_UNORM, {48, 20, 2}, mips},
             .sampler = {.address = {Wrap, Mirror}, .maxAnisotropy = most},
             .tolerance = 0.004},
            &Model::sampleAnisotropically);
    }
  }
}

TEST_P(Sampling, MinimumAndMaximum) {
  for (const FilterReduction reduction : {FilterReduction::Minimum, FilterReduction::Maximum}) {
    const Sampler sampler{.address = {Wrap, Border, Clamp}, .border = {0.5, 0.5, 0.5, 0.5}, .reduction = reduction};
    check("Texture2DArray", "SampleLevel(s, q.at.xyz, q.level)", {kMipped, {}, sampler}, byLevel);
    check("Texture3D", "SampleLevel(s, q.at.xyz, q.level)", {{Format::R8G8B8A8_SNORM, {3, 5, 6}, 2, 3}, {}, sampler},
          byLevel);
  }
}

TEST_P(Sampling, Cubes) {
  for (const Filter filter : {Point, Linear}) {
    check("TextureCubeArray", "SampleLevel(s, q.at, q.level)", {kCubes, {}, samplerOf(filter, Wrap)}, byLevel);
  }
  check("TextureCube", "GatherAlpha(s, q.at.xyz)", {{Format::R8G8B8A8_UNORM, {3, 3, 6}}},
        [](const Model& model) { return model.gather(3); });
}

TEST_P(Sampling, Comparisons) {
  const TextureShape depths = {Format::R32_FLOAT, {6, 5, 1}};
  for (int comparison = 0; comparison < 8; ++comparison) {
    const Sampler sampler{.address = {Border, Wrap}, .comparison = Comparison(comparison)};
    check("Texture2D<float>", "SampleCmpLevelZero(s, q.at.xy, q.reference)", {depths, {}, sampler},
          [](const Model& model) { return model.sample(0); });
  }
  check("Texture2D<float>", "GatherCmp(s, q.at.xy, q.reference)", {depths, {}, {.comparison = Comparison::Less}},
        [](const Model& model) { return model.gather(0); });
}

TEST_P(Sampling, RefusesStatesThatDirect3DWouldNotCreate) {
  Kernel kernel(device(), Program::fromSource(R"(Texture2D t; SamplerState s; RWStructuredBuffer<float4> o;
      [numthreads(1, 1, 1)] void main() { o[0] = t.SampleLevel(s, 0, 0); })"));
  kernel.bind("t", Texture(device(), kPicture)).bind("o", Buffer(device(), 16));
  for (const Sampler& sampler : {Sampler{.maxAnisotropy = 17}, Sampler{.minLod = NAN}, Sampler{.border = {0, NAN}}}) {
    EXPECT_THROW(kernel.bind("s", sampler).dispatch({1, 1, 1}), InputError);
  }
}

TEST_P(Sampling, NanIsZero) {
  if (isGpu()) GTEST_SKIP() << "Vulkan leaves it undefined";
  for (const AddressMode mode : {Wrap, Mirror, Clamp, Border, MirrorOnce}) {
    check("Texture2D", "SampleLevel(s, float2(sqrt(q.reference - 2), q.at.y), 0)",
          {kPicture, {}, samplerOf(Linear, mode)}, [](Model model) {
            model.query.at[0] = 0;
            return model.sample(0);
          });
  }
}

INSTANTIATE_TEST_SUITE_P(Devices, Sampling, OnEachDevice::names(), OnEachDevice::label);

}  // namespace
}  // namespace wavelane
