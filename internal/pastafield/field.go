// Package pastafield is host arithmetic and FFTs for the two fields of the Pallas and Vesta curves,
// which gnark-crypto lacks. Package poly/pasta gives their elements public types.
package pastafield

import (
	"encoding/binary"
	"fmt"
	"math/big"
	"math/bits"
	"slices"
)

// Limbs is an integer below 2^256, least significant limb first. An element x is held in Montgomery
// form, as x·2^256 modulo the modulus.
type Limbs = [4]uint64

const (
	// Generator generates the multiplicative group of both fields.
	Generator = 5
	// twoAdicity is log2 of the size of the largest domain, in both fields.
	twoAdicity = 32
	// topLimb is the last limb of both moduli. The one before it is zero.
	topLimb = 1 << 62
)

var (
	// P is the base field of Pallas, and the scalar field of Vesta.
	P = newField(0x224698fc094cf91b, 0x992d30ed00000001)
	// Q is the scalar field of Pallas, and the base field of Vesta.
	Q = newField(0x224698fc0994a8dd, 0x8c46eb2100000001)
)

// Field computes modulo 2^254 plus a number of two limbs. Operands and results are below the
// modulus, and a result may be one of the operands.
type Field struct {
	One Limbs

	modulus        Limbs
	negatedInverse uint64 // -1/modulus, modulo 2^64.
	rSquared       Limbs  // 2^512, a product with which takes an integer to Montgomery form.
	largestRoot    Limbs  // Of order 2^twoAdicity.
}

// newField takes the limbs of the modulus less 2^254.
func newField(high, low uint64) *Field {
	f := &Field{modulus: Limbs{low, high, 0, topLimb}}
	modulus, powerOfTwo := f.Modulus(), func(k uint) *big.Int { return new(big.Int).Lsh(big.NewInt(1), k) }
	f.negatedInverse = -new(big.Int).ModInverse(modulus, powerOfTwo(64)).Uint64()
	f.rSquared = limbsOf(new(big.Int).Mod(powerOfTwo(512), modulus))
	f.One = f.FromUint64(1)
	f.largestRoot = f.Exp(f.FromUint64(Generator), new(big.Int).Rsh(modulus, twoAdicity))
	return f
}

// Modulus returns a copy of the modulus.
func (f *Field) Modulus() *big.Int { return integerOf(f.modulus) }

// Root returns the generator of the domain of n points: Generator to the power (modulus - 1)/n.
func (f *Field) Root(n uint64) (Limbs, error) {
	if bits.OnesCount64(n) != 1 || n > 1<<twoAdicity {
		return Limbs{}, fmt.Errorf("expected a power of two up to 2^%d as the order of a root of unity, found %d", twoAdicity, n)
	}
	return f.root(bits.TrailingZeros64(n)), nil
}

func (f *Field) root(logSize int) Limbs {
	root := f.largestRoot
	for range twoAdicity - logSize {
		f.Mul(&root, &root, &root)
	}
	return root
}

// FromUint64 returns the element that x stands for.
func (f *Field) FromUint64(x uint64) Limbs { return f.toMontgomery(Limbs{x}) }

// FromBigInt returns the element that x stands for, whatever its sign and size.
func (f *Field) FromBigInt(x *big.Int) Limbs {
	return f.toMontgomery(limbsOf(new(big.Int).Mod(x, f.Modulus())))
}

// BigInt returns the integer below the modulus that x stands for.
func (f *Field) BigInt(x Limbs) *big.Int { return integerOf(f.fromMontgomery(x)) }

// Decode reads a little-endian integer, and reports whether it is below the modulus.
func (f *Field) Decode(encoded [32]byte) (x Limbs, ok bool) {
	x = readLimbs(encoded)
	var borrow uint64
	for i := range x {
		_, borrow = bits.Sub64(x[i], f.modulus[i], borrow)
	}
	if borrow == 0 {
		return Limbs{}, false
	}
	return f.toMontgomery(x), true
}

// Encode undoes Decode.
func (f *Field) Encode(x Limbs) [32]byte { return writeLimbs(f.fromMontgomery(x)) }

func (f *Field) toMontgomery(x Limbs) Limbs {
	f.Mul(&x, &x, &f.rSquared)
	return x
}

func (f *Field) fromMontgomery(x Limbs) Limbs {
	f.Mul(&x, &x, &Limbs{1})
	return x
}

func readLimbs(littleEndian [32]byte) (x Limbs) {
	for i := range x {
		x[i] = binary.LittleEndian.Uint64(littleEndian[8*i:])
	}
	return x
}

func writeLimbs(x Limbs) (littleEndian [32]byte) {
	for i, limb := range x {
		binary.LittleEndian.PutUint64(littleEndian[8*i:], limb)
	}
	return littleEndian
}

func limbsOf(x *big.Int) Limbs {
	var digits [32]byte
	slices.Reverse(x.FillBytes(digits[:]))
	return readLimbs(digits)
}

func integerOf(x Limbs) *big.Int {
	digits := writeLimbs(x)
	slices.Reverse(digits[:])
	return new(big.Int).SetBytes(digits[:])
}
