/* Succeeds if the process may lock its memory. */
#include <sys/mman.h>

int main(void) { return mlockall(MCL_CURRENT) != 0; }
