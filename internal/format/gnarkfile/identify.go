// Package gnarkfile decodes gnark's files. Its errors name the cause, where gnark's readers would panic
// or exhaust memory on a file that is damaged or of the wrong kind.
package gnarkfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/big"
	"slices"

	"github.com/gnitro/gnitro/internal/curve"
)

// gnark's files have no signatures. Each function here tells one kind from the first bytes of a file.

// IsCircuit also knows the CBOR of gnark v0.10 and earlier, a map whose first key is "Logs" or "GnarkVersion".
func IsCircuit(head []byte) bool {
	if _, err := splitCircuit(head[:min(len(head), 32)]); !errors.Is(err, ErrNoCircuit) {
		return true
	}
	const cborMap, majorType = 0xa0, 0xe0
	return len(head) > 0 && head[0]&majorType == cborMap &&
		slices.ContainsFunc([]string{"\x64Logs", "\x6cGnarkVersion"}, func(key string) bool { return bytes.HasPrefix(head[1:], []byte(key)) })
}

// IsWitness takes a header with no values for a witness only if nothing follows it.
func IsWitness(head []byte) bool {
	h, err := SplitWitness(head)
	return err == nil && (h.Public+h.Secret > 0 || h.Bytes == 0)
}

// IsWholeWitness also requires that the file's size is the one that the header implies on some curve.
func IsWholeWitness(head []byte, size int64) bool {
	h, err := SplitWitness(head)
	values := size - int64(len(head)-h.Bytes)
	return err == nil && slices.ContainsFunc(curve.All, func(on curve.Info) bool {
		return values == int64(h.Public+h.Secret)*int64(on.Scalar.Bytes())
	})
}

// IsKey also holds for a PLONK key of gnark v0.14 or earlier.
func IsKey(head []byte) bool {
	_, ok := domainCurve(bytes.TrimPrefix(head, dumpMarker))
	return ok
}

// IsPLONKKey holds for proving and for verifying keys. They start with the size of the domain, its inverse,
// the generator, the number of public inputs and the coset's shift. From v0.15 on, a zero and a version come first.
func IsPLONKKey(head []byte) bool {
	if len(head) > 16 && binary.BigEndian.Uint64(head) == 0 {
		head = head[16:]
	}
	return slices.ContainsFunc(curve.All, func(on curve.Info) bool {
		c := &cursor{rest: head, curve: on}
		size, inverse := new(big.Int).SetUint64(c.big64("")), c.scalar()
		c.scalar()
		c.big64("")
		shift := c.scalar()
		return areInverses(size, inverse, on) && shift.Sign() > 0 && shift.BitLen() <= 8
	})
}

// domainCurve tells a proving key's curve from its domain: the size, the generator and the coset's
// shift, each with its inverse. The size alone is not enough, since 1 is its own inverse on every curve.
func domainCurve(body []byte) (best curve.Info, found bool) {
	for _, on := range curve.All {
		c := &cursor{rest: body, curve: on}
		if size := new(big.Int).SetUint64(c.big64("")); !areInverses(size, c.scalar(), on) {
			continue
		}
		c.take(2, on.Scalar.Bytes(), "")
		if shift := c.scalar(); areInverses(shift, c.scalar(), on) {
			return on, true
		}
		if !found { // The file may be cut short, or damaged where no proof looks.
			best, found = on, true
		}
	}
	return best, found
}

func areInverses(x, y *big.Int, on curve.Info) bool {
	product := new(big.Int).Mul(x, y)
	return product.Mod(product, on.Scalar.Modulus).Cmp(big.NewInt(1)) == 0
}

// verifyingKeyLayout is α and β in G1, β and γ in G2, and δ in both.
const verifyingKeyLayout = "112212"

// IsProof goes by A, B and C, and the high bytes of the number of commitments.
func IsProof(head []byte) bool { return startsAs(head, "12100") }

// IsPhase1 goes by the proofs of the updates to τ, α and β.
func IsPhase1(head []byte) bool { return startsAs(head, "121212") }

// IsCommons goes by the size of the domain, and β.
func IsCommons(head []byte) bool { return startsAs(head, "0000....2") }

// IsPhase2 goes by the number of commitments, δ, and the next point, which follows one or two lengths.
func IsPhase2(head []byte) bool {
	return startsAs(head, "0.1....1") || startsAs(head, "0.10000....1") || startsAs(head, "0.1000000002")
}

// IsOtherCeremony knows the files of mpcsetup up to gnark v0.11, which start with a contributor's public key
// and a point, and KZG reference strings, which start with a list of powers.
func IsOtherCeremony(head []byte) bool { return startsAs(head, "1121") || startsAs(head, "....1111") }

// startsAs reports whether head has a layout on some curve. In a layout, 1 and 2 stand for a point of
// G1 and of G2, 0 for a zero byte, and a dot for any byte.
func startsAs(head []byte, layout string) bool {
	return slices.ContainsFunc(curve.All, func(on curve.Info) bool { return startsOn(head, layout, on) })
}

// startsOn is startsAs for one curve.
func startsOn(head []byte, layout string, on curve.Info) bool {
	c := &cursor{rest: head, curve: on}
	differs := slices.ContainsFunc([]byte(layout), func(item byte) bool {
		if item == '1' || item == '2' {
			p := c.points(1, int(item-'1'), "")
			return c.err != nil || !on.IsPoint[item-'1'](p.bytes, p.encoding)
		}
		taken := c.take(1, 1, "")
		return c.err != nil || item == '0' && taken[0] != 0
	})
	return !differs && !isZero(head[:len(head)-len(c.rest)]) // Zeros would pass for points at infinity.
}

// recoverDamage turns a decoder's panic into its error.
func recoverDamage(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("it is damaged: %v", cause)
	}
}
