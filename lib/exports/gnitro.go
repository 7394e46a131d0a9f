//go:build cgo && linux

package main

/*
#include <stdint.h>
#include <stdlib.h>
#include "../src/arguments.h"
*/
import "C"

import (
	"errors"
	"slices"
	"unsafe"

	"github.com/gnitro/gnitro/internal/clib"
)

// stringsAt copies an array of strings that ends with NULL, and may itself be NULL.
func stringsAt(array **C.char) (list []string) {
	for ; array != nil && *array != nil; array = (**C.char)(unsafe.Add(unsafe.Pointer(array), unsafe.Sizeof(array))) {
		list = append(list, C.GoString(*array))
	}
	return list
}

// storeHandle leaves NULL after a failure, so that the caller may close the handle in any case.
func storeHandle(to *C.uintptr_t, open func() (clib.Handle, error)) error {
	if to == nil {
		return isNull("pointer for the prover")
	}
	*to = 0
	handle, err := open()
	*to = C.uintptr_t(handle)
	return err
}

//export goOpen
func goOpen(handle *C.uintptr_t, path *C.char, options **C.char, message *C.char, capacity C.size_t) C.int {
	return call(clib.GnitroCode, message, capacity, func() error {
		return storeHandle(handle, func() (clib.Handle, error) {
			if path == nil {
				return 0, isNull("key's path")
			}
			return library.Open(C.GoString(path), stringsAt(options))
		})
	})
}

//export goProve
func goProve(
	handle C.uintptr_t, witness unsafe.Pointer, size C.size_t, options **C.char, result *C.gnitro_result, message *C.char, capacity C.size_t,
) C.int {
	return call(clib.GnitroCode, message, capacity, func() error {
		if result == nil {
			return isNull("pointer for the result")
		}
		data, err := bytesAt("witness", witness, size)
		if err != nil {
			return err
		}
		proof, public, err := library.Prove(clib.Handle(handle), data, stringsAt(options))
		if err != nil {
			return err
		}
		// One allocation holds both. It is calloc's, since cgo ends the process where malloc fails.
		both := slices.Concat(proof, []byte{0}, public, []byte{0})
		start := C.calloc(C.size_t(len(both)), 1)
		if start == nil {
			return errors.New("there is no memory for the result")
		}
		copy(unsafe.Slice((*byte)(start), len(both)), both)
		result.proof, result.proof_size = (*C.char)(start), C.size_t(len(proof))
		result.public_inputs, result.public_inputs_size = (*C.char)(unsafe.Add(start, len(proof)+1)), C.size_t(len(public))
		return nil
	})
}

//export goDescribe
func goDescribe(handle C.uintptr_t, text *C.char, size *C.size_t, message *C.char, capacity C.size_t) C.int {
	return call(clib.GnitroCode, message, capacity, func() error {
		return library.Describe(clib.Handle(handle), output(text, (*C.ulonglong)(unsafe.Pointer(size))))
	})
}

//export goClose
func goClose(handle C.uintptr_t, message *C.char, capacity C.size_t) C.int {
	return call(clib.GnitroCode, message, capacity, func() error { return library.Close(clib.Handle(handle)) })
}

//export goSetCacheLimit
func goSetCacheLimit(keys, bytes C.size_t, message *C.char, capacity C.size_t) C.int {
	return call(clib.GnitroCode, message, capacity, func() error {
		return library.SetCacheLimit(clib.Limit{Keys: uint64(keys), Bytes: uint64(bytes)})
	})
}
