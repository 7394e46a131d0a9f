pragma circom 2.1.6;

include "@zk-email/circuits/email-verifier.circom";

// A DKIM signature with RSA-2048, on a header of up to 192 bytes and a body of up to 128, after padding.
component main = EmailVerifier(192, 128, 121, 17, 0, 0, 0, 0);
