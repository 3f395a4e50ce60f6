// A request seldom says everything. Its own word always comes first. The rest is taken from a model, from the contents
// and from the shader's variable, and each function here gives the order for the one property that it settles.
#include "resolver/resolve.h"

#include <algorithm>
#include <utility>

#include "resolver/fill.h"
#include "resolver/textures.h"
#include "support/refuse.h"

namespace wavelane::resolver {
namespace {

using enum ResourceKind;

template <class Kind>
const Kind* modelAs(const Context& context) {
  return context.model != nullptr ? std::get_if<Kind>(&context.model->resource) : nullptr;
}

bool isDeclaredAs(const Context& context, ResourceKind kind) {
  return context.variable != nullptr && context.variable->kind == kind;
}

bool isDeclaredAsTexture(const Context& context) {
  return context.variable != nullptr && isTexture(context.variable->kind);
}

/// What only a texture has outweighs the variable, so that the mismatch is reported when the two are bound.
bool wantsTexture(const Request& request, const Context& context) {
  const bool hasTextureTraits =
      request.mips || io::isPicturePath(request.source.file) || (request.size && request.format);
  if (context.variable != nullptr)
    return !isDeclaredAs(context, TypedBuffer) && (hasTextureTraits || isDeclaredAsTexture(context));
  return hasTextureTraits || request.dimensions || request.size || modelAs<Texture>(context) != nullptr;
}

/// The request's, one that the variable declares, the model's, the contents' own, which is Unknown until they are
/// read, and last the one that stores the variable's texel as it is.
Format formatFor(const Request& request, const Context& context) {
  const ResourceInfo* variable = context.variable;
  if (request.format) return *request.format;
  if (variable != nullptr && variable->format != Format::Unknown) return variable->format;
  const bool hasTexels = isDeclaredAs(context, TypedBuffer) || isDeclaredAsTexture(context);
  if (const auto* image = context.model != nullptr ? std::get_if<io::Image>(&context.model->form) : nullptr) {
    const FormatInfo& format = formatInfo(image->format);
    if (hasTexels && !holds(format, variable->element)) return naturalFormat(variable->element);
    if (format.writable || variable == nullptr || !variable->writable) return format.format;
    if (format.channels[0].bits <= 8) return Format::R8G8B8A8_UNORM;
  }
  const Source& source = request.source;
  if (io::isPicturePath(source.file)) return Format::Unknown;
  if (source.isTypedArray() && !source.type && (!hasTexels || isFloat(variable->element.scalar)))
    return Format::Unknown;
  if (hasTexels) return naturalFormat(variable->element);
  if (io::extensionOf(source.file) == ".csv" && !source.type) return Format::R32_FLOAT;
  refuse("it needs a 'format'");
}

void fillBlank(const Request& request, Contents& contents, size_t bytes) {
  if (!request.seed && request.fill.empty()) return;
  bytesOf(contents).resize(bytes);
  if (request.seed) {
    fillRandomly(contents, *request.seed);
  } else {
    fill(contents, request.fill);
  }
}

/// All that is known of a texture before its contents are read. Its size is zero if only they can tell.
io::Image textureForm(const Request& request, const Context& context) {
  const auto* model = modelAs<Texture>(context);
  io::Image form{formatFor(request, context), Texture2D,
                 request.size.value_or(context.model != nullptr ? context.model->extent() : Size3{})};
  if (model != nullptr) form.kind = std::get<io::Image>(context.model->form).kind;
  if (isDeclaredAsTexture(context)) form.kind = context.variable->kind;
  // The second size of a line can only be its layers.
  if (form.kind == Texture1DArray && form.size[2] == 1) std::swap(form.size[1], form.size[2]);
  const bool layered = request.layered || form.size[2] > 1;
  if (request.dimensions || (layered && (form.kind == Texture1D || form.kind == Texture2D))) {
    form.kind = kindFor(request.dimensions.value_or(dimensionsOf(form.kind)), layered);
  }
  const uint32_t mips = request.mips.value_or(model != nullptr && !request.size ? model->shape().mips : 1);
  const uint32_t most = fullMipCount(form.kind, form.size);
  form.mips = mips == TextureShape::kAllMips ? most : std::min(mips, most);
  return form;
}

/// A picture's integers serve a shader that wants floats. DDS names its format, so it is left as it is.
bool needsFloats(const io::Image& picture, const std::string& file, const Context& context) {
  return io::isPicturePath(file) && io::extensionOf(file) != ".dds" && formatInfo(picture.format).integer() &&
         isDeclaredAsTexture(context) && isFloat(context.variable->element.scalar);
}

Contents bufferForm(const Request& request, const Context& context) {
  const TypedResource* model = context.model;
  if (isDeclaredAs(context, StructuredBuffer) || isDeclaredAs(context, ConstantBuffer))
    return Table(context.variable->element);
  if (isDeclaredAs(context, TypedBuffer) || request.format)
    return io::Image{formatFor(request, context), TypedBuffer, {}};
  if (request.source.type && io::sizeOf(*request.source.type) > 1) return Table(scalarFor(*request.source.type));
  if (model != nullptr && context.variable == nullptr) return model->form;
  const auto* words = model != nullptr ? std::get_if<Table>(&model->form) : nullptr;
  if (words != nullptr && words->stride == 4) return *words;
  return Table(ScalarType::UInt32);
}

/// An array gives a raw buffer its own numbers as they are.
Contents loadBuffer(const Source& source, const Contents& form, bool raw) {
  if (!raw || source.type || !source.isTypedArray()) return load(source, form);
  io::Array array = arrayIn(source);
  return Table(io::sizeOf(array.type) > 1 ? scalarFor(array.type) : ScalarType::UInt32).with(std::move(array.bytes));
}

/// Bytes are filled as texels, which take eight from each random number.
io::Bytes filledWords(const Request& request, io::Number type, size_t bytes) {
  Contents words = Table(scalarFor(type));
  if (io::sizeOf(type) == 1) words = io::Image{type == io::Number::Int8 ? Format::R8_SINT : Format::R8_UINT};
  fillBlank(request, words, bytes);
  return std::move(bytesOf(words));
}

/// The request's count or size, or else the contents', or else the model's. `unit` is the bytes that a count counts.
size_t bufferBytes(const Request& request, const Context& context, size_t unit, size_t loaded) {
  if (request.source.given() && !request.count && !request.size) return loaded;
  Size3 size = {request.count.value_or(0), 1, 1};
  if (!request.count) size = request.size ? *request.size : context.model->extent();
  const double elements = 1.0 * size[0] * size[1] * size[2];
  const double wanted = elements * static_cast<double>(unit);
  if (request.source.given() && wanted != static_cast<double>(loaded)) {
    refuse("its contents are {} bytes, but {} elements of {} bytes take {}", loaded, elements, unit, wanted);
  }
  // Far past any limit, for the device to refuse.
  return static_cast<size_t>(std::min(wanted, 0x1p62));
}

/// With its format and its counter.
TypedResource finishBuffer(const Request& request, Buffer buffer, Contents form) {
  if (auto* image = std::get_if<io::Image>(&form)) {
    buffer = buffer.as(image->format);
    *image = {image->format, TypedBuffer, {static_cast<uint32_t>(buffer.size() / elementBytes(form)), 1, 1}};
  }
  if (request.counter != 0) buffer.setCounter(request.counter);
  return {buffer, std::move(form)};
}

TypedResource createBuffer(const Device& device, const Request& request, const Context& context) {
  const Source& source = request.source;
  Contents contents = bufferForm(request, context);
  const bool structured = isDeclaredAs(context, StructuredBuffer);
  const bool raw =
      std::holds_alternative<Table>(contents) && (context.variable == nullptr || isDeclaredAs(context, RawBuffer));
  if (source.given()) contents = loadBuffer(source, contents, raw);
  size_t unit = elementBytes(contents);
  if (structured) unit = context.variable->element.size;
  if (raw) unit = 4;
  if (request.stride.value_or(0) != 0) unit = *request.stride;
  const size_t bytes = bufferBytes(request, context, unit, bytesOf(contents).size());
  // Words may be the scalars of any element.
  const bool hasStride = structured && !source.type && !(context.variable->fixedBlock && bytes % unit != 0);
  Buffer buffer(device, bytes, request.stride.value_or(hasStride ? unit : 0));
  if (source.type && !source.given()) {
    bytesOf(contents) = filledWords(request, *source.type, bytes);
  } else {
    fillBlank(request, contents, bytes);
  }
  buffer.writeBytes(bytesOf(contents));
  bytesOf(contents) = io::Bytes();
  return finishBuffer(request, std::move(buffer), std::move(contents));
}

TypedResource viewOfTexture(const Request& request, const Context& context) {
  const View& view = *request.view;
  const Texture& whole = context.model->texture();
  if (view.first != 0 || request.count) refuse("a view of a texture takes 'mip' and 'layer', not 'first' and 'count'");
  if (view.offset || view.bytes) refuse("only a view of a buffer takes 'offset' and 'bytes'");
  const uint32_t mips = request.mips.value_or(TextureShape::kAllMips);
  Texture texture = whole.mips(view.mip, mips != TextureShape::kAllMips ? mips : whole.shape().mips - view.mip);
  if (view.layers) texture = texture.layers(view.layer, *view.layers);
  if (view.swizzle) texture = texture.swizzled(*view.swizzle);
  if (request.format) texture = texture.as(*request.format);
  const ResourceKind kind =
      isDeclaredAsTexture(context) ? context.variable->kind : std::get<io::Image>(context.model->form).kind;
  return {texture, formOf(texture, kind)};
}

TypedResource viewOfBytes(const Request& request, const Context& context) {
  const View& view = *request.view;
  if (view.first != 0 || request.count) refuse("'offset' and 'bytes' cannot go with 'first' or 'count'");
  const Buffer& whole = context.model->buffer();
  const size_t offset = view.offset.value_or(0);
  const Buffer range = whole.range(offset, view.bytes.value_or(whole.size() - std::min(offset, whole.size())));
  return finishBuffer(request, range, bufferForm(request, context));
}

TypedResource viewOfBuffer(const Request& request, const Context& context) {
  const TypedResource& whole = *context.model;
  if (request.mips || request.view->layers)
    refuse("a view of a buffer takes 'first' and 'count', not 'mip' and 'layer'");
  if (request.view->swizzle) refuse("only a view of a texture takes a 'swizzle'");
  if (request.view->offset || request.view->bytes) return viewOfBytes(request, context);
  const size_t offset = request.view->first * whole.stride();
  const size_t rest = whole.buffer().size() - std::min(offset, whole.buffer().size());
  const Buffer range = whole.buffer().range(offset, request.count ? *request.count * whole.stride() : rest);
  return finishBuffer(request, range, request.format ? io::Image{*request.format} : whole.form);
}

void refuseContradictions(const Request& request) {
  const bool hasOwnData = request.source.given() || request.size;
  if (request.size && request.count) refuse("'size' and 'count' cannot go together");
  if (request.view && (hasOwnData || request.sampler)) refuse("it is a view, so it takes no file, size or filter");
  if (request.sampler && (hasOwnData || request.count || request.format)) {
    refuse("it is a sampler, so it takes no contents, size, count or format");
  }
}

}  // namespace

LoadedTexture loadTexture(const Request& request, const Context& context) {
  const io::Image form = textureForm(request, context);
  io::Image image = form;
  if (request.source.given()) image = std::get<io::Image>(load(request.source, form));
  if (form.format == Format::Unknown && needsFloats(image, request.source.file, context)) {
    image = io::convert(std::move(image), Format::R32G32B32A32_FLOAT);
  }
  if (request.size && image.size != form.size) {
    refuse("the file is {}x{}x{}, not of the 'size' given", image.size[0], image.size[1], image.size[2]);
  }
  if (request.source.type && !request.fill.empty()) {
    refuse("a texture's 'fill' is the value that a shader sees, and takes no 'type'");
  }
  const uint32_t mips = request.mips.value_or(std::max(form.mips, image.mips));
  return {std::move(image), mips};
}

TypedResource createTexture(const Device& device, const Request& request, LoadedTexture loaded) {
  // The device refuses a size past its limits before a fill takes the memory.
  const Texture texture(device, shapeOf(loaded.image, loaded.mips));
  Contents contents = std::move(loaded.image);
  const auto& image = std::get<io::Image>(contents);
  fillBlank(request, contents, image.mipOffset(image.mips));
  upload(texture, image, request.source.given() && !request.source.data);
  return {texture, formOf(texture, image.kind)};
}

TypedResource resolve(const Device& device, const Request& request, const Context& context) {
  refuseContradictions(request);
  if (request.view) {
    return modelAs<Texture>(context) != nullptr ? viewOfTexture(request, context) : viewOfBuffer(request, context);
  }
  const bool hasSize = request.source.given() || context.model != nullptr || request.size || request.count;
  if (request.sampler || (!hasSize && isDeclaredAs(context, ResourceKind::Sampler))) {
    return {request.sampler.value_or(wavelane::Sampler()), Table(ScalarType::UInt32)};
  }
  const bool texture = wantsTexture(request, context);
  if (!hasSize) refuse("it needs a '{}', 'data', a 'file' or 'like'", texture ? "size" : "count");
  if (texture && !request.count) return createTexture(device, request, loadTexture(request, context));
  return createBuffer(device, request, context);
}

bool isSingleElement(const ResourceInfo& variable) {
  // Direct3D's largest stride. A larger element is a whole parameter, as in Zeta.
  constexpr uint32_t kMaxStride = 2048;
  return variable.fixedBlock || variable.element.size > kMaxStride;
}

void sizeForThreads(Request& request, const ResourceInfo& variable, std::array<uint64_t, 3> threads) {
  const auto checked = [](double elements) {
    if (elements > UINT32_MAX)
      refuse("{:.0f} elements, one for each thread, are past the limit of {}", elements, UINT32_MAX);
    return static_cast<uint32_t>(elements);
  };
  if (isTexture(variable.kind)) {
    request.size = {checked(1.0 * threads[0]), checked(1.0 * threads[1]), checked(1.0 * threads[2])};
  } else {
    request.count = isSingleElement(variable) ? 1 : checked(1.0 * threads[0] * threads[1] * threads[2]);
  }
}

}  // namespace wavelane::resolver
