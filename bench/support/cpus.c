#define _GNU_SOURCE
#include "cpus.h"

#include <dirent.h>
#include <errno.h>
#include <sched.h>
#include <stdlib.h>

#include "output.h"

bool take_own_cpu(void)
{
    cpu_set_t own, others;
    CHECK(sched_getaffinity(0, sizeof others, &others) == 0);
    if (CPU_COUNT(&others) < 2)
        return false;
    int first = 0;
    while (!CPU_ISSET(first, &others))
        first++;
    CPU_CLR(first, &others);
    CPU_ZERO(&own);
    CPU_SET(first, &own);

    DIR *threads = opendir("/proc/self/task");
    CHECK(threads);
    for (struct dirent *entry; (entry = readdir(threads));) {
        pid_t thread = atoi(entry->d_name);
        if (thread > 0)
            CHECK(sched_setaffinity(thread, sizeof others, &others) == 0 || errno == ESRCH);
    }
    closedir(threads);
    CHECK(sched_setaffinity(0, sizeof own, &own) == 0);
    return true;
}
