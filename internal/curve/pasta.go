package curve

import (
	"unsafe"

	"github.com/gnitro/gnitro/internal/pastafield"
	"github.com/gnitro/gnitro/poly/pasta"
)

var (
	// PastaFp is the base field of Pallas and the scalar field of Vesta. It has transforms and no curve.
	PastaFp = newPastaField("pasta_fp", pastafield.P, (*pasta.Fp).Add, (*pasta.Fp).Sub, (*pasta.Fp).Mul)
	// PastaFq is the scalar field of Pallas and the base field of Vesta. It has transforms and no curve.
	PastaFq = newPastaField("pasta_fq", pastafield.Q, (*pasta.Fq).Add, (*pasta.Fq).Sub, (*pasta.Fq).Mul)
)

func newPastaField[F ~pastafield.Limbs, PF element[F]](name string, host *pastafield.Field, add, sub, mul func(z, x, y *F) *F) *Field[F] {
	limbs := func(v []F) []pastafield.Limbs {
		return unsafe.Slice((*pastafield.Limbs)(unsafe.Pointer(unsafe.SliceData(v))), len(v))
	}
	return newArithmetic[F, PF](name, host.Modulus(), add, sub, mul,
		func(z, x, y []F) { host.MulVectors(limbs(z), limbs(x), limbs(y)) },
		func(z, x []F, k *F) { host.ScaleVector(limbs(z), limbs(x), pastafield.Limbs(*k)) },
		Fourier[F]{
			Root: func(n uint64) (F, error) {
				root, err := host.Root(n)
				return F(root), err
			},
			Shift: F(host.FromUint64(pastafield.Generator)),
			NewFFT: func(n uint64, shift F) FFT[F] {
				domain := host.NewDomain(n, pastafield.Limbs(shift))
				return func(v []F, mode FFTMode) { domain.Transform(limbs(v), pastafield.Mode(mode)) }
			},
		})
}
