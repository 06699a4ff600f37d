// Runs a spread of integer instructions between two stops, for comparison with their replay.
#include <stdint.h>

#define MIX(type, a, b)                                                                                                \
    do {                                                                                                               \
        type x = (type)(a), y = (type)((b) | 1);                                                                       \
        sum += x < y ? (type)(x - y) : (type)(x + y);                                                                  \
        sum ^= (type)(x / (y == (type)-1 ? 3 : y)) + (type)(x % 7) + (type)(x >> (y & 7)) + (type)((uint64_t)x << 3);  \
        sum += (x > 0) + (x <= y) * 2 - (type)((uint64_t)x * (uint64_t)y) + (type)-(uint64_t)x + (type)~y;             \
        slots[sum % 8] = (type)sum >> 1;                                                                               \
    } while (0)

int64_t slots[8];
volatile uint64_t discarded;

__attribute__((noinline)) uint64_t mix(uint64_t a, uint64_t b) {
    uint64_t sum = a << 9 | a >> 55;
    MIX(uint8_t, a >> 8, b);
    MIX(int8_t, a, b);
    MIX(int16_t, a, slots[b % 8]);
    MIX(uint32_t, a, b);
    MIX(int32_t, sum, b);
    MIX(uint64_t, a, b >> 40);
    MIX(int64_t, a, sum);
    unsigned __int128 wide = (unsigned __int128)a * b + sum;
    return sum + (uint64_t)(wide >> 64) + (uint64_t)(((__int128)(int64_t)a * (int64_t)b) >> 64);
}

int main(void) {
    __asm__ volatile("int3");
    uint64_t state = 88172645463325252u;
    for (int i = 0; i < 12; i++) {
        state = state * 6364136223846793005u + 1442695040888963407u;
        discarded = mix(state, state >> (5 * i));
    }
    __asm__ volatile("int3");
}
