// The groups of arguments that the C functions pass to lib/exports.
#ifndef GNITRO_ARGUMENTS_H
#define GNITRO_ARGUMENTS_H

#include "../include/gnitro.h"

_Static_assert(sizeof(size_t) == 8 && sizeof(unsigned long) == 8, "every type of size must have the same 64 bits");

// A path, or else a buffer.
struct key_source {
  const char* path;
  const void* buffer;
  size_t size;
};

// What rapidsnark's three proving functions share.
struct proof_request {
  const void* witness;
  size_t witness_size;
  char* proof;
  unsigned long long* proof_size;
  char* inputs;
  unsigned long long* inputs_size;
};

#endif
