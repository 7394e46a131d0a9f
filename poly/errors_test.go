package poly_test

import (
	"testing"

	bls12381 "github.com/consensys/gnark-crypto/ecc/bls12-381"
	"github.com/consensys/gnark-crypto/ecc/bn254"
	"github.com/consensys/gnark-crypto/ecc/bn254/fp"
	"github.com/consensys/gnark-crypto/ecc/bn254/fr"
	"github.com/consensys/gnark-crypto/field/koalabear"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/backend/cpu"
	"github.com/gnitro/gnitro/internal/testing/testenv"
	"github.com/gnitro/gnitro/poly"
)

type (
	transform = poly.Transform[fr.Element]
	extension = poly.Extension[fr.Element]
)

func failure[T any](_ T, err error) error { return err }

func TestWrongSizesLeaveTheDataAlone(t *testing.T) {
	testenv.EachBackend(t, func(t *testing.T, on backend.Backend) {
		d, row := open(t, on), elements(1, 2, 3, 4)
		three, four, eight := must(poly.Upload(d, row[:3])), must(poly.Upload(d, row)), must(poly.NewBatch[fr.Element](d, 2, 8))
		points := make([]bn254.G1Affine, 2)
		bases := must(poly.NewBases[fr.Element](d, points))
		for _, c := range []struct {
			message string
			err     error
		}{
			{"power of two, found 3", three.NTT(transform{})},
			{"power of two, found 3", three.InverseNTT(transform{})},
			{"power of two, found 3", three.BitReverse()},
			{"power of two, found 3", three.ExtendInPlace(extension{Blowup: 1})},
			{"power of two, found 0", must(poly.NewBatch[fr.Element](d, 1, 0)).NTT(transform{})},
			{"power of two, found 6", failure(poly.Product[fr.Element](d, 6))},
			{"2^29 is beyond the two-adicity of bn254_fr, which is 28", failure(poly.Product[fr.Element](d, 1<<29))},
			{"two-adicity of koalabear", must(poly.NewBatch[koalabear.Element](d, 1, 1<<25)).NTT(poly.Transform[koalabear.Element]{})},
			{"at most 4, found 0", four.ExtendInPlace(extension{})},
			{"at most 4, found 3", four.ExtendInPlace(extension{Blowup: 3})},
			{"at most 4, found 8", four.ExtendInPlace(extension{Blowup: 8})},
			{"1 rows of 4 do not extend 2-fold to 2 rows of 8", four.ExtendTo(eight, extension{Blowup: 2})},
			{"1 rows of 3 do not extend 1-fold to 1 rows of 4", three.ExtendTo(four, extension{Blowup: 1})},
			{"expected 1 rows, found 2", four.Upload(row, row)},
			{"row 0 has 3 elements", four.Upload(row[:3])},
			{"row 0 has 4 elements", three.UploadPadded(row)},
			{"row 0 has 4 elements", three.DownloadTo(row)},
			{"row 1 has 3 elements", failure(poly.Upload(d, row, row[:3]))},
			{"at least one row", failure(poly.Upload[fr.Element](d))},
			{"found 0 rows of 4", failure(poly.NewBatch[fr.Element](d, 0, 4))},
			{"found 1 rows of -1", failure(poly.NewBatch[fr.Element](d, 1, -1))},
			{"fewer than 2^31", failure(poly.NewBatch[fr.Element](d, 1<<40, 1<<40))},
			{"each of 2 points, found 4", failure(poly.MSM(d, points, row))},
			{"each of 2 points, found 1", failure(bases.MSM(row[:1]))},
			{"each of 2 points, found 3", failure(bases.BatchMSM(three))},
			{"factor 0 has 4 elements, which overflow", failure(poly.Product(d, 2, four.Factors(poly.Coefficients)))},
			{"evaluations of factor 0", failure(poly.Product(d, 4, three.Factors(poly.Evaluations)))},
			{"degree 6 overflows", failure(poly.Product(d, 4, four.Factors(poly.Evaluations), poly.HostFactor(poly.Evaluations, row)))},
		} {
			require.ErrorIs(t, c.err, poly.ErrSize, c.message)
			require.ErrorContains(t, c.err, c.message)
		}
		expect(t, [][]fr.Element{elements(1, 2, 3)}, three, "refused calls")
		expect(t, [][]fr.Element{elements(1, 2, 3, 4)}, four, "refused calls")
	})
}

func TestOtherMistakes(t *testing.T) {
	d, row := open(t, cpu.New()), elements(1, 2)
	b, elsewhere := must(poly.Upload(d, row)), must(poly.Upload(open(t, cpu.New()), row))
	for message, err := range map[string]error{
		"must not be zero":  b.NTT(transform{Shift: new(fr.Element)}),
		"use ExtendInPlace": b.ExtendTo(b, extension{Blowup: 1}),
		"different devices": b.ExtendTo(elsewhere, extension{Blowup: 1}),
		"bn254/fp.Element is no element of a supported":    failure(poly.Upload(d, []fp.Element{{}})),
		"bls12-381.G1Affine is not an affine point whose":  failure(poly.MSM(d, make([]bls12381.G1Affine, 2), row)),
		"bn254.G1Jac is not an affine point whose scalars": failure(poly.NewBases[fr.Element](d, []bn254.G1Jac{})),
		"expected a Device from Open":                      failure(poly.Upload(nil, row)),
		"and data made on it":                              new(poly.Batch[fr.Element]).BitReverse(),
		"scalars is nil":                                   failure(must(poly.NewBases[fr.Element](d, []bn254.G1Affine{})).BatchMSM(nil)),
		"is not a back end":                                failure(poly.Open(poly.WithBackend(struct{ backend.Backend }{cpu.New()}))),
	} {
		require.ErrorContains(t, err, message)
	}
}
