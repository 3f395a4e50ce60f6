// The Gaussian blur of `wavelane blur`. The host picks the entry points, and defines:
//   CHANNELS                 1, 2 or 4
//   RADIUS_X, RADIUS_Y       for the entry points that blur both axes at once
//   FIRST, LAST              whether this step reads the caller's picture, and whether it writes the caller's result
//   WEIGH_BY_ALPHA, SRGB     what the first step does to each texel, and the last step undoes
#define MAX_RADIUS 64

typedef vector<float, CHANNELS> Texel;

Texture2D<Texel> gInput;
RWTexture2D<Texel> gOutput;

cbuffer Settings
{
    int2 gLast;  // The input's last texel.
    int2 gAxis;
    int gRadius;
    int gScale;
    int gRows;                        // Of a group.
    float2 gWeights[MAX_RADIUS + 1];  // Across and down, by distance from the centre.
};
StructuredBuffer<float> gLongWeights;

static const int kColours = min(CHANNELS, 3);

Texel Read(int2 position)
{
    Texel texel = gInput[position];
    [unroll] for (int c = 0; FIRST && c < kColours; ++c)
    {
        if (SRGB) texel[c] = texel[c] <= 0.04045 ? texel[c] / 12.92 : pow((texel[c] + 0.055) / 1.055, 2.4);
        if (WEIGH_BY_ALPHA) texel[c] *= texel[CHANNELS - 1];
    }
    return texel;
}

Texel ReadClamped(int2 position) { return Read(clamp(position, 0, gLast)); }

void Write(int2 position, Texel texel)
{
    float alpha = texel[CHANNELS - 1];
    float scale = abs(alpha) > 1e-30 ? 1 / alpha : 0;
    [unroll] for (int c = 0; LAST && c < kColours; ++c)
    {
        if (WEIGH_BY_ALPHA) texel[c] *= scale;
        if (SRGB) texel[c] = texel[c] <= 0.0031308 ? texel[c] * 12.92 : 1.055 * pow(texel[c], 1 / 2.4) - 0.055;
    }
    gOutput[position] = texel;
}

// One axis, with any radius. The smallest weights come first, which keeps a long sum accurate.
[numthreads(64, 4, 1)]
void OneAxis(int2 id : SV_DispatchThreadID)
{
    Texel sum = 0;
    for (int distance = gRadius; distance > 0; --distance)
        sum += gLongWeights[distance] * (ReadClamped(id - distance * gAxis) + ReadClamped(id + distance * gAxis));
    Write(id, sum + gLongWeights[0] * ReadClamped(id));
}

[numthreads(64, 4, 1)]
void Reduce(int2 id : SV_DispatchThreadID)
{
    Texel sum = 0;
    for (int y = 0; y < gScale; ++y)
        for (int x = 0; x < gScale; ++x) sum += ReadClamped(id * gScale + int2(x, y));
    Write(id, sum / (gScale * gScale));
}

[numthreads(64, 4, 1)]
void Enlarge(int2 id : SV_DispatchThreadID)
{
    float2 position = (id + 0.5) / gScale - 0.5;
    int2 corner = floor(position);
    float2 weight = position - corner;
    Texel above = lerp(ReadClamped(corner), ReadClamped(corner + int2(1, 0)), weight.x);
    Texel below = lerp(ReadClamped(corner + int2(0, 1)), ReadClamped(corner + 1), weight.x);
    Write(id, lerp(above, below, weight.y));
}

// For a GPU. Each thread walks down a column, reads each texel once, and adds it to the sums of all the rows that it
// reaches, which stay in registers. Finished rows go through groupshared memory to be blurred across. There a thread
// takes SPAN neighbouring texels, which share most of their taps; the layout keeps its reads free of bank conflicts.
#ifdef SPAN
#define COLUMNS ((THREADS - 2 * RADIUS_X) / 8 * 8)
#define PITCH (THREADS / SPAN + 8 / SPAN)

groupshared Texel gFinished[BATCH][SPAN * PITCH];
static Texel sSums[2 * RADIUS_Y + 1];

Texel AddRow(Texel texel)
{
    [unroll] for (int i = 0; i < 2 * RADIUS_Y; ++i) sSums[i] = sSums[i + 1] + gWeights[abs(i - RADIUS_Y)].y * texel;
    sSums[2 * RADIUS_Y] = gWeights[RADIUS_Y].y * texel;
    return sSums[0];
}

void BlurAcross(uint row, uint span, int2 position)
{
    Texel sums[SPAN];
    [unroll] for (int s = 0; s < SPAN; ++s) sums[s] = 0;
    [unroll] for (int i = 0; i < SPAN + 2 * RADIUS_X; ++i)
    {
        Texel texel = gFinished[row][i % SPAN * PITCH + i / SPAN + span];
        [unroll] for (int k = max(i - 2 * RADIUS_X, 0); k <= min(i, SPAN - 1); ++k)
            sums[k] += gWeights[abs(i - k - RADIUS_X)].x * texel;
    }
    [unroll] for (int x = 0; x < SPAN; ++x) Write(position + int2(x, 0), sums[x]);
}

[numthreads(THREADS, 1, 1)]
void Columns(int2 group : SV_GroupID, uint thread : SV_GroupIndex)
{
    int2 corner = group * int2(COLUMNS, gRows);
    int x = clamp(corner.x - RADIUS_X + int(thread), 0, gLast.x);
    [unroll] for (int i = -RADIUS_Y; i < RADIUS_Y; ++i) AddRow(Read(int2(x, clamp(corner.y + i, 0, gLast.y))));

    for (int y = corner.y; y < corner.y + gRows && y <= gLast.y; y += BATCH)
    {
        Texel texels[BATCH];
        [unroll] for (int r = 0; r < BATCH; ++r) texels[r] = Read(int2(x, min(y + r + RADIUS_Y, gLast.y)));
        GroupMemoryBarrierWithGroupSync();
        [unroll] for (int f = 0; f < BATCH; ++f) gFinished[f][thread % SPAN * PITCH + thread / SPAN] = AddRow(texels[f]);
        GroupMemoryBarrierWithGroupSync();

        uint span = thread % (THREADS / SPAN);
        [unroll] for (uint first = 0; first < BATCH; first += SPAN)
        {
            uint row = first + thread / (THREADS / SPAN);
            if (span < COLUMNS / SPAN) BlurAcross(row, span, int2(corner.x + span * SPAN, y + row));
        }
    }
}
#endif

// For a CPU. A group is one vector wide and walks down a strip. It blurs each row across, into a ring of the latest
// rows, and blurs that down, BATCH rows at a time, so that what it loads from the ring serves them all.
#ifdef VECTORS
#define LANES 16
#define STRIP (VECTORS * LANES)
#define LINE_VECTORS (VECTORS + (2 * RADIUS_X + LANES - 1) / LANES)
#define RING (2 * RADIUS_Y + BATCH)

groupshared float gLine[CHANNELS][LINE_VECTORS * LANES];
static float sRing[VECTORS][CHANNELS][RING];

void ReadLine(int lane, int left, int y)
{
    for (int v = 0; v < LINE_VECTORS; ++v)
    {
        int x = left + v * LANES;
        Texel texel;
        [branch] if (x >= 0 && x + LANES <= gLast.x) texel = Read(int2(x + lane, y));
        else texel = Read(int2(clamp(x + lane, 0, gLast.x), y));
        [unroll] for (int c = 0; c < CHANNELS; ++c) gLine[c][v * LANES + lane] = texel[c];
    }
}

void BlurLine(int lane, uint slot)
{
    [loop] for (int v = 0; v < VECTORS; ++v)
    {
        int centre = v * LANES + lane + RADIUS_X;
        [unroll] for (int c = 0; c < CHANNELS; ++c)
        {
            float sum = gWeights[0].x * gLine[c][centre];
            [unroll] for (int d = 1; d <= RADIUS_X; ++d) sum += gWeights[d].x * (gLine[c][centre - d] + gLine[c][centre + d]);
            sRing[v][c][slot] = sum;
        }
    }
}

float FromRing(int v, int c, uint slot) { return sRing[v][c][min(slot, slot - RING)]; }

void BlurRing(int2 position, uint oldest)
{
    [loop] for (int v = 0; v < VECTORS; ++v)
    {
        float sums[CHANNELS][BATCH];
        [loop] for (int c = 0; c < CHANNELS; ++c)
        {
            uint centre = oldest + RADIUS_Y;
            float batch[BATCH];
            [unroll] for (int r = 0; r < BATCH; ++r) batch[r] = gWeights[0].y * FromRing(v, c, centre + r);
            [unroll] for (int d = 1; d <= RADIUS_Y; ++d)
                [unroll] for (int k = 0; k < BATCH; ++k)
                    batch[k] += gWeights[d].y * (FromRing(v, c, centre + k - d) + FromRing(v, c, centre + k + d));
            [unroll] for (int s = 0; s < BATCH; ++s) sums[c][s] = batch[s];
        }
        [unroll] for (int row = 0; row < BATCH; ++row)
        {
            Texel texel;
            [unroll] for (int c = 0; c < CHANNELS; ++c) texel[c] = sums[c][row];
            Write(position + int2(v * LANES, row), texel);
        }
    }
}

[numthreads(LANES, 1, 1)]
void Strips(int2 group : SV_GroupID, int lane : SV_GroupIndex)
{
    int2 corner = group * int2(STRIP, gRows);
    int next = corner.y - RADIUS_Y;
    uint slot = 0;
    for (int y = corner.y; y < corner.y + gRows && y <= gLast.y; y += BATCH)
    {
        for (; next < y + BATCH + RADIUS_Y; ++next)
        {
            ReadLine(lane, corner.x - RADIUS_X, clamp(next, 0, gLast.y));
            GroupMemoryBarrierWithGroupSync();
            BlurLine(lane, slot);
            GroupMemoryBarrierWithGroupSync();
            slot = slot + 1 == RING ? 0 : slot + 1;
        }
        BlurRing(int2(corner.x + lane, y), slot);
    }
}
#endif
