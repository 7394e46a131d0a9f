package curve

import (
	fr "github.com/consensys/gnark-crypto/field/goldilocks"
	"github.com/consensys/gnark-crypto/field/goldilocks/fft"
)

// Goldilocks is the field of 2^64 - 2^32 + 1, which has transforms and no curve.
var Goldilocks = newField[fr.Vector]("goldilocks", fr.Modulus(), fr.Hash, (*fr.Element).Add, (*fr.Element).Sub, (*fr.Element).Mul,
	func(z, x, y []fr.Element) { (*fr.Vector)(&z).Mul(x, y) },
	func(z, x []fr.Element, k *fr.Element) { (*fr.Vector)(&z).ScalarMul(x, k) },
	newFourier(fft.Generator, fft.GeneratorFullMultiplicativeGroup(), fft.NewDomain, fft.WithShift, fft.OnCoset, fft.WithNbTasks, fft.DIT, fft.DIF))
