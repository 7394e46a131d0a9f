package pasta

import (
	"crypto/rand"
	"fmt"
	"math/big"

	"github.com/gnitro/gnitro/internal/pastafield"
)

// Element has the methods of [Fp] and [Fq], which are the names to use. Its zero value is 0, and ==
// compares two of them.
//
// As in gnark-crypto, it holds x·2^256 modulo the modulus, least significant limb first, and the limbs
// must stay below the modulus. A method that sets z also returns it, z may be one of the operands, and
// none promises to take constant time.
type Element[M modulus] [4]uint64

func (z *Element[M]) limbs() *pastafield.Limbs { return (*pastafield.Limbs)(z) }

// SetOne sets z to 1.
func (z *Element[M]) SetOne() *Element[M] {
	*z = fieldOf[M]().One
	return z
}

// SetUint64 sets z to x.
func (z *Element[M]) SetUint64(x uint64) *Element[M] {
	*z = fieldOf[M]().FromUint64(x)
	return z
}

// SetBigInt sets z to x modulo the modulus. x may be negative.
func (z *Element[M]) SetBigInt(x *big.Int) *Element[M] {
	*z = fieldOf[M]().FromBigInt(x)
	return z
}

// SetRandom draws z uniformly, from crypto/rand.
func (z *Element[M]) SetRandom() (*Element[M], error) {
	x, err := rand.Int(rand.Reader, fieldOf[M]().Modulus())
	if err != nil {
		return nil, err
	}
	return z.SetBigInt(x), nil
}

// SetLittleEndian reads the 32 bytes of pasta_curves's to_repr. It refuses another length, and an
// integer that is not below the modulus, and then leaves z as it was.
func (z *Element[M]) SetLittleEndian(encoded []byte) error {
	if len(encoded) != 32 {
		return fmt.Errorf("expected 32 bytes for a field element, found %d", len(encoded))
	}
	f := fieldOf[M]()
	x, ok := f.Decode([32]byte(encoded))
	if !ok {
		return fmt.Errorf("expected a little-endian integer below the modulus %#x, found one that is not", f.Modulus())
	}
	*z = x
	return nil
}

// LittleEndian returns the bytes that SetLittleEndian and pasta_curves's from_repr read.
func (z *Element[M]) LittleEndian() [32]byte { return fieldOf[M]().Encode(*z) }

// BigInt sets result to the integer below the modulus that z stands for, and returns it.
func (z *Element[M]) BigInt(result *big.Int) *big.Int { return result.Set(fieldOf[M]().BigInt(*z)) }

// String returns that integer in decimal.
func (z Element[M]) String() string { return fieldOf[M]().BigInt(z).String() }

// IsZero reports whether z is 0.
func (z *Element[M]) IsZero() bool { return *z == Element[M]{} }

// Equal reports whether z is x.
func (z *Element[M]) Equal(x *Element[M]) bool { return *z == *x }

// Add sets z to x + y.
func (z *Element[M]) Add(x, y *Element[M]) *Element[M] {
	fieldOf[M]().Add(z.limbs(), x.limbs(), y.limbs())
	return z
}

// Sub sets z to x - y.
func (z *Element[M]) Sub(x, y *Element[M]) *Element[M] {
	fieldOf[M]().Sub(z.limbs(), x.limbs(), y.limbs())
	return z
}

// Mul sets z to x·y.
func (z *Element[M]) Mul(x, y *Element[M]) *Element[M] {
	fieldOf[M]().Mul(z.limbs(), x.limbs(), y.limbs())
	return z
}

// Neg sets z to -x.
func (z *Element[M]) Neg(x *Element[M]) *Element[M] { return z.Sub(&Element[M]{}, x) }

// Double sets z to 2x.
func (z *Element[M]) Double(x *Element[M]) *Element[M] { return z.Add(x, x) }

// Square sets z to x².
func (z *Element[M]) Square(x *Element[M]) *Element[M] { return z.Mul(x, x) }

// Inverse sets z to 1/x, or to 0 if x is 0.
func (z *Element[M]) Inverse(x *Element[M]) *Element[M] {
	*z = fieldOf[M]().Inverse(*x)
	return z
}

// Exp sets z to x^k. A negative k gives a power of x's Inverse.
func (z *Element[M]) Exp(x Element[M], k *big.Int) *Element[M] {
	*z = fieldOf[M]().Exp(x, k)
	return z
}
