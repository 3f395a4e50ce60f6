// BMP, PNG, TGA, HDR and DDS files, made byte by byte as their specifications describe.
#include <zlib.h>

#include "io/helpers.h"

namespace wavelane::io {
namespace {

constexpr uint32_t kRed = 0xff0000ff;
constexpr uint32_t kGreen = 0xff00ff00;
constexpr uint32_t kBlue = 0xffff0000;

template <class T = uint32_t>
std::vector<T> texels(const char* name, const std::string& file) {
  return numbers<T>(decodeImage(name, asBytes(file)).bytes);
}

/// With the 40-byte header. `table` is the palette or the masks.
std::string bmp(int width, int height, int bits, int compression, const std::string& table, const std::string& data) {
  const int offset = 54 + static_cast<int>(table.size());
  return "BM" + raw<int>({0, 0, offset, 40, width, height, bits << 16 | 1, compression, 0, 0, 0, 0, 0}) + table + data;
}

const std::string kPalette = raw<uint32_t>({0xff0000, 0xff00, 0xff});

TEST(Bmp, ReadsEveryDepth) {
  EXPECT_THAT(texels("a.bmp", bmp(1, 2, 1, 0, kPalette, "\x80\0\0\0\0"s)), ElementsAre(kRed, kGreen));
  EXPECT_THAT(texels("a.bmp", bmp(1, -2, 1, 0, kPalette, "\x80\0\0\0\0"s)), ElementsAre(kGreen, kRed));
  EXPECT_THAT(texels("a.bmp", bmp(3, 1, 2, 0, kPalette, "\x90")), ElementsAre(kBlue, kGreen, kRed));
  EXPECT_THAT(texels("a.bmp", bmp(2, 1, 4, 0, kPalette, "\x21")), ElementsAre(kBlue, kGreen));
  EXPECT_THAT(texels("a.bmp", bmp(1, 1, 16, 0, "", raw<uint16_t>({0x7c10}))), ElementsAre(0xff8400ff));
  EXPECT_THAT(texels("a.bmp", bmp(1, 1, 32, 0, "", raw<uint32_t>({0xff}))), ElementsAre(kBlue));
  EXPECT_THAT(texels("a.bmp", bmp(1, 1, 16, 6, raw<uint32_t>({0xf, 0xf0, 0xf00, 0xf000}), raw<uint16_t>({0x4321}))),
              ElementsAre(0x44332211));
  EXPECT_THAT(texels<uint16_t>(
                  "a.bmp", bmp(1, 1, 32, 3, raw<uint32_t>({0x3ff00000, 0xffc00, 0x3ff}), raw<uint32_t>({0x3ff00001}))),
              ElementsAre(0xffff, 0, 64, 0xffff));
  EXPECT_THAT(errorOf([] { texels("a.bmp", bmp(1, 1, 8, 0, kPalette, "\3")); }), HasSubstr("no colour 3"));
}

TEST(Bmp, ReadsRuns) {
  // A run past the row's end; the end of the row; a move; then three indices as they are.
  EXPECT_THAT(texels("a.bmp", bmp(4, 2, 8, 1, kPalette, "\5\1\0\0\0\2\1\0\0\3\2\1\2\0\0\1"s)),
              ElementsAre(kRed, kBlue, kGreen, kBlue, kGreen, kGreen, kGreen, kGreen));
  EXPECT_THAT(texels("a.bmp", bmp(6, 1, 4, 2, kPalette, "\3\x12\0\3\x20\x10\0\1"s)),
              ElementsAre(kGreen, kBlue, kGreen, kBlue, kRed, kGreen));
}

TEST(Bmp, FindsTexelsThatTheOffsetMisses) {
  const auto withOffset = [](std::string file, int offset, int colours) {
    return file.replace(10, 4, raw<int>({offset})).replace(46, 4, raw<int>({colours}));
  };
  EXPECT_THAT(texels("a.bmp", withOffset(bmp(1, 1, 24, 0, "", "\xff\0\0"s), 0, 0)), ElementsAre(kBlue));
  for (const int offset : {0, 54}) {
    EXPECT_THAT(texels("a.bmp", withOffset(bmp(2, 1, 8, 0, kPalette, "\2\1"), offset, 3)), ElementsAre(kBlue, kGreen));
    EXPECT_THAT(texels("a.bmp", withOffset(bmp(2, 1, 1, 0, kPalette.substr(0, 8), "\x80"), offset, 0)),
                ElementsAre(kGreen, kRed));
  }
  EXPECT_THAT(errorOf([&] { texels("a.bmp", withOffset(bmp(1, 1, 24, 0, "", "rgb"), 20, 0)); }), HasSubstr("damaged"));
}

std::string bigEndian(uint32_t value) { return {char(value >> 24), char(value >> 16), char(value >> 8), char(value)}; }

std::string chunk(const std::string& name, const std::string& data) {
  const std::string both = name + data;
  return bigEndian(data.size()) + both + bigEndian(crc32(0, reinterpret_cast<const Bytef*>(both.data()), both.size()));
}

/// A row of red and green, then `rest`.
std::string png(const std::string& rest) {
  return "\x89PNG\r\n\x1a\n" + chunk("IHDR", bigEndian(2) + bigEndian(1) + "\x08\2\0\0\0"s) +
         chunk("IDAT", deflated("\0\xff\0\0\0\xff\0"s)) + rest;
}

TEST(Png, NeedsAllItsTexelsButNoEnd) {
  std::string file = png("");
  EXPECT_THAT(texels("a.png", file), ElementsAre(kRed, kGreen));
  EXPECT_THROW(texels("a.png", file.substr(0, file.size() - 1)), InputError);
  file.back() ^= 1;
  EXPECT_THAT(errorOf([&] { texels("a.png", file); }), HasSubstr("damaged"));
}

TEST_F(Files, APngIsTurnedByExifInTextAndKeepsIt) {
  // Two tags: the camera's make is "Cam", and the rows go from right to left.
  const std::string text =
      "\nexif\n      44\n4578696600004d4d002a000000080002010f00020000000443616d00\n01120003000000010002000000000000\n";
  const std::string keyword = "Raw profile type exif\0"s;
  for (const std::string& exif :
       {chunk("tEXt", keyword + text), chunk("zTXt", keyword + '\0' + deflated(text)),
        chunk("iTXt", keyword + "\0\0en\0\0"s + text), chunk("iTXt", keyword + "\1\0\0\0"s + deflated(text))}) {
    const std::string file = png(exif + chunk("IEND", ""));
    EXPECT_THAT(texels("a.png", file), ElementsAre(kGreen, kRed));
    writeFile(path("a.png"), file);
    editImage(path("a.png"), path("a.png"), std::identity());
    const std::string edited = asText(readFile(path("a.png")));
    EXPECT_THAT(texels("a.png", edited), ElementsAre(kGreen, kRed));
    EXPECT_THAT(edited, testing::AllOf(HasSubstr("eXIfMM"), HasSubstr("Cam")));
  }
  writeFile(path("a.png"), png(chunk("tEXt", keyword + text.substr(0, 40)) + chunk("IEND", "")));
  EXPECT_THAT(errorOf([&] { editImage(path("a.png"), path("a.png"), std::identity()); }), HasSubstr("damaged Exif"));
}

/// `rest` is the palette, if any, and the texels.
std::string tga(char type, uint16_t width, uint16_t height, char bits, char descriptor, const std::string& rest,
                const std::string& paletteFields = std::string(5, '\0')) {
  return "\0"s + char(paletteFields[4] != 0) + type + paletteFields + raw<uint16_t>({0, 0, width, height}) + bits +
         descriptor + rest;
}

TEST(Tga, StartsInAnyCorner) {
  const auto greys = [](char descriptor) {
    std::vector<uint32_t> all = texels("a.tga", tga(3, 2, 2, 8, descriptor, "\1\2\3\4"));
    for (uint32_t& texel : all) texel &= 0xff;
    return all;
  };
  EXPECT_THAT(greys(0), ElementsAre(3, 4, 1, 2));
  EXPECT_THAT(greys(0x10), ElementsAre(4, 3, 2, 1));
  EXPECT_THAT(greys(0x20), ElementsAre(1, 2, 3, 4));
  EXPECT_THAT(greys(0x30), ElementsAre(2, 1, 4, 3));
}

TEST(Tga, ReadsPalettesRunsAndAlpha) {
  // The palette's first index is 5, and the run goes on into the second row.
  EXPECT_THAT(texels("a.tga", tga(9, 2, 2, 8, 0x20, "\0\0\xff\xff\0\0\x82\6\0\5"s, "\5\0\2\0\x18"s)),
              ElementsAre(kBlue, kBlue, kBlue, kRed));
  EXPECT_THAT(texels("a.tga", tga(3, 2, 1, 1, 0, "\x40")), ElementsAre(0xff000000, 0xffffffff));
  const std::string words = raw<uint16_t>({0xfc00, 0x001f});
  EXPECT_THAT(texels("a.tga", tga(2, 2, 1, 16, 1, words)), ElementsAre(kRed, 0x00ff0000));
  EXPECT_THAT(texels("a.tga", tga(2, 2, 1, 16, 0, words)), ElementsAre(kRed, kBlue));
  EXPECT_THAT(texels("a.tga", tga(2, 1, 1, 32, 0, "\xff\0\0\0"s)), ElementsAre(kBlue));
  EXPECT_THAT(texels("a.tga", tga(2, 1, 1, 32, 8, "\xff\0\0\0"s)), ElementsAre(0x00ff0000));
  const std::string extensionWithoutAlpha = std::string(495, '\0') + raw<uint32_t>({22, 0}) + "TRUEVISION-XFILE.\0"s;
  EXPECT_THAT(texels("a.tga", tga(2, 1, 1, 32, 8, "\xff\0\0\7"s + extensionWithoutAlpha)), ElementsAre(kBlue));
}

TEST(Hdr, ReadsAnyOrientationAndOldRuns) {
  const auto reds = [](const std::string& axes, const std::string& data) {
    const std::vector<float> all = texels<float>("a.hdr", "#?RGBE\n\n" + axes + "\n" + data);
    return std::array{all[0], all[4], all[8], all[12]};
  };
  const std::string four = "\1\0\0\x88\2\0\0\x88\3\0\0\x88\4\0\0\x88"s;
  EXPECT_THAT(reds("-Y 2 +X 2", four), ElementsAre(1, 2, 3, 4));
  EXPECT_THAT(reds("+Y 2 -X 2", four), ElementsAre(4, 3, 2, 1));
  EXPECT_THAT(reds("+X 2 -Y 2", four), ElementsAre(1, 3, 2, 4));
  EXPECT_THAT(reds("+X 2 +Y 2", four), ElementsAre(2, 4, 1, 3));
  EXPECT_THAT(reds("-X 2 -Y 2", four), ElementsAre(3, 1, 4, 2));
  EXPECT_THAT(reds("-Y 1 +X 4", "\5\0\0\x87\1\1\1\3"s), ElementsAre(2.5, 2.5, 2.5, 2.5));
}

/// `pixelFormat` is the flags, the FourCC code, the bits, and the masks.
std::string dds(uint32_t width, uint32_t height, const std::vector<uint32_t>& pixelFormat, const std::string& data) {
  std::vector<uint32_t> header = {0x20534444, 124, 0x1007, height, width};
  header.resize(19);
  header.push_back(32);
  header.insert(header.end(), pixelFormat.begin(), pixelFormat.end());
  header.resize(32);
  return raw(header) + data;
}

TEST(Dds, ReadsOldFormats) {
  EXPECT_THAT(texels<uint16_t>("a.dds", dds(1, 1, {0x20000, 0, 16, 0xffff}, "\2\1")),
              ElementsAre(0x102, 0x102, 0x102, 0xffff));
  EXPECT_THAT(texels("a.dds", dds(2, 1, {0x20001, 0, 8, 0xff, 0, 0, 0xff00}, "\1\2\3\4")),
              ElementsAre(0x02010101, 0x04030303));
  EXPECT_THAT(texels("a.dds", dds(1, 1, {0x20001, 0, 8, 0xf, 0, 0, 0xf0}, "\x21")), ElementsAre(0x22111111));
  EXPECT_THAT(
      texels("a.dds", dds(1, 1, {0x20, 0, 8}, raw(std::vector<uint32_t>(255)) + raw<uint32_t>({kGreen}) + "\xff")),
      ElementsAre(kGreen));
  const std::vector<uint32_t> bgr = {0x40, 0, 24, 0xff0000, 0xff00, 0xff};
  EXPECT_THAT(texels("a.dds", dds(1, 2, bgr, "\xff\0\0\0\xff\0"s)), ElementsAre(kBlue, kGreen));
  EXPECT_THAT(texels("a.dds", dds(1, 2, bgr, "\xff\0\0.\0\xff\0."s)), ElementsAre(kBlue, kGreen));
  std::string unflaggedMips = dds(1, 2, bgr, "\xff\0\0\0\xff\0"s);
  unflaggedMips[28] = 2;
  EXPECT_EQ(decodeImage("a.dds", asBytes(unflaggedMips)).mips, 1);
  EXPECT_EQ(decodeImage("a.dds", asBytes(unflaggedMips + "rgb")).mips, 2);
  const Image dxt4 = decodeImage("a.dds", asBytes(dds(4, 4, {4, 0x34545844}, std::string(16, '\0'))));
  EXPECT_EQ(decodeImage("a.dds", encodeImage("a.dds", dxt4)).alpha, Alpha::Premultiplied);
}

}  // namespace
}  // namespace wavelane::io
