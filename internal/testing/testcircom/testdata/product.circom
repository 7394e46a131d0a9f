// product.r1cs and product.wasm are from: circom2 product.circom --r1cs --wasm --O2
pragma circom 2.0.6;

// It never returns for 13.
function spin(x) {
    while (x == 13) {
        x = x * 1;
    }
    return x;
}

// The output is a²·b, for secret factors a and b. An assert fails for a = 1, and a division for b = 0.
template Product() {
    signal input factors[2];
    signal output product;
    assert(factors[0] != 1);
    log("quotient", spin(factors[0]) \ factors[1]);
    signal square <== factors[0] * factors[0];
    product <== square * factors[1];
}

component main = Product();
