#ifndef GNITRO_RUNTIME_H
#define GNITRO_RUNTIME_H

#include <stdbool.h>
#include <stddef.h>

// Comes before every call into Go, and starts Go's runtime the first time. Where Go cannot run, it writes the reason
// to `message`, which may be NULL, and returns false.
bool enter_go(char* message, size_t capacity);

#endif
