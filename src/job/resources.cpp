#include "job/resources.h"

#include <algorithm>

#include "job/fill.h"
#include "job/textures.h"

namespace wavelane::job {
namespace {

using enum ResourceKind;

constexpr size_t kMaxChain = 64;

size_t elementBytes(const Contents& form) {
  const auto* table = std::get_if<Table>(&form);
  return table != nullptr ? table->stride : formatInfo(std::get<io::Image>(form).format).bytes;
}

size_t strideOf(const Held& held) {
  return held.buffer().stride() != 0 ? held.buffer().stride() : elementBytes(held.form);
}

class Factory {
 public:
  Factory(const Plan& plan, const Device& device) : plan_(plan), device_(device), made_(plan.job().resources.size()) {}

  const Held& make(ResourceId id) {
    const ResourceSpec& spec = plan_.job().resources[id];
    if (made_[id]) return *made_[id];
    if (++depth_ > kMaxChain)
      spec.place.fail("'{}' is defined in terms of itself, or of over {} others", spec.name, kMaxChain);
    made_[id] = spec.place.blame([&] { return create(id, spec, plan_.declaration(id)); }, spec.name);
    --depth_;
    return *made_[id];
  }

 private:
  Held create(ResourceId id, const ResourceSpec& spec, const ResourceInfo* declared) {
    const bool shaped = spec.source.given() || spec.like || spec.size || spec.count;
    if (spec.view) return view(spec, declared);
    if (spec.sampler || (!shaped && declared != nullptr && declared->kind == ResourceKind::Sampler)) {
      return {spec.sampler.value_or(wavelane::Sampler()), Table(ScalarType::UInt32), id};
    }
    const Held* model = spec.like ? &make(*spec.like) : nullptr;
    const bool saysTexture =
        spec.mips || spec.dimensions || io::isPicturePath(spec.source.file) || (spec.size && spec.format);
    bool texture = saysTexture || spec.size || (model != nullptr && std::holds_alternative<Texture>(model->resource));
    if (declared != nullptr) texture = declared->kind != TypedBuffer && (saysTexture || isTexture(declared->kind));
    if (!shaped) refuse("it needs a '{}', 'data', a 'file' or 'like'", texture ? "size" : "count");
    Held held = texture && !spec.count ? createTexture(spec, declared, model) : createBuffer(spec, declared, model);
    held.owner = id;
    return held;
  }

  static void fillBlank(const ResourceSpec& spec, Contents& contents, size_t bytes) {
    if (!spec.seed && spec.fill.empty()) return;
    bytesOf(contents).resize(bytes);
    spec.seed ? fillRandomly(contents, *spec.seed) : fill(contents, spec.fill);
  }

  /// No shader has 8-bit scalars, so those are filled as texels of one byte.
  static io::Bytes filledWords(const ResourceSpec& spec, io::Number type, size_t bytes) {
    Contents words = Table(scalarFor(type));
    if (io::sizeOf(type) == 1) words = io::Image{type == io::Number::Int8 ? Format::R8_SINT : Format::R8_UINT};
    fillBlank(spec, words, bytes);
    return std::move(bytesOf(words));
  }

  /// The job's word comes first, then a format that the shader declares, the model's, a file's, and the texel type's.
  static Format formatFor(const ResourceSpec& spec, const ResourceInfo* declared, const Held* model) {
    if (spec.format) return *spec.format;
    if (declared != nullptr && declared->format != Format::Unknown) return declared->format;
    const bool typed = declared != nullptr && (declared->kind == TypedBuffer || isTexture(declared->kind));
    if (const auto* image = model != nullptr ? std::get_if<io::Image>(&model->form) : nullptr) {
      const FormatInfo& format = formatInfo(image->format);
      if (typed && !holds(format, declared->element)) return naturalFormat(declared->element);
      if (format.writable || declared == nullptr || !declared->writable) return format.format;
      if (format.channels[0].bits <= 8) return Format::R8G8B8A8_UNORM;
    }
    if (io::isPicturePath(spec.source.file)) return Format::Unknown;
    if (io::isNumPyPath(spec.source.file) && !spec.source.type && (!typed || isFloat(declared->element.scalar)))
      return Format::Unknown;
    if (!typed) refuse("it needs a 'format'");
    return naturalFormat(declared->element);
  }

  /// A picture's integers serve a shader that wants floats. DDS names its format, so it is left as it is.
  static void matchShader(const ResourceSpec& spec, const ResourceInfo* declared, io::Image& picture) {
    if (declared == nullptr || !isTexture(declared->kind) || io::extensionOf(spec.source.file) == ".dds") return;
    if (formatInfo(picture.format).integer() && isFloat(declared->element.scalar)) {
      picture = io::convert(std::move(picture), Format::R32G32B32A32_FLOAT);
    }
  }

  Held createTexture(const ResourceSpec& spec, const ResourceInfo* declared, const Held* model) const {
    const auto* like = model != nullptr ? std::get_if<Texture>(&model->resource) : nullptr;
    io::Image form{formatFor(spec, declared, model), Texture2D,
                   spec.size.value_or(model != nullptr ? model->extent() : Size3{})};
    if (like != nullptr) form.kind = std::get<io::Image>(model->form).kind;
    if (declared != nullptr && isTexture(declared->kind)) form.kind = declared->kind;
    if (form.kind == Texture1DArray && form.size[2] == 1) std::swap(form.size[1], form.size[2]);
    if (spec.dimensions || (form.size[2] > 1 && (form.kind == Texture1D || form.kind == Texture2D))) {
      form.kind = kindFor(spec.dimensions.value_or(dimensionsOf(form.kind)), form.size[2] > 1);
    }
    form.mips = spec.mips.value_or(like != nullptr && !spec.size ? like->shape().mips : 1);
    const bool allMips = form.mips == TextureShape::kAllMips;
    form.mips = std::min(allMips ? UINT32_MAX : form.mips, fullMipCount(form.kind, form.size));

    Contents contents = spec.source.given() ? load(spec.source, form) : form;
    auto& image = std::get<io::Image>(contents);
    if (form.format == Format::Unknown && io::isPicturePath(spec.source.file)) matchShader(spec, declared, image);
    if (spec.size && image.size != form.size) {
      refuse("the file is {}x{}x{}, not of the 'size' given", image.size[0], image.size[1], image.size[2]);
    }
    if (spec.source.type && !spec.fill.empty())
      refuse("a texture's 'fill' is the value that a shader sees, and takes no 'type'");
    const Texture texture(device_, shapeOf(image, spec.mips.value_or(std::max(form.mips, image.mips))));
    fillBlank(spec, contents, image.mipOffset(image.mips));
    upload(texture, image, !spec.source.file.empty());
    return {texture, formOf(texture, image.kind)};
  }

  static Contents bufferForm(const ResourceSpec& spec, const ResourceInfo* declared, const Held* model) {
    const ResourceKind kind = declared != nullptr ? declared->kind : RawBuffer;
    if (kind == StructuredBuffer || kind == ConstantBuffer) return Table(declared->element);
    if (kind == TypedBuffer || spec.format) return io::Image{formatFor(spec, declared, model), TypedBuffer, {}};
    if (spec.source.type && io::sizeOf(*spec.source.type) > 1) return Table(scalarFor(*spec.source.type));
    if (model != nullptr && declared == nullptr) return model->form;
    const auto* words = model != nullptr ? std::get_if<Table>(&model->form) : nullptr;
    if (words != nullptr && words->stride == 4) return *words;
    return Table(ScalarType::UInt32);
  }

  /// A .npy file gives a raw buffer its own numbers as they are.
  static Contents loadBuffer(const ResourceSpec& spec, const Contents& form, bool raw) {
    if (!raw || spec.source.type || !io::isNumPyPath(spec.source.file)) return load(spec.source, form);
    io::Array array = io::readArray(spec.source.file, {}, spec.source.name);
    return Table(io::sizeOf(array.type) > 1 ? scalarFor(array.type) : ScalarType::UInt32).with(std::move(array.bytes));
  }

  static size_t bufferBytes(const ResourceSpec& spec, const Held* model, size_t unit, size_t loaded) {
    if (spec.source.given() && !spec.count && !spec.size) return loaded;
    const Size3 size = spec.count ? Size3{*spec.count, 1, 1} : spec.size ? *spec.size : model->extent();
    const double elements = 1.0 * size[0] * size[1] * size[2];
    const double wanted = elements * static_cast<double>(unit);
    if (spec.source.given() && wanted != static_cast<double>(loaded)) {
      refuse("its contents are {} bytes, but {} elements of {} bytes take {}", loaded, elements, unit, wanted);
    }
    return static_cast<size_t>(std::min(wanted, 0x1p62));
  }

  Held createBuffer(const ResourceSpec& spec, const ResourceInfo* declared, const Held* model) const {
    Contents contents = bufferForm(spec, declared, model);
    const bool structured = declared != nullptr && declared->kind == StructuredBuffer;
    const bool raw = std::holds_alternative<Table>(contents) && (declared == nullptr || declared->kind == RawBuffer);
    if (spec.source.given()) contents = loadBuffer(spec, contents, raw);
    const size_t unit = spec.stride.value_or(0) != 0 ? *spec.stride
                        : raw                        ? 4
                        : structured                 ? declared->element.size
                                                     : elementBytes(contents);
    const size_t bytes = bufferBytes(spec, model, unit, bytesOf(contents).size());
    // Words may be the scalars of any element.
    const bool hasStride = structured && !spec.source.type && !(declared->fixedBlock && bytes % unit != 0);
    Buffer buffer(device_, bytes, spec.stride.value_or(hasStride ? unit : 0));
    if (spec.source.type && !spec.source.given()) {
      bytesOf(contents) = filledWords(spec, *spec.source.type, bytes);
    } else {
      fillBlank(spec, contents, bytes);
    }
    buffer.writeBytes(std::exchange(bytesOf(contents), io::Bytes()));
    return describe(spec, std::move(buffer), std::move(contents));
  }

  static Held describe(const ResourceSpec& spec, Buffer buffer, Contents form) {
    if (auto* image = std::get_if<io::Image>(&form)) {
      buffer = buffer.as(image->format);
      *image = {image->format, TypedBuffer, {static_cast<uint32_t>(buffer.size() / elementBytes(form)), 1, 1}};
    }
    if (spec.counter != 0) buffer.setCounter(spec.counter);
    return {buffer, std::move(form)};
  }

  Held view(const ResourceSpec& spec, const ResourceInfo* declared) {
    const ViewSpec& part = *spec.view;
    const Held& parent = make(part.of);
    if (const auto* whole = std::get_if<Texture>(&parent.resource)) {
      if (part.first != 0 || spec.count) refuse("a view of a texture takes 'mip' and 'layer', not 'first' and 'count'");
      const uint32_t mips = spec.mips.value_or(TextureShape::kAllMips);
      Texture texture = whole->mips(part.mip, mips != TextureShape::kAllMips ? mips : whole->shape().mips - part.mip);
      if (part.layers) texture = texture.layers(part.layer, *part.layers);
      if (spec.format) texture = texture.as(*spec.format);
      const bool typed = declared != nullptr && isTexture(declared->kind);
      return {texture, formOf(texture, typed ? declared->kind : std::get<io::Image>(parent.form).kind), parent.owner};
    }
    if (spec.mips || part.layers) refuse("a view of a buffer takes 'first' and 'count', not 'mip' and 'layer'");
    const size_t unit = strideOf(parent);
    const size_t offset = part.first * unit;
    const size_t size = parent.buffer().size();
    const Buffer range = parent.buffer().range(offset, spec.count ? *spec.count * unit : size - std::min(offset, size));
    Held held = describe(spec, range, spec.format ? io::Image{*spec.format} : parent.form);
    held.owner = parent.owner;
    return held;
  }

  const Plan& plan_;
  const Device& device_;
  std::vector<std::optional<Held>> made_;
  size_t depth_ = 0;
};

}  // namespace

const Buffer& Held::buffer() const {
  if (!std::holds_alternative<Buffer>(resource))
    refuse("this needs a buffer, not a {}", resource.index() == 1 ? "texture" : "sampler");
  return std::get<Buffer>(resource);
}

const Texture& Held::texture() const {
  if (!std::holds_alternative<Texture>(resource))
    refuse("this needs a texture, not a {}", resource.index() == 0 ? "buffer" : "sampler");
  return std::get<Texture>(resource);
}

Size3 Held::extent() const {
  if (const auto* image = std::get_if<io::Image>(&form)) return image->size;
  return {static_cast<uint32_t>(buffer().size() / strideOf(*this)), 1, 1};
}

Contents Held::download() const {
  if (std::holds_alternative<Texture>(resource)) return job::download(texture(), std::get<io::Image>(form));
  Contents contents = form;
  bytesOf(contents) = buffer().read<std::byte>();
  return contents;
}

void Held::upload(std::span<const std::byte> bytes) const {
  if (!std::holds_alternative<Texture>(resource)) return buffer().writeBytes(bytes);
  const auto& image = std::get<io::Image>(form);
  for (uint32_t mip = 0; mip < image.mips; ++mip) {
    texture().writeBytes(bytes.subspan(image.mipOffset(mip), texture().shape().mipBytes(mip)), mip);
  }
}

void Held::clear(std::span<const Number> value) const {
  if (std::holds_alternative<Texture>(resource)) return texture().clear(colourOf(texture().shape().format, value));
  if (value.empty()) return buffer().clear();
  Contents contents = form;
  const bool word = elementBytes(form) == 4;
  bytesOf(contents).resize(word ? 4 : buffer().size());
  fill(contents, value);
  word ? buffer().clear(*reinterpret_cast<const uint32_t*>(bytesOf(contents).data())) : upload(bytesOf(contents));
}

std::vector<Held> createResources(const Plan& plan, const Device& device) {
  Factory factory(plan, device);
  std::vector<Held> resources;
  for (ResourceId id = 0; id < plan.job().resources.size(); ++id) resources.push_back(factory.make(id));
  return resources;
}

}  // namespace wavelane::job
