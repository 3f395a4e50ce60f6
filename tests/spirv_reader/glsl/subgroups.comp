#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_vote : require
layout(local_size_x = 4) in;
layout(binding = 0) buffer Out { uvec4 results[][2]; };

void main() {
  uint lane = gl_SubgroupInvocationID;
  uvec4 odd = subgroupBallot(lane % 2 == 1);
  results[lane][0] = uvec4(subgroupInclusiveAdd(lane + 1), subgroupClusteredMax(lane, 2), subgroupShuffleXor(lane, 3), subgroupBallotExclusiveBitCount(odd));
  uint votes = uint(subgroupElect()) + 2 * uint(subgroupAll(lane < 3)) + 4 * uint(subgroupAny(lane == 3)) + 8 * uint(subgroupAllEqual(lane / 4));
  votes += 16 * uint(isinf(subgroupExclusiveMin(float(lane))));
  results[lane][1] = uvec4(votes, subgroupBallotFindMSB(odd), gl_SubgroupLeMask.x, subgroupExclusiveMin(10 - lane));
}
