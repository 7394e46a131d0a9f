pragma circom 2.1.6;

include "circomlib/circuits/babyjub.circom";
include "circomlib/circuits/comparators.circom";
include "circomlib/circuits/mimc.circom";
include "circomlib/circuits/mimcsponge.circom";
include "circomlib/circuits/multiplexer.circom";
include "circomlib/circuits/pedersen.circom";
include "circomlib/circuits/pointbits.circom";
include "circomlib/circuits/poseidon.circom";
include "circomlib/circuits/sign.circom";

// Many of circomlib's templates. The scalar has 64 bits and is not 0, and the index is below 3.
template Library() {
    signal input value, scalar, index;

    signal hash <== Poseidon(3)([value, scalar, index]);
    signal sponge[2] <== MiMCSponge(2, 220, 2)([hash, value], 0);
    signal output digest <== MiMC7(91)(sponge[0], sponge[1]);

    signal bits[254] <== Num2Bits_strict()(value);
    signal output negative <== Sign()(bits);
    signal output small <== LessThan(64)([scalar, 1000]);
    signal output same <== IsEqual()([value, scalar]);
    signal output chosen[2] <== Multiplexer(2, 3)([sponge, [hash, value], [digest, 7]], index);

    // Unpacking a point takes a square root, in loops that depend on the input.
    signal point[2] <== Pedersen(64)(Num2Bits(64)(scalar));
    signal unpacked[2] <== Bits2Point_Strict()(Point2Bits_Strict()(point));
    signal output x, y;
    (x, y) <== BabyAdd()(point[0], point[1], unpacked[0], unpacked[1]);
}

component main = Library();
