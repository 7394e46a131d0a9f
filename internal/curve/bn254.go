package curve

import (
	"errors"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark-crypto/ecc/bn254"
	"github.com/consensys/gnark-crypto/ecc/bn254/fr"
	"github.com/consensys/gnark-crypto/ecc/bn254/fr/fft"
	"github.com/consensys/gnark-crypto/ecc/bn254/fr/hash_to_field"
	"github.com/consensys/gnark-crypto/ecc/bn254/fr/pedersen"
	"github.com/consensys/gnark/backend/groth16"
	native "github.com/consensys/gnark/backend/groth16/bn254"
	"github.com/consensys/gnark/constraint"
	cs "github.com/consensys/gnark/constraint/bn254"
)

// BN254 is the curve of Ethereum's pairing precompile.
var BN254 = func() *Curve[fr.Element, bn254.G1Affine, bn254.G2Affine] {
	type (
		F   = fr.Element
		G1  = bn254.G1Affine
		G2  = bn254.G2Affine
		Key = ProvingKey[F, G1, G2]
	)
	scalars := newField[fr.Vector](FieldInfo{"bn254_fr", fr.Modulus()}, fr.Hash, Fourier[F]{
		Root:  fft.Generator,
		Shift: fft.GeneratorFullMultiplicativeGroup(),
		NewFFT: func(n uint64) FFT[F] {
			d := fft.NewDomain(n)
			return transforms(d.FFT, d.FFTInverse, fft.DIT, fft.DIF, fft.OnCoset())
		},
	})
	// The solver's inner loop calls these, so they skip the generic wrappers.
	scalars.Add, scalars.Sub, scalars.Mul = (*F).Add, (*F).Sub, (*F).Mul
	_, _, g1, g2 := bn254.Generators()
	return newCurve(ecc.BN254, Curve[F, G1, G2]{
		Fr:             scalars,
		G1:             newGroup[bn254.G1Jac](GroupInfo{Name: "bn254_g1"}, scalars, g1),
		G2:             newGroup[bn254.G2Jac](GroupInfo{Name: "bn254_g2", NonResidue: -1}, scalars, g2),
		NewHashToField: hash_to_field.New,
		Gnark: Gnark[F, G1, G2]{
			Systems: Systems[F]{
				System: func(ccs constraint.ConstraintSystem) (System[F], bool) {
					original, ok := ccs.(*cs.R1CS)
					if !ok {
						return System[F]{}, false
					}
					s := *original
					return System[F]{&s, &s.System, s.Coefficients}, true
				},
				Wires: func(solution any) []F { return solution.(*cs.R1CSSolution).W },
				Unsatisfied: func(err error) (Unsatisfied, bool) {
					e := new(cs.UnsatisfiedConstraintError)
					ok := errors.As(err, &e)
					return *e, ok
				},
				NewUnsatisfied: func(u Unsatisfied) error { return (*cs.UnsatisfiedConstraintError)(&u) },
			},
			ProvingKey: func(key groth16.ProvingKey) (Key, bool) {
				k, ok := key.(*native.ProvingKey)
				if !ok {
					return Key{}, false
				}
				return Key{
					k.Domain.Cardinality, k.Domain.Generator, k.G1, k.G2, k.InfinityA, k.InfinityB,
					convert(k.CommitmentKeys, func(c pedersen.ProvingKey) CommitmentKey[G1] { return c }),
				}, true
			},
			NewProvingKey: func(k *Key) groth16.ProvingKey {
				return &native.ProvingKey{
					Domain: *fft.NewDomain(k.DomainSize), G1: k.G1, G2: k.G2,
					InfinityA: k.InfinityA, NbInfinityA: count(k.InfinityA),
					InfinityB: k.InfinityB, NbInfinityB: count(k.InfinityB),
					CommitmentKeys: convert(k.Commitments, func(c CommitmentKey[G1]) pedersen.ProvingKey { return c }),
				}
			},
			NewVerifyingKey: func(k *VerifyingKey[G1, G2]) (groth16.VerifyingKey, error) {
				vk := &native.VerifyingKey{
					G1: k.G1, PublicAndCommitmentCommitted: k.Hashed,
					CommitmentKeys: convert(k.Commitments, func(c CommitmentCheck[G2]) pedersen.VerifyingKey { return c }),
				}
				vk.G2.Beta, vk.G2.Delta, vk.G2.Gamma = k.G2.Beta, k.G2.Delta, k.G2.Gamma
				return vk, vk.Precompute()
			},
			NewProof: func(p *Proof[G1, G2]) groth16.Proof { return (*native.Proof)(p) },
		},
	})
}()
