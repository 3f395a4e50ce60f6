// The Gaussian blur of `wavelane blur`. The host picks the entry points, and defines:
//   CHANNELS                 1, 2 or 4
//   RADIUS_X, RADIUS_Y       for the entry points that blur both axes at once, along with the sizes of their tiles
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
// reaches, which stay in registers. Finished rows go through groupshared memory to be blurred across, BATCH at a time.
// There a thread takes SPAN texels that are GAP apart, so that they share most of their taps, while GAP neighbouring
// threads still write whole sectors of memory. The padding of the rows keeps their reads on different banks.
#ifdef THREADS
groupshared Texel gFinished[BATCH][THREADS + GAP];
static Texel sSums[2 * RADIUS_Y + 1];

Texel AddRow(Texel texel)
{
    [unroll] for (int i = 0; i < 2 * RADIUS_Y; ++i) sSums[i] = sSums[i + 1] + gWeights[abs(i - RADIUS_Y)].y * texel;
    sSums[2 * RADIUS_Y] = gWeights[RADIUS_Y].y * texel;
    return sSums[0];
}

void BlurAcross(int2 corner, uint column, uint row)
{
    Texel sums[SPAN];
    [unroll] for (int k = 0; k < SPAN; ++k) sums[k] = 0;
    [unroll] for (int i = 0; i <= (SPAN - 1) * GAP + 2 * RADIUS_X; ++i)
    {
        Texel texel = gFinished[row][column + i];
        [unroll] for (int k = 0; k < SPAN; ++k)
        {
            int distance = abs(i - k * GAP - RADIUS_X);
            if (distance <= RADIUS_X) sums[k] += gWeights[distance].x * texel;
        }
    }
    [unroll] for (int k = 0; k < SPAN; ++k) Write(corner + int2(column + k * GAP, row), sums[k]);
}

[numthreads(THREADS, 1, 1)]
void Columns(int2 group : SV_GroupID, uint thread : SV_GroupIndex)
{
    int2 corner = group * int2(COLUMNS, gRows);
    int x = clamp(corner.x - RADIUS_X + int(thread), 0, gLast.x);
    [unroll] for (int i = -RADIUS_Y; i < RADIUS_Y; ++i) AddRow(Read(int2(x, clamp(corner.y + i, 0, gLast.y))));

    for (int y = corner.y; y < corner.y + gRows && y <= gLast.y; y += BATCH)
    {
        Texel finished[BATCH];
        [unroll] for (int r = 0; r < BATCH; ++r)
            finished[r] = AddRow(Read(int2(x, min(y + r + RADIUS_Y, gLast.y))));
        GroupMemoryBarrierWithGroupSync();
        [unroll] for (int r = 0; r < BATCH; ++r) gFinished[r][thread] = finished[r];
        GroupMemoryBarrierWithGroupSync();

        [unroll] for (uint first = 0; first < BATCH * COLUMNS / SPAN; first += THREADS)
        {
            uint task = first + thread;
            uint column = task / (GAP * BATCH) * (GAP * SPAN) + task % GAP;
            uint bounded = min(column, COLUMNS - 1 - (SPAN - 1) * GAP);  // So that no read needs a check.
            if (column < COLUMNS) BlurAcross(int2(corner.x, y), bounded, task / GAP % BATCH);
        }
    }
}
#endif

// For a CPU. A group is one vector wide and walks down a strip. It blurs each row across, into a window of the latest
// rows, and blurs that down BATCH rows at a time, so that each load serves them all. The window slides through a
// longer array, and moves back when it reaches the end. Unlike a ring, this leaves every tap at a constant offset.
#ifdef VECTORS
#define LANES 16
#define LINE_VECTORS (VECTORS + (2 * RADIUS_X + LANES - 1) / LANES)
#define APRON (2 * RADIUS_Y)
#define LAST_TOP (RADIUS_Y / BATCH * BATCH)

groupshared float gLine[CHANNELS][LINE_VECTORS * LANES];

void ReadLine(int lane, int left, int y)
{
    [loop] for (int v = 0; v < LINE_VECTORS; ++v)
    {
        int x = left + v * LANES;
        Texel texel;
        [branch] if (x >= 0 && x + LANES <= gLast.x + 1) texel = Read(int2(x + lane, y));
        else texel = Read(int2(clamp(x + lane, 0, gLast.x), y));
        [unroll] for (int c = 0; c < CHANNELS; ++c) gLine[c][v * LANES + lane] = texel[c];
    }
}

[numthreads(LANES, 1, 1)]
void Strips(int2 group : SV_GroupID, int lane : SV_GroupIndex)
{
    float rows[VECTORS][CHANNELS][LAST_TOP + APRON + BATCH];
    int2 corner = group * int2(VECTORS * LANES, gRows);
    int next = corner.y - RADIUS_Y;
    uint top = 0;
    for (int y = corner.y; y < corner.y + gRows && y <= gLast.y; y += BATCH)
    {
        top = min(top, LAST_TOP);  // These minimums change nothing, but show the compiler that no index needs a check.
        for (; next < y + BATCH + RADIUS_Y; ++next)
        {
            ReadLine(lane, corner.x - RADIUS_X, clamp(next, 0, gLast.y));
            GroupMemoryBarrierWithGroupSync();
            uint slot = top + min(uint(next - y + RADIUS_Y), APRON + BATCH - 1);
            [loop] for (int v = 0; v < VECTORS; ++v)
            {
                int centre = v * LANES + lane + RADIUS_X;
                Texel sum;
                [unroll] for (int c = 0; c < CHANNELS; ++c) sum[c] = gWeights[0].x * gLine[c][centre];
                [unroll] for (int d = 1; d <= RADIUS_X; ++d)
                    [unroll] for (int c = 0; c < CHANNELS; ++c)
                        sum[c] += gWeights[d].x * (gLine[c][centre - d] + gLine[c][centre + d]);
                [unroll] for (int c = 0; c < CHANNELS; ++c) rows[v][c][slot] = sum[c];
            }
            GroupMemoryBarrierWithGroupSync();
        }

        [loop] for (int v = 0; v < VECTORS; ++v)
        {
            float sums[CHANNELS][BATCH];
            [loop] for (int c = 0; c < CHANNELS; ++c)
            {
                uint centre = top + RADIUS_Y;
                float batch[BATCH];
                [unroll] for (int r = 0; r < BATCH; ++r) batch[r] = gWeights[0].y * rows[v][c][centre + r];
                [unroll] for (int d = 1; d <= RADIUS_Y; ++d)
                    [unroll] for (int r = 0; r < BATCH; ++r)
                        batch[r] += gWeights[d].y * (rows[v][c][centre + r - d] + rows[v][c][centre + r + d]);
                [unroll] for (int r = 0; r < BATCH; ++r) sums[c][r] = batch[r];
                if (top == LAST_TOP)
                    [unroll] for (int i = 0; i < APRON; ++i) rows[v][c][i] = rows[v][c][LAST_TOP + BATCH + i];
            }
            [loop] for (int r = 0; r < BATCH; ++r)
            {
                Texel texel;
                [unroll] for (int c = 0; c < CHANNELS; ++c) texel[c] = sums[c][r];
                Write(int2(corner.x + v * LANES + lane, y + r), texel);
            }
        }
        top = top == LAST_TOP ? 0 : top + BATCH;
    }
}
#endif
