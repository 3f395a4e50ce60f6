#version 450
#extension GL_KHR_shader_subgroup_basic : require
#extension GL_NV_shader_subgroup_partitioned : require
layout(local_size_x = 4) in;
layout(binding = 0) readonly buffer Keys { float keys[]; };
layout(binding = 1) buffer Out { uvec4 results[]; };

void main() {
  uint lane = gl_SubgroupInvocationID;
  uvec4 same = subgroupPartitionNV(keys[lane]);
  results[lane] = uvec4(same.x, subgroupPartitionedAddNV(lane + 1, same), subgroupPartitionedInclusiveMulNV(lane + 2, same),
                        subgroupPartitionedExclusiveAddNV(lane + 1, same));
}
