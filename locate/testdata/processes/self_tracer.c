// Gives up if it is being traced, as programs that resist debuggers do.
#include <stddef.h>
#include <sys/ptrace.h>

int main(void) { return ptrace(PTRACE_TRACEME, 0, NULL, NULL) != 0; }
