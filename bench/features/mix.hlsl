// Reads two elements of a resource of any kind, and writes their mean. AT is the swizzle of its coordinates.
#ifndef TEXEL
#define TEXEL float4
#endif
#ifndef KIND
#define KIND Texture2D
#define RW_KIND RWTexture2D
#define AT xy
#endif

KIND<TEXEL> gFirst;
KIND<TEXEL> gSecond;
RW_KIND<TEXEL> gOutput;

[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    gOutput[id.AT] = (gFirst[id.AT] + gSecond[id.AT]) / 2;
}
