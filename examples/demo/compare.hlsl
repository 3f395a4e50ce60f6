// The sharp picture left of a line, and the blurred one right of it. In a window, the line follows the mouse.
cbuffer Frame { float4 gMouse; };
Texture2D<float4> gSharp;
Texture2D<float4> gBlurred;
RWTexture2D<float4> gPicture;

[numthreads(64, 1, 1)]
void Compare(uint2 id : SV_DispatchThreadID)
{
    float2 size;
    gPicture.GetDimensions(size.x, size.y);
    float past = id.x - (gMouse.x > 0 ? gMouse.x : size.x / 2);
    gPicture[id] = abs(past) < 1 ? 1 : past < 0 ? gSharp[id] : gBlurred[id];
}
