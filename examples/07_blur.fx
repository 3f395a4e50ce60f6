// A separable blur as an Effect: one function, given its axis by each technique.
#define GROUP 64

cbuffer Settings
{
    static const int kRadius = 2;
    float gWeights[2 * kRadius + 1] = {0.0625, 0.25, 0.375, 0.25, 0.0625};
};

Texture2D<float> gInput;
RWTexture2D<float> gOutput;
groupshared float gLine[GROUP + 2 * kRadius];

float Clamped(int2 position) { return gInput[clamp(position, 0, int2(gInput.Length) - 1)]; }

// A group blurs GROUP texels of one line. Its x counts along the line, and its y counts lines.
[numthreads(GROUP, 1, 1)]
void Blur(int2 id : SV_DispatchThreadID, int lane : SV_GroupIndex, uniform int2 along)
{
    int2 position = id.x * along + id.y * along.yx;
    gLine[lane] = Clamped(position - kRadius * along);
    if (lane < 2 * kRadius) gLine[GROUP + lane] = Clamped(position + (GROUP - kRadius) * along);
    GroupMemoryBarrierWithGroupSync();

    float sum = 0;
    for (int tap = 0; tap <= 2 * kRadius; ++tap) sum += gWeights[tap] * gLine[lane + tap];
    gOutput[position] = sum;
}

technique11 Across { pass { SetComputeShader(CompileShader(cs_5_0, Blur(int2(1, 0)))); } }
technique11 Down { pass { SetComputeShader(CompileShader(cs_5_0, Blur(int2(0, 1)))); } }
