#include "pipeline.h"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <bit>

namespace wavelane::offload {
namespace {

using enum NumberFormat::Kind;

constexpr size_t kMaxBytes = size_t{1} << 30;

constexpr NumberFormat kFormats[] = {{"Hex8", Hex, 1},        {"Hex16", Hex, 2},       {"Hex32", Hex, 4},
                                     {"Hex64", Hex, 8},       {"UInt16", Unsigned, 2}, {"UInt32", Unsigned, 4},
                                     {"UInt64", Unsigned, 8}, {"Int16", Signed, 2},    {"Int32", Signed, 4},
                                     {"Int64", Signed, 8},    {"Float16", Float, 2},   {"Float32", Float, 4},
                                     {"Float64", Float, 8},   {"Depth32", Float, 4},   {"Bool", Unsigned, 4}};

NumberFormat formatOf(const YAML::Node& node) {
  const auto name = node["Format"].as<std::string>();
  const auto* found = std::ranges::find(kFormats, name, &NumberFormat::name);
  if (found == std::end(kFormats)) throw Skip("unknown format " + name);
  return *found;
}

/// A half is written as its bits.
uint64_t bitsOf(const NumberFormat& format, const std::string& text) {
  char* end = nullptr;
  uint64_t bits = 0;
  if (format.kind == Float && format.size == 4) {
    bits = std::bit_cast<uint32_t>(std::strtof(text.c_str(), &end));
  } else if (format.kind == Float && format.size == 8) {
    bits = std::bit_cast<uint64_t>(std::strtod(text.c_str(), &end));
  } else {
    bits = text.starts_with("0b") ? std::strtoull(text.c_str() + 2, &end, 2) : std::strtoull(text.c_str(), &end, 0);
  }
  if (text.empty() || *end != '\0') throw Skip("'" + text + "' is not a number");
  return bits;
}

void append(Bytes& bytes, const NumberFormat& format, uint64_t bits) {
  for (uint32_t i = 0; i < format.size; ++i) bytes.push_back(static_cast<std::byte>(bits >> 8 * i));
}

Bytes bytesOf(const NumberFormat& format, const YAML::Node& list) {
  Bytes bytes;
  for (const YAML::Node& number : list) {
    if (!number.IsNull()) append(bytes, format, bitsOf(format, number.Scalar()));
  }
  return bytes;
}

Data dataOf(const YAML::Node& node) {
  Data data{node["Name"].as<std::string>(), formatOf(node), node["Channels"].as<uint32_t>(1),
            node["Stride"].as<uint32_t>(0)};
  const auto count = node["ArraySize"].as<uint32_t>(1);
  if (const auto size = node["FillSize"].as<uint32_t>(0); size != 0) {
    if (size_t{size} * count > kMaxBytes) throw Skip("a buffer is larger than 1 GiB");
    const uint64_t bits = bitsOf(data.format, node["FillValue"].as<std::string>("0"));
    Bytes bytes;
    while (bytes.size() < size) append(bytes, data.format, bits);
    bytes.resize(size);
    data.arrays.assign(count, bytes);
  } else if (count == 1) {
    data.arrays = {bytesOf(data.format, node["Data"])};
  } else {
    for (const YAML::Node& list : node["Data"]) data.arrays.push_back(bytesOf(data.format, list));
  }
  if (data.arrays.empty()) throw Skip("the buffer " + data.name + " has no data");
  if (const YAML::Node shape = node["OutputProps"]) {
    data.size = {shape["Width"].as<uint32_t>(), shape["Height"].as<uint32_t>(), shape["Depth"].as<uint32_t>()};
    data.mips = shape["MipLevels"].as<uint32_t>(1);
  }
  return data;
}

/// The names are in the order of the enum.
template <class Enum>
Enum choice(const YAML::Node& node, std::initializer_list<std::string_view> names, Enum otherwise) {
  if (!node) return otherwise;
  const auto* found = std::ranges::find(names, node.Scalar());
  if (found == names.end()) throw Skip("unknown setting " + node.Scalar());
  return static_cast<Enum>(found - names.begin());
}

Sampler samplerOf(const YAML::Node& node) {
  Sampler sampler{.mipFilter = Filter::Point, .border = {0, 0, 0, 0}};
  sampler.minFilter = choice(node["MinFilter"], {"Nearest", "Linear"}, Filter::Linear);
  sampler.magFilter = choice(node["MagFilter"], {"Nearest", "Linear"}, Filter::Linear);
  sampler.address.fill(
      choice(node["Address"], {"Repeat", "Mirror", "Clamp", "Border", "MirrorOnce"}, AddressMode::Clamp));
  sampler.comparison = choice(node["ComparisonOp"],
                              {"Never", "Less", "Equal", "LessEqual", "Greater", "NotEqual", "GreaterEqual", "Always"},
                              sampler.comparison);
  sampler.lodBias = node["MipLODBias"].as<float>(0);
  sampler.minLod = node["MinLOD"].as<float>(0);
  sampler.maxLod = node["MaxLOD"].as<float>(sampler.maxLod);
  return sampler;
}

Descriptor descriptorOf(const YAML::Node& node, uint32_t set) {
  if (node["IsReserved"] || node["TilesMapped"]) throw Skip("it needs partly mapped resources");
  Descriptor descriptor{node["Name"].as<std::string>(), node["Kind"].as<std::string>(),
                        node["HasCounter"].as<bool>(false), set};
  if (const YAML::Node binding = node["DirectXBinding"]) {
    descriptor.slot = binding["Register"].as<uint32_t>();
    descriptor.space = binding["Space"].as<uint32_t>();
  }
  if (const YAML::Node binding = node["VulkanBinding"]) descriptor.vulkanBinding = binding["Binding"].as<uint32_t>();
  if (const YAML::Node index = node["HeapIndex"]) descriptor.heapIndex = index.as<uint16_t>();
  return descriptor;
}

Comparison comparisonOf(const YAML::Node& node) {
  Comparison result{node["Rule"].as<std::string>(), node["Actual"].as<std::string>(),
                    node["Expected"].as<std::string>()};
  if (result.rule != "BufferExact")
    result.tolerance = node[result.rule == "BufferFloatULP" ? "ULPT" : "Epsilon"].as<double>();
  result.nearZero = node["ZeroTolerance"].as<double>(0);
  result.mayFlush = node["DenormMode"].as<std::string>("Any") == "Any";
  return result;
}

Bytes pushConstantsOf(const YAML::Node& blocks) {
  Bytes all;
  for (const YAML::Node& block : blocks) {
    for (const YAML::Node& value : block["Values"]) {
      const Bytes bytes = bytesOf(formatOf(value), value["Data"]);
      const auto offset = value["Offset"].as<uint16_t>();
      all.resize(std::max(all.size(), offset + bytes.size()));
      std::ranges::copy(bytes, all.begin() + offset);
    }
  }
  return all;
}

}  // namespace

Pipeline::Pipeline(const std::string& text) try {
  std::string untabbed = text;
  std::ranges::replace(untabbed, '\t', ' ');
  const YAML::Node root = YAML::Load(untabbed);
  if (root["AccelerationStructures"]) throw Skip("it needs ray tracing");
  if (root["RuntimeSettings"]) throw Skip("it needs a root signature");
  const YAML::Node shader = root["Shaders"][0];
  entryPoint = shader["Entry"].as<std::string>();
  for (const YAML::Node& constant : shader["SpecializationConstants"]) {
    specializations[constant["ConstantID"].as<std::string>()] = constant["Value"].as<std::string>();
  }
  if (const YAML::Node dispatch = root["DispatchParameters"]) groups = dispatch["DispatchGroupCount"].as<Size3>();
  for (const YAML::Node& node : root["Buffers"]) buffers.push_back(dataOf(node));
  for (const YAML::Node& node : root["Samplers"]) samplers[node["Name"].as<std::string>()] = samplerOf(node);
  for (const YAML::Node& node : root["Results"]) comparisons.push_back(comparisonOf(node));
  uint32_t set = 0;
  for (const YAML::Node& group : root["DescriptorSets"]) {
    for (const YAML::Node& node : group["Resources"]) descriptors.push_back(descriptorOf(node, set));
    ++set;
  }
  pushConstants = pushConstantsOf(root["PushConstants"]);
} catch (const YAML::Exception& error) {
  throw Skip(std::string("its pipeline cannot be read: ") + error.what());
}

Data& Pipeline::buffer(const std::string& name) {
  const auto found = std::ranges::find(buffers, name, &Data::name);
  if (found == buffers.end()) throw Skip("its pipeline has no buffer " + name);
  return *found;
}

}  // namespace wavelane::offload
