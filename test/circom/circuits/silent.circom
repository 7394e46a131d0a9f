pragma circom 2.0.0;

include "circomlib/circuits/bitify.circom";

// A secret of four bits, and no public input.
template Silent() {
    signal input secret;
    _ <== Num2Bits(4)(secret);
}

component main = Silent();
