#include "front/hlsl/tree/objects.h"

#include <algorithm>

namespace wavelane::hlsl {
namespace {

using enum ResourceKind;

constexpr ObjectInfo kObjects[] = {
    {"ConstantBuffer", kConstants, ConstantBuffer},
    {"push constant block", kConstants | kPushed, ConstantBuffer},
    {"TextureBuffer", kConstants | kTextureBuffer, ConstantBuffer},
    {"StructuredBuffer", kStructured, StructuredBuffer},
    {"RWStructuredBuffer", kStructured | kWritable, StructuredBuffer},
    {"RasterizerOrderedStructuredBuffer", kStructured | kWritable, StructuredBuffer},
    {"AppendStructuredBuffer", kAppend | kWritable, StructuredBuffer},
    {"ConsumeStructuredBuffer", kConsume | kWritable, StructuredBuffer},
    {"ByteAddressBuffer", kRaw, RawBuffer},
    {"RWByteAddressBuffer", kRaw | kWritable, RawBuffer},
    {"RasterizerOrderedByteAddressBuffer", kRaw | kWritable, RawBuffer},
    {"Buffer", kTyped, TypedBuffer},
    {"RWBuffer", kTyped | kWritable, TypedBuffer},
    {"RasterizerOrderedBuffer", kTyped | kWritable, TypedBuffer},
    {"Texture1D", k1D, Texture1D},
    {"RWTexture1D", k1D | kWritable, Texture1D},
    {"RasterizerOrderedTexture1D", k1D | kWritable, Texture1D},
    {"Texture1DArray", k1D | kLayered, Texture1DArray},
    {"RWTexture1DArray", k1D | kLayered | kWritable, Texture1DArray},
    {"RasterizerOrderedTexture1DArray", k1D | kLayered | kWritable, Texture1DArray},
    {"Texture2D", k2D, Texture2D},
    {"RWTexture2D", k2D | kWritable, Texture2D},
    {"RasterizerOrderedTexture2D", k2D | kWritable, Texture2D},
    {"Texture2DArray", k2D | kLayered, Texture2DArray},
    {"RWTexture2DArray", k2D | kLayered | kWritable, Texture2DArray},
    {"RasterizerOrderedTexture2DArray", k2D | kLayered | kWritable, Texture2DArray},
    {"Texture3D", k3D, Texture3D},
    {"RWTexture3D", k3D | kWritable, Texture3D},
    {"RasterizerOrderedTexture3D", k3D | kWritable, Texture3D},
    {"TextureCube", kCube, TextureCube},
    {"TextureCubeArray", kCube | kLayered, TextureCubeArray},
    // A multisampled texture is bound as an array, with a layer for each sample.
    {"Texture2DMS", kMultisample, Texture2DArray},
    {"RWTexture2DMS", kMultisample | kWritable, Texture2DArray},
    {"Texture2DMSArray", kMultisample | kLayered, Texture2DArray},
    {"RWTexture2DMSArray", kMultisample | kLayered | kWritable, Texture2DArray},
    {"SampledTexture1D", k1D | kCombined, Texture1D},
    {"SampledTexture1DArray", k1D | kLayered | kCombined, Texture1DArray},
    {"SampledTexture2D", k2D | kCombined, Texture2D},
    {"SampledTexture2DArray", k2D | kLayered | kCombined, Texture2DArray},
    {"SampledTexture3D", k3D | kCombined, Texture3D},
    {"SampledTextureCUBE", kCube | kCombined, TextureCube},
    {"SampledTextureCUBEArray", kCube | kLayered | kCombined, TextureCubeArray},
    {"sampler1D", k1D | kCombined, Texture1D},
    {"sampler2D", k2D | kCombined, Texture2D},
    {"sampler3D", k3D | kCombined, Texture3D},
    {"samplerCUBE", kCube | kCombined, TextureCube},
    {"SamplerState", kSampler, ResourceKind::Sampler},
    {"SamplerComparisonState", kSampler | kComparison, ResourceKind::Sampler},
    {"PointStream", kStream},
    {"LineStream", kStream},
    {"TriangleStream", kStream},
    {"descriptor heap", kHeap},
    {"descriptor", kHeapEntry},
    {"RaytracingAccelerationStructure", kOpaque},
    {"RayQuery", kOpaque},
    {"GlobalRootSignature", kOpaque},
    {"LocalRootSignature", kOpaque},
    {"SubobjectToExportsAssociation", kOpaque},
    {"StateObjectConfig", kOpaque},
    {"RaytracingShaderConfig", kOpaque},
    {"RaytracingPipelineConfig", kOpaque},
    {"RaytracingPipelineConfig1", kOpaque},
    {"TriangleHitGroup", kOpaque},
    {"ProceduralPrimitiveHitGroup", kOpaque},
    {"FeedbackTexture2D", kOpaque},
    {"FeedbackTexture2DArray", kOpaque},
    {"SubpassInput", kOpaque},
    {"SubpassInputMS", kOpaque},
    {"texture", kOpaque},
    {"Texture", kOpaque},
    {"string", kOpaque},
    {"BlendState", kOpaque},
    {"DepthStencilState", kOpaque},
    {"RasterizerState", kOpaque},
    {"DepthStencilView", kOpaque},
    {"RenderTargetView", kOpaque},
    {"VertexShader", kOpaque},
    {"HullShader", kOpaque},
    {"DomainShader", kOpaque},
    {"GeometryShader", kOpaque},
    {"PixelShader", kOpaque},
    {"ComputeShader", kOpaque},
};

}  // namespace

std::span<const ObjectInfo> allObjects() { return kObjects; }

const ObjectInfo* findObject(std::string_view name) {
  if (name == "sampler") name = "SamplerState";
  if (name == "texture1D") name = "Texture1D";
  if (name == "texture2D") name = "Texture2D";
  if (name == "texture3D") name = "Texture3D";
  const ObjectInfo* found = std::ranges::find(kObjects, name, &ObjectInfo::name);
  return found != std::end(kObjects) ? found : nullptr;
}

}  // namespace wavelane::hlsl
