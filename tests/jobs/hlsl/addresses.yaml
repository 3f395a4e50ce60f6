# vk::RawBufferLoad, vk::RawBufferStore and vk::BufferPointer. The ramp holds 0, 1, 2 and so on, so each value read from
# it is its own offset in words.
flags: [-spirv, -T, cs_6_6, -fspv-target-env=vulkan1.2]
source: |
  #include "expect.hlsli"
  #if !__has_feature(hlsl_vk_buffer_pointer) || __has_feature(something_else)
  #error
  #endif

  typedef struct NodeTag Node;
  typedef vk::BufferPointer<Node, 8> NodePointer;
  struct NodeTag { [[vk::aliased_pointer]] NodePointer next; uint value; };
  struct Head { uint first; };
  struct Item : Head {
    uint3 triple;
    uint2x2 square;
    uint low : 4;
    uint high : 28;
    uint twice() { return 2 * first; }
  };
  struct List { uint4 heading; uint items[1]; };
  struct Results { uint count; uint3 vector; uint copies[2]; bool flag; float real; };
  template <class T> struct Box { vk::BufferPointer<T> pointer; };

  // A pointer is placed as a uint64_t is, and not as a struct.
  cbuffer Addresses { uint before; NodePointer head; uint64_t ramp; vk::BufferPointer<Results> results; };
  StructuredBuffer<vk::BufferPointer<NodePointer> > Links;

  template <class T, uint kAlignment> T read(vk::BufferPointer<T, kAlignment> pointer) { return pointer.Get(); }
  NodePointer after(NodePointer node) { return node.Get().next; }
  void bump(inout uint x) { x += 10; }
  uint RawBufferLoad(uint64_t address) { return vk::RawBufferLoad(address) + 100; }

  [numthreads(1, 1, 1)] void main() {
    EQUAL(vk::RawBufferLoad(ramp + 4), 1);
    EQUAL(RawBufferLoad(ramp + 4), 101);
    EQUAL(vk::RawBufferLoad<uint3>(ramp + LIVE(8), 8), uint3(2, 3, 4));
    EQUAL(vk::RawBufferLoad<uint64_t>(ramp + 8, 8), 2 + (3ull << 32));
    EQUAL(vk::RawBufferLoad<bool2>(ramp), bool2(false, true));
    EQUAL(vk::RawBufferLoad<List>(ramp).items[0], 4);

    uint sum = 0;
    for (NodePointer node = head; (uint64_t)node != 0; node = after(node)) sum += node.Get().value;
    EQUAL(sum, 321);
    EQUAL(Links[0].Get().Get().value, 20);
    EXPECT((bool)head && !(bool)NodePointer(0));
    EQUAL(sizeof(head), 8);
    const NodePointer last = after(after(head));
    EQUAL((bool)after(last) ? after(last).Get().value : last.Get().value, 300);
    EXPECT(!((bool)after(last) && after(last).Get().value != 0));
    NodePointer both[2] = {head, after(head)};
    EQUAL(both[LIVE(1)].Get().value, 20);

    // With -spirv, a base is a struct of its own, and a matrix's columns are vectors of std430.
    const vk::BufferPointer<Item, 16> item = vk::BufferPointer<Item, 16>(ramp + 16);
    EQUAL(item.Get().triple.zx, uint2(7, 5));
    EQUAL(item.Get().square[LIVE(1)], uint2(9, 11));
    EQUAL(item.Get().low, 12);
    EQUAL(item.Get().twice(), 8);
    EQUAL(vk::static_pointer_cast<Head>(item).Get().first, 4);
    EQUAL(read(vk::reinterpret_pointer_cast<uint2, 8>(item)), uint2(4, 5));
    EQUAL(vk::BufferPointer<List>(ramp).Get().items[LIVE(9)], 13);
    Box<uint> box = {vk::BufferPointer<uint>(ramp + 12)};
    EQUAL(box.pointer.Get(), 3);

    uint old;
    InterlockedAdd(results.Get().count, 5, old);
    EQUAL(old, 2);
    results.Get().vector.zx = uint2(3, 1);
    results.Get().vector[LIVE(1)] = 2;
    bump(results.Get().vector.y);
    vk::BufferPointer<uint, 4>((uint64_t)results + 16).Get() = 40;
    vk::RawBufferStore((uint64_t)results + 20, results.Get().copies[0] + 1);
    vk::RawBufferStore<bool>((uint64_t)results + 24, true, 4);
    vk::RawBufferStore<float>((uint64_t)results + 28, 2);
    FINISH;
  }
resources:
  Report: {count: 8}
  numbers: {type: uint, data: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]}
  nodes: {type: uint, data: [0, 0, 1, 0,  0, 0, 300, 0,  0, 0, 20, 0], addresses: {0: nodes + 32, 32: nodes + 16}}
  Links: {count: 1, addresses: {0: nodes}}
  out: {type: uint, data: [2, 0, 0, 0, 0, 0, 0, 0]}
  Addresses: {type: uint, data: [0, 0, 0, 0, 0, 0, 0, 0], addresses: {8: nodes, 16: numbers, 24: out}}
steps: [{dispatch: main, groups: 1}]
expect:
  Report: {data: [1, 0, 0, 0, 0, 0, 0, 0]}
  out: {type: uint, data: [7, 1, 12, 3, 40, 41, 1, 0x40000000]}
