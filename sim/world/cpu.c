#include "world/cpu.h"

#include <elf.h>
#include <errno.h>
#include <string.h>
#include <ucontext.h>

#ifndef __x86_64__
#error "wakesim runs on x86-64 only. A port replaces this file."
#endif

#define BEGIN(name)                                                                                \
    ".pushsection .text\n.p2align 4\n.globl " name "\n.hidden " name "\n.type " name               \
    ",@function\n" name ":\n.cfi_startproc\n"
#define END(name) ".cfi_endproc\n.size " name ",.-" name "\n.popsection\n"
#define SUSPEND                                                                                    \
    "push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15; mov %rsp,(%rdi)\n"
#define RESUME "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp; ret\n"

/* clang-format off */
__asm__(BEGIN("ws_cpu_switch")
        SUSPEND
        "mov %rsi,%rsp\n"
        RESUME
        END("ws_cpu_switch"));

/* A fiber that runs to its end pairs each call with a return, so none is mispredicted. */
__asm__(BEGIN("ws_cpu_start")
        ".cfi_undefined %rip\n"
        SUSPEND
        "mov %rsi,%rsp; xor %ebp,%ebp; call *%rdx; mov %rax,%rsp\n"
        RESUME
        END("ws_cpu_start"));

__asm__(BEGIN("ws_cpu_visit")
        "push %rbx; mov %rdi,%rbx\n"
        ".cfi_def_cfa %rbx,56\n"
        ".cfi_offset %rbp,-16; .cfi_offset %rbx,-24; .cfi_offset %r12,-32\n"
        ".cfi_offset %r13,-40; .cfi_offset %r14,-48; .cfi_offset %r15,-56\n"
        "mov %rdx,%rdi; call *%rsi; pop %rbx; ret\n"
        END("ws_cpu_visit"));

/* Descriptors take their own address in rax, and keep every other register. */
__asm__(BEGIN("ws_cpu_flatten_descriptor")
        "push %rdi; mov %rdi,%rax; call *(%rax); pop %rdi\n"
        "mov %rax,8(%rdi); lea 1f(%rip),%rax; mov %rax,(%rdi); ret\n"
        "1: mov 8(%rax),%rax; ret\n"
        END("ws_cpu_flatten_descriptor"));
/* clang-format on */

uintptr_t ws_cpu_register(const void *context, size_t index) {
    return (uintptr_t)((const ucontext_t *)context)->uc_mcontext.gregs[index];
}

uintptr_t ws_cpu_pc(const void *context) {
    return ws_cpu_register(context, REG_RIP);
}

uintptr_t ws_cpu_sp(const void *context) {
    return ws_cpu_register(context, REG_RSP);
}

bool ws_cpu_in_system_call(const void *context) {
    const unsigned char *pc = (const unsigned char *)ws_cpu_pc(context);
    /* The kernel has either failed the call, or stepped back to make it again. */
    if (ws_cpu_register(context, REG_RAX) == (uintptr_t)-EINTR) pc -= 2;
    return pc[0] == 0x0f && pc[1] == 0x05;
}

void ws_cpu_undo_call(void *context) {
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    registers[REG_RIP] = *(const greg_t *)ws_cpu_sp(context) - 1;
    registers[REG_RSP] += 8;
}

ws_relocation_kind ws_cpu_relocation_kind(uint32_t type) {
    switch (type) {
    case R_X86_64_64:
    case R_X86_64_GLOB_DAT:
    case R_X86_64_JUMP_SLOT: return WS_RELOCATION_ADDRESS;
    case R_X86_64_TPOFF64: return WS_RELOCATION_LOCAL_OFFSET;
    case R_X86_64_TLSDESC: return WS_RELOCATION_LOCAL_DESCRIPTOR;
    default: return WS_RELOCATION_OTHER;
    }
}

uintptr_t ws_cpu_thread_pointer(void) {
    uintptr_t pointer = 0;
    __asm__("mov %%fs:0,%0" : "=r"(pointer));
    return pointer;
}

bool ws_cpu_has_atomics(const unsigned char *code, size_t size) {
    enum { LOCK = 0xf0, REX = 0x40, ESCAPE = 0x0f, CMPXCHG = 0xb0, XADD = 0xc0 };
    for (size_t i = 0; i + 4 < size; i++) {
        if (code[i] != LOCK) continue;
        const unsigned char *next = code + i + 1 + ((code[i + 1] & 0xf0) == REX);
        if (next[0] == ESCAPE && ((next[1] & 0xfe) == CMPXCHG || (next[1] & 0xfe) == XADD))
            return true;
    }
    return false;
}

void ws_cpu_remove_pauses(unsigned char *code, size_t size) {
    static const unsigned char pause_then_load[] = {0xf3, 0x90, 0x8b};
    enum { WIDE_NOP_PREFIX = 0x66 };
    for (size_t i = 0; i + sizeof pause_then_load <= size; i++)
        if (!memcmp(code + i, pause_then_load, sizeof pause_then_load)) code[i] = WIDE_NOP_PREFIX;
}
