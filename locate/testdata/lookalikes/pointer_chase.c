// A latency benchmark: follows a random ring of NODES, SPACING apart, timing every HOPS hops.
#include "../specimen.h"

#ifndef NODES
#define NODES 65536
#endif
#ifndef SPACING
#define SPACING LINE
#endif
#ifndef HOPS
#define HOPS 100000
#endif

char ring[NODES * SPACING] PAGE_ALIGNED;

NOINLINE void **walk(void **node, long hops) {
    for (long hop = 0; hop < hops; hop++) // the loop
        node = *node;
    return node;
}

int main(int argc, char **argv) {
    void **node = link_ring(ring, NODES, SPACING);
    for (long round = rounds(argc, argv, 300000 / HOPS); round > 0; round--) {
        uint64_t start = now();
        node = walk(node, HOPS);
        discarded = now() - start;
    }
    return node == NULL;
}
