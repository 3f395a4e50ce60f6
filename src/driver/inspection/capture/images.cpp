// The images and samplers of a captured dispatch. An image that is bound once, with no swizzle, becomes a resource of
// the job. Otherwise each binding becomes a view of it. Bindings that share only some of their mips or layers get
// copies.
#include <fmt/ranges.h>

#include <tuple>

#include "driver/inspection/capture/job_draft.h"
#include "resolver/words.h"
#include "runtime/host/memory.h"
#include "wavelane/data.h"

namespace wavelane::driver {
namespace {

using runtime::TextureRange;

struct View {
  std::string name;
  TextureRange range;
};

std::vector<std::byte> texelsOf(runtime::Backend& backend, const TextureRange& range) {
  if (runtime::textureOf(range).isDerived()) runtime::textureOf(range).refresh();
  std::vector<std::byte> texels;
  for (uint32_t mip = 0; mip < range.shape.mips; ++mip) {
    TextureRange level = range;
    level.firstMip += mip;
    level.shape.size = range.shape.mipSize(mip);
    level.shape.mips = 1;
    const size_t start = texels.size();
    texels.resize(start + range.shape.mipBytes(mip));
    backend.read(level, &texels[start]);
  }
  return texels;
}

std::string formatKey(const TextureRange& range) {
  return fmt::format("format: {}", formatInfo(range.shape.format).name);
}

std::vector<std::string> viewKeys(const std::string& image, const TextureRange& range) {
  std::vector<std::string> keys = {"view: " + image, formatKey(range)};
  if (range.swizzle == kNoSwizzle) return keys;
  std::string letters;
  for (const Component component : range.swizzle)
    letters += resolver::kComponentLetters[static_cast<size_t>(component)];
  keys.push_back("swizzle: " + yamlText(letters));
  return keys;
}

void addImage(JobDraft& job, runtime::Backend& backend, const std::vector<View>& views) {
  const TextureRange& range = views[0].range;
  const bool standsAlone = views.size() == 1 && range.swizzle == kNoSwizzle;
  const std::string name = standsAlone ? views[0].name : fmt::format("image {}", job.files.size());
  job.addResource(name, {job.addFile(texelsOf(backend, range)), formatKey(range),
                         fmt::format("size: [{}], mips: {}", fmt::join(range.shape.size, ", "), range.shape.mips)});
  if (standsAlone) return;
  for (const View& view : views) job.addResource(view.name, viewKeys(name, view.range));
}

}  // namespace

void addImagesAndSamplers(JobDraft& job, runtime::Backend& backend, const EntryPointInfo& entry,
                          const runtime::Bindings& bindings) {
  std::vector<std::vector<View>> images;
  std::map<std::tuple<const std::byte*, Size3, uint32_t, size_t>, size_t> indices;
  for (uint32_t resource = 0; resource < entry.resources.size(); ++resource) {
    for (uint32_t element = 0; element < bindings[resource].size(); ++element) {
      const runtime::Bound& bound = bindings[resource][element];
      if (entry.resources[resource].kind == ResourceKind::Sampler) {
        job.addResource(variableName(entry, resource, element), resolver::keysOf(bound.sampler));
      } else if (bound.texture.storage != nullptr) {
        const TextureShape& shape = bound.texture.shape;
        const std::byte* first = runtime::surfaceOf(bound.texture).data;
        const auto [known, isNew] =
            indices.try_emplace({first, shape.size, shape.mips, shape.mipBytes(0)}, images.size());
        if (isNew) images.emplace_back();
        images[known->second].push_back({variableName(entry, resource, element), bound.texture});
      }
    }
  }
  for (const std::vector<View>& views : images) addImage(job, backend, views);
}

}  // namespace wavelane::driver
