/* Is loaded into each C and C++ bot, whose stack may fill most of its memory. */
#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#define MIB ((uintptr_t)1 << 20)

static uintptr_t stack_end;
static char spare_stack[65536];

/* Says so if the fault lies just past the stack. On return it comes again, and ends the bot. */
static void name_an_overflow(int number, siginfo_t *fault, void *context) {
    static const char words[] = "\nbotbout: stack overflow\n";
    uintptr_t address = (uintptr_t)fault->si_addr;
    if (address < stack_end + MIB && address > stack_end - 2048 * MIB)
        (void)!write(STDERR_FILENO, words, sizeof words - 1);
    if (fault->si_code <= 0) raise(number); /* it was sent, so nothing would repeat it */
}

__attribute__((constructor)) static void guard_the_stack(void) {
    struct rlimit limit;
    stack_t spare = {.ss_sp = spare_stack, .ss_size = sizeof spare_stack};
    struct sigaction action = {.sa_sigaction = name_an_overflow,
                               .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESETHAND};
    getrlimit(RLIMIT_STACK, &limit);
    stack_end = (uintptr_t)&limit - limit.rlim_cur;
    sigaltstack(&spare, NULL);
    sigaction(SIGSEGV, &action, NULL);
#ifdef FLUSHES_EACH_LINE
    setvbuf(stdout, NULL, _IOLBF, 0); /* as on CodinGame, whose bots need no fflush */
#endif
#ifdef __GLIBC__
    /* Or each thread would reserve as much as the first, and soon pass the data limit. */
    pthread_attr_t threads;
    pthread_attr_init(&threads);
    pthread_attr_setstacksize(&threads, 128 * MIB);
    pthread_setattr_default_np(&threads);
#endif
}
