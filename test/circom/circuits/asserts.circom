pragma circom 2.0.0;

// Each value of `which` from 1 to 5 fails in another way.
function checked(which, secret) {
    var sum = 0;
    for (var i = 0; i < which; i++) {
        sum += secret;
    }
    assert(which != 1);
    return sum;
}

template Inner(bad) {
    signal input which;
    signal output isBad;
    isBad <-- which == bad;
    isBad === 0;
}

template Outer() {
    signal input which;
    component inner[2];
    for (var i = 0; i < 2; i++) {
        inner[i] = Inner(2 + i);
        inner[i].which <== which;
    }
}

template Asserts() {
    signal input which;
    signal input secret;
    signal output sum;
    signal output quotient;
    sum <-- checked(which, secret);
    component outer = Outer();
    outer.which <== which;
    if (which > 3) {
        assert(which != 4);
    }
    quotient <-- secret \ (which - 5);
}

component main = Asserts();
