package curve

import (
	"github.com/consensys/gnark-crypto/ecc"
	points "github.com/consensys/gnark-crypto/ecc/bn254"
	"github.com/consensys/gnark-crypto/ecc/bn254/fr"
	"github.com/consensys/gnark-crypto/ecc/bn254/fr/fft"
	"github.com/consensys/gnark-crypto/ecc/bn254/fr/hash_to_field"
)

// BN254 is the curve of Ethereum's pairing precompile. G2 lies over Fp[u] with u² = -1.
var BN254 = newCurve(
	ecc.BN254, -1, points.Generators, points.PairingCheck,
	newPairing(points.MillerLoop, points.PrecomputeLines, points.MillerLoopFixedQ, points.FinalExponentiation),
	newUnmarshaler(points.NewDecoder, points.NoSubgroupChecks), hash_to_field.New, points.HashToG2,
	newField[fr.Vector]("bn254_fr", fr.Modulus(), fr.Hash, (*fr.Element).Add, (*fr.Element).Sub, (*fr.Element).Mul,
		func(z, x, y []fr.Element) { (*fr.Vector)(&z).Mul(x, y) },
		func(z, x []fr.Element, k *fr.Element) { (*fr.Vector)(&z).ScalarMul(x, k) },
		newFourier(fft.Generator, fft.GeneratorFullMultiplicativeGroup(), fft.NewDomain, fft.WithShift, fft.OnCoset, fft.WithNbTasks, fft.DIT, fft.DIF)),
)
