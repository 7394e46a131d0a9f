package curve

import (
	"github.com/consensys/gnark-crypto/ecc"
	points "github.com/consensys/gnark-crypto/ecc/bls12-377"
	"github.com/consensys/gnark-crypto/ecc/bls12-377/fr"
	"github.com/consensys/gnark-crypto/ecc/bls12-377/fr/fft"
	"github.com/consensys/gnark-crypto/ecc/bls12-377/fr/hash_to_field"
)

// BLS12377 has G2 over Fp[u] with u² = -5. Its base field is the scalar field of BW6761.
var BLS12377 = newCurve(
	ecc.BLS12_377, -5, points.Generators, points.PairingCheck,
	newPairing(points.MillerLoop, points.PrecomputeLines, points.MillerLoopFixedQ, points.FinalExponentiation),
	newUnmarshaler(points.NewDecoder, points.NoSubgroupChecks), hash_to_field.New, points.HashToG2,
	newField[fr.Vector]("bls12_377_fr", fr.Modulus(), fr.Hash, (*fr.Element).Add, (*fr.Element).Sub, (*fr.Element).Mul,
		func(z, x, y []fr.Element) { (*fr.Vector)(&z).Mul(x, y) },
		func(z, x []fr.Element, k *fr.Element) { (*fr.Vector)(&z).ScalarMul(x, k) },
		newFourier(fft.Generator, fft.GeneratorFullMultiplicativeGroup(), fft.NewDomain, fft.WithShift, fft.OnCoset, fft.WithNbTasks, fft.DIT, fft.DIF)),
)
