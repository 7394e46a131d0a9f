package cpu_test

import (
	"testing"

	"github.com/consensys/gnark-crypto/ecc/bn254/fr"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/backend/cpu"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/testing/conformance"
)

func TestConformance(t *testing.T) { conformance.Run(t, cpu.New(), false) }

func TestClosingWipesVectors(t *testing.T) {
	session, err := ops.Open(cpu.New(), curve.BN254)
	require.NoError(t, err)
	v, err := session.Field.NewVector(2)
	require.NoError(t, err)
	require.NoError(t, session.Field.Powers(v, &curve.BN254.Fr.One, &curve.BN254.Fr.Shift))
	require.NoError(t, session.Close())

	left := make([]fr.Element, 2)
	require.NoError(t, v.Download(left))
	require.Equal(t, make([]fr.Element, 2), left)
}
