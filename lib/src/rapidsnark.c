// The functions of prover.h and verifier.h.
#include "exports.h"  // Go writes it.
// cgo's prologue in that header would select the older type.
#define RAPIDSNARK_SIZE_TYPE unsigned long long
#include "../include/prover.h"
#include "../include/verifier.h"
#include "runtime.h"

// What rapidsnark answers, which suffices on BN254.
enum { kProofSize = 810 };

void groth16_proof_size(rapidsnark_size* proof_size) {
  if (proof_size) *proof_size = kProofSize;
}

int groth16_public_size_for_zkey_buf(const void* zkey, rapidsnark_size zkey_size, rapidsnark_size* public_size,
                                     char* error, rapidsnark_size error_size) {
  struct key_source key = {.buffer = zkey, .size = zkey_size};
  return enter_go(error, error_size) ? goPublicSize(&key, public_size, error, error_size) : PROVER_ERROR;
}

int groth16_public_size_for_zkey_file(const char* zkey_path, rapidsnark_size* public_size, char* error,
                                      rapidsnark_size error_size) {
  struct key_source key = {.path = zkey_path};
  return enter_go(error, error_size) ? goPublicSize(&key, public_size, error, error_size) : PROVER_ERROR;
}

int groth16_prover_create(void** prover, const void* zkey, rapidsnark_size zkey_size, char* error,
                          rapidsnark_size error_size) {
  struct key_source key = {.buffer = zkey, .size = zkey_size};
  return enter_go(error, error_size) ? goCreate((uintptr_t*)prover, &key, error, error_size) : PROVER_ERROR;
}

int groth16_prover_create_zkey_file(void** prover, const char* zkey_path, char* error, rapidsnark_size error_size) {
  struct key_source key = {.path = zkey_path};
  return enter_go(error, error_size) ? goCreate((uintptr_t*)prover, &key, error, error_size) : PROVER_ERROR;
}

int groth16_prover_prove(void* prover, const void* wtns, rapidsnark_size wtns_size, char* proof,
                         rapidsnark_size* proof_size, char* public_inputs, rapidsnark_size* public_size, char* error,
                         rapidsnark_size error_size) {
  struct proof_request request = {wtns, wtns_size, proof, proof_size, public_inputs, public_size};
  return enter_go(error, error_size) ? goProveWith((uintptr_t)prover, &request, error, error_size) : PROVER_ERROR;
}

void groth16_prover_destroy(void* prover) { gnitro_close(prover, NULL, 0); }

int groth16_prover(const void* zkey, rapidsnark_size zkey_size, const void* wtns, rapidsnark_size wtns_size,
                   char* proof, rapidsnark_size* proof_size, char* public_inputs, rapidsnark_size* public_size,
                   char* error, rapidsnark_size error_size) {
  struct key_source key = {.buffer = zkey, .size = zkey_size};
  struct proof_request request = {wtns, wtns_size, proof, proof_size, public_inputs, public_size};
  return enter_go(error, error_size) ? goProveOnce(&key, &request, error, error_size) : PROVER_ERROR;
}

int groth16_prover_zkey_file(const char* zkey_path, const void* wtns, rapidsnark_size wtns_size, char* proof,
                             rapidsnark_size* proof_size, char* public_inputs, rapidsnark_size* public_size,
                             char* error, rapidsnark_size error_size) {
  struct key_source key = {.path = zkey_path};
  struct proof_request request = {wtns, wtns_size, proof, proof_size, public_inputs, public_size};
  return enter_go(error, error_size) ? goProveOnce(&key, &request, error, error_size) : PROVER_ERROR;
}

int groth16_verify(const char* proof, const char* public_inputs, const char* verifying_key, char* error,
                   unsigned long error_size) {
  if (!enter_go(error, error_size)) return VERIFIER_ERROR;
  return goVerify((char*)proof, (char*)public_inputs, (char*)verifying_key, error, error_size);
}
