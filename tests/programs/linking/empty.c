/* The baseline for sizes. */
int main(void) { return 0; }
