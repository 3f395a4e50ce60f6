float Bias <string UIName = "Bias"; float UIMax = 2;> = 0.5;
RWStructuredBuffer<float> Values;
BlendState Opaque { BlendEnable[0] = FALSE; };

float4 VS(float3 position : POSITION, uniform bool flip) : SV_Position { return float4(position, flip ? -1 : 1); }

[numthreads(2, 1, 1)]
void Scale(uniform float factor, int i : sv_groupindex, uniform bool biased)
{
    Values[i] = Values[i] * factor + (biased ? Bias : 0);
}

ComputeShader Negate = CompileShader(cs_5_0, Scale(-1, false));

technique11 Draw { pass { SetVertexShader(CompileShader(vs_5_0, VS(true))); SetBlendState(Opaque, float4(0, 0, 0, 0), 0xFF); } }
technique11 Twice <string Author = "nobody";>
{
    pass First { SetPixelShader(NULL); SetComputeShader(CompileShader(cs_5_0, Scale(10, true))); }
    pass Second { SetComputeShader(Negate); }
}
