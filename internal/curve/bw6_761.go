package curve

import (
	"github.com/consensys/gnark-crypto/ecc"
	points "github.com/consensys/gnark-crypto/ecc/bw6-761"
	"github.com/consensys/gnark-crypto/ecc/bw6-761/fr"
	"github.com/consensys/gnark-crypto/ecc/bw6-761/fr/fft"
	"github.com/consensys/gnark-crypto/ecc/bw6-761/fr/hash_to_field"
)

// BW6761 has both groups over Fp, and scalars of 377 bits.
var BW6761 = newCurve(
	ecc.BW6_761, 0, points.Generators, points.PairingCheck,
	newPairing(points.MillerLoop, points.PrecomputeLines, points.MillerLoopFixedQ, points.FinalExponentiation),
	newUnmarshaler(points.NewDecoder, points.NoSubgroupChecks), hash_to_field.New, points.HashToG2,
	newField[fr.Vector]("bw6_761_fr", fr.Modulus(), fr.Hash, (*fr.Element).Add, (*fr.Element).Sub, (*fr.Element).Mul,
		func(z, x, y []fr.Element) { (*fr.Vector)(&z).Mul(x, y) },
		func(z, x []fr.Element, k *fr.Element) { (*fr.Vector)(&z).ScalarMul(x, k) },
		newFourier(fft.Generator, fft.GeneratorFullMultiplicativeGroup(), fft.NewDomain, fft.WithShift, fft.OnCoset, fft.WithNbTasks, fft.DIT, fft.DIF)),
)
