package curve

import (
	"math/big"
	"unsafe"
)

// FieldInfo is what the kernel generator and the file readers know of a prime field.
type FieldInfo struct {
	Name    string // Prefix of the field's kernels.
	Modulus *big.Int
}

// Bytes is the size of an element, in memory and in gnark's files.
func (f FieldInfo) Bytes() int { return (f.Modulus.BitLen() + 63) / 64 * 8 }

// Field is host arithmetic on F, a gnark-crypto element: 64-bit limbs in Montgomery form, least
// significant first. The functions are F's own methods, and set and return their first argument.
type Field[F comparable] struct {
	FieldInfo
	One F

	Add, Sub, Mul func(z, x, y *F) *F
	Neg, Inverse  func(z, x *F) *F
	Exp           func(z *F, x F, k *big.Int) *F
	SetUint64     func(z *F, x uint64) *F
	SetBigInt     func(z *F, x *big.Int) *F
	SetBytes      func(z *F, bigEndian []byte) *F
	SetRandom     func(z *F) (*F, error)
	BigInt        func(x *F, result *big.Int) *big.Int
	Marshal       func(x *F) []byte
	MulVectors    func(z, x, y []F)

	// Values returns the elements of a gnark witness's Vector, if they are of this field.
	Values func(vector any) ([]F, bool)
	// Hash is RFC 9380's hash to field.
	Hash func(message, tag []byte, count int) ([]F, error)

	Fourier[F]
	topLimb    uint64 // Of the modulus.
	integerOne F
}

// Fourier describes a field's domains of power-of-two size.
type Fourier[F comparable] struct {
	// Root returns the generator of the domain of n points, or an error beyond the two-adicity.
	Root func(n uint64) (F, error)
	// Shift generates the multiplicative group, so its multiple of a domain is disjoint from it.
	Shift F
	// NewFFT returns gnark-crypto's transforms on n points.
	NewFFT func(n uint64) FFT[F]
}

// FFT transforms in place between bit-reversed coefficients and values in natural order.
type FFT[F comparable] struct {
	Evaluate, Interpolate func(v []F, onCoset bool)
}

type element[F comparable] interface {
	*F
	SetOne() *F
	Add(x, y *F) *F
	Sub(x, y *F) *F
	Mul(x, y *F) *F
	Neg(x *F) *F
	Inverse(x *F) *F
	Exp(x F, k *big.Int) *F
	SetUint64(x uint64) *F
	SetBigInt(x *big.Int) *F
	SetBytes(x []byte) *F
	SetRandom() (*F, error)
	BigInt(result *big.Int) *big.Int
	Marshal() []byte
}

func newField[V ~[]F, F comparable, PF element[F], PV interface {
	*V
	Mul(x, y V)
}](info FieldInfo, hash func([]byte, []byte, int) ([]F, error), fourier Fourier[F]) *Field[F] {
	var integerOne F
	Limbs(&integerOne)[0] = 1
	return &Field[F]{
		FieldInfo: info, Hash: hash, Fourier: fourier, integerOne: integerOne,
		One:     *PF(new(F)).SetOne(),
		topLimb: new(big.Int).Rsh(info.Modulus, uint(8*info.Bytes()-64)).Uint64(),

		Add:       func(z, x, y *F) *F { return PF(z).Add(x, y) },
		Sub:       func(z, x, y *F) *F { return PF(z).Sub(x, y) },
		Mul:       func(z, x, y *F) *F { return PF(z).Mul(x, y) },
		Neg:       func(z, x *F) *F { return PF(z).Neg(x) },
		Inverse:   func(z, x *F) *F { return PF(z).Inverse(x) },
		Exp:       func(z *F, x F, k *big.Int) *F { return PF(z).Exp(x, k) },
		SetUint64: func(z *F, x uint64) *F { return PF(z).SetUint64(x) },
		SetBigInt: func(z *F, x *big.Int) *F { return PF(z).SetBigInt(x) },
		SetBytes:  func(z *F, x []byte) *F { return PF(z).SetBytes(x) },
		SetRandom: func(z *F) (*F, error) { return PF(z).SetRandom() },
		BigInt:    func(x *F, result *big.Int) *big.Int { return PF(x).BigInt(result) },
		Marshal:   func(x *F) []byte { return PF(x).Marshal() },
		MulVectors: func(z, x, y []F) {
			product := V(z)
			PV(&product).Mul(x, y)
		},
		Values: func(vector any) ([]F, bool) {
			values, ok := vector.(V)
			return values, ok
		},
	}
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
	limbs := Limbs(z)
	for i := range limbs {
		limbs[i] = next()
	}
	limbs[len(limbs)-1] %= f.topLimb
}

// Integer sets z's limbs to the integer that x stands for, and returns them. A Montgomery product
// with the limbs of 1 does that.
func (f *Field[F]) Integer(z, x *F) []uint64 { return Limbs(f.Mul(z, x, &f.integerOne)) }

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

// Limbs views x's memory.
func Limbs[F comparable](x *F) []uint64 {
	return unsafe.Slice((*uint64)(unsafe.Pointer(x)), unsafe.Sizeof(*x)/8)
}

// Bytes views the memory of a slice of elements, points or other values that hold no pointer.
func Bytes[T comparable](s []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*SizeOf[T]())
}

// SizeOf is the number of bytes that a T takes in memory.
func SizeOf[T comparable]() int {
	var t T
	return int(unsafe.Sizeof(t))
}

// transforms adapts a gnark-crypto fft.Domain, whose types differ from field to field.
func transforms[F comparable, Decimation, Option any](
	forward, inverse func([]F, Decimation, ...Option), dit, dif Decimation, coset Option,
) FFT[F] {
	options := map[bool][]Option{true: {coset}}
	return FFT[F]{
		Evaluate:    func(v []F, onCoset bool) { forward(v, dit, options[onCoset]...) },
		Interpolate: func(v []F, onCoset bool) { inverse(v, dif, options[onCoset]...) },
	}
}
