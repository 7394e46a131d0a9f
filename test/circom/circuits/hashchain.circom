pragma circom 2.0.0;

include "circomlib/circuits/poseidon.circom";

// A chain of n Poseidon hashes, of 240 constraints each with --O2. scripts/bench-ceremony adds the main component.
template HashChain(n) {
    signal input words[n + 1];
    signal output digest;

    component hashes[n];
    for (var i = 0; i < n; i++) {
        hashes[i] = Poseidon(2);
        hashes[i].inputs[0] <== i == 0 ? words[n] : hashes[i - 1].out;
        hashes[i].inputs[1] <== words[i];
    }
    digest <== hashes[n - 1].out;
}
