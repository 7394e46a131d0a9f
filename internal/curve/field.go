package curve

import (
	"math/big"
	"math/bits"
	"slices"
	"unsafe"
)

// FieldInfo is what the kernel generator and the file readers know of a prime field.
type FieldInfo struct {
	Name    string // Prefix of the field's kernels.
	Modulus *big.Int

	field any // A *Field[F], where the field has transforms.
}

// Bytes is the size of an element, in memory and in gnark's files.
func (f FieldInfo) Bytes() int {
	if f.Modulus.BitLen() <= 32 {
		return 4
	}
	return (f.Modulus.BitLen() + 63) / 64 * 8
}

// TwoAdicity is log2 of the size of the field's largest domain.
func (f FieldInfo) TwoAdicity() int {
	return int(new(big.Int).Sub(f.Modulus, big.NewInt(1)).TrailingZeroBits())
}

// Field is host arithmetic on F, an element in gnark-crypto's layout: limbs in Montgomery form, least
// significant first. The functions are F's own methods, and set and return their first argument.
type Field[F comparable] struct {
	FieldInfo
	One F

	Add, Sub, Mul func(z, x, y *F) *F
	Neg, Inverse  func(z, x *F) *F
	Exp           func(z *F, x F, k *big.Int) *F
	SetUint64     func(z *F, x uint64) *F
	SetBigInt     func(z *F, x *big.Int) *F
	SetRandom     func(z *F) (*F, error)
	BigInt        func(x *F, result *big.Int) *big.Int

	// MulVectors and ScaleVector multiply eight elements at once where gnark-crypto can use AVX-512 IFMA. z may be x.
	MulVectors  func(z, x, y []F)
	ScaleVector func(z, x []F, k *F)

	// FromGnark tells gnark-crypto's fields from our own. Only those have the four functions below and
	// NewDomain, which proofs need and transforms do not.
	FromGnark bool
	SetBytes  func(z *F, bigEndian []byte) *F
	Marshal   func(x *F) []byte
	// Values returns the elements of a gnark witness's Vector, if they are of this field.
	Values func(vector any) ([]F, bool)
	// Hash is RFC 9380's hash to field.
	Hash func(message, tag []byte, count int) ([]F, error)

	Fourier[F]
	topWord    uint32 // Of the modulus.
	integerOne F
}

type element[F comparable] interface {
	*F
	SetOne() *F
	Neg(x *F) *F
	Inverse(x *F) *F
	Exp(x F, k *big.Int) *F
	SetUint64(x uint64) *F
	SetBigInt(x *big.Int) *F
	SetRandom() (*F, error)
	BigInt(result *big.Int) *big.Int
}

type gnarkElement[F comparable] interface {
	element[F]
	SetBytes(x []byte) *F
	Marshal() []byte
}

// newField describes one of gnark-crypto's fields.
func newField[V ~[]F, F comparable, PF gnarkElement[F]](
	name string, modulus *big.Int, hash func([]byte, []byte, int) ([]F, error), add, sub, mul func(z, x, y *F) *F,
	mulVectors func(z, x, y []F), scaleVector func(z, x []F, k *F), fourier Fourier[F],
) *Field[F] {
	f := newArithmetic[F, PF](name, modulus, add, sub, mul, mulVectors, scaleVector, fourier)
	f.FromGnark, f.Hash = true, hash
	f.SetBytes = func(z *F, x []byte) *F { return PF(z).SetBytes(x) }
	f.Marshal = func(x *F) []byte { return PF(x).Marshal() }
	f.Values = func(vector any) ([]F, bool) {
		values, ok := vector.(V)
		return values, ok
	}
	return f
}

// newArithmetic takes the methods that the solver's inner loop calls, which so skip a generic wrapper and allocate nothing.
func newArithmetic[F comparable, PF element[F]](
	name string, modulus *big.Int, add, sub, mul func(z, x, y *F) *F,
	mulVectors func(z, x, y []F), scaleVector func(z, x []F, k *F), fourier Fourier[F],
) *Field[F] {
	f := &Field[F]{
		FieldInfo: FieldInfo{Name: name, Modulus: modulus}, Fourier: fourier,
		One:     *PF(new(F)).SetOne(),
		topWord: uint32(new(big.Int).Rsh(modulus, uint(8*SizeOf[F]()-32)).Uint64()),

		Add: add, Sub: sub, Mul: mul, MulVectors: mulVectors, ScaleVector: scaleVector,
		Neg:       func(z, x *F) *F { return PF(z).Neg(x) },
		Inverse:   func(z, x *F) *F { return PF(z).Inverse(x) },
		Exp:       func(z *F, x F, k *big.Int) *F { return PF(z).Exp(x, k) },
		SetUint64: func(z *F, x uint64) *F { return PF(z).SetUint64(x) },
		SetBigInt: func(z *F, x *big.Int) *F { return PF(z).SetBigInt(x) },
		SetRandom: func(z *F) (*F, error) { return PF(z).SetRandom() },
		BigInt:    func(x *F, result *big.Int) *big.Int { return PF(x).BigInt(result) },
	}
	f.field, words(&f.integerOne)[0] = f, 1
	return f
}

// SetRandomUnit draws z uniformly from the non-zero elements, from crypto/rand.
func (f *Field[F]) SetRandomUnit(z *F) error {
	var zero F
	for {
		if _, err := f.SetRandom(z); err != nil || *z != zero {
			return err
		}
	}
}

// SetPseudorandom fills z from a fast generator, for tests and benchmarks. Any limbs below the
// modulus are the Montgomery form of some element.
func (f *Field[F]) SetPseudorandom(z *F, next func() uint64) {
	limbs := words(z)
	for i := range limbs {
		limbs[i] = uint32(next())
	}
	limbs[len(limbs)-1] %= f.topWord
}

// Integer sets z's limbs to the integer that x stands for, and returns them. A Montgomery product
// with the limbs of 1 does that.
func (f *Field[F]) Integer(z, x *F) []uint64 { return Limbs(f.Mul(z, x, &f.integerOne)) }

// Integers is Integer for each element.
func (f *Field[F]) Integers(z, x []F) { f.ScaleVector(z, x, &f.integerOne) }

// SignedLength is the number of bits of x or of -x, whichever is fewer.
func (f *Field[F]) SignedLength(scratch, x *F) int {
	length := bitLength(f.Integer(scratch, x))
	return min(length, bitLength(Limbs(f.Neg(scratch, scratch))))
}

func bitLength(limbs []uint64) int {
	for i, limb := range slices.Backward(limbs) {
		if limb != 0 {
			return 64*i + bits.Len64(limb)
		}
	}
	return 0
}

// Window returns up to 64 bits of an integer, from an offset on.
func Window(limbs []uint64, offset, width int) (bits uint64) {
	limb, shift := offset/64, uint(offset%64)
	if limb < len(limbs) {
		bits = limbs[limb] >> shift
	}
	if limb+1 < len(limbs) {
		bits |= limbs[limb+1] << (64 - shift)
	}
	return bits & (1<<uint(width) - 1)
}

// Pow sets z to x^k.
func (f *Field[F]) Pow(z, x *F, k int) *F { return f.Exp(z, *x, big.NewInt(int64(k))) }

func words[F comparable](x *F) []uint32 {
	return unsafe.Slice((*uint32)(unsafe.Pointer(x)), unsafe.Sizeof(*x)/4)
}

// Limbs views the memory of a curve's scalar.
func Limbs[F comparable](x *F) []uint64 {
	return unsafe.Slice((*uint64)(unsafe.Pointer(x)), unsafe.Sizeof(*x)/8)
}

// Bytes views the memory of a slice of elements, points or other values that hold no pointer.
func Bytes[T comparable](s []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*SizeOf[T]())
}

// View is the reverse of Bytes. The values need not be aligned, which amd64 and arm64 allow.
func View[T comparable](data []byte) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(data))), len(data)/SizeOf[T]())
}

// SizeOf is the number of bytes that a T takes in memory.
func SizeOf[T comparable]() int {
	var t T
	return int(unsafe.Sizeof(t))
}
