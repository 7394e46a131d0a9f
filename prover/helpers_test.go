package prover_test

import (
	"bytes"
	"io"
	"testing"

	"github.com/consensys/gnark-crypto/ecc"
	gnarkbackend "github.com/consensys/gnark/backend"
	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/constraint"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/internal/testing/testcircuits"
	"github.com/gnitro/gnitro/prover"
)

// keyed is a circuit with keys from gnark's own setup.
type keyed struct {
	ccs constraint.ConstraintSystem
	pk  groth16.ProvingKey
	vk  groth16.VerifyingKey
}

func newKeyed(t *testing.T, statement testcircuits.Statement) keyed {
	return newKeyedOn(t, ecc.BN254, statement)
}

func newKeyedOn(t *testing.T, id ecc.ID, statement testcircuits.Statement) keyed {
	t.Helper()
	ccs := statement.CompileOn(t, id)
	pk, vk, err := groth16.Setup(ccs)
	require.NoError(t, err)
	return keyed{ccs, pk, vk}
}

func (k keyed) prover(t *testing.T, b backend.Backend, opts ...prover.Option) *prover.Prover {
	t.Helper()
	p, err := prover.New(k.ccs, k.pk, append(opts, prover.WithBackend(b))...)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, p.Close()) })
	return p
}

// proveAndVerify may be called from any goroutine.
func (k keyed) proveAndVerify(t *testing.T, p *prover.Prover, x int, opts ...gnarkbackend.ProverOption) error {
	full, public := testcircuits.Satisfy(t, x)
	proof, err := p.Prove(t.Context(), full, opts...)
	if err != nil {
		return err
	}
	return groth16.Verify(proof, k.vk, public)
}

func encode(t *testing.T, objects ...io.WriterTo) *bytes.Buffer {
	t.Helper()
	var encoded bytes.Buffer
	for _, object := range objects {
		_, err := object.WriteTo(&encoded)
		require.NoError(t, err)
	}
	return &encoded
}
