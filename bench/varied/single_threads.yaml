# One thread to a group, as a first shader often has.
source: |
  struct Boid { float3 position; float age; float3 velocity; float mass; };
  RWStructuredBuffer<Boid> gBoids;
  RWStructuredBuffer<float4> gDrawn;

  [numthreads(1, 1, 1)]
  void main(uint3 id : SV_DispatchThreadID)
  {
      Boid boid = gBoids[id.x];
      float3 heading = normalize(boid.velocity + cross(boid.position, float3(0, 1, 0)) + 0.01);
      gDrawn[id.x] = float4(boid.position + heading * 0.1, atan2(heading.x, heading.z));
  }
resources:
  gBoids: {count: 60000, fill: random}
  gDrawn: {count: 60000}
steps: [{dispatch: main, groups: [60000, 1, 1]}]
