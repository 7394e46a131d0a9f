pragma circom 2.1.6;

include "circomlib/circuits/babyjub.circom";
include "circomlib/circuits/eddsaposeidon.circom";
include "circomlib/circuits/sha256/sha256.circom";
include "circomlib/circuits/smt/smtprocessor.circom";

// circomlib's largest templates. The secret and the nonce have 250 bits.
template Signatures() {
    signal input secret, nonce, message, siblings[8];

    // The signature is not checked, so any numbers will do.
    signal Ax, Ay, Rx, Ry;
    (Ax, Ay) <== BabyPbk()(secret);
    (Rx, Ry) <== BabyPbk()(nonce);
    EdDSAPoseidonVerifier()(0, Ax, Ay, nonce, Rx, Ry, message);

    signal output digest[256] <== Sha256(254)(Num2Bits_strict()(message));

    // The first insertion into an empty tree, and an operation that changes nothing.
    signal output root <== SMTProcessor(8)(0, [0, 0, 0, 0, 0, 0, 0, 0], 0, 0, 1, secret, message, [1, 0]);
    signal output unchanged <== SMTProcessor(8)(root, siblings, secret, message, 0, nonce, message, [0, 0]);
}

component main = Signatures();
