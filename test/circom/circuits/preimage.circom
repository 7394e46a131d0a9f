pragma circom 2.0.0;

include "circomlib/circuits/comparators.circom";
include "circomlib/circuits/poseidon.circom";

// A public hash of a secret that is below a public bound.
template Preimage() {
    signal input secret, bound;
    signal output hash <== Poseidon(1)([secret]);
    signal below <== LessThan(16)([secret, bound]);
    below === 1;
}

component main {public [bound]} = Preimage();
