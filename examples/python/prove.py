"""Proves a circom circuit from its inputs, and prints the proof and the public inputs.

cd examples/circom && python3 ../python/prove.py ../../build/lib/libgnitro.so
"""

import ctypes
import json
import sys
from ctypes import byref, c_char_p, c_size_t, c_void_p

gnitro = ctypes.CDLL(sys.argv[1])


class Result(ctypes.Structure):
    _fields_ = [("proof", c_void_p), ("proof_size", c_size_t), ("public", c_void_p), ("public_size", c_size_t)]


def call(function, *arguments):
    error = ctypes.create_string_buffer(512)
    if function(*arguments, error, c_size_t(len(error))) != 0:
        raise RuntimeError(error.value.decode())


def options(*texts):
    return (c_char_p * (len(texts) + 1))(*(text.encode() for text in texts), None)


prover, result = c_void_p(), Result()
call(gnitro.gnitro_open, byref(prover), b"circuit.zkey", options("generator=circuit.wasm"))
try:
    inputs = json.dumps({"x": 3}).encode()
    call(gnitro.gnitro_prove, prover, inputs, c_size_t(len(inputs)), options("format=snarkjs"), byref(result))
    proof = json.loads(ctypes.string_at(result.proof, result.proof_size))
    public = json.loads(ctypes.string_at(result.public, result.public_size))
    print(json.dumps({"proof": proof, "public": public}))
finally:
    gnitro.gnitro_free_result(byref(result))
    call(gnitro.gnitro_close, prover)
