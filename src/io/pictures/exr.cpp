// EXR, through OpenEXR. A file has parts, each with named channels, a data window where texels are stored, and a
// display window that is the picture's frame. Reading gives the display window of one layer. Editing changes that
// layer's data window, and copies everything else.
#include <IexBaseExc.h>
#include <ImfChannelList.h>
#include <ImfDeepScanLineInputPart.h>
#include <ImfDeepScanLineOutputPart.h>
#include <ImfDeepTiledInputPart.h>
#include <ImfDeepTiledOutputPart.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfIO.h>
#include <ImfInputPart.h>
#include <ImfMultiPartInputFile.h>
#include <ImfMultiPartOutputFile.h>
#include <ImfOutputFile.h>
#include <ImfOutputPart.h>
#include <ImfPartType.h>
#include <ImfRgbaFile.h>
#include <ImfTiledInputPart.h>
#include <ImfTiledOutputPart.h>
#include <ImfVersion.h>

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <stdexcept>

#include "io/memory_file.h"
#include "io/pictures/exr_layers.h"
#include "io/pictures/pictures.h"
#include "support/text.h"

namespace wavelane::io {
namespace {

using Kind = ExrLayer::Kind;
using Window = Imath::Box2i;

constexpr size_t kTexelBytes = 4 * sizeof(float);

struct MemoryInput : Imf::IStream {
  explicit MemoryInput(Contents contents) : Imf::IStream(""), file(contents) {}

  bool read(char* to, int count) override {
    if (std::cmp_not_equal(file.read(to, count), count)) throw Iex::InputExc(kTruncated);
    return file.position() < file.size();
  }
  uint64_t tellg() override { return file.position(); }
  void seekg(uint64_t position) override { file.seek(position); }

  MemoryFile file;
};

struct MemoryOutput : Imf::OStream {
  MemoryOutput() : Imf::OStream("") {}

  void write(const char* from, int count) override { file.write(from, count); }
  uint64_t tellp() override { return file.position(); }
  void seekp(uint64_t position) override { file.seek(position); }

  MemoryFile file;
};

uint32_t widthOf(const Window& window) { return static_cast<uint32_t>(window.max.x) - window.min.x + 1; }
uint32_t heightOf(const Window& window) { return static_cast<uint32_t>(window.max.y) - window.min.y + 1; }

/// The library allocates by the sizes in the headers, so they are checked before it opens the file.
void checkHeaders(MemoryInput& input, Contents contents) {
  input.seekg(4);
  int version = 0;
  input.read(reinterpret_cast<char*>(&version), sizeof(version));
  // The headers of several parts end at a zero byte.
  const auto hasAnother = [&] { return input.tellg() < contents.size() && contents[input.tellg()] != std::byte{0}; };
  do {
    // So does an attribute's value, by its stated size.
    Contents rest = contents.subspan(input.tellg());
    while (!textOf(rest).starts_with('\0')) {
      for (int word = 0; word < 2; ++word) takeBytes(rest, std::min(textOf(rest).find('\0'), rest.size()) + 1);
      takeBytes(rest, take<uint32_t>(rest));
    }
    Imf::Header header;
    header.readFrom(input, version);
    emptyPicture(Format::R32G32B32A32_FLOAT, widthOf(header.dataWindow()), heightOf(header.dataWindow()), 0);
    if (header.hasTileDescription()) {
      emptyPicture(Format::R32G32B32A32_FLOAT, header.tileDescription().xSize, header.tileDescription().ySize, 0);
    }
  } while (Imf::isMultiPart(version) && hasAnother());
  input.seekg(0);
}

std::vector<std::string> channelsOf(const Imf::Header& header) {
  std::vector<std::string> names;
  for (auto channel = header.channels().begin(); channel != header.channels().end(); ++channel) {
    names.emplace_back(channel.name());
  }
  return names;
}

/// A file, and the layer of it that is wanted.
class Reader {
 public:
  Reader(MemoryInput& input, Contents contents, std::string_view wanted) : file(input), contents_(contents) {
    std::vector<ExrPart> parts;
    for (int part = 0; part < file.parts(); ++part) {
      const Imf::Header& its = file.header(part);
      parts.push_back({its.hasName() ? its.name() : "", channelsOf(its)});
    }
    layer = chooseLayer(parts, wanted);
    if (header().hasType() && Imf::isDeepData(header().type()))
      throw InputError("it is a deep picture; flatten it first");
  }

  int part() const { return static_cast<int>(layer.part); }
  const Imf::Header& header() const { return file.header(part()); }
  bool hasLevels() const { return header().hasTileDescription() && header().tileDescription().mode != Imf::ONE_LEVEL; }

  /// The channels of the layer's part that it does not take.
  std::vector<std::string> otherChannels() const {
    std::vector<std::string> others = channelsOf(header());
    for (const std::string& name : layer.channels) std::erase(others, name);
    return others;
  }

  /// Whether the layer is all of integers, which floats would round.
  bool isInteger() const {
    return std::ranges::all_of(layer.channels, [&](const std::string& name) {
      return name.empty() || header().channels()[name].type == Imf::UINT;
    });
  }

  Image readDataWindow() {
    const Window window = header().dataWindow();
    const bool hasAlpha = !layer.channels[3].empty();
    Image image = blankPicture(isInteger() ? Format::R32G32B32A32_UINT : Format::R32G32B32A32_FLOAT, widthOf(window),
                               heightOf(window), (layer.kind == Kind::Grey ? 1 : 3) + (hasAlpha ? 1 : 0));
    image.alpha = layer.kind == Kind::Vector ? Alpha::Unrelated : Alpha::Premultiplied;
    if (layer.kind == Kind::LumaChroma) {
      readLumaChroma(image);
      return image;
    }
    Imf::FrameBuffer frame;
    for (size_t channel = 0; channel < 4; ++channel) {
      if (layer.channels[channel].empty()) continue;
      frame.insert(layer.channels[channel],
                   Imf::Slice::Make(isInteger() ? Imf::UINT : Imf::FLOAT, &image.bytes[channel * sizeof(float)], window,
                                    kTexelBytes));
    }
    read(frame);
    if (layer.kind == Kind::Grey) {
      for (auto& texel : numbersIn<std::array<uint32_t, 4>>(image.bytes))
        texel = {texel[0], texel[0], texel[0], texel[3]};
    }
    if (!hasAlpha) makeOpaque(image);
    return image;
  }

  void read(const Imf::FrameBuffer& frame) {
    Imf::InputPart input(file, part());
    input.setFrameBuffer(frame);
    input.readPixels(header().dataWindow().min.y, header().dataWindow().max.y);
  }

  static void makeOpaque(Image& image) {
    const uint32_t one = formatInfo(image.format).integer() ? 1 : std::bit_cast<uint32_t>(1.0F);
    for (auto& texel : numbersIn<std::array<uint32_t, 4>>(image.bytes)) texel[3] = one;
  }

  Imf::MultiPartInputFile file;
  ExrLayer layer;

 private:
  void readLumaChroma(Image& image) const {
    if (part() != 0) throw InputError("luminance and chroma are read only from a file's first part");
    const Window window = header().dataWindow();
    const std::string& luma = layer.channels[0];
    MemoryInput input(contents_);
    Imf::RgbaInputFile colours(input, luma.size() > 2 ? luma.substr(0, luma.size() - 2) : "");
    std::vector<Imf::Rgba> halves(size_t{image.size[0]} * image.size[1]);
    colours.setFrameBuffer(Imf::ComputeBasePointer(halves.data(), window), 1, image.size[0]);
    colours.readPixels(window.min.y, window.max.y);
    std::ranges::transform(halves, numbersIn<std::array<float, 4>>(image.bytes).begin(), [](const Imf::Rgba& texel) {
      return std::array<float, 4>{texel.r, texel.g, texel.b, texel.a};
    });
  }

  Contents contents_;
};

template <class Work>
auto withReader(Contents contents, std::string_view part, const Work& work) {
  MemoryInput input(contents);
  const auto refuseDamaged = [&](const std::exception& error) {
    return InputError(input.file.overrun() ? kTruncated
                                           : std::string("the EXR is damaged or of a rare kind: ") + error.what());
  };
  try {
    checkHeaders(input, contents);
    Reader reader(input, contents, part);
    return work(reader);
  } catch (const Iex::BaseExc& error) {
    throw refuseDamaged(error);
  } catch (const std::logic_error& error) {
    throw refuseDamaged(error);
  }
}

/// What lies outside the data window is zero, and what lies outside the display window is cut off.
Image inDisplayWindow(const Image& stored, const Window& data, const Window& display) {
  Image image = blankPicture(stored.format, widthOf(display), heightOf(display), stored.fileChannels);
  image.alpha = stored.alpha;
  if (image.fileChannels % 2 == 1) Reader::makeOpaque(image);
  const int left = std::max(data.min.x, display.min.x);
  const int right = std::min(data.max.x, display.max.x);
  const auto offset = [&](const Window& window, int y) {
    return (static_cast<size_t>(y - window.min.y) * widthOf(window) + (left - window.min.x)) * kTexelBytes;
  };
  for (int y = std::max(data.min.y, display.min.y); left <= right && y <= std::min(data.max.y, display.max.y); ++y) {
    std::memcpy(&image.bytes[offset(display, y)], &stored.bytes[offset(data, y)], (right - left + 1) * kTexelBytes);
  }
  return image;
}

std::string leftOutBy(const Reader& reader) {
  const Window& data = reader.header().dataWindow();
  if (reader.file.parts() > 1) return "its other parts";
  if (reader.hasLevels()) return "its mips";
  if (!reader.otherChannels().empty()) return fmt::format("other channels: {:.400}", joined(reader.otherChannels()));
  if (data != reader.header().displayWindow() || data.min != Imath::V2i(0, 0)) return "its data and display windows";
  return reader.layer.kind == Kind::LumaChroma ? "its form of luminance and chroma" : "";
}

/// All the channels of a part, each in its stored type.
struct Planes {
  explicit Planes(const Imf::Header& header) {
    const Window& window = header.dataWindow();
    double total = 0;
    for (auto named = header.channels().begin(); named != header.channels().end(); ++named) {
      const Imf::Channel& channel = named.channel();
      const size_t size = channel.type == Imf::HALF ? 2 : 4;
      const size_t rowBytes = widthOf(window) / channel.xSampling * size;
      const size_t bytes = rowBytes * (heightOf(window) / channel.ySampling);
      total += static_cast<double>(bytes);
      checkArrayBytes(total);
      Bytes& plane = byName[named.name()];
      plane.resize(bytes);
      frame.insert(named.name(), Imf::Slice::Make(channel.type, plane.data(), window, size, rowBytes, channel.xSampling,
                                                  channel.ySampling));
    }
  }

  void replace(const std::string& name, const Image& image, size_t channel) {
    const Imf::PixelType type = frame[name].type;
    Array values{.type = formatInfo(image.format).integer() ? Number::UInt32 : Number::Float32,
                 .bytes = pickBytes(image.bytes, kTexelBytes, {channel * sizeof(float)}, sizeof(float))};
    if (type != Imf::FLOAT) values = convert(std::move(values), type == Imf::HALF ? Number::Float16 : Number::UInt32);
    std::ranges::copy(values.bytes, byName[name].begin());
  }

  std::map<std::string, Bytes> byName;
  Imf::FrameBuffer frame;
};

/// Copies the compressed blocks, so nothing changes.
template <class Input, class Output>
void copyPartAs(Imf::MultiPartInputFile& from, Imf::MultiPartOutputFile& to, int part) {
  Input input(from, part);
  Output(to, part).copyPixels(input);
}

void copyPart(Imf::MultiPartInputFile& from, Imf::MultiPartOutputFile& to, int part) {
  const std::string& type = from.header(part).type();
  if (type == Imf::SCANLINEIMAGE) return copyPartAs<Imf::InputPart, Imf::OutputPart>(from, to, part);
  if (type == Imf::TILEDIMAGE) return copyPartAs<Imf::TiledInputPart, Imf::TiledOutputPart>(from, to, part);
  if (type == Imf::DEEPTILE) return copyPartAs<Imf::DeepTiledInputPart, Imf::DeepTiledOutputPart>(from, to, part);
  copyPartAs<Imf::DeepScanLineInputPart, Imf::DeepScanLineOutputPart>(from, to, part);
}

void writePart(const Imf::FrameBuffer& frame, Imf::MultiPartOutputFile& to, int part) {
  if (to.header(part).type() == Imf::TILEDIMAGE) {
    Imf::TiledOutputPart output(to, part);
    output.setFrameBuffer(frame);
    output.writeTiles(0, output.numXTiles() - 1, 0, output.numYTiles() - 1);
  } else {
    Imf::OutputPart output(to, part);
    output.setFrameBuffer(frame);
    output.writePixels(static_cast<int>(heightOf(to.header(part).dataWindow())));
  }
}

Bytes rewrite(Reader& reader, const Image& edited) {
  Planes planes(reader.header());
  if (!reader.otherChannels().empty()) reader.read(planes.frame);
  for (size_t channel = 0; channel < 4; ++channel) {
    if (!reader.layer.channels[channel].empty()) planes.replace(reader.layer.channels[channel], edited, channel);
  }
  std::vector<Imf::Header> headers;
  for (int part = 0; part < reader.file.parts(); ++part) headers.push_back(reader.file.header(part));
  // Another round of a lossy compression would change the channels that are only copied.
  Imf::Header& header = headers[reader.part()];
  if (header.compression() > Imf::PIZ_COMPRESSION && !reader.otherChannels().empty()) {
    header.compression() = Imf::ZIP_COMPRESSION;
  }

  MemoryOutput output;
  {
    Imf::MultiPartOutputFile file(output, headers.data(), reader.file.parts());
    for (int part = 0; part < reader.file.parts(); ++part) {
      if (part == reader.part()) {
        writePart(planes.frame, file, part);
      } else {
        copyPart(reader.file, file, part);
      }
    }
  }
  return output.file.takeWritten();
}

}  // namespace

Image decodeExr(Contents contents, std::string_view part) {
  return withReader(contents, part, [](Reader& reader) {
    const Imf::Header& header = reader.header();
    Image image = reader.readDataWindow();
    if (header.dataWindow() != header.displayWindow())
      image = inDisplayWindow(image, header.dataWindow(), header.displayWindow());
    image.leftOut = leftOutBy(reader);
    return image;
  });
}

std::optional<Bytes> editExr(Contents contents, std::string_view part, const Edit& edit) {
  return withReader(contents, part, [&](Reader& reader) -> std::optional<Bytes> {
    if (reader.hasLevels() || reader.layer.kind == Kind::LumaChroma) return std::nullopt;
    return rewrite(reader, edit(reader.readDataWindow()));
  });
}

Bytes encodeExr(const Pixels& pixels) {
  const std::string_view names = std::array{"Y", "YA", "RGB", "RGBA"}[pixels.channels - 1];
  const Imf::PixelType type = pixels.type == Number::Float16  ? Imf::HALF
                              : pixels.type == Number::UInt32 ? Imf::UINT
                                                              : Imf::FLOAT;
  const size_t size = sizeOf(pixels.type);
  Imf::Header header(static_cast<int>(pixels.width), static_cast<int>(pixels.height));
  Imf::FrameBuffer frame;
  for (size_t channel = 0; channel < names.size(); ++channel) {
    const std::string name(1, names[channel]);
    header.channels().insert(name, Imf::Channel(type));
    frame.insert(name, Imf::Slice::Make(type, &pixels.bytes[channel * size], header.dataWindow(),
                                        size * pixels.channels, size * pixels.channels * pixels.width));
  }
  MemoryOutput output;
  {
    Imf::OutputFile file(output, header);
    file.setFrameBuffer(frame);
    file.writePixels(static_cast<int>(pixels.height));
  }
  return output.file.takeWritten();
}

}  // namespace wavelane::io
