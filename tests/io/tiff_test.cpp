// TIFF files made byte by byte, so that libtiff is not its own witness.
#include <map>

#include "io/helpers.h"

namespace wavelane::io {
namespace {

enum Tag : uint16_t {
  kSubfile = 254,
  kWidth = 256,
  kHeight = 257,
  kBits = 258,
  kCompression = 259,
  kPhotometric = 262,
  kDescription = 270,
  kStripOffsets = 273,
  kOrientation = 274,
  kSamples = 277,
  kStripBytes = 279,
  kPlanar = 284,
  kPredictor = 317,
  kPalette = 320,
  kTileWidth = 322,
  kTileHeight = 323,
  kTileOffsets = 324,
  kTileBytes = 325,
  kExtraSamples = 338,
  kSampleFormat = 339,
  kPixelScale = 33550
};

struct Page {
  std::map<uint16_t, std::vector<uint16_t>> tags;
  std::vector<std::string> blocks;
  std::string description;  ///< Empty, or of over four letters.
};

/// Unless its tags say otherwise, a page is one row of two 8-bit greys.
std::string tiff(std::vector<Page> pages) {
  constexpr uint16_t kAscii = 2;
  constexpr uint16_t kShort = 3;
  std::string file = "II*\0\0\0\0\0"s;
  size_t link = 4;
  for (auto& [tags, blocks, description] : pages) {
    tags.insert({{kWidth, {2}}, {kHeight, {1}}, {kBits, {8}}, {kPhotometric, {1}}});
    const bool tiled = tags.contains(kTileWidth);
    for (const std::string& block : blocks) {
      tags[tiled ? kTileOffsets : kStripOffsets].push_back(file.size());
      tags[tiled ? kTileBytes : kStripBytes].push_back(block.size());
      file += block;
    }
    if (!description.empty()) tags[kDescription] = {};
    std::string directory = raw<uint16_t>({uint16_t(tags.size())});
    for (const auto& [tag, values] : tags) {
      if (tag == kDescription) {
        directory +=
            raw<uint16_t>({tag, kAscii}) + raw<uint32_t>({uint32_t(description.size() + 1), uint32_t(file.size())});
        file += description + '\0';
        continue;
      }
      directory += raw<uint16_t>({tag, kShort, uint16_t(values.size()), 0});
      directory += values.size() > 2 ? raw<uint32_t>({uint32_t(file.size())}) : (raw(values) + "\0\0"s).substr(0, 4);
      if (values.size() > 2) file += raw(values);
    }
    file.replace(link, 4, raw<uint32_t>({uint32_t(file.size())}));
    link = file.size() + directory.size();
    file += directory + "\0\0\0\0"s;
  }
  return file;
}

template <class T = uint32_t>
std::vector<T> texels(const Page& page) {
  return numbers<T>(decodeImage("a.tif", asBytes(tiff({page}))).bytes);
}

TEST(Tiff, KeepsEveryDepth) {
  EXPECT_THAT(texels({{{kBits, {1}}, {kPhotometric, {0}}}, {"\x40"}}), ElementsAre(0xffffffff, 0xff000000));
  EXPECT_THAT(texels<uint16_t>({{{kBits, {12}}}, {"\xff\xf0\x01"}}),
              ElementsAre(0xffff, 0xffff, 0xffff, 0xffff, 16, 16, 16, 0xffff));
  EXPECT_THAT(texels<float>({{{kWidth, {1}}, {kBits, {64}}, {kSampleFormat, {3}}}, {raw<double>({-2.5})}}),
              ElementsAre(-2.5, -2.5, -2.5, 1));
  EXPECT_THAT(texels<int32_t>({{{kWidth, {1}}, {kBits, {32}}, {kSampleFormat, {2}}}, {raw<int32_t>({-70000})}}),
              ElementsAre(-70000, -70000, -70000, 1));
}

TEST(Tiff, ReadsPalettesInksAndPlanes) {
  EXPECT_THAT(
      texels({{{kBits, {1}}, {kPhotometric, {3}}, {kPalette, {0x101, 0x202, 0x303, 0x404, 0x505, 0x606}}}, {"\x80"}}),
      ElementsAre(0xff060402, 0xff050301));
  EXPECT_THAT(texels({{{kWidth, {1}}, {kPhotometric, {5}}, {kSamples, {4}}}, {"\xff\0\0\x0f"s}}),
              ElementsAre(0xfff0f000));
  EXPECT_THAT(
      texels({{{kPhotometric, {2}}, {kSamples, {3}}, {kPlanar, {2}}, {kOrientation, {2}}}, {"\1\2", "\3\4", "\5\6"}}),
      ElementsAre(0xff060402, 0xff050301));
  const Image image = decodeImage("a.tif", asBytes(tiff({{{{kSamples, {2}}, {kExtraSamples, {1}}}, {"\1\2\3\4"}}})));
  EXPECT_THAT(numbers<uint32_t>(image.bytes), ElementsAre(0x02010101, 0x04030303));
  EXPECT_EQ(decodeImage("a.tif", encodeImage("a.tif", image)).alpha, Alpha::Premultiplied);
}

TEST(Tiff, ReadsCompressedTiles) {
  // Each sample is one more than that to its left, as differences. The second tile is mostly padding.
  const std::vector<uint32_t> row =
      texels({{{kWidth, {17}}, {kTileWidth, {16}}, {kTileHeight, {16}}, {kCompression, {8}}, {kPredictor, {2}}},
              {deflated(std::string(256, '\1')), deflated(std::string(256, '\x20'))}});
  ASSERT_EQ(row.size(), 17);
  EXPECT_EQ(row[15], 0xff101010);
  EXPECT_EQ(row[16], 0xff202020);
}

TEST(Tiff, HasAPageForEachLayer) {
  const Page thumbnail = {{{kSubfile, {1}}, {kWidth, {1}}}, {"\7"}};
  const Image image = decodeImage("a.tif", asBytes(tiff({{{}, {"\1\2"}}, thumbnail, {{}, {"\3\4"}}})));
  EXPECT_THAT(numbers<uint32_t>(image.bytes), ElementsAre(0xff010101, 0xff020202, 0xff030303, 0xff040404));
  EXPECT_THAT(decodeImage("a.tif", encodeImage("a.tif", image)).size, ElementsAre(2, 1, 2));
  const std::string uneven = tiff({{{}, {"\1\2"}}, {{{kWidth, {1}}}, {"\7"}}});
  EXPECT_THAT(errorOf([&] { decodeImage("a.tif", asBytes(uneven)); }), HasSubstr("pages differ"));
  EXPECT_THAT(numbers<uint32_t>(decodeImage("a.tif:1", asBytes(uneven)).bytes), ElementsAre(0xff070707));
}

const std::string kThreeSlices = "ImageJ=1.54f\nimages=3\nslices=3\n";

/// One directory, and then the slices.
std::string stack(const std::string& description, const std::string& slices) {
  Page page = {{{kStripOffsets, {0}}, {kStripBytes, {2}}}, {}, description};
  page.tags[kStripOffsets] = {uint16_t(tiff({page}).size())};
  return tiff({page}) + slices;
}

TEST(Tiff, ReadsAnImageJStackOfOneDirectory) {
  const std::string file = stack(kThreeSlices, "\1\2\3\4\5\6");
  const Image image = decodeImage("a.tif", asBytes(file));
  EXPECT_THAT(image.size, ElementsAre(2, 1, 3));
  EXPECT_THAT(numbers<uint32_t>(image.bytes),
              ElementsAre(0xff010101, 0xff020202, 0xff030303, 0xff040404, 0xff050505, 0xff060606));
  EXPECT_THAT(numbers<uint32_t>(decodeImage("a.tif:2", asBytes(file)).bytes), ElementsAre(0xff050505, 0xff060606));
  EXPECT_EQ(decodeImage("a.tif:0", asBytes(file)).leftOut, "its other pages");
  EXPECT_THAT(errorOf([&] { decodeImage("a.tif:3", asBytes(file)); }), HasSubstr("last page is 2"));
  EXPECT_THAT(errorOf([&] { decodeImage("a.tif", asBytes(stack(kThreeSlices, "12345"))); }),
              HasSubstr("counts 3 slices"));
  EXPECT_THAT(decodeImage("a.tif", asBytes(stack(R"({"shape": [3, 1, 2], "truncated": true})", "123456"))).leftOut,
              HasSubstr("slices"));
}

TEST(Tiff, ReadsOneSliceThatKeptItsStacksDescription) {
  const Page wide = {{{kWidth, {100}}}, {std::string(100, '\1')}, kThreeSlices};
  EXPECT_THAT(decodeImage("a.tif", asBytes(tiff({wide}))).size, ElementsAre(100, 1, 1));
  EXPECT_EQ(decodeImage("a.tif", asBytes(tiff({wide}))).leftOut, "");
  // The description itself leaves room for two more of these.
  EXPECT_THAT(decodeImage("a.tif", asBytes(tiff({{{}, {"\1\2"}, kThreeSlices}}))).leftOut, HasSubstr("ImageJ"));
  EXPECT_THAT(texels({{}, {"\1\2"}, kThreeSlices}), ElementsAre(0xff010101, 0xff020202));
  EXPECT_THAT(texels({{{kCompression, {8}}}, {deflated("\1\2")}, kThreeSlices}), ElementsAre(0xff010101, 0xff020202));
}

TEST(Tiff, NamesWhatItCannotRead) {
  EXPECT_THAT(errorOf([] { texels({{{kSamples, {5}}}, {"0123456789"}}); }), HasSubstr("5 channels"));
  EXPECT_THAT(errorOf([] { texels({{{kSamples, {3}}, {kPhotometric, {8}}}, {"012345"}}); }), HasSubstr("Lab"));
  EXPECT_THAT(errorOf([] { texels({{{kCompression, {34661}}}, {"01"}}); }), HasSubstr("compressed in a rare way"));
  EXPECT_THAT(errorOf([] { texels({{{kCompression, {8}}}, {"01"}}); }), HasSubstr("damaged"));
  EXPECT_THAT(errorOf([] { texels({{{kWidth, {60000}}}, {std::string(60000, '0')}}); }), HasSubstr("limit"));
}

TEST_F(Files, ATiffWithTagsThatWouldBeLostIsNotEditedInPlace) {
  const std::string file = tiff({{{{kPixelScale, {1, 1, 0}}}, {"\1\2"}}});
  writeFile(path("a.tif"), file);
  EXPECT_THAT(errorOf([&] { editImage(path("a.tif"), path("a.tif"), std::identity()); }), HasSubstr("its tags 33550"));
  EXPECT_EQ(readText(path("a.tif")), file);
  editImage(path("a.tif"), path("b.tif"), std::identity());
  EXPECT_EQ(readImage(path("b.tif")).bytes, readImage(path("a.tif")).bytes);
}

}  // namespace
}  // namespace wavelane::io
