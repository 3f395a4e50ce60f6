// Adds two buffers of structs from C++, and reads the sums back.
#include <wavelane/wavelane.h>

#include <array>
#include <cstdio>
#include <vector>

namespace {

constexpr const char* kShader = R"(
  struct Item { float3 position; float2 size; };
  StructuredBuffer<Item> a;
  StructuredBuffer<Item> b;
  RWStructuredBuffer<Item> sum;

  [numthreads(64, 1, 1)]
  void main(uint id : SV_DispatchThreadID) {
    sum[id].position = a[id].position + b[id].position;
    sum[id].size = a[id].size + b[id].size;
  })";

// A structured buffer is packed tightly, as this is. `wavelane reflect` can write such structs for you.
struct Item {
  std::array<float, 3> position;
  std::array<float, 2> size;

  bool operator==(const Item&) const = default;
};

}  // namespace

int main() {
  constexpr uint32_t kCount = 100;
  std::vector<Item> a;
  std::vector<Item> b;
  std::vector<Item> expected;
  for (float i = 0; a.size() < kCount; ++i) {
    a.push_back({{i, 2 * i, 1}, {i, 0}});
    b.push_back({{i, -i, 2}, {0.5F, i}});
    expected.push_back({{2 * i, i, 3}, {i + 0.5F, i}});
  }

  const wavelane::Device device;
  const wavelane::Buffer sum(device, kCount * sizeof(Item));
  wavelane::Kernel add(device, wavelane::Program::fromSource(kShader));
  add.bind("a", wavelane::Buffer(device, a)).bind("b", wavelane::Buffer(device, b)).bind("sum", sum);
  add.dispatchThreads({kCount, 1, 1});

  const bool right = sum.read<Item>() == expected;
  std::puts(right ? "All the sums are right." : "A sum is wrong.");
  return right ? 0 : 1;
}
