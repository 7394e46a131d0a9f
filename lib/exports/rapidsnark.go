//go:build cgo && linux

package main

/*
#include <stdint.h>
#include "../src/arguments.h"
*/
import "C"

import (
	"github.com/gnitro/gnitro/internal/clib"
)

func source(key *C.struct_key_source) (clib.Source, error) {
	if key.path != nil {
		return clib.Path(C.GoString(key.path)), nil
	}
	data, err := bytesAt("key", key.buffer, key.size)
	return clib.Buffer(data), err
}

func request(r *C.struct_proof_request) (clib.Request, error) {
	witness, err := bytesAt("witness", r.witness, r.witness_size)
	return clib.Request{Witness: witness, Proof: output(r.proof, r.proof_size), Public: output(r.inputs, r.inputs_size)}, err
}

//export goPublicSize
func goPublicSize(key *C.struct_key_source, result *C.ulonglong, message *C.char, capacity C.size_t) C.int {
	return call(clib.ProverCode, message, capacity, func() error {
		if result == nil {
			return isNull("pointer for the size")
		}
		from, err := source(key)
		if err != nil {
			return err
		}
		size, err := library.PublicSize(from)
		if err == nil {
			*result = C.ulonglong(size)
		}
		return err
	})
}

//export goCreate
func goCreate(handle *C.uintptr_t, key *C.struct_key_source, message *C.char, capacity C.size_t) C.int {
	return call(clib.ProverCode, message, capacity, func() error {
		return storeHandle(handle, func() (clib.Handle, error) {
			from, err := source(key)
			if err != nil {
				return 0, err
			}
			return library.Create(from)
		})
	})
}

//export goProveWith
func goProveWith(handle C.uintptr_t, arguments *C.struct_proof_request, message *C.char, capacity C.size_t) C.int {
	return call(clib.ProverCode, message, capacity, func() error {
		r, err := request(arguments)
		if err != nil {
			return err
		}
		return library.ProveWith(clib.Handle(handle), r)
	})
}

//export goProveOnce
func goProveOnce(key *C.struct_key_source, arguments *C.struct_proof_request, message *C.char, capacity C.size_t) C.int {
	return call(clib.ProverCode, message, capacity, func() error {
		from, err := source(key)
		if err != nil {
			return err
		}
		r, err := request(arguments)
		if err != nil {
			return err
		}
		return library.ProveOnce(from, r)
	})
}

//export goVerify
func goVerify(proof, inputs, key, message *C.char, capacity C.size_t) C.int {
	return call(clib.VerifierCode, message, capacity, func() error {
		if proof == nil || inputs == nil || key == nil {
			return isNull("proof, the list of inputs or the verifying key")
		}
		return clib.Verify([]byte(C.GoString(proof)), []byte(C.GoString(inputs)), []byte(C.GoString(key)))
	})
}
