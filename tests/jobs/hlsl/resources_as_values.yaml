# Resources in parameters, locals, members and results, chosen even while running.
source: |
  #include "expect.hlsli"
  RWStructuredBuffer<uint> Ping, Pong;
  struct Route { RWStructuredBuffer<uint> from, to; void run() { to[0] = 2 * from[0]; } };
  static RWStructuredBuffer<uint> home = Ping;
  RWStructuredBuffer<uint> pick(bool second) { if (second) return Pong; return home; }
  uint head(RWStructuredBuffer<uint> buffer) { return buffer[0]; }

  [numthreads(1, 1, 1)]
  void main()
  {
      Route route = {Ping, Pong};
      for (int i = 0; i < LIVE(3); ++i)
      {
          route.run();
          RWStructuredBuffer<uint> old = route.from;
          route.from = route.to;
          route.to = old;
      }
      EQUAL(uint2(head(pick(LIVE(false))), head(pick(LIVE(true)))), uint2(4, 8));
      RWStructuredBuffer<uint> both[2] = {Ping, Pong};
      EQUAL(both[LIVE(1)][0] + (LIVE(true) ? Ping : Pong)[0], 12);
      Route half_;
      half_.from = Ping;
      EQUAL(kRunning ? half_.from[0] : half_.to[0], 4);
      FINISH;
  }
resources:
  Report: {count: 8}
  Ping: {data: [1]}
  Pong: {data: [0]}
steps: [{dispatch: main, groups: [1, 1, 1]}]
expect:
  Report: {data: [1, 0, 0, 0, 0, 0, 0, 0]}
  Ping: {data: [4]}
  Pong: {data: [8]}
