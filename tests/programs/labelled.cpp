// Calls the C API from C++, in a program that has no NVTX call.
#include <rangekeeper.h>

int main() { return rangekeeper_set_label("language", "C++"); }
