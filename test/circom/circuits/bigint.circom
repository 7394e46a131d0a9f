pragma circom 2.1.6;

include "@zk-email/circuits/lib/base64.circom";
include "@zk-email/circuits/lib/fp.circom";
include "@zk-email/circuits/utils/array.circom";
include "@zk-email/circuits/utils/bytes.circom";

// zk-email's long division, whose loops and branches depend on the input, and some of its templates for text.
template BigInt() {
    signal input a[4], b[4], modulus[4], base64[16], shift;

    signal product[4] <== FpMul(121, 4)(a, b, modulus);
    signal output square[4] <== FpMul(121, 4)(product, product, modulus);
    signal output less <== BigLessThan(121, 4)(a, b);

    signal bytes[12] <== Base64Decode(12)(base64);
    signal output packed[1] <== PackBytes(8)(VarShiftLeft(12, 8)(bytes, shift));
    signal output item <== ItemAtIndex(12)(bytes, shift);
}

component main = BigInt();
