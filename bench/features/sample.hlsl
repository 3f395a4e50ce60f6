// Turns and zooms a texture of any kind. CALL is the method that reads it.
#ifndef SAMPLER
#define SAMPLER SamplerState
#endif

KIND gInput;
SAMPLER gSampler;
RWTexture2D<float4> gOutput;

[numthreads(8, 8, 1)]
void main(uint2 id : SV_DispatchThreadID)
{
    float2 p = (float2(id) + 0.5) / 1024 - 0.5;
    float2 uv = float2(p.x * 1.13 - p.y * 0.31, p.x * 0.31 + p.y * 1.13) + 0.5;
    float level = uv.y * 3;
    float3 direction = float3(p * 3, 1 - dot(p, p) * 4);
    gOutput[id] = gInput.CALL;
}
