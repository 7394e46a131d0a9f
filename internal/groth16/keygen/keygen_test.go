package keygen_test

import (
	"testing"

	"github.com/consensys/gnark-crypto/ecc/bn254"
	"github.com/consensys/gnark-crypto/ecc/bn254/fr"
	"github.com/consensys/gnark/frontend"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/backend/cpu"
	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/groth16/keygen"
	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/testing/testcircuits"
)

// meter is the CPU back end. It counts the elements that are combined, and the fixed-base
// multiplications in G1, each of which builds a table.
type meter struct {
	ops.Provider
	combined, tables int
}

func (m *meter) Open(f curve.FieldInfo) (ops.AnySession, error) {
	opened, err := m.Provider.Open(f)
	s := opened.(*ops.FieldSession[fr.Element])
	s.Field = meteredField{s.Field, m}
	s.Groups[0] = meteredGroup{s.Groups[0].(ops.Group[fr.Element, bn254.G1Affine]), m}
	return s, err
}

type meteredField struct {
	ops.Field[fr.Element]
	meter *meter
}

func (f meteredField) Combine(z ops.Vector[fr.Element], x *fr.Element, a ops.Vector[fr.Element], y *fr.Element, b ops.Vector[fr.Element]) error {
	f.meter.combined += z.Len()
	return f.Field.Combine(z, x, a, y, b)
}

type meteredGroup struct {
	ops.Group[fr.Element, bn254.G1Affine]
	meter *meter
}

func (g meteredGroup) Multiples(products []bn254.G1Affine, v ops.Vector[fr.Element], scalars ops.Selection) error {
	g.meter.tables++
	return g.Group.Multiples(products, v, scalars)
}

func TestSetupIsLinearInTheCommitments(t *testing.T) {
	const commitments = 100
	system, err := circuit.Open[fr.Element](testcircuits.Statement(func(api frontend.API, x, _ frontend.Variable) (err error) {
		for i := 0; i < commitments && err == nil; i++ {
			x, err = api.(frontend.Committer).Commit(api.Mul(x, x), x)
		}
		return err
	}).Compile(t))
	require.NoError(t, err)
	m := &meter{Provider: cpu.New().(ops.Provider)}
	pk, _, err := keygen.Gnark(t.Context(), m, curve.BN254, system)
	require.NoError(t, err)
	require.Len(t, pk.Commitments, commitments)
	require.Less(t, m.combined, 8*system.Wires)
	require.Less(t, m.tables, 10)
}
