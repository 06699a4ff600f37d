// The publish kernel ends every job. As one block, it writes the status and the records into the
// host's memory in whole lines, and clears the status for the next job. The host thus waits once,
// where a copy would need to learn the count first.
#include "common.cuh"

// Publish is the place in mapped host memory.
struct Publish {
    Status* status;
    Record* records;
};

extern "C" __global__ void __launch_bounds__(1024) publish(Job job, Publish host) {
    Status status = *job.status;
    __syncthreads();
    if (threadIdx.x == 0) {
        *host.status = status;
        *job.status = {};
    }
    if (!host.records || status.records > job.capacity) return;

    const uint4* pairs = (const uint4*)job.records;
    u32 count = (status.records + 1) / 2;
#pragma unroll 4
    for (u32 i = threadIdx.x; i < count; i += blockDim.x) {
        ((uint4*)host.records)[i] = __ldg(pairs + i);
    }
}
