#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfInputPart.h>
#include <ImfMultiPartInputFile.h>
#include <ImfMultiPartOutputFile.h>
#include <ImfOutputPart.h>
#include <ImfPartType.h>
#include <ImfRgbaFile.h>
#include <ImfStandardAttributes.h>

#include "io/helpers.h"
#include "io/pictures/exr_layers.h"

namespace wavelane::io {
namespace {

TEST(Exr, FindsThePicture) {
  const auto roles = [](std::vector<std::string> channels, std::string_view wanted = {}) {
    return chooseLayer(std::array{ExrPart{"", std::move(channels)}}, wanted).channels;
  };
  EXPECT_THAT(roles({"B", "G", "R", "Z", "diffuse.R", "diffuse.G"}), ElementsAre("R", "G", "B", ""));
  EXPECT_THAT(roles({"alpha", "blue", "green", "red"}), ElementsAre("red", "green", "blue", "alpha"));
  EXPECT_THAT(roles({"A", "Y", "Z"}), ElementsAre("Y", "", "", "A"));
  EXPECT_THAT(roles({"motion.u", "motion.v"}), ElementsAre("motion.u", "motion.v", "", ""));
  EXPECT_THAT(roles({"Z", "light.G", "light.R"}), ElementsAre("light.R", "light.G", "", ""));
  const std::vector<std::string> two = {"left.G", "left.R", "right.G", "right.R"};
  EXPECT_THAT(errorOf([&] { roles(two); }), HasSubstr("no one main picture among left, right"));
  EXPECT_THAT(roles(two, "right"), ElementsAre("right.R", "right.G", "", ""));
  EXPECT_THAT(errorOf([&] { roles(two, "rihgt"); }), HasSubstr("did you mean 'right'?"));
  EXPECT_THAT(errorOf([&] { roles({"height", "slope"}); }), HasSubstr("height, slope"));
}

/// Two texels, of which the first lies to the left of the display window.
const Imath::Box2i kData = {{-1, 1}, {0, 1}};
const Imath::Box2i kDisplay = {{0, 0}, {0, 1}};

struct Texel {
  float red;
  uint32_t id;
};
using Texels = std::array<Texel, 2>;

Imf::FrameBuffer frameOf(Texels& texels) {
  Imf::FrameBuffer frame;
  frame.insert("R", Imf::Slice::Make(Imf::FLOAT, &texels[0].red, kData, sizeof(Texel)));
  frame.insert("id", Imf::Slice::Make(Imf::UINT, &texels[0].id, kData, sizeof(Texel)));
  return frame;
}

TEST_F(Files, AnEditedExrKeepsItsChannelsWindowsAttributesAndParts) {
  const std::string name = path("a.exr");
  Texels texels = {{{1, 4000000001}, {2, 7}}};
  {
    std::vector<Imf::Header> headers(2, Imf::Header(kDisplay, kData));
    for (Imf::Header& header : headers) {
      header.setName(&header == headers.data() ? "left" : "right");
      header.setType(Imf::SCANLINEIMAGE);
      header.compression() = Imf::RLE_COMPRESSION;
      header.channels().insert("R", Imf::Channel(Imf::FLOAT));
      header.channels().insert("id", Imf::Channel(Imf::UINT));
      Imf::addOwner(header, "Ada");
    }
    Imf::MultiPartOutputFile file(name.c_str(), headers.data(), 2);
    for (const int part : {0, 1}) {
      Imf::OutputPart output(file, part);
      output.setFrameBuffer(frameOf(texels));
      output.writePixels(1);
    }
  }
  EXPECT_THAT(numbers<float>(readImage(name).bytes), ElementsAre(0, 0, 0, 1, 2, 0, 0, 1));

  editImage(name + ":right", name, [](Image image) {
    EXPECT_EQ(image.alpha, Alpha::Premultiplied);
    image.bytes = arrayOf<float>(Number::Float32, {}, {10, 0, 0, 1, 20, 0, 0, 1}).bytes;
    return image;
  });
  Imf::MultiPartInputFile file(name.c_str());
  ASSERT_EQ(file.parts(), 2);
  for (const int part : {0, 1}) {
    const Imf::Header& header = file.header(part);
    EXPECT_TRUE(header.dataWindow() == kData && header.displayWindow() == kDisplay);
    EXPECT_EQ(header.compression(), Imf::RLE_COMPRESSION);
    EXPECT_EQ(Imf::owner(header), "Ada");
    texels = {};
    Imf::InputPart input(file, part);
    input.setFrameBuffer(frameOf(texels));
    input.readPixels(1);
    EXPECT_EQ(texels[0].red, part == 0 ? 1 : 10);
    EXPECT_EQ(texels[0].id, 4000000001);
  }
}

TEST_F(Files, LuminanceAndChromaAreReadButNotEditedInPlace) {
  const std::string name = path("a.exr");
  {
    const std::vector<Imf::Rgba> orange(4, {1, 0.5, 0.25});
    Imf::RgbaOutputFile file(name.c_str(), 2, 2, Imf::WRITE_YC);
    file.setFrameBuffer(orange.data(), 1, 2);
    file.writePixels(2);
  }
  const std::vector<float> texels = numbers<float>(readImage(name).bytes);
  EXPECT_THAT(std::vector(texels.begin(), texels.begin() + 4),
              testing::Pointwise(testing::FloatNear(0.02F), {1.0F, 0.5F, 0.25F, 1.0F}));
  EXPECT_THAT(errorOf([&] { editImage(name, name, std::identity()); }), HasSubstr("luminance and chroma"));
}

}  // namespace
}  // namespace wavelane::io
