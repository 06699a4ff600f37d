// Many small specimens in one program, which runs the function that its first argument names. With a
// second argument it keeps calling that, as sampling needs, until it has had ten seconds of CPU time.
#pragma once

#ifdef _WIN32 // such a build is only ever read
#define RUN_CASE(argc, argv, ...)
#else

#include <dlfcn.h>
#include <sys/time.h>

// RUN_CASE is the body of main. Nothing in the code leads from there to a case.
#define RUN_CASE(argc, argv, ...)                                                  \
    do {                                                                           \
        typedef void function(void *, long, long);                                 \
        function *run = (function *)dlsym(NULL, argv[1]);                          \
        if (argc < 3) {                                                            \
            run(__VA_ARGS__);                                                      \
            return 0;                                                              \
        }                                                                          \
        struct itimerval limit = {{0, 0}, {10, 0}};                                \
        setitimer(ITIMER_PROF, &limit, NULL);                                      \
        for (;;)                                                                   \
            run(__VA_ARGS__);                                                      \
    } while (0)

#endif
