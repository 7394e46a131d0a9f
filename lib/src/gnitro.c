// The functions of gnitro.h.
#include <stdlib.h>

#include "exports.h"  // Go writes it.
#include "runtime.h"

int gnitro_open(gnitro_prover** prover, const char* key_path, const char* const* options, char* error,
                size_t error_size) {
  if (prover) *prover = NULL;
  if (!enter_go(error, error_size)) return GNITRO_ERROR;
  return goOpen((uintptr_t*)prover, (char*)key_path, (char**)options, error, error_size);
}

int gnitro_prove(gnitro_prover* prover, const void* witness, size_t witness_size, const char* const* options,
                 gnitro_result* result, char* error, size_t error_size) {
  if (result) *result = (gnitro_result){0};
  if (!enter_go(error, error_size)) return GNITRO_ERROR;
  return goProve((uintptr_t)prover, (void*)witness, witness_size, (char**)options, result, error, error_size);
}

void gnitro_free_result(gnitro_result* result) {
  if (!result) return;
  free(result->proof);  // The public inputs lie in the same allocation.
  *result = (gnitro_result){0};
}

int gnitro_describe(gnitro_prover* prover, char* json, size_t* json_size, char* error, size_t error_size) {
  return enter_go(error, error_size) ? goDescribe((uintptr_t)prover, json, json_size, error, error_size) : GNITRO_ERROR;
}

int gnitro_close(gnitro_prover* prover, char* error, size_t error_size) {
  if (!prover) return GNITRO_OK;
  return enter_go(error, error_size) ? goClose((uintptr_t)prover, error, error_size) : GNITRO_ERROR;
}

int gnitro_set_cache_limit(size_t keys, size_t bytes, char* error, size_t error_size) {
  return enter_go(error, error_size) ? goSetCacheLimit(keys, bytes, error, error_size) : GNITRO_ERROR;
}
