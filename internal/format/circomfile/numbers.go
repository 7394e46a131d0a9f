package circomfile

import (
	"encoding/binary"
	"math/big"

	"github.com/gnitro/gnitro/internal/curve"
)

// numbers reads the files' little-endian integers as field elements.
type numbers[F comparable] struct {
	*curve.Field[F]
	modulus F // Its limbs, and so no element.
	radix   F // A Montgomery product with it enters Montgomery form.
}

func newNumbers[F comparable](f *curve.Field[F]) *numbers[F] {
	n := &numbers[F]{Field: f}
	limbs := curve.Limbs(&n.modulus)
	for i := range limbs {
		limbs[i] = new(big.Int).Rsh(f.Modulus, uint(64*i)).Uint64()
	}
	f.SetBigInt(&n.radix, new(big.Int).Lsh(big.NewInt(1), uint(8*f.Bytes())))
	return n
}

// limbs copies an integer into z's limbs, and reports whether it is below the modulus.
func (n *numbers[F]) limbs(z *F, data []byte) (reduced bool) {
	limbs, modulus := curve.Limbs(z), curve.Limbs(&n.modulus)
	for i := range limbs {
		limbs[i] = binary.LittleEndian.Uint64(data[8*i:])
		reduced = limbs[i] < modulus[i] || reduced && limbs[i] == modulus[i]
	}
	return reduced
}

// plain sets z to the element that an integer stands for, if that is below the modulus.
func (n *numbers[F]) plain(z *F, data []byte) bool {
	reduced := n.limbs(z, data)
	n.Mul(z, z, &n.radix)
	return reduced
}

// twiceMontgomery is plain for a key's coefficients, which are in Montgomery form twice over.
func (n *numbers[F]) twiceMontgomery(z *F, data []byte) bool {
	reduced := n.limbs(z, data)
	n.Integer(z, z)
	return reduced
}
