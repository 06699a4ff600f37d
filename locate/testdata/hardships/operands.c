// Each function touches a known number of fresh lines, through an operand that is hard to follow.
#include "check.h"

static char fresh[16][64 * PAGE] PAGE_ALIGNED;
static __thread char thread_local[100 * LINE] __attribute__((aligned(LINE)));

#define BARE __attribute__((naked, noinline))

BARE void copies_100_lines(char *to, char *from) { __asm__("mov $3200, %ecx; rep movsb; ret"); }
BARE void fills_10_lines_downward(char *last) { __asm__("mov $80, %ecx; std; rep stosq; cld; ret"); }
BARE void scans_1_line(char *zeros) { __asm__("xor %eax, %eax; mov $9999, %ecx; repne scasb; ret"); }
BARE void copies_0_lines(char *to, char *from) { __asm__("xor %ecx, %ecx; rep movsb; ret"); }
BARE void straddles_1_line(char *p) { __asm__("mov 60(%rdi), %rax; mov 64(%rdi), %rax; mov (%rdi), %rax; ret"); }
BARE void counts_5_lines(char *p) { __asm__("mov $5, %ecx; 1: mov (%rdi), %al; add $64, %rdi; loop 1b; jrcxz 2f; ud2; 2: ret"); }

// The same line, through FS and then directly.
BARE void reaches_1_line_twice(char *p) { __asm__("mov %rdi, %rax; sub %fs:0, %rax; mov %fs:(%rax), %cl; mov (%rdi), %cl; ret"); }

static const int indices[16] __attribute__((aligned(LINE))) = {0, 16, 32, 48, 64, 80, 96, 112, 128, 144, 160, 176, 192, 208, 224, 240};

// Half of the lanes are masked off. The caller has read the indices.
BARE void gathers_4_lines(char *p, const int *at) {
    __asm__("vmovdqu (%rsi), %ymm9; vpcmpeqd %xmm2, %xmm2, %xmm2; vpgatherdd %ymm2, 64(%rdi,%ymm9,4), %ymm0; vzeroupper; ret");
}
BARE void gathers_12_lines(char *p, const int *at) {
    __asm__("vmovdqu32 (%rsi), %zmm17; mov $0xfff, %eax; kmovw %eax, %k3; vpgatherdd (%rdi,%zmm17,4), %zmm0{%k3}; vzeroupper; ret");
}
BARE void scales_2_lines(char *p) { __asm__("vmovdqu32 64(%rdi), %zmm0; vmovdqu32 128(%rdi), %zmm0; mov 64(%rdi), %al; vzeroupper; ret"); }

int main(void) {
    copies_0_lines(fresh[0], fresh[1]);
    copies_100_lines(fresh[2], fresh[3]);
    fills_10_lines_downward(fresh[4] + 10 * LINE - 8);
    scans_1_line(fresh[5]);
    straddles_1_line(fresh[6]);
    counts_5_lines(fresh[7]);
    touch(__builtin_thread_pointer());
    flush(thread_local + 50 * LINE);
    reaches_1_line_twice(thread_local + 50 * LINE);
    touch(indices);
    if (__builtin_cpu_supports("avx2"))
        gathers_4_lines(fresh[8], indices);
    if (__builtin_cpu_supports("avx512f")) {
        gathers_12_lines(fresh[9], indices);
        scales_2_lines(fresh[10]);
    }
}
