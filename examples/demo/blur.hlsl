// A Gaussian blur in two passes, one along each axis. A group first copies its line of texels, with an apron of
// RADIUS at each end, to groupshared memory, so that it reads each from the texture only once.
#define GROUP 256
#define RADIUS 15

static const float kSigma = RADIUS / 3.0;

Texture2D<float4> gInput;
RWTexture2D<float4> gOutput;
groupshared float4 gLine[GROUP + 2 * RADIUS];

float4 Clamped(int2 position)
{
    int2 size;
    gInput.GetDimensions(size.x, size.y);
    return gInput[clamp(position, 0, size - 1)];
}

void BlurAlong(int2 axis, int lane, int2 position)
{
    gLine[lane] = Clamped(position - RADIUS * axis);
    if (lane < 2 * RADIUS) gLine[GROUP + lane] = Clamped(position + (GROUP - RADIUS) * axis);
    GroupMemoryBarrierWithGroupSync();

    float4 sum = 0;
    float total = 0;
    [unroll] for (int tap = -RADIUS; tap <= RADIUS; ++tap)
    {
        float weight = exp(-tap * tap / (2 * kSigma * kSigma));
        sum += weight * gLine[lane + RADIUS + tap];
        total += weight;
    }
    gOutput[position] = sum / total;
}

[numthreads(GROUP, 1, 1)]
void Horizontal(uint lane : SV_GroupIndex, int2 id : SV_DispatchThreadID) { BlurAlong(int2(1, 0), lane, id); }

[numthreads(1, GROUP, 1)]
void Vertical(uint lane : SV_GroupIndex, int2 id : SV_DispatchThreadID) { BlurAlong(int2(0, 1), lane, id); }
