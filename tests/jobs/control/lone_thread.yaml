# An arm that only one thread takes uses that thread's own values, and leaves those of the others alone.
source: |
  RWStructuredBuffer<uint> results;
  uint turns;
  [numthreads(64, 1, 1)]
  void main(uint thread : SV_GroupIndex) {
    uint own[4];
    for (uint k = 0; k < 4; ++k) own[k] = (thread * 7 + k * 5) % 23 + 1;
    uint result = thread;
    for (uint turn = 0; turn < turns; ++turn) {
      if (thread == 5 + turn * 19) {
        for (uint n = own[(thread + turn) & 3]; n != 1; n = n % 2 ? 3 * n + 1 : n / 2) result += 100;
        own[turn] = result;
        if (result > 1200) break;
      }
      result += 1000;
    }
    results[thread] = result + own[1];
  }
resources:
  results: {count: 64}
set: {turns: 3}
steps:
  - {dispatch: main, groups: 1}
expect:
  results:
    data: [3006, 3014, 3022, 3007, 3015, 2023, 3008, 3016, 3024, 3032, 3017, 3025, 3033, 3018, 3026, 3034,
           3019, 3027, 3035, 3020, 3028, 3036, 3044, 3029, 3848, 3045, 3030, 3038, 3046, 3031, 3039, 3047,
           3055, 3040, 3048, 3056, 3041, 3049, 3057, 3042, 3050, 3058, 3043, 2351, 3059, 3067, 3052, 3060,
           3068, 3053, 3061, 3069, 3054, 3062, 3070, 3078, 3063, 3071, 3079, 3064, 3072, 3080, 3065, 3073]
