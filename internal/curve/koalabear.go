package curve

import (
	fr "github.com/consensys/gnark-crypto/field/koalabear"
	"github.com/consensys/gnark-crypto/field/koalabear/fft"
)

// KoalaBear is the field of 2^31 - 2^24 + 1, which has transforms and no curve.
var KoalaBear = newField[fr.Vector]("koalabear", fr.Modulus(), fr.Hash, (*fr.Element).Add, (*fr.Element).Sub, (*fr.Element).Mul,
	func(z, x, y []fr.Element) { (*fr.Vector)(&z).Mul(x, y) },
	func(z, x []fr.Element, k *fr.Element) { (*fr.Vector)(&z).ScalarMul(x, k) },
	newFourier(fft.Generator, fft.GeneratorFullMultiplicativeGroup(), fft.NewDomain, fft.WithShift, fft.OnCoset, fft.WithNbTasks, fft.DIT, fft.DIF))
