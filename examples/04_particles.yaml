# Particles fall, and those that reach the ground are dropped. Each frame consumes one buffer and appends the survivors
# to the other. Only the device knows how many are left, so it sizes the next dispatch itself.
source: |
  struct Particle { float height; float speed; };
  ConsumeStructuredBuffer<Particle> current;
  AppendStructuredBuffer<Particle> next;
  ByteAddressBuffer alive;
  RWByteAddressBuffer groups;

  [numthreads(1, 1, 1)]
  void CountGroups()
  {
      groups.Store3(0, uint3((alive.Load(0) + 63) / 64, 1, 1));
  }

  [numthreads(64, 1, 1)]
  void Fall(uint id : SV_DispatchThreadID)
  {
      if (id >= alive.Load(0)) return;  // A buffer does not stop you consuming more than it holds.
      Particle particle = current.Consume();
      particle.speed -= 1;
      particle.height += particle.speed;
      if (particle.height > 0) next.Append(particle);
  }
resources:
  current: {data: [[12, 0], [1, 0], [2, 3], [5, 0]], counter: 4}
  next: {count: 4}
  alive: {count: 1}
  groups: {count: 3}
  survivors: {view: current, count: 2}
steps:
  - repeat: 4
    steps:
      - {copy_counter: {from: current, to: alive}}
      - {dispatch: CountGroups, groups: [1, 1, 1]}
      - {dispatch: Fall, indirect: groups, counters: {next: 0}}
      - {swap: [current, next]}
expect:
  # Four frames take 1 + 2 + 3 + 4 from each height, and add four times the first speed.
  # Threads append in any order.
  current: {counter: 2}
  survivors: {data: [[2, -4], [4, -1]], unordered: true}
