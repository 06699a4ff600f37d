// Many small specimens in one program, which runs the function that its first argument names. With a
// second argument it keeps calling that, as sampling needs, until it has had ten seconds of CPU time.
#pragma once

#include <dlfcn.h>
#include <sys/time.h>

// RUN_CASE is the body of main. Nothing in the code leads from there to a case.
#define RUN_CASE(argc, argv, ...)                                                  \
    do {                                                                           \
        void (*run)(void *, long, long) = dlsym(NULL, argv[1]);                    \
        if (argc < 3) {                                                            \
            run(__VA_ARGS__);                                                      \
            return 0;                                                              \
        }                                                                          \
        setitimer(ITIMER_PROF, &(struct itimerval){.it_value = {10, 0}}, NULL);    \
        for (;;)                                                                   \
            run(__VA_ARGS__);                                                      \
    } while (0)
