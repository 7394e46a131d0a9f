// "I know an x with x³ + x + 5 = y". Beside it are circom's and snarkjs's files for it and for x = 3, which the
// README's commands take. The key is from a one-party setup, so it is only for trying things out.
pragma circom 2.0.0;

template Cubic() {
    signal input x;
    signal output y;
    signal square <== x * x;
    y <== square * x + x + 5;
}

component main = Cubic();
