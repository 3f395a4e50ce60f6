#include <IexBaseExc.h>
#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfIO.h>
#include <ImfInputFile.h>
#include <ImfOutputFile.h>

#include <algorithm>
#include <array>

#include "io/codecs.h"

namespace wavelane::io {
namespace {

class MemoryInput : public Imf::IStream {
 public:
  explicit MemoryInput(Contents contents) : Imf::IStream(""), contents_(contents) {}

  bool read(char* to, int count) override {
    if (position_ > contents_.size() || static_cast<size_t>(count) > contents_.size() - position_) {
      overrun = true;
      throw Iex::InputExc(kTruncated);
    }
    std::memcpy(to, contents_.data() + position_, count);
    position_ += count;
    return position_ < contents_.size();
  }
  uint64_t tellg() override { return position_; }
  void seekg(uint64_t position) override { position_ = position; }

  bool overrun = false;

 private:
  Contents contents_;
  uint64_t position_ = 0;
};

class MemoryOutput : public Imf::OStream {
 public:
  MemoryOutput() : Imf::OStream("") {}

  void write(const char* from, int count) override {
    bytes.resize(std::max<size_t>(bytes.size(), position_ + count));
    std::memcpy(bytes.data() + position_, from, count);
    position_ += count;
  }
  uint64_t tellp() override { return position_; }
  void seekp(uint64_t position) override { position_ = position; }

  Bytes bytes;

 private:
  uint64_t position_ = 0;
};

/// The file's names for red, green, blue and alpha. Grey has only the first and the last.
std::array<std::string, 4> channelNames(const Imf::ChannelList& channels) {
  std::vector<std::string> names;
  for (auto channel = channels.begin(); channel != channels.end(); ++channel) names.emplace_back(channel.name());
  const auto has = [&](const char* name) { return channels.findChannel(name) != nullptr; };
  if (names.size() == 1) return {names[0], "", "", ""};
  if (has("R") || has("G") || has("B")) return {"R", "G", "B", "A"};
  if (has("Y") && !has("RY")) return {"Y", "", "", "A"};
  const auto red = std::ranges::find_if(names, [](const std::string& name) { return name.ends_with(".R"); });
  if (red == names.end()) throw InputError("it has neither R, G and B channels nor grey alone");
  const std::string layer = red->substr(0, red->size() - 1);
  return {layer + "R", layer + "G", layer + "B", layer + "A"};
}

Image readPicture(Imf::InputFile& file) {
  constexpr size_t kTexelBytes = 4 * sizeof(float);
  const Imath::Box2i window = file.header().dataWindow();
  const std::array<std::string, 4> names = channelNames(file.header().channels());
  const bool isGrey = names[1].empty();
  const bool hasAlpha = file.header().channels().findChannel(names[3]) != nullptr;
  Image image = blankPicture(Format::R32G32B32A32_FLOAT, window.size().x + 1, window.size().y + 1,
                             (isGrey ? 1 : 3) + (hasAlpha ? 1 : 0));
  const std::span texels = numbersIn<float>(image.bytes);

  Imf::FrameBuffer frame;
  for (size_t channel = 0; channel < names.size(); ++channel) {
    if (names[channel].empty()) continue;
    frame.insert(names[channel],
                 Imf::Slice::Make(Imf::FLOAT, &texels[channel], window, kTexelBytes, kTexelBytes * image.size[0]));
  }
  file.setFrameBuffer(frame);
  file.readPixels(window.min.y, window.max.y);
  for (size_t at = 0; at < texels.size(); at += 4) {
    if (isGrey) texels[at + 1] = texels[at + 2] = texels[at];
    if (!hasAlpha) texels[at + 3] = 1;
  }
  return image;
}

}  // namespace

Image decodeExr(Contents contents) {
  MemoryInput input(contents);
  try {
    // The library allocates by the header's sizes, so they are checked before it opens the file.
    input.seekg(4);
    int version = 0;
    input.read(reinterpret_cast<char*>(&version), sizeof(version));
    Imf::Header header;
    header.readFrom(input, version);
    const Imath::Box2i window = header.dataWindow();
    checkSize({.format = Format::R32G32B32A32_FLOAT,
               .size = {uint32_t(window.max.x) - window.min.x + 1, uint32_t(window.max.y) - window.min.y + 1, 1}});
    input.seekg(0);
    Imf::InputFile file(input);
    return readPicture(file);
  } catch (const Iex::BaseExc& error) {
    throw InputError(input.overrun ? kTruncated : std::string("the EXR is damaged or of a rare kind: ") + error.what());
  }
}

Bytes encodeExr(const Pixels& pixels) {
  const std::string_view names = std::array{"Y", "YA", "RGB", "RGBA"}[pixels.channels - 1];
  const Imf::PixelType type = pixels.type == Number::Float16 ? Imf::HALF : Imf::FLOAT;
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
  return std::move(output.bytes);
}

}  // namespace wavelane::io
