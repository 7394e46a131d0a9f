// Package circomfile reads and writes the files of circom and snarkjs, which docs/circom.md describes.
// No length is trusted before it has been held to the file's, and no error holds a witness's value.
package circomfile

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/big"
	"slices"

	"github.com/consensys/gnark-crypto/ecc"

	"github.com/gnitro/gnitro/internal/curve"
)

// container is a file's sections by number.
type container struct {
	sections map[uint32][]byte
	names    []string
}

func (c container) name(id uint32) string {
	if id > 0 && int(id) <= len(c.names) {
		return fmt.Sprintf("section %d (%s)", id, c.names[id-1])
	}
	return fmt.Sprintf("section %d", id)
}

// split takes the file's first four bytes, its newest version, and the names of sections 1 and up.
func split(data []byte, signature string, newest uint32, names ...string) (container, error) {
	c := container{map[uint32][]byte{}, names}
	if !bytes.HasPrefix(data, []byte(signature)) {
		return c, fmt.Errorf("it does not start with %q", signature)
	}
	r := &cursor{rest: data[4:], what: "its header"}
	version, count := r.u32(), r.u32()
	if r.err == nil && (version < 1 || version > newest) {
		return c, fmt.Errorf("its format is version %d, and the newest known is %d", version, newest)
	}
	for i := 0; i < int(count) && r.err == nil; i++ {
		r.what = fmt.Sprintf("the file, after %d of its %d sections,", i, count)
		id, length := r.u32(), r.u64()
		if _, seen := c.sections[id]; seen && r.err == nil {
			return c, fmt.Errorf("%s comes twice", c.name(id))
		}
		if r.err == nil && length > uint64(len(r.rest)) {
			return c, fmt.Errorf("%s is cut short: it claims %d bytes, and %d are left", c.name(id), length, len(r.rest))
		}
		c.sections[id] = r.take(int(length))
	}
	return c, r.err
}

func (c container) cursor(id uint32) *cursor {
	data, present := c.sections[id]
	r := &cursor{rest: data, what: c.name(id)}
	if !present {
		r.err = fmt.Errorf("%s is missing", r.what)
	}
	return r
}

// cursor reads little-endian values. After a failure it gives zeros, and err has the cause.
type cursor struct {
	rest []byte
	what string
	err  error
}

func (r *cursor) take(bytes int) (taken []byte) {
	if r.err == nil && bytes > len(r.rest) {
		r.err = fmt.Errorf("%s is cut short", r.what)
	}
	if r.err == nil {
		taken, r.rest = r.rest[:bytes], r.rest[bytes:]
	}
	return taken
}

// all takes what is left, which must be so many items.
func (r *cursor) all(count, size int) []byte {
	if want := count * size; r.err == nil && len(r.rest) != want {
		problem := "cut short"
		if len(r.rest) > want {
			problem = "too long"
		}
		r.err = fmt.Errorf("%s is %s: %d items take %d bytes, and it has %d", r.what, problem, count, want, len(r.rest))
	}
	return r.take(len(r.rest))
}

func (r *cursor) u8() int {
	if b := r.take(1); b != nil {
		return int(b[0])
	}
	return 0
}

func (r *cursor) u32() uint32 {
	if b := r.take(4); b != nil {
		return binary.LittleEndian.Uint32(b)
	}
	return 0
}

func (r *cursor) u64() uint64 { return uint64(r.u32()) | uint64(r.u32())<<32 }

// modulus reads a size and a number of that size.
func (r *cursor) modulus() (modulus *big.Int, size int) {
	const largest = 128
	if size = int(r.u32()); size > largest && r.err == nil {
		r.err = fmt.Errorf("%s claims numbers of %d bytes", r.what, size)
	}
	return integer(r.take(size)), size
}

func integer(littleEndian []byte) *big.Int {
	reversed := slices.Clone(littleEndian)
	slices.Reverse(reversed)
	return new(big.Int).SetBytes(reversed)
}

// scalars reads a modulus, and returns the curve that it belongs to.
func (r *cursor) scalars() (on curve.Info) {
	modulus, size := r.modulus()
	if r.err != nil {
		return on
	}
	on, err := curve.ByScalarField(modulus)
	switch {
	case err != nil:
		r.err = fmt.Errorf("its field has the modulus %#x, and %s", modulus, supported)
	case curveNames[on.ID] == "":
		r.err = fmt.Errorf("it is on %s, and %s", on.ID, supported)
	case size != on.Scalar.Bytes():
		r.err = fmt.Errorf("its scalars have %d bytes, and those of %s have %d", size, on.ID, on.Scalar.Bytes())
	}
	return on
}

// curveNames are snarkjs's.
var curveNames = map[ecc.ID]string{ecc.BN254: "bn128", ecc.BLS12_381: "bls12381"}

const supported = "circom's files are supported on bn254 and bls12_381"
