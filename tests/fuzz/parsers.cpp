#include "fuzz/parsers.h"

#include <algorithm>
#include <filesystem>
#include <functional>
#include <map>

#include "front/hlsl/hlsl.h"
#include "front/spirv/reader.h"
#include "front/zeta/zeta.h"
#include "io/pictures/pictures.h"
#include "ir/validate.h"
#include "job/job.h"

namespace wavelane::fuzz {
namespace {

using Samples = std::vector<std::string>;

const CompileOptions kOptions{.groupSize = Size3{8, 1, 1}};

std::span<const std::byte> bytesOf(const std::string& text) { return std::as_bytes(std::span(text)); }

Samples pathsOf(std::initializer_list<std::string_view> extensions) {
  Samples paths;
  for (const char* folder : {"bench", "examples", "tests/cases", "tests/jobs"}) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
      if (std::ranges::count(extensions, entry.path().extension().string()) != 0) paths.push_back(entry.path());
    }
  }
  std::ranges::sort(paths);
  return paths;
}

Samples filesOf(std::initializer_list<std::string_view> extensions) {
  Samples files = pathsOf(extensions);
  for (std::string& file : files) file = io::readText(file);
  return files;
}

void lowerAll(const std::unique_ptr<front::Module>& module) {
  for (const std::string& entryPoint : module->entryPoints()) ir::validate(module->lower(entryPoint));
}

void parseHlsl(const std::string& input) {
  // Includes stay in the tests' own folder.
  for (const char* escape : {"\"/", "</", "..", "\"\\", "<\\"}) {
    if (input.find("include") != std::string::npos && input.find(escape) != std::string::npos)
      throw InputError("skipped");
  }
  const char* extension = input.find("#pragma kernel") != std::string::npos ? "compute"
                          : input.find("technique") != std::string::npos    ? "fx"
                                                                            : "hlsl";
  lowerAll(hlsl::load(std::string("tests/jobs/hlsl/input.") + extension, input, {}));
}

Samples hlslSamples() {
  Samples samples = filesOf({".hlsl", ".fx", ".compute"});
  for (const std::string& path : pathsOf({".yaml"})) {
    for (const job::Shader& shader : job::readJob(path).shaders) {
      if (shader.source) samples.push_back(*shader.source);
    }
  }
  return samples;
}

/// Text that the HLSL parser skips, after the preprocessor has done its work.
void preprocess(const std::string& input) { parseHlsl("[ignored(\n" + input + "\n)] void f() {}"); }

Samples preprocessorSamples() {
  return {
      "#define CAT(a, b) a##b\n#define STR(x) #x\n#define ALL(x, ...) CAT(x, 1), STR(__VA_ARGS__)\nALL(1, 2, 3), "
      "__LINE__",
      "#define N 3\n#if defined(N) && (N << 2) / 'a' >= 0x0u ? 1 : -1\n1\n#elif N\n#error no\n#else\n#undef N\n#endif",
      "#ifndef A\n#define A(x) B(x) \\\n + 1\n#define B(x) (x)\n#endif\n#line 7 \"b\"\n#pragma once\nA(A(/* c */ 2)) "
      "// d"};
}

Samples spirvSamples() {
  Samples modules;
  for (const std::string& path : pathsOf({".hlsl"})) {
    if (!path.starts_with("bench/jobs")) continue;
    const Program program = Program::fromFile(path);
    const std::vector<uint32_t> words = program.spirv(program.entryPoints().front());
    modules.emplace_back(io::textOf(std::as_bytes(std::span(words))));
  }
  return modules;
}

Samples arraySamples(io::Bytes (*encode)(const io::Array&)) {
  Samples files;
  for (const io::Number type : {io::Number::UInt8, io::Number::Int32, io::Number::Float64}) {
    files.emplace_back(io::textOf(encode({type, {2, 3}, io::Bytes(6 * sizeOf(type), std::byte{0x41})})));
  }
  return files;
}

Samples ddsSamples() {
  Samples files = filesOf({".dds"});
  for (const Format format : {Format::R8G8B8A8_UNORM, Format::R16_FLOAT, Format::BC1_UNORM}) {
    files.emplace_back(io::textOf(io::encodeDds(io::blankPicture(format, 8, 4, 4))));
  }
  return files;
}

/// What we write in that type of file, and the test pictures of other kinds.
Samples pictureSamples(const std::string& extension) {
  Samples files = filesOf({extension});
  for (const Format format : {Format::R8G8B8A8_UNORM, Format::R16_UNORM, Format::R32G32B32A32_FLOAT}) {
    for (const uint32_t layers : {1, 2}) {
      io::Image image{format, ResourceKind::Texture2DArray, {9, 4, layers}};
      for (size_t index = 0; index < image.mipOffset(1); ++index) image.bytes.push_back(std::byte(index / 5 % 61));
      files.emplace_back(io::textOf(io::encodeImage("sample" + extension, image)));
    }
  }
  return files;
}

/// Editing reads a file's other contents too.
template <io::Image (*decode)(io::Contents), io::Bytes (*encode)(const io::Pixels&)>
void decodeAndCopy(const std::string& input) {
  decode(bytesOf(input));
  encode({.width = 1, .height = 1, .channels = 1, .bytes = io::Bytes(1), .original = bytesOf(input)});
}

io::Image decodeAllPages(io::Contents contents) { return io::decodeTiff(contents); }

void parseExr(const std::string& input) {
  io::decodeExr(bytesOf(input));
  io::editExr(bytesOf(input), {}, std::identity());
}

void parseNpz(const std::string& input) {
  for (const std::string& name : io::namesInNpz(bytesOf(input)))
    io::decodeNpy(io::extractFromNpz(bytesOf(input), name));
  io::encodeNpz({}, bytesOf(input));
}

Samples npzSamples() {
  Samples files = filesOf({".npz"});
  std::map<std::string, io::Bytes> arrays;
  for (const std::string& file : arraySamples(io::encodeNpy)) {
    arrays.emplace(std::to_string(arrays.size()), io::Bytes(bytesOf(file).begin(), bytesOf(file).end()));
    files.emplace_back(io::textOf(io::encodeNpz(arrays)));
  }
  return files;
}

const Parser kParsers[] = {
    {"preprocessor", preprocess, preprocessorSamples},
    {"hlsl", parseHlsl, hlslSamples},
    {"zeta", [](const std::string& input) { lowerAll(zeta::load("input.zeta", input, kOptions)); },
     [] { return filesOf({".zeta"}); }},
    {"spirv", [](const std::string& input) { lowerAll(spirv_reader::load("input.spv", input, {})); }, spirvSamples},
    {"npy", [](const std::string& input) { io::decodeNpy(bytesOf(input)); },
     [] { return arraySamples(io::encodeNpy); }},
    {"npz", parseNpz, npzSamples},
    {"csv", [](const std::string& input) { io::decodeCsv(bytesOf(input)); },
     [] { return arraySamples(io::encodeCsv); }},
    {"dds", [](const std::string& input) { io::decodeDds(bytesOf(input)); }, ddsSamples},
    {"bmp", [](const std::string& input) { io::decodeBmp(bytesOf(input)); }, [] { return pictureSamples(".bmp"); }},
    {"tga", [](const std::string& input) { io::decodeTga(bytesOf(input)); }, [] { return pictureSamples(".tga"); }},
    {"hdr", [](const std::string& input) { io::decodeHdr(bytesOf(input)); }, [] { return pictureSamples(".hdr"); }},
    {"png", decodeAndCopy<io::decodePng, io::encodePng>, [] { return pictureSamples(".png"); }},
    {"jpeg", decodeAndCopy<io::decodeJpeg, io::encodeJpeg>, [] { return pictureSamples(".jpg"); }},
    {"tiff", decodeAndCopy<decodeAllPages, io::encodeTiff>, [] { return pictureSamples(".tif"); }},
    {"exr", parseExr, [] { return pictureSamples(".exr"); }},
    {"job", [](const std::string& input) { job::parseJob("input.yaml", input); }, [] { return filesOf({".yaml"}); }},
};

}  // namespace

bool Parser::accepts(const std::string& input) const {
  try {
    parse(input);
    return true;
  } catch (const InputError&) {
    return false;
  }
}

std::span<const Parser> parsers() { return kParsers; }

}  // namespace wavelane::fuzz
