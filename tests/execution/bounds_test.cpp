// No index reaches past a resource: each one here ends, or begins, at a page that kills the process.
#include <sys/mman.h>
#include <unistd.h>

#include <deque>

#include "execution/devices.h"

namespace wavelane::execution {
namespace {

class GuardedMemory {
 public:
  GuardedMemory(size_t bytes, bool atEnd)
      : mapping_(static_cast<std::byte*>(mmap(nullptr, 3 * page_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))),
        bytes_(mapping_ + (atEnd ? 2 * page_ - bytes : page_), bytes) {
    mprotect(mapping_ + page_, page_, PROT_READ | PROT_WRITE);
    std::fill_n(mapping_ + page_, page_, kOutside);
    std::ranges::fill(bytes_, std::byte{1});
  }
  GuardedMemory(const GuardedMemory&) = delete;
  ~GuardedMemory() { munmap(mapping_, 3 * page_); }

  std::span<std::byte> bytes() const { return bytes_; }
  bool restIsUntouched() const {
    const auto untouched = [](std::byte* from, std::byte* to) { return std::count(from, to, kOutside) == to - from; };
    return untouched(mapping_ + page_, bytes_.data()) && untouched(bytes_.data() + bytes_.size(), mapping_ + 2 * page_);
  }

 private:
  static constexpr std::byte kOutside{0xEE};
  size_t page_ = sysconf(_SC_PAGESIZE);
  std::byte* mapping_;
  std::span<std::byte> bytes_;
};

/// Every byte of an input is 1, so a thread that sees any other bit has read outside.
constexpr const char* kShader = R"(
struct Item { uint3 a; uint b[2]; };
StructuredBuffer<uint> Words;
StructuredBuffer<Item> Items;
ByteAddressBuffer Bytes;
Texture2D<uint> Grey;
Texture2D<uint4> Colours;
RWStructuredBuffer<uint> OutWords;
RWStructuredBuffer<Item> OutItems;
RWByteAddressBuffer OutBytes;
RWTexture2D<uint> OutGrey;
RWTexture2D<uint4> OutColours;
RWStructuredBuffer<uint> Seen;
cbuffer Settings { uint start; uint row; };
cbuffer List { uint4 list[2]; };
groupshared uint shared_[5];

[numthreads(32, 1, 1)]
void main(uint3 id : SV_DispatchThreadID, uint lane : SV_GroupIndex) {
  uint i = start + INDEX;
  uint own[3] = {1, 1, 1};
  if (lane < 5) shared_[lane] = 1;
  GroupMemoryBarrierWithGroupSync();
  uint4 quad = Bytes.Load4(i * 4) | Bytes.Load4(i) | Colours[uint2(i, row)] | list[i];
  Item item = Items[i];
  InterlockedOr(Seen[0], Words[i] | item.a.z | item.b[1] | Items[row].b[i] | Grey[uint2(i, row)] | Grey[uint2(row, i)] |
                         quad.x | quad.w | shared_[i] | own[i]);
  own[i] = 0;
  shared_[i] = 1;
  InterlockedAdd(OutWords[i], own[lane % 3]);
  OutWords[i + 1] = 2;
  OutItems[i] = item;
  OutItems[row].b[i] = 2;
  OutBytes.Store3(i * 4, quad.xyz);
  OutBytes.Store2(i, quad.xy);
  OutGrey[uint2(i, row)] = 2;
  OutColours[uint2(row, i)] = quad;
  OutColours[uint2(i, row)] = quad;
})";

class Bounds : public OnEachDevice {
 protected:
  void bindGuarded(Kernel& kernel, const Device& device, bool atEnd) {
    const auto guarded = [&](size_t bytes) { return memories_.emplace_back(bytes, atEnd).bytes(); };
    for (const std::string prefix : {"", "Out"}) {
      kernel.bind(prefix + "Words", Buffer::wrap(device, guarded(37 * 4)));
      kernel.bind(prefix + "Items", Buffer::wrap(device, guarded(37 * 20)));
      kernel.bind(prefix + "Bytes", Buffer::wrap(device, guarded(37 * 4)));
      kernel.bind(prefix + "Grey", Texture::wrap(device, {Format::R8_UINT, {37, 3, 1}}, guarded(37 * 3)));
      kernel.bind(prefix + "Colours",
                  Texture::wrap(device, {Format::R32G32B32A32_UINT, {37, 3, 1}}, guarded(37 * 3 * 16)));
    }
  }

  std::deque<GuardedMemory> memories_;
};

TEST_P(Bounds, HostileIndicesStayInside) {
  DeviceOptions options = GetParam().options(1);
  options.onReport = [](const Report&) {};
  const Device device(GetParam().device, options);
  for (const char* index : {"id.x", "0", "(id.x * 0x08000001u ^ id.x >> 1)"}) {
    Kernel kernel(device, Program::fromSource(kShader, {.defines = {{"INDEX", index}}}));
    const Buffer seen(device, 4);
    kernel.set("list", {1, 1, 1, 1, 1, 1, 1, 1});
    for (const bool atEnd : {false, true}) {
      bindGuarded(kernel, device, atEnd);
      for (const uint32_t start :
           {0U, 22U, 36U, 37U, 139U, -1U, -9U, 0x0CCCCCC8U, 0x0FFFFFF9U, 0x3FFFFFF9U, 0x7FFFFFF9U, 0x80000000U}) {
        for (const uint32_t row : {0U, 2U, 3U, -1U})
          kernel.bind("Seen", seen).set("start", start).set("row", row).dispatch({2, 1, 1});
      }
    }
    EXPECT_EQ(seen.read<uint32_t>()[0], 0x01010101U) << index;
  }
  for (const GuardedMemory& memory : memories_) EXPECT_TRUE(memory.restIsUntouched());
}

INSTANTIATE_TEST_SUITE_P(, Bounds, testing::ValuesIn(kHostTargets), nameOfTarget);

}  // namespace
}  // namespace wavelane::execution
