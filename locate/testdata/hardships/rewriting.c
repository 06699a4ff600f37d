// Changes its code in each way that a JIT or a loader does, and checks that the new code runs.
#include <dlfcn.h>

#include "check.h"

typedef int function(void);

// emit writes a function that counts to value in a loop.
static void emit(char *code, int value) {
    char bytes[] = {0x31, 0xc0, 0xff, 0xc0, 0x3d, 0, 0, 0, 0, 0x75, 0xf7, 0xc3};
    memcpy(bytes + 5, &value, 4);
    memcpy(code, bytes, sizeof bytes);
}

static char *map(void *at, int protection) {
    char *code = mmap(at, PAGE, protection, MAP_PRIVATE | MAP_ANONYMOUS | (at ? MAP_FIXED : 0), -1, 0);
    CHECK(code != MAP_FAILED);
    return code;
}

int main(int argc, char **argv) {
    enum { RW = PROT_READ | PROT_WRITE, RX = PROT_READ | PROT_EXEC };
    char *open = map(NULL, RW | RX), *flipped = map(NULL, RW), *remapped = map(NULL, RW);
    int file = memfd_create("code", 0);
    CHECK(ftruncate(file, PAGE) == 0);
    char *written = mmap(NULL, PAGE, RW, MAP_SHARED, file, 0), *run = mmap(NULL, PAGE, RX, MAP_SHARED, file, 0);

    for (int value = 1; value <= rounds(argc, argv, 100); value++) {
        emit(open, value);
        CHECK(((function *)open)() == value);

        emit(written, value);
        CHECK(((function *)run)() == value);

        CHECK(mprotect(flipped, PAGE, RW) == 0);
        emit(flipped, value);
        CHECK(mprotect(flipped, PAGE, RX) == 0 && ((function *)flipped)() == value);

        emit(map(remapped, RW), value);
        CHECK(mprotect(remapped, PAGE, RX) == 0 && ((function *)remapped)() == value);
    }

    // incb the operand of the very next instruction; mov $1, %eax; ret
    memcpy(open, "\xfe\x05\x01\x00\x00\x00\xb8\x01\x00\x00\x00\xc3", 12);
    CHECK(((function *)open)() == 2 && ((function *)open)() == 3);

    // Java's virtual machine turns the alignment check on to identify the processor.
    // pushf; xor $0x40000, (%rsp); popf; jmp .+2; the same again; ret
    memcpy(open + 1, "\x9c\x81\x34\x24\x00\x00\x04\x00\x9d\xeb\x00\x9c\x81\x34\x24\x00\x00\x04\x00\x9d\xc3", 21);
    ((function *)(open + 1))();

    for (int round = 0; round < 3; round++) {
        void *library = dlopen(round % 2 ? "libresolv.so.2" : "libm.so.6", RTLD_NOW);
        CHECK(library != NULL);
        CHECK(round % 2 || ((double (*)(double))dlsym(library, "cbrt"))(8) == 2);
        CHECK(dlclose(library) == 0);
    }
}
