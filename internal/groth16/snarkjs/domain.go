package snarkjs

import (
	"math/big"

	"github.com/gnitro/gnitro/internal/curve"
)

// Domain relates snarkjs's domain to gnark-crypto's. They are the same points, and on BLS12-381 in
// another order, since snarkjs takes its roots of unity from 5 and gnark-crypto from 7. Moving each row
// to its point's place lets both use the same transforms.
type Domain[F comparable] struct {
	Size int
	// Shift gives the coset on which the key's H points take a·b - c.
	Shift F
	step  uint64 // snarkjs's root of any order is gnark-crypto's to this power.
}

// NewDomain takes a power of two within the field's two-adicity.
func NewDomain[F comparable](f *curve.Field[F], n int) (d Domain[F], err error) {
	const nonResidue = 5
	adicity := f.TwoAdicity()
	ours, err := f.Root(1 << adicity)
	if err != nil {
		return d, err
	}
	theirs := f.Exp(new(F), *f.SetUint64(new(F), nonResidue), new(big.Int).Rsh(f.Modulus, uint(adicity)))

	// Each bit of the logarithm shows once the lower ones are divided out and the higher squared away.
	d.Size = n
	rest, divisor := *theirs, *f.Inverse(new(F), &ours)
	for bit := range adicity {
		if *f.Pow(new(F), &rest, 1<<(adicity-1-bit)) != f.One {
			d.step |= 1 << bit
			f.Mul(&rest, &rest, &divisor)
		}
		f.Mul(&divisor, &divisor, &divisor)
	}
	if n == 1<<adicity { // There is no root of twice that order.
		f.SetUint64(&d.Shift, nonResidue*nonResidue)
	} else {
		f.Pow(&d.Shift, theirs, 1<<adicity/(2*n))
	}
	return d, nil
}

// Place is where snarkjs's i-th point lies in gnark-crypto's order.
func (d *Domain[F]) Place(i int) int { return int(uint64(i) * d.step & uint64(d.Size-1)) }

// Places lists all, or is nil where nothing moves.
func (d *Domain[F]) Places() (places []uint32) {
	if d.Place(1) <= 1 {
		return nil
	}
	places = make([]uint32, d.Size)
	for i := range places {
		places[i] = uint32(d.Place(i))
	}
	return places
}

// Root returns snarkjs's generator of the domain of n points.
func Root[F comparable](f *curve.Field[F], n int) (root F, err error) {
	d, err := NewDomain(f, n)
	if err != nil {
		return root, err
	}
	root, err = f.Root(uint64(n))
	return *f.Pow(&root, &root, d.Place(1)), err
}
