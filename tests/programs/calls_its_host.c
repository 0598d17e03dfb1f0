/* A plugin that calls its host while the loader holds its lock. */
void in_the_constructor(void);

__attribute__((constructor)) static void construct(void) { in_the_constructor(); }
