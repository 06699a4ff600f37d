// Flush+Reload in code that no file holds: the loop is copied to memory of its own, as a JIT or an
// unpacker would.
#include <sys/mman.h>

#include "../specimen.h"

char watched[PAGE] PAGE_ALIGNED;

extern const char code_start[], code_end[];
__asm__(".pushsection .rodata\n"
        "code_start: mfence; rdtsc; lfence; mov %eax, %r8d\n"
        "    mov (%rdi), %cl\n"
        "    mfence; rdtsc; sub %r8d, %eax\n"
        "    clflush (%rdi)\n"
        "    dec %rsi; jnz code_start\n"
        "    ret\n"
        "code_end: .popsection");

int main(int argc, char **argv) {
    void *code = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memcpy(code, code_start, code_end - code_start);
    if (mprotect(code, PAGE, PROT_READ | PROT_EXEC))
        return 1;
    ((void (*)(const char *, long))code)(watched + 7 * LINE, rounds(argc, argv, 1000));
}
