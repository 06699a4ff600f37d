// Takes the GS segment for itself, as Wine does. It must still run, though untraced from there on.
#include <asm/prctl.h>
#include <sys/syscall.h>

#include "check.h"

int main(void) {
    static long value = 42;
    CHECK(syscall(SYS_arch_prctl, ARCH_SET_GS, &value) == 0);
    long found;
    __asm__ volatile("mov %%gs:0, %0" : "=r"(found));
    CHECK(found == 42 && malloc(1 << 24) != NULL);
}
