// Ray-traces a ring of glossy balls around a mirror ball, on a tiled floor at dusk.
cbuffer Frame { float gTime; };
RWTexture2D<float4> gScene;

static const int kRingBalls = 7;
static const float kFar = 1e9;
static const float3 kSun = normalize(float3(-0.8, 0.42, -0.3));
static const float3 kSunlight = float3(2.4, 1.8, 1.2);

// The centre and the radius. Ball 0 is the mirror.
float4 Ball(int index)
{
    if (index == 0) return float4(0, 1.15, 0, 1.15);
    float angle = 6.2831853 * index / kRingBalls + 0.25 * gTime;
    float hop = 0.7 * abs(sin(1.6 * gTime + 2.1 * index));
    return float4(2.7 * cos(angle), 0.5 + hop, 2.7 * sin(angle), 0.5);
}

float3 Sky(float3 direction)
{
    float height = saturate(direction.y);
    float toSun = saturate(dot(direction, kSun));
    float3 low = lerp(float3(0.75, 0.3, 0.38), float3(1.5, 0.65, 0.25), saturate(0.4 - direction.x));
    float3 sky = lerp(float3(0.03, 0.1, 0.36), low, exp(-9 * height));
    return sky + kSunlight * (0.25 * pow(toSun, 48) + 6 * smoothstep(0.9992, 0.9995, toSun));
}

// The distance to the nearest surface. `hit` is a ball, or -1 for the floor.
float Trace(float3 origin, float3 direction, out int hit, out float3 normal)
{
    float nearest = direction.y < 0 ? -origin.y / direction.y : kFar;
    hit = -1;
    normal = float3(0, 1, 0);
    [unroll] for (int i = 0; i <= kRingBalls; ++i)
    {
        float4 ball = Ball(i);
        float3 toCentre = ball.xyz - origin;
        float along = dot(toCentre, direction);
        float inside = ball.w * ball.w - dot(toCentre, toCentre) + along * along;
        float t = along - sqrt(max(inside, 0));
        if (inside > 0 && t > 0.001 && t < nearest)
        {
            nearest = t;
            hit = i;
            normal = (direction * t - toCentre) / ball.w;
        }
    }
    return nearest;
}

// How much of the sun (x) and of the sky (y) the balls leave a point.
float2 Openness(float3 position, float3 normal)
{
    float2 open = 1;
    [unroll] for (int i = 0; i <= kRingBalls; ++i)
    {
        float4 ball = Ball(i);
        float3 toCentre = ball.xyz - position;
        float squared = dot(toCentre, toCentre);
        float along = dot(toCentre, kSun);
        float miss = sqrt(max(squared - along * along, 0)) - ball.w;
        if (along > 0) open.x *= saturate(0.5 + 12 * miss / along);
        open.y *= 1 - saturate(dot(normal, toCentre) * rsqrt(squared)) * ball.w * ball.w / squared;
    }
    return open;
}

float3 Paint(int hit, float3 position)
{
    if (hit >= 0) return pow(0.52 + 0.46 * cos(6.2831853 * (float(hit) / kRingBalls + float3(0, 0.33, 0.67))), 2);
    float2 wave = sin(3.14159265 * position.xz);
    float sharpness = 400 / (1 + dot(position, position));
    return lerp(float3(0.04, 0.045, 0.06), float3(0.7, 0.66, 0.62), saturate(0.5 + sharpness * wave.x * wave.y));
}

float3 Light(float3 origin, float3 direction)
{
    float3 light = 0;
    float3 carried = 1;
    for (int bounce = 0; bounce < 4; ++bounce)
    {
        int hit;
        float3 normal;
        float t = Trace(origin, direction, hit, normal);
        float haze = 1 - exp(-0.0004 * t * t);
        light += carried * haze * Sky(direction);
        if (t == kFar) break;

        origin += direction * t;
        float2 open = Openness(origin, normal);
        float3 lit = kSunlight * saturate(dot(normal, kSun)) * open.x + float3(0.14, 0.16, 0.28) * open.y;
        float grazing = pow(1 - saturate(-dot(direction, normal)), 5);
        float3 mirrored = lerp(hit == 0 ? float3(0.95, 0.85, 0.7) : 0.05, 1, grazing);
        carried *= 1 - haze;
        if (hit != 0) light += carried * (1 - mirrored) * Paint(hit, origin) * lit;
        carried *= mirrored;
        direction = reflect(direction, normal);
    }
    return light;
}

[numthreads(16, 4, 1)]
void Draw(uint2 id : SV_DispatchThreadID)
{
    float2 size;
    gScene.GetDimensions(size.x, size.y);
    float3 eye = float3(0, 2.1, -7.6);
    float3 forward = normalize(float3(0, 0.85, 0) - eye);
    float3 up = cross(forward, float3(1, 0, 0));

    float3 sum = 0;
    for (int ray = 0; ray < 2; ++ray)
    {
        float2 screen = (id + 0.25 + 0.5 * ray - 0.5 * size) / size.y;
        float3 light = Light(eye, normalize(1.75 * forward + float3(screen.x, 0, 0) - screen.y * up));
        sum += 1 - exp(-1.4 * light);
    }
    gScene[id] = float4(pow(sum / 2, 1 / 2.2), 1);
}
