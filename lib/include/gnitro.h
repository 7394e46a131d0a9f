/* gnitro's own C interface: any key that the command takes, and a proof in any form that it writes.
 *
 * Every function may be called from any thread, also with one prover from many. Those with `error` write a
 * zero-terminated message there when they fail, cut to `error_size` bytes. `error` may be NULL.
 *
 * `options` is NULL, or an array of "name=value" strings that ends with NULL. The names are the command's flags.
 */
#ifndef GNITRO_H
#define GNITRO_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#define GNITRO_OK 0
#define GNITRO_ERROR 1
#define GNITRO_SHORT_BUFFER 2
/* The witness is malformed or does not satisfy the circuit. The message holds none of its values. */
#define GNITRO_INVALID_WITNESS 3

typedef struct gnitro_prover gnitro_prover;

/* The bytes that the command writes to --out and to --public. A zero follows each, which its size does not count. */
typedef struct {
  char* proof;
  size_t proof_size;
  char* public_inputs;
  size_t public_inputs_size;
} gnitro_result;

/* Loads a .zkey, a prepared file, gnark's proving key or a combined file. The files are not needed afterwards.
 * On failure *prover is NULL.
 *
 *   circuit=PATH         gnark's circuit, unless the key's file holds it, or circom's .r1cs for better errors
 *   generator=PATH       circom's .wasm or a witness graph, with which the witness may be an input.json
 *   vk=PATH              a verifying key to check each proof with, in place of any that the key's file holds
 *   offset=N             where the parts of a combined file start
 *   skip-key-check=true  do not check the key's points: only for a key that you trust
 *   backend=NAME         auto, cpu or cuda; the default is $GNITRO_BACKEND, or auto
 *   device=N             this card and no other
 *   device-memory=SIZE   the most that this key may hold on the card, such as 12GiB
 */
int gnitro_open(gnitro_prover** prover, const char* key_path, const char* const* options, char* error,
                size_t error_size);

/* Proves from gnark's binary or JSON witness, a .wtns file, a JSON array of all wires, or an input.json.
 * On failure *result is empty.
 *
 *   format=FORM          compressed, raw, snarkjs, calldata, json or snarkjs-calldata; the default is compressed for
 *                        gnark's keys, and snarkjs for circom's
 *   hash-to-field=HASH   gnark, keccak256, sha256 or recursion-CURVE, for a circuit with commitments
 */
int gnitro_prove(gnitro_prover* prover, const void* witness, size_t witness_size, const char* const* options,
                 gnitro_result* result, char* error, size_t error_size);

/* Frees a result, and leaves it empty. It accepts NULL and an empty result. */
void gnitro_free_result(gnitro_result* result);

/* Writes a zero-terminated JSON object with backend, device, curve, wires, public_inputs, commitments, and verifies,
 * which says whether proofs are checked. *json_size goes in as the capacity, and comes out as the length, or with
 * GNITRO_SHORT_BUFFER as the capacity that is needed. */
int gnitro_describe(gnitro_prover* prover, char* json, size_t* json_size, char* error, size_t error_size);

/* Waits for the prover's proofs under way, and frees it. It accepts NULL. */
int gnitro_close(gnitro_prover* prover, char* error, size_t error_size);

/* Bounds the keys that prover.h's one-shot functions keep loaded, by their number and by their files' total size.
 * The key that was used last stays whatever its size. With no keys, all are unloaded and none is kept. */
int gnitro_set_cache_limit(size_t keys, size_t bytes, char* error, size_t error_size);

#ifdef __cplusplus
}
#endif

#endif
