// What MSVC writes and clang does not, spelt out in assembly. It is only ever read.
__declspec(dllimport) void by_name(void), by_ordinal(void), delayed(void);
void through_thunk(void);
void dispatch(int), chained(void);

__declspec(dllexport) int variable = 1;
__declspec(dllexport) int *const reference = &variable;

__declspec(dllexport) void *__delayLoadHelper2(void) { return 0; }

__declspec(dllexport) int main(void) {
    by_name();
    by_ordinal();
    delayed();
    through_thunk();
    return 0;
}

__asm__(
    ".intel_syntax noprefix\n"
    ".section .drectve, \"yn\"\n"
    ".ascii \" /export:dispatch /export:chained /export:leaf /export:large_frame /export:gives_up\"\n"
    ".text\n"

    // A loop that only the table closes. The table follows the code, and counts from the image's base.
    ".globl dispatch\n"
    "dispatch:\n"
    ".seh_proc dispatch\n"
    ".seh_endprologue\n"
    "   lea rdx, [rip + __ImageBase]\n"
    ".Lnext:\n"
    "   .byte 0x8b, 0x84, 0x8a\n" // mov eax, [rdx + 4*rcx + table]
    "   .rva .Ltable\n"
    "   add rax, rdx\n"
    "   jmp rax\n"
    ".Lagain:\n"
    "   dec ecx\n"
    "   jmp .Lnext\n"
    ".Ldone:\n"
    "   ret\n"
    ".p2align 2\n"
    ".Ltable: .rva .Ldone, .Lagain\n"
    ".seh_endproc\n"

    // A loop through three entries of .pdata: two that adjoin, and a cold one further on.
    ".globl chained\n"
    "chained:\n"
    "   push rbx\n"
    ".Lround:\n"
    "   dec ebx\n"
    ".Lsecond:\n"
    "   js .Lcold\n"
    "   pop rbx\n"
    "   ret\n"
    ".Lsecond_end:\n"

    // Neither has an entry, and the second has no name either.
    ".p2align 4, 0xcc\n"
    ".globl leaf\n"
    "leaf:\n"
    "   dec ecx\n"
    "   jnz leaf\n"
    "   ret\n"
    ".p2align 4, 0xcc\n"
    ".Lprobe_stack:\n"
    "   sub rsp, 16\n"
    "   mov [rsp], r10\n"
    "   mov [rsp + 8], r11\n"
    "   add rsp, 16\n"
    "   ret\n"

    ".globl large_frame\n"
    "large_frame:\n"
    "   call .Lprobe_stack\n"
    "   ret\n"

    // This is no loop, since the call does not return.
    ".globl gives_up\n"
    "gives_up:\n"
    ".seh_proc gives_up\n"
    ".seh_endprologue\n"
    "   call leaf\n"
    "   int3\n"
    "   jmp gives_up\n"
    ".seh_endproc\n"

    ".Lcold:\n"
    "   jmp .Lround\n"
    ".Lcold_end:\n"

    ".section .xdata, \"dr\"\n"
    ".p2align 2\n"
    ".Lprimary: .byte 1, 1, 1, 0, 1, 0x30, 0, 0\n"
    ".Lchain: .byte 0x21, 0, 0, 0\n"
    "   .rva chained, .Lsecond, .Lprimary\n"
    ".section .pdata, \"dr\"\n"
    "   .rva chained, .Lsecond, .Lprimary\n"
    "   .rva .Lsecond, .Lsecond_end, .Lchain\n"
    "   .rva .Lcold, .Lcold_end, .Lchain\n"
    ".text\n"
    ".att_syntax\n");
