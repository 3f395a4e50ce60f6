#include <zlib.h>

#include "io/helpers.h"

namespace wavelane::io {
namespace {

TEST_F(Files, ChangeOnlyAtCommit) {
  writeFile(path("a"), "old");
  {
    OutputFiles files;
    files.stage(path("a"), "new");
    EXPECT_THAT(errorOf([&] { files.stage(path("a/b"), "new"); }), HasSubstr("cannot write"));
  }
  EXPECT_EQ(readText(path("a")), "old");
  EXPECT_EQ(fileCount(), 1);
}

TEST_F(Files, KeepLinksAndPermissions) {
  writeFile(path("made/a"), "old");
  fs::permissions(path("made/a"), fs::perms::owner_all);
  fs::create_symlink("made/a", path("link"));
  writeFile(path("link"), "new");
  EXPECT_EQ(readText(path("made/a")), "new");
  EXPECT_EQ(fs::status(path("made/a")).permissions(), fs::perms::owner_all);
}

TEST_F(Files, FollowALinkToNothing) {
  fs::create_symlink("made/a", path("link"));
  writeFile(path("link"), "new");
  EXPECT_TRUE(fs::is_symlink(path("link")));
  EXPECT_EQ(readText(path("made/a")), "new");
  fs::create_symlink("loop", path("loop"));
  EXPECT_THAT(errorOf([&] { writeFile(path("loop"), "new"); }), HasSubstr("symbolic links"));
}

TEST_F(Files, NameTheCause) {
  writeFile(path("a"), "four");
  EXPECT_EQ(readText(path("a"), 4), "four");
  EXPECT_THAT(errorOf([&] { readFile(path("a"), 3); }), HasSubstr("limit"));
  EXPECT_THAT(errorOf([&] { readFile(path("b")); }), HasSubstr("No such file"));
  EXPECT_THAT(errorOf([&] { readFile(path("")); }), HasSubstr("Is a directory"));
}

TEST(Pictures, SurviveWritingAndReading) {
  const std::pair<const char*, Format> cases[] = {
      {"a.png", Format::R8G8B8A8_UNORM},     {"a.PNG", Format::R16G16B16A16_UNORM},
      {"a.tga", Format::R8G8B8A8_UNORM},     {"a.bmp", Format::R8G8B8A8_UNORM},
      {"a.exr", Format::R32G32B32A32_FLOAT}, {"a.dds", Format::BC7_UNORM},
      {"a.npy", Format::R16G16_FLOAT},       {"a.tif", Format::R8G8B8A8_UNORM},
      {"a.tif", Format::R16G16B16A16_SNORM}, {"a.tiff", Format::R16G16B16A16_FLOAT},
      {"a.tif", Format::R32G32B32A32_FLOAT}, {"a.tif", Format::R32G32B32A32_SINT},
      {"a.exr", Format::R32G32B32A32_UINT}};
  for (const auto& [name, format] : cases) {
    const Image image = patterned(format, {19, 5, 1});
    const Image back = decodeImage(name, encodeImage(name, image));
    EXPECT_EQ(back.format, format) << name;
    EXPECT_EQ(back.size, image.size) << name;
    EXPECT_EQ(back.bytes, image.bytes) << name;
  }
}

TEST(Pictures, AreRefusedWhereverTheyAreCut) {
  for (const char* name : {"a.png", "a.jpg", "a.exr", "a.hdr", "a.tga", "a.bmp", "a.dds", "a.npy", "a.tif"}) {
    const Bytes file = encodeImage(name, patterned(Format::R8G8B8A8_UNORM, {9, 4, 1}));
    for (size_t size = 1; size < file.size(); ++size) {
      constexpr size_t kEndChunkBytes = 12;
      // A PNG is whole without its IEND chunk.
      if (std::string_view(name).ends_with(".png") && size == file.size() - kEndChunkBytes) continue;
      ASSERT_THAT(errorOf([&] { decodeImage(name, std::span(file).first(size)); }), HasSubstr("truncated"))
          << name << " at " << size << " of " << file.size();
    }
  }
}

TEST(Pictures, TakeOtherFormatsByValue) {
  const Image grey = toImage(arrayOf<float>(Number::Float32, {1, 2}, {0.2F, 7}));
  const Image png = decodeImage("named wrongly.jpg", encodeImage("a.png", grey));
  EXPECT_EQ(png.fileChannels, 1);
  EXPECT_THAT(numbers<uint32_t>(png.bytes), ElementsAre(0xff333333, 0xffffffff));
  EXPECT_THAT(numbers<float>(decodeImage("a.hdr", encodeImage("a.hdr", grey)).bytes)[4], 7);
  EXPECT_EQ(convert(png, Format::R8G8B8A8_UNORM_SRGB).bytes, png.bytes);
  EXPECT_THAT(numbers<uint32_t>(convert(png, Format::R32_UINT).bytes), ElementsAre(0x33, 0xff));
  const Image counts = toImage(arrayOf<uint32_t>(Number::UInt32, {1, 1}, {70000}));
  EXPECT_THAT(errorOf([&] { encodeImage("a.png", counts); }), HasSubstr("70000"));
}

std::string bigEndian(uint32_t value) { return {char(value >> 24), char(value >> 16), char(value >> 8), char(value)}; }

std::string pngOf(uint32_t width, uint32_t height, const std::string& kind, const std::string& rows,
                  const std::vector<std::string>& extras = {}) {
  const auto chunk = [](const std::string& body) {
    return bigEndian(body.size() - 4) + body +
           bigEndian(crc32(0, reinterpret_cast<const Bytef*>(body.data()), body.size()));
  };
  std::string data(compressBound(rows.size()), '\0');
  uLongf size = data.size();
  compress(reinterpret_cast<Bytef*>(data.data()), &size, reinterpret_cast<const Bytef*>(rows.data()), rows.size());
  std::string file = "\x89PNG\r\n\x1a\n" + chunk("IHDR" + bigEndian(width) + bigEndian(height) + kind);
  for (const std::string& extra : extras) file += chunk(extra);
  return file + chunk("IDAT" + data.substr(0, size)) + chunk("IEND");
}

TEST(Png, ReadsPalettesInterlacingAndSixteenBits) {
  const auto texels = [](const std::string& file) { return decodeImage("a.png", asBytes(file)).bytes; };
  EXPECT_THAT(numbers<uint32_t>(texels(pngOf(2, 1, "\1\3\0\0\0"s, "\0\x80"s, {"PLTE\1\2\3\4\5\6", "tRNS\7"}))),
              ElementsAre(0xff060504, 0x07030201));
  EXPECT_THAT(numbers<uint32_t>(texels(pngOf(2, 2, "\x08\0\0\0\1"s, "\0\1\0\2\0\3\4"s))),
              ElementsAre(0xff010101, 0xff020202, 0xff030303, 0xff040404));
  EXPECT_THAT(numbers<uint16_t>(texels(pngOf(1, 1, "\x10\0\0\0\0"s, "\0\1\2"s))),
              ElementsAre(0x102, 0x102, 0x102, 0xffff));
  EXPECT_THAT(errorOf([&] { texels(pngOf(100000, 100000, "\x08\0\0\0\0"s, "")); }), HasSubstr("limit"));
}

/// Orientation 6, then a second directory with a thumbnail of four bytes.
const std::string kExif =
    "II*\0\x08\0\0\0\1\0\x12\1\3\0\1\0\0\0\6\0\0\0\x1a\0\0\0"
    "\2\0\1\2\4\0\1\0\0\0\x38\0\0\0\2\2\4\0\1\0\0\0\4\0\0\0\0\0\0\0"
    "face"s;

TEST_F(Files, AnEditedPngKeepsItsProfileAndIsTurnedOnce) {
  writeFile(path("a.png"), pngOf(2, 1, "\x10\0\0\0\0"s, "\0\0\1\0\2"s, {"eXIf" + kExif, "iCCPwide", "tEXtnote"}));
  editImage(path("a.png"), path("a.png"), std::identity());
  const Image image = readImage(path("a.png"));
  EXPECT_THAT(image.size, ElementsAre(1, 2, 1));
  EXPECT_THAT(numbers<uint16_t>(image.bytes), ElementsAre(1, 1, 1, 0xffff, 2, 2, 2, 0xffff));
  EXPECT_THAT(readText(path("a.png")), testing::AllOf(HasSubstr("iCCPwide"), HasSubstr("tEXtnote"), HasSubstr("eXIfII"),
                                                      testing::Not(HasSubstr("face"))));

  const std::string animated = pngOf(1, 1, "\x08\0\0\0\0"s, "\0\1"s, {"acTL" + bigEndian(2) + bigEndian(0)});
  writeFile(path("a.png"), animated);
  EXPECT_THAT(errorOf([&] { editImage(path("a.png"), path("a.png"), std::identity()); }), HasSubstr("other frames"));
  EXPECT_EQ(readText(path("a.png")), animated);
}

TEST_F(Files, AnEditedJpegKeepsItsProfileAndIsTurnedOnce) {
  const auto segment = [](char marker, const std::string& body) {
    return "\xff"s + marker + '\0' + char(body.size() + 2) + body;
  };
  std::string file = asText(encodeImage("a.jpg", patterned(Format::R8_UNORM, {16, 8, 1})));
  writeFile(path("a.jpg"),
            file.insert(2, segment('\xe1', "Exif\0\0"s + kExif) + segment('\xe2', "ICC_PROFILE\0\1\1wide"s)));
  editImage(path("a.jpg"), path("a.jpg"), std::identity());
  EXPECT_THAT(readImage(path("a.jpg")).size, ElementsAre(8, 16, 1));
  EXPECT_THAT(readText(path("a.jpg")),
              testing::AllOf(HasSubstr("wide"), HasSubstr("Exif"), testing::Not(HasSubstr("face"))));
}

TEST(Jpeg, PassesOverStrayBytesButNotLostOnes) {
  const std::string plain = asText(encodeImage("a.jpg", patterned(Format::R8G8B8A8_UNORM, {32, 32, 1})));
  for (const char* marker : {"\xff\xdb", "\xff\xda", "\xff\xd9"}) {
    const std::string padded = std::string(plain).insert(plain.rfind(marker), 20, '\0');
    EXPECT_EQ(decodeImage("a.jpg", asBytes(padded)).bytes, decodeImage("a.jpg", asBytes(plain)).bytes);
  }
  EXPECT_THAT(errorOf([&] { decodeImage("a.jpg", asBytes(std::string(plain).erase(plain.size() - 202, 200))); }),
              HasSubstr("damaged"));
}

TEST(Jpeg, TurnsUpright) {
  // White in the top left quarter of 32 x 16 texels.
  std::vector<uint8_t> grey(512);
  for (size_t y = 0; y < 8; ++y) std::fill_n(&grey[y * 32], 16, 255);
  const std::string plain = asText(encodeImage("a.jpg", toImage(arrayOf(Number::UInt8, {16, 32}, grey))));
  // For each orientation: whether that corner ends up at the right, and at the bottom.
  const std::pair<bool, bool> corners[] = {{0, 0}, {1, 0}, {1, 1}, {0, 1}, {0, 0}, {1, 0}, {1, 1}, {0, 1}};
  for (char orientation = 1; orientation <= 8; ++orientation) {
    const std::string exif =
        "\xff\xe1\0\x1e"s + "Exif\0\0II*\0\x08\0\0\0\1\0\x12\1\3\0\1\0\0\0"s + orientation + "\0\0\0"s;
    const Image image = decodeImage("a.jpg", asBytes(plain.substr(0, 2) + exif + plain.substr(2)));
    const auto [width, height, depth] = image.size;
    const auto [right, bottom] = corners[orientation - 1];
    EXPECT_EQ(width, orientation < 5 ? 32 : 16);
    EXPECT_GT(numbers<uint8_t>(image.bytes)[((bottom ? height - 1 : 0) * width + (right ? width - 1 : 0)) * size_t{4}],
              250);
  }
}

TEST(Dds, KeepsEveryKind) {
  using enum ResourceKind;
  const std::pair<ResourceKind, Size3> shapes[] = {{Texture1D, {8, 1, 1}},      {Texture1DArray, {8, 1, 3}},
                                                   {Texture2DArray, {5, 4, 2}}, {Texture3D, {3, 4, 5}},
                                                   {TextureCube, {4, 4, 6}},    {TextureCubeArray, {4, 4, 12}}};
  for (const auto& [kind, size] : shapes) {
    const Image image = patterned(Format::R8G8_SNORM, size, kind, 3);
    const Image back = decodeImage("a.dds", encodeImage("a.dds", image));
    EXPECT_EQ(std::tie(back.kind, back.size, back.mips, back.bytes), std::tie(kind, size, image.mips, image.bytes));
  }
}

TEST(Dds, ReadsAnOldCubeOfBgr) {
  std::vector<uint32_t> header = {0x20534444, 124, 0x21007, 2, 2, 0, 0, 2};
  header.resize(19);
  header.insert(header.end(), {32, 0x40, 0, 24, 0xff0000, 0xff00, 0xff, 0, 0x401008, 0xfe00, 0, 0, 0});
  std::string file = raw(header);
  for (char face = 0; face < 6; ++face) file += std::string(12, '\0') + std::string{face, 1, 2};
  const Image image = decodeImage("a.dds", asBytes(file));
  EXPECT_EQ(image.kind, ResourceKind::TextureCube);
  EXPECT_THAT(numbers<uint32_t>(Bytes(image.mip(1).begin(), image.mip(1).end())),
              ElementsAre(0xff000102, 0xff010102, 0xff020102, 0xff030102, 0xff040102, 0xff050102));
}

Array npy(const std::string& type, const std::string& order, const std::string& shape, const std::string& data,
          std::span<const std::string> fields = {}) {
  const std::string header = "{'descr': " + type + ", 'fortran_order': " + order + ", 'shape': " + shape + ", }\n";
  return decodeArray("a.npy", asBytes("\x93NUMPY\1\0"s + char(header.size()) + '\0' + header + data), fields);
}

TEST(Npy, ReadsAnyOrder) {
  const Array array = npy("'>u2'", "True", "(2, 3)", "\0\1\0\4\0\2\0\5\0\3\1\6"s);
  EXPECT_THAT(array.shape, ElementsAre(2, 3));
  EXPECT_THAT(numbers<uint16_t>(array.bytes), ElementsAre(1, 2, 3, 4, 5, 0x106));
}

TEST(Npy, FlattensRecords) {
  const Array array =
      npy("[('a', '|i1', (2,)), ('', '|V2'), ('b', '<f4')]", "False", "(1,)", "\xff\2.."s + raw<float>({0.5}));
  EXPECT_THAT(array.shape, ElementsAre(1, 3));
  EXPECT_THAT(numbers<double>(array.bytes), ElementsAre(-1, 2, 0.5));
}

TEST(Npy, TakesFieldsByName) {
  const std::vector<std::string> fields = {"p.x", "p.y", "age"};
  const std::string data = raw<float>({7, 1, 2});
  EXPECT_THAT(numbers<float>(npy("[('age', '<f4'), ('p', '<f4', (2,))]", "False", "(1,)", data, fields).bytes),
              ElementsAre(1, 2, 7));
  EXPECT_THAT(errorOf([&] { npy("[('age', '<f4'), ('q', '<f4', (2,))]", "False", "(1,)", data, fields); }),
              HasSubstr("column 1 is 'age'"));
}

TEST(Npy, TrueIsOneInATexture) {
  const Array mask = npy("'|b1'", "False", "(1, 2)", "\1\0"s);
  EXPECT_THAT(numbers<float>(convert(toImage(mask), Format::R32_FLOAT).bytes), ElementsAre(1, 0));
  EXPECT_THAT(numbers<uint8_t>(toImage(mask, ResourceKind::Texture2D, Format::R8_UINT).bytes), ElementsAre(1, 0));
}

TEST(Npy, NamesWhatItCannotRead) {
  EXPECT_THAT(errorOf([] { npy("'<c8'", "False", "()", "12345678"); }), HasSubstr("dtype 'c8'"));
  EXPECT_THAT(errorOf([] { npy("'<f4'", "False", "(65536, 65536)", ""); }), HasSubstr("limit"));
  EXPECT_THAT(errorOf([] { npy("'<f4'", "False", "(-1,)", ""); }), HasSubstr("malformed"));
}

TEST(Npy, HoldsTexturesRedFirst) {
  const Image image =
      toImage(arrayOf<uint8_t>(Number::UInt8, {1, 1, 3}, {1, 2, 3}), ResourceKind::Texture2D, Format::B8G8R8A8_UNORM);
  EXPECT_THAT(numbers<uint8_t>(image.bytes), ElementsAre(3, 2, 1, 255));
  EXPECT_THAT(numbers<uint8_t>(toArray(image).bytes), ElementsAre(1, 2, 3, 255));
  const Array codes = arrayOf<int64_t>(Number::Int64, {1, 1}, {200});
  EXPECT_THAT(numbers<uint8_t>(toImage(codes, ResourceKind::Texture2D, Format::R8_UNORM).bytes), ElementsAre(200));
  const Array values = arrayOf<double>(Number::Float64, {2, 1, 1, 3}, {1, 0, 0, 0, 1, 0});
  const Image packed = toImage(values, ResourceKind::Texture3D, Format::B5G6R5_UNORM);
  EXPECT_THAT(numbers<uint16_t>(packed.bytes), ElementsAre(0xf800, 0x07e0));
  EXPECT_EQ(toArray(packed).shape, values.shape);
  EXPECT_THAT(errorOf([&] { toImage(values); }), HasSubstr("(height, width)"));
}

TEST(Csv, ReadsWhatSpreadsheetsSave) {
  std::string utf16 = "\xff\xfe";
  for (const char c : "x\ty\r\n1,5\t-2\r\n3\t4"s) utf16 += {c, '\0'};
  for (const std::string& text : {"1.5,-2\n3,4"s, "\xEF\xBB\xBFx,\"y, z\"\r\n\"1.5\", -2,\r\n+3,4E0,\r\n,,\r\n"s,
                                  "1,5;-2\r3;4\r;\r;\r"s, "sep=|\n1.5|-2\n\n3|4\n"s, utf16}) {
    const Array array = decodeArray("a.csv", asBytes(text));
    EXPECT_THAT(array.shape, ElementsAre(2, 2)) << text;
    EXPECT_THAT(numbers<double>(array.bytes), ElementsAre(1.5, -2, 3, 4)) << text;
  }
  EXPECT_THAT(numbers<uint64_t>(decodeArray("a.csv", asBytes("18446744073709551615,TRUE")).bytes),
              ElementsAre(UINT64_MAX, 1));
}

TEST(Csv, TakesFieldsByTheHeading) {
  const std::vector<std::string> fields = {"x", "y"};
  for (const std::string& text : {"name,Y,x\nAda,-2,1.5\n,4,3"s, "Results, May\n\nnote;y;x\n;-2;1,5\n;4;3\n"s,
                                  "1.5,-2\n# between\n3,4\n# at the end; or so\n"s, "# By NumPy\n# y,x\n-2,1.5\n4,3\n"s,
                                  "y,x,empty\n# a remark\n-2,1.5,\n4,3,\n"s, ",a,b\n0,1.5,-2\n1,3,4\n"s}) {
    EXPECT_THAT(numbers<double>(decodeArray("a.csv", asBytes(text), fields).bytes), ElementsAre(1.5, -2, 3, 4)) << text;
  }
}

TEST(Csv, NamesTheLine) {
  EXPECT_THAT(errorOf([] { decodeArray("a.csv", asBytes("0,5;2\n1.200;3")); }),
              HasSubstr("line 2, column 1: '1.200' has another decimal mark"));
  EXPECT_THAT(errorOf([] { decodeArray("a.csv", asBytes("x\n0,5")); }), HasSubstr("for decimal commas"));
  EXPECT_THAT(errorOf([] { decodeArray("a.csv", asBytes("x,y\nn/a,n/a\n1,2")); }), HasSubstr("line 2, column 1"));
  EXPECT_THAT(errorOf([] { decodeArray("a.csv", asBytes("NA,NA\n1,2")); }), HasSubstr("line 1, column 1"));
  EXPECT_THAT(errorOf([] { decodeArray("a.csv", asBytes("1,2\n3")); }), HasSubstr("line 2 has 1 cells"));
  EXPECT_THAT(errorOf([] { decodeArray("a.csv", asBytes("1,2\r\n3,$4")); }), HasSubstr("line 2, column 2: '$4'"));
}

TEST(Csv, LosesNoRow) {
  for (const auto& [text, message] : std::initializer_list<std::pair<std::string, std::string>>{
           {"x,y\n1,2\n,\n5,6", "line 3 is an empty row"},
           {"x,y\n1,2\n,\n", "line 3 is an empty row"},
           {"x,y\n1.0,2.0\n,\n,\n", "line 3 is an empty row"},
           {"about 1.5\n2", "could be a header or a number"},
           {",\n1,2", "line 1 is an empty row"},
           {"x\n1\n\"\"\n", "line 3 is an empty row"},
           {"1\n\n3", "line 2 is an empty row"},
           {"x,y\n1,\n", "line 2, column 2: '' is not a number; write nan"},
           {"\"title\n1\n2", "line 1 opens a quote"},
           {"0,1\n0.5,1.0\n2.5,3.5\n4.5,5.5", "line 1 could be data"},
           {"9007199254740993,0.5", "none holds 9007199254740993"}}) {
    EXPECT_THAT(errorOf([&] { decodeArray("a.csv", asBytes(text)); }), HasSubstr(message)) << text;
  }
  for (const std::string first :
       {"1 000", "$4", "€4", "50%", "2.5f", "(3)", "–1", "-", "∞", "１", "NULL", "#DIV/0!", "1.0D+00", "1e999"}) {
    EXPECT_THAT(errorOf([&] { decodeArray("a.csv", asBytes(first + "\n2")); }), HasSubstr("line 1, column 1")) << first;
  }
  for (const std::string text : {"−1\n2\n\n", "温度1\n-1\n2", "2024 results\n-1\n2", "-1\r\r\n2\r\r\n",
                                 "# a 5\" disk\n-1\n2", "5\" disks\n-1\n2", ",0\n0,-1\n1,2"}) {
    EXPECT_THAT(numbers<int64_t>(decodeArray("a.csv", asBytes(text)).bytes), ElementsAre(-1, 2)) << text;
  }
}

TEST(Csv, RefusesAFirstRowOfNumbersWithWords) {
  for (const std::string first : {"USD 4", "USD4", "USD 2024", "R$ 4", "Rs. 4", "12 meters", "2000 meters", "-3 apples",
                                  "roughly 4", "about 4 meters", "np.float64(1)", "np.float64(nan)", "Decimal('1.5')",
                                  "Some(1)", "USD 1,USD 2", "12 meters,NA", "np.int64(1),np.int64(2)"}) {
    const std::string text = first + (first.find(',') == std::string::npos ? "\n2\n3" : "\n2,3");
    EXPECT_THAT(errorOf([&] { decodeArray("a.csv", asBytes(text)); }), HasSubstr("could be a header or a number"))
        << first;
    EXPECT_THAT(numbers<int64_t>(decodeArray("a.csv", asBytes("# " + text)).bytes), ElementsAre(2, 3)) << first;
  }
}

TEST(Csv, KeepsHeadersThatHaveDigits) {
  for (const std::string first : {"x1", "col_2", "PM2.5", "Unnamed: 0", "mass (kg/m3)", "rate (1/s)", "area m^2",
                                  "v[0]", "Sensor 1", "Sales 2024", "95th percentile", "Sensor 1,Sensor 2",
                                  "Probe 3,Probe 7", "PM 2.5,PM 10", "time,12 meters", "usd_1,usd_2"}) {
    const Array array =
        decodeArray("a.csv", asBytes(first + (first.find(',') == std::string::npos ? "\n2\n3" : "\n2,3")));
    EXPECT_THAT(numbers<int64_t>(array.bytes), ElementsAre(2, 3)) << first;
    EXPECT_EQ(array.columns.at(0), first.substr(0, first.find(',')));
  }
}

TEST(Csv, TakesTheColumnsThatThePathNames) {
  const Array array = decodeArray("a.csv:z,x", asBytes("x,y,z\n1,two,3"));
  EXPECT_THAT(numbers<int64_t>(array.bytes), ElementsAre(3, 1));
  EXPECT_EQ(array.leftOut, "other columns: y");
  EXPECT_THAT(errorOf([] { decodeArray("a.csv:w", asBytes("x,y\n1,2")); }), HasSubstr("no column 'w', only x, y"));
}

TEST(Csv, WritesShortestDigits) {
  Array array = arrayOf<float>(Number::Float32, {2, 2}, {0.1F, 2, -3, 1e20F});
  array.columns = {"a", "b,c"};
  EXPECT_EQ(asText(encodeArray("a.csv", array)), "a,\"b,c\"\n0.1,2\n-3,1e+20\n");
}

TEST(Arrays, ConvertOnlyWhatFits) {
  EXPECT_THAT(numbers<int8_t>(convert(arrayOf<double>(Number::Float64, {2}, {-128, 127}), Number::Int8).bytes),
              ElementsAre(-128, 127));
  for (const double value : {0.5, -1.0, 0x1p32}) {
    EXPECT_THAT(errorOf([&] { convert(arrayOf<double>(Number::Float64, {1}, {value}), Number::UInt32); }),
                HasSubstr("does not fit uint32"));
  }
}

}  // namespace
}  // namespace wavelane::io
