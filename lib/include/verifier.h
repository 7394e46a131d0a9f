/* The verifying function of rapidsnark v0.0.8, as gnitro provides it. It may be called from any thread. */
#ifndef GNITRO_VERIFIER_H
#define GNITRO_VERIFIER_H

#ifdef __cplusplus
extern "C" {
#endif

#define VERIFIER_VALID_PROOF 0
/* The pairing check fails, a point is not in its group, or a number is not below its modulus. */
#define VERIFIER_INVALID_PROOF 1
/* A text is NULL or malformed, there are no public inputs, or their number is not the key's. */
#define VERIFIER_ERROR 2

/* Takes the zero-terminated contents of proof.json, public.json and verification_key.json. Unless the proof is
 * valid, it writes a zero-terminated message to `error`, cut to `error_size` bytes. `error` may be NULL. */
int groth16_verify(const char* proof, const char* public_inputs, const char* verifying_key, char* error,
                   unsigned long error_size);

#ifdef __cplusplus
}
#endif

#endif
