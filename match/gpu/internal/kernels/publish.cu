// The publish kernel ends every job. As one block, it writes the status and the records into the
// host's memory in whole lines, and clears the status for the next job. The host thus waits once,
// where a copy would need to learn the count first. Many records it leaves to the copy engine,
// which is faster and takes no multiprocessor.
#include "common.cuh"

// Publish is the place in mapped host memory.
struct Publish {
    Status* status;
    Record* records;
    u32 capacity; // even, and at most the job's
};

extern "C" __global__ void __launch_bounds__(256) publish(Job job, Publish host) {
    Status status = *job.status;
    __syncthreads();
    if (threadIdx.x == 0) {
        *host.status = status;
        *job.status = {};
    }
    if (status.records > host.capacity) return;

    const uint4* pairs = (const uint4*)job.records;
    u32 count = (status.records + 1) / 2;
#pragma unroll 4
    for (u32 i = threadIdx.x; i < count; i += blockDim.x) {
        ((uint4*)host.records)[i] = __ldg(pairs + i);
    }
}
