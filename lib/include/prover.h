/* The proving functions of rapidsnark v0.0.8, as gnitro provides them. A key is a .zkey or a prepared file.
 *
 * Every function may be called from any thread. Those with `error` write a zero-terminated message there when they
 * fail, cut to `error_size` bytes. `error` may be NULL.
 *
 * *proof_size and *public_size go in as the capacities of the two buffers. After success each buffer holds
 * zero-terminated JSON, and each size is its length without the zero. If either buffer is too short, neither is
 * written, and each size is the length with the zero. The next proof has other digits and may be longer, so take the
 * capacities from the size functions.
 */
#ifndef GNITRO_PROVER_H
#define GNITRO_PROVER_H

/* rapidsnark's sizes were unsigned long before v0.0.7, and are unsigned long long since. Both have 64 bits, so one
 * library serves both, but a compiler tells their pointers apart. go-rapidsnark needs the older type, so that is the
 * default under cgo. Define RAPIDSNARK_SIZE_TYPE to choose. */
#if defined(RAPIDSNARK_SIZE_TYPE)
#elif defined(GO_CGO_GOSTRING_TYPEDEF)
#define RAPIDSNARK_SIZE_TYPE unsigned long
#else
#define RAPIDSNARK_SIZE_TYPE unsigned long long
#endif
/* A macro, since cgo would take a typedef for a type of its own. */
#define rapidsnark_size RAPIDSNARK_SIZE_TYPE

#ifdef __cplusplus
extern "C" {
#endif

#define PROVER_OK 0
#define PROVER_ERROR 1
#define PROVER_ERROR_SHORT_BUFFER 2
/* The witness has another number of wires than the key. */
#define PROVER_INVALID_WITNESS_LENGTH 3

/* A capacity that suffices for any proof on BN254. */
void groth16_proof_size(rapidsnark_size* proof_size);

/* A capacity that suffices for the public inputs of a key. Neither function loads the key. */
int groth16_public_size_for_zkey_buf(const void* zkey, rapidsnark_size zkey_size, rapidsnark_size* public_size,
                                     char* error, rapidsnark_size error_size);
int groth16_public_size_for_zkey_file(const char* zkey_path, rapidsnark_size* public_size, char* error,
                                      rapidsnark_size error_size);

/* Load a copy of a key, so that the buffer or the file is not needed afterwards. */
int groth16_prover_create(void** prover, const void* zkey, rapidsnark_size zkey_size, char* error,
                          rapidsnark_size error_size);
int groth16_prover_create_zkey_file(void** prover, const char* zkey_path, char* error, rapidsnark_size error_size);

/* Proves from the content of a .wtns file. A witness that does not satisfy the circuit gives PROVER_ERROR. */
int groth16_prover_prove(void* prover, const void* wtns, rapidsnark_size wtns_size, char* proof,
                         rapidsnark_size* proof_size, char* public_inputs, rapidsnark_size* public_size, char* error,
                         rapidsnark_size error_size);

/* Waits for the prover's proofs under way, and frees it. It accepts NULL. */
void groth16_prover_destroy(void* prover);

/* The one-shot functions. They keep copies of recent keys loaded: see gnitro_set_cache_limit in gnitro.h. */
int groth16_prover(const void* zkey, rapidsnark_size zkey_size, const void* wtns, rapidsnark_size wtns_size,
                   char* proof, rapidsnark_size* proof_size, char* public_inputs, rapidsnark_size* public_size,
                   char* error, rapidsnark_size error_size);
int groth16_prover_zkey_file(const char* zkey_path, const void* wtns, rapidsnark_size wtns_size, char* proof,
                             rapidsnark_size* proof_size, char* public_inputs, rapidsnark_size* public_size,
                             char* error, rapidsnark_size error_size);

#ifdef __cplusplus
}
#endif

#endif
