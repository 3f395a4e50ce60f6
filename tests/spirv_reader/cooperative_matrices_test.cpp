// SPV_KHR_cooperative_matrix. The elements are small whole numbers, so that every sum is exact in any order.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <map>
#include <random>
#include <set>

#include "spirv_reader/module.h"

namespace wavelane {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

enum Opcode : uint8_t { kType, kLoad, kStore, kMulAdd, kLength };

/// OpNoLine keeps the assembler from taking the raw words for operands of the instruction before.
std::string raw(Opcode opcode, const std::string& operands) {
  const auto words = 2 + std::ranges::count(operands, ' ');
  return fmt::format("\nOpNoLine !{} {}\n", words << 16 | (4456 + opcode), operands);
}

/// Such as "f16", "s8" or "uint".
uint32_t bytesOf(const std::string& scalar) { return scalar == "uint" ? 4 : std::stoi(scalar.substr(1)) / 8; }

uint64_t bitsOf(const std::string& scalar, int64_t value) {
  if (scalar == "f32") return std::bit_cast<uint32_t>(static_cast<float>(value));
  if (scalar != "f16" || value == 0) return value;
  const auto single = std::bit_cast<uint32_t>(static_cast<float>(value));
  return (single >> 16 & 0x8000) | ((single >> 23 & 0xff) - 112) << 10 | (single >> 13 & 0x3ff);
}

/// How a matrix lies in an array of cells.
struct Storage {
  std::string scalar = "uint";
  uint32_t components = 1;
  bool columnMajor = false;

  uint32_t cellBytes() const { return bytesOf(scalar) * components; }
  std::string cell() const { return components == 1 ? "%" + scalar : fmt::format("%{}x{}", scalar, components); }
};

struct Matrix {
  static constexpr uint32_t kFirstCell = 16;

  std::string name;
  std::string scalar;
  uint32_t rows;
  uint32_t columns;
  uint32_t use;
  Storage storage;
  std::vector<int64_t> elements = std::vector<int64_t>(size_t{rows} * columns);

  int64_t& at(uint32_t row, uint32_t column) { return elements[row * columns + column]; }
  /// In cells, with a gap after each line.
  uint32_t stride(const Storage& in) const {
    return (((in.columnMajor ? rows : columns) * bytesOf(scalar) + 15) / 16 * 16 + 16) / in.cellBytes();
  }
  uint32_t cells(const Storage& in) const { return kFirstCell + stride(in) * (in.columnMajor ? columns : rows); }

  /// The gaps hold a pattern that no store may touch.
  std::vector<uint8_t> bytes() const {
    std::vector<uint8_t> all(size_t{cells(storage)} * storage.cellBytes(), 0x55);
    for (uint32_t i = 0; i < elements.size(); ++i) {
      const uint32_t line = storage.columnMajor ? i % columns : i / columns;
      const uint32_t position = storage.columnMajor ? i / columns : i % columns;
      const uint64_t bits = bitsOf(scalar, elements[i]);
      const uint32_t start = (kFirstCell + line * stride(storage)) * storage.cellBytes() + position * bytesOf(scalar);
      std::memcpy(&all[start], &bits, bytesOf(scalar));
    }
    return all;
  }
};

/// Matrix X has the type %TX, and a buffer X. The group is one subgroup.
class Shader {
 public:
  explicit Shader(unsigned waveSize) : waveSize_(waveSize) {
    module.capabilities = R"(OpCapability Float16 OpCapability Int16 OpCapability Int8 OpCapability !6022
                             OpCapability VulkanMemoryModel OpExtension "SPV_KHR_vulkan_memory_model"
                             OpExtension "SPV_KHR_cooperative_matrix")";
    module.memoryModel = "Vulkan";
    module.groupSize = fmt::format("{} 1 1", waveSize);
    module.declarations = R"(%f16 = OpTypeFloat 16  %f32 = OpTypeFloat 32  %s32 = OpTypeInt 32 1
                             %u16 = OpTypeInt 16 0  %s8 = OpTypeInt 8 1  %u8 = OpTypeInt 8 0  %bool = OpTypeBool
                             %f16x2 = OpTypeVector %f16 2  %f16x4 = OpTypeVector %f16 4
                             %uintx2 = OpTypeVector %uint 2  %uintx4 = OpTypeVector %uint 4)";
  }

  std::string number(uint32_t value) {
    if (numbers_.insert(value).second) module.declarations += fmt::format("\n%n{0} = OpConstant %uint {0}\n", value);
    return fmt::format("%n{}", value);
  }

  void declare(const Matrix& m, uint32_t scope = 3) {
    const std::string shape =
        fmt::format("{} {} {} {}", number(scope), number(m.rows), number(m.columns), number(m.use));
    module.declarations += raw(kType, fmt::format("%T{} %{} {}", m.name, m.scalar, shape));
    module.debug += fmt::format("OpName %{0} \"{0}\"\n", m.name);
    module.decorations += fmt::format(R"(OpDecorate %Array{0} ArrayStride {1}  OpDecorate %Block{0} Block
        OpMemberDecorate %Block{0} 0 Offset 0  OpDecorate %{0} DescriptorSet 0  OpDecorate %{0} Binding {2}
        )",
                                      m.name, m.storage.cellBytes(), buffers_.size());
    module.declarations += fmt::format(R"(%Array{0} = OpTypeRuntimeArray {1}  %Block{0} = OpTypeStruct %Array{0}
        %ToBlock{0} = OpTypePointer StorageBuffer %Block{0}  %ToCell{0} = OpTypePointer StorageBuffer {1}
        %{0} = OpVariable %ToBlock{0} StorageBuffer)",
                                       m.name, m.storage.cell());
    module.code +=
        fmt::format("\n%start{0} = OpAccessChain %ToCell{0} %{0} %0 {1}\n", m.name, number(Matrix::kFirstCell));
    buffers_[m.name] = m.bytes();
  }

  /// Defines %mX.
  void load(const Matrix& m) {
    module.code += raw(kLoad, fmt::format("%T{0} %m{0} %start{0} {1}", m.name, lie(m, m.storage)));
  }
  void store(const Matrix& m, const std::string& value) {
    module.code += raw(kStore, fmt::format("%start{} {} {}", m.name, value, lie(m, m.storage)));
  }

  /// Defines %copyX, which is %mX after a trip through workgroup memory.
  void share(const Matrix& m, const Storage& in, bool waits = true) {
    const std::string cells = number(m.cells(in));
    module.declarations += fmt::format(R"(
        %Tile{0} = OpTypeArray {1} {2}  %ToTile{0} = OpTypePointer Workgroup %Tile{0}
        %ToShared{0} = OpTypePointer Workgroup {1}  %tile{0} = OpVariable %ToTile{0} Workgroup)",
                                       m.name, in.cell(), cells);
    module.code +=
        fmt::format("%shared{0} = OpAccessChain %ToShared{0} %tile{0} {1}", m.name, number(Matrix::kFirstCell));
    module.code += raw(kStore, fmt::format("%shared{0} %m{0} {1}", m.name, lie(m, in)));
    if (waits) module.code += fmt::format("OpControlBarrier {0} {0} {1}", number(2), number(0x108));
    module.code += raw(kLoad, fmt::format("%T{0} %copy{0} %shared{0} {1}", m.name, lie(m, in)));
  }

  /// The bytes of buffer `output` afterwards. It starts out cleared.
  std::vector<uint8_t> run(const Device& device, Matrix output) {
    std::ranges::fill(output.elements, 0);
    buffers_[output.name] = output.bytes();
    Kernel kernel(device, program());
    std::map<std::string, Buffer> bound;
    for (const auto& [name, bytes] : buffers_) kernel.bind(name, bound.try_emplace(name, device, bytes).first->second);
    kernel.dispatch({1, 1, 1});
    return bound.at(output.name).read<uint8_t>();
  }

  void expect(const std::string& device, const Matrix& output) {
    EXPECT_EQ(run(Device(device, options()), output), output.bytes()) << device << ", waves of " << waveSize_;
  }

  DeviceOptions options() const {
    DeviceOptions made;
    made.waveSize = waveSize_;
    return made;
  }

  Program program() const { return wavelane::load(module.bytes()); }

  Module module;

 private:
  std::string lie(const Matrix& m, const Storage& in) {
    const std::string layout = number(in.columnMajor ? 1 : 0);
    return layout + " " + number(m.stride(in));
  }

  unsigned waveSize_;
  std::set<uint32_t> numbers_;
  std::map<std::string, std::vector<uint8_t>> buffers_;
};

unsigned waveSizeOfGpu() {
  Module module{.capabilities = "OpCapability GroupNonUniform",
                .declarations = "%In = OpTypePointer Input %uint  %size = OpVariable %In Input",
                .code = "%value = OpLoad %uint %size  OpStore %first %value",
                .decorations = "OpDecorate %size BuiltIn SubgroupSize",
                .groupSize = "1 1 1",
                .interface = "%size"};
  return run(Device("gpu"), load(module.bytes()), {0})[0];
}

void fill(Matrix& m, std::mt19937& random, int64_t least, int64_t most) {
  for (int64_t& element : m.elements) element = least + static_cast<int64_t>(random() % (most - least + 1));
}

Matrix product(Matrix a, Matrix b, Matrix c, Matrix d) {
  for (uint32_t row = 0; row < d.rows; ++row) {
    for (uint32_t column = 0; column < d.columns; ++column) {
      d.at(row, column) = c.at(row, column);
      for (uint32_t k = 0; k < a.columns; ++k) d.at(row, column) += a.at(row, k) * b.at(k, column);
    }
  }
  return d;
}

void checkRandomProduct(uint32_t seed, const std::vector<std::string>& devices, unsigned waveSize) {
  SCOPED_TRACE(seed);
  std::mt19937 random(seed);
  const auto side = [&] { return 4U << random() % 3; };
  const auto storage = [&] {
    const Storage cells[] = {{"f16", 1},  {"f16", 2},  {"f16", 4}, {"f32", 1},
                             {"uint", 2}, {"uint", 4}, {"u16", 1}, {"u8", 1}};
    Storage chosen = cells[random() % std::size(cells)];
    chosen.columnMajor = random() % 2 != 0;
    return chosen;
  };
  const std::array<const char*, 3> kTypes[] = {{"f16", "f16", "f16"}, {"f16", "f16", "f32"}, {"f32", "f32", "f32"},
                                               {"s8", "s8", "s32"},   {"u8", "s8", "s32"},   {"u8", "u8", "uint"}};
  const auto [typeOfA, typeOfB, typeOfSums] = kTypes[seed % std::size(kTypes)];
  const uint32_t rows = side();
  const uint32_t columns = side();
  const uint32_t depth = side();
  Matrix a{"A", typeOfA, rows, depth, 0, storage()};
  Matrix b{"B", typeOfB, depth, columns, 1, storage()};
  Matrix c{"C", typeOfSums, rows, columns, 2, storage()};
  const Matrix d{"D", typeOfSums, rows, columns, 2, storage()};
  Shader shader(waveSize);
  uint32_t signs = 0;
  for (Matrix* m : {&a, &b, &c}) {
    const char kind = m->scalar[0];
    fill(*m, random, kind == 'f' ? -8 : kind == 's' ? -128 : 0, kind == 'f' ? 8 : kind == 's' ? 127 : 255);
    if (kind == 's') signs |= m == &c ? 12 : 1 << m->use;
    shader.declare(*m);
    shader.load(*m);
  }
  shader.declare(d);
  shader.share(b, storage());
  shader.module.code += raw(kMulAdd, fmt::format("%TD %sum %mA %copyB %mC !{}", signs));
  shader.store(d, "%sum");
  for (const std::string& device : devices) shader.expect(device, product(a, b, c, d));
}

TEST(CooperativeMatrices, MultiplyAtEveryWaveSizeFromAnyLayout) {
  for (uint32_t seed = 0; seed < 36; ++seed) checkRandomProduct(seed, {"cpu", "check"}, 4U << seed / 6);
}

TEST(CooperativeMatrices, MultiplyOnTheGpu) {
  for (uint32_t seed = 100; seed < 106; ++seed) checkRandomProduct(seed, {"gpu"}, waveSizeOfGpu());
}

TEST(CooperativeMatrices, SaturateOnlyWhenAsked) {
  for (const bool isSigned : {false, true}) {
    const std::string sums = isSigned ? "s32" : "uint";
    const int64_t least = isSigned ? INT32_MIN : 0;
    const int64_t most = isSigned ? INT32_MAX : UINT32_MAX;
    std::mt19937 random(1);
    Matrix a{"A", isSigned ? "s8" : "u8", 8, 16, 0};
    Matrix b{"B", a.scalar, 16, 8, 1};
    Matrix c{"C", sums, 8, 8, 2};
    for (Matrix* m : {&a, &b}) fill(*m, random, isSigned ? -100 : 0, 100);
    for (int64_t& element : c.elements) element = random() % 2 != 0 ? least + 9000 : most - 9000;
    for (const bool saturates : {false, true}) {
      Matrix d = product(a, b, c, {"D", sums, 8, 8, 2});
      for (int64_t& element : d.elements) element = saturates ? std::clamp(element, least, most) : element;
      Shader shader(16);
      for (const Matrix* m : {&a, &b, &c, &d}) shader.declare(*m);
      for (const Matrix* m : {&a, &b, &c}) shader.load(*m);
      shader.module.code += raw(kMulAdd, fmt::format("%TD %sum %mA %mB %mC !{}", (isSigned ? 15 : 0) + 16 * saturates));
      shader.store(d, "%sum");
      for (const char* device : {"cpu", "check"}) shader.expect(device, d);
    }
  }
}

// A loop up to the length visits every element once, through an array of matrices and a call.
TEST(CooperativeMatrices, WorkElementByElement) {
  for (const unsigned waveSize : {4, 32, 128}) {
    std::mt19937 random(2);
    Matrix c{"C", "f16", 8, 16, 2, {"f16", 1, true}};
    Matrix d{"D", "s32", 8, 16, 2};
    fill(c, random, -9, 9);
    for (size_t i = 0; i < d.elements.size(); ++i) d.elements[i] = 5 * (2 - 2 * (c.elements[i] * c.elements[i] + 3));
    Shader shader(waveSize);
    shader.declare(c);
    shader.declare(d);
    shader.load(c);
    shader.module.code += R"(
        %squares = OpFunctionCall %TC %square %mC
        %raised = OpFAdd %TC %squares %threes
        %doubled = OpMatrixTimesScalar %TC %raised %two
        %negated = OpFNegate %TC %doubled
        %second = OpAccessChain %ToMatrix %pair %1
        OpStore %second %negated
        OpBranch %head
        %head = OpLabel
        %i = OpPhi %uint %0 %entry %next %body
        %more = OpULessThan %bool %i %length
        OpLoopMerge %end %body None
        OpBranchConditional %more %body %end
        %body = OpLabel
        %place = OpAccessChain %ToHalf %pair %1 %i
        %old = OpLoad %f16 %place
        %new = OpFAdd %f16 %old %two
        OpStore %place %new
        %next = OpIAdd %uint %i %1
        OpBranch %head
        %end = OpLabel
        %changed = OpLoad %TC %second
        %whole = OpConvertFToS %TD %changed
        %fivefold = OpMatrixTimesScalar %TD %whole %five)";
    shader.store(d, "%fivefold");
    // The raw words are an OpSpecConstantOp for the length.
    shader.module.declarations += R"(
        %five = OpConstant %s32 5
        %two = OpConstant %f16 2  %three = OpConstant %f16 3  %threes = OpConstantComposite %TC %three
        %Pair = OpTypeArray %TC %n2  %ToPair = OpTypePointer Private %Pair  %pair = OpVariable %ToPair Private
        %ToMatrix = OpTypePointer Private %TC  %ToHalf = OpTypePointer Private %f16
        OpNoLine !0x50034 %uint %length !4460 %TC
        %Square = OpTypeFunction %TC %TC
        %square = OpFunction %TC None %Square  %x = OpFunctionParameter %TC
        %squareEntry = OpLabel  %squared = OpFMul %TC %x %x  OpReturnValue %squared  OpFunctionEnd)";
    for (const char* device : {"cpu", "check"}) shader.expect(device, d);
  }
}

TEST(CooperativeMatrices, FollowTheWaveSizeOfEachDevice) {
  Shader shader(64);
  shader.declare({"C", "f32", 16, 16, 2});
  shader.module.code += raw(kLength, "%uint %length %TC") + "OpStore %first %length";
  const Program program = shader.program();
  for (const unsigned waveSize : {0, 8, 64}) {
    DeviceOptions options;
    options.waveSize = waveSize;
    EXPECT_EQ(run(Device("cpu", options), program, {0})[0], 256 / (waveSize != 0 ? waveSize : 32));
  }
  DeviceOptions tooWide;
  tooWide.waveSize = 128;
  EXPECT_THAT([&] { run(Device("cpu", tooWide), program, {0}); },
              ThrowsMessage<CompileError>(HasSubstr("the workgroup has 64 threads and a subgroup 128")));
}

std::vector<FindingKind> findingsOf(Shader& shader, const Matrix& output) {
  DeviceOptions options = shader.options();
  std::vector<FindingKind> kinds;
  options.onReport = [&](const Report& report) {
    for (const Finding& finding : report.findings) kinds.push_back(finding.kind);
  };
  shader.run(Device("check", options), output);
  return kinds;
}

TEST(CooperativeMatrices, TheCheckerSeesLoadsAndStores) {
  const Matrix c{"C", "f16", 16, 16, 2, {"f16", 4}};
  const Matrix d{"D", "f16", 16, 16, 2};
  const auto copy = [&](bool waits, const char* groupSize) {
    Shader shader(8);
    shader.module.groupSize = groupSize;
    shader.declare(c);
    shader.declare(d);
    shader.load(c);
    shader.share(c, {"uint", 4}, waits);
    shader.store(d, "%copyC");
    return findingsOf(shader, d);
  };
  EXPECT_THAT(copy(true, "8 1 1"), testing::IsEmpty());
  EXPECT_THAT(copy(false, "16 1 1"), testing::Contains(FindingKind::Race));

  Shader shader(8);
  shader.declare(d);
  shader.module.code += raw(kLoad, fmt::format("%TD %wide %startD %0 {}", shader.number(1000)));
  shader.store(d, "%wide");
  EXPECT_THAT(findingsOf(shader, d), testing::Contains(FindingKind::OutOfBounds));
}

TEST(CooperativeMatrices, RefuseWhatTheyCannotDo) {
  const auto expectRefusal = [](const Shader& shader, const char* why) {
    EXPECT_THAT([&] { shader.program().spirv(); }, ThrowsMessage<Error>(HasSubstr(why)));
  };
  const auto declaring = [](const Matrix& m, uint32_t scope = 3) {
    Shader shader(32);
    shader.declare(m, scope);
    shader.load(m);
    return shader;
  };
  expectRefusal(declaring({"C", "f16", 16, 16, 2}, 2), "whose scope is not the subgroup");
  expectRefusal(declaring({"C", "f16", 12, 16, 2}), "powers of two up to 64, not 12 and 16");
  expectRefusal(declaring({"C", "f16", 16, 16, 2}), "cannot be written as SPIR-V");

  const Matrix c{"C", "f16", 16, 16, 2};
  Shader shader = declaring(c);
  shader.module.code += raw(kMulAdd, "%TC %sum %mC %mC %mC");
  expectRefusal(shader, "do not suit OpCooperativeMatrixMulAddKHR");
}

}  // namespace
}  // namespace wavelane
