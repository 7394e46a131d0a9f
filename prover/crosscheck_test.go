package prover_test

import (
	"crypto/sha256"
	"testing"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark-crypto/ecc/bn254/fr"
	gnarkbackend "github.com/consensys/gnark/backend"
	"github.com/consensys/gnark/backend/groth16"
	native "github.com/consensys/gnark/backend/groth16/bn254"
	cs "github.com/consensys/gnark/constraint/bn254"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/backend/cpu"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/ops/sparse"
	"github.com/gnitro/gnitro/internal/testing/testcircuits"
	"github.com/gnitro/gnitro/internal/testing/testenv"
	"github.com/gnitro/gnitro/prover"
)

func TestCrossCheck(t *testing.T) {
	k := newKeyed(t, testcircuits.All["many commitments"])
	onCPU, onGPU := k.prover(t, cpu.New()), k.prover(t, testenv.GPU(t))
	full, _ := testcircuits.Satisfy(t, 3)
	require.NoError(t, prover.CrossCheck(t.Context(), onCPU, onGPU, k.vk, full))
	require.NoError(t, prover.CrossCheck(t.Context(), onCPU, onGPU, k.vk, full,
		gnarkbackend.WithProverHashToFieldFunction(sha256.New())))

	other := newKeyed(t, testcircuits.All["many commitments"])
	require.ErrorContains(t, prover.CrossCheck(t.Context(), onCPU, onGPU, other.vk, full), "refuses their proof")
	require.ErrorContains(t, prover.CrossCheck(t.Context(), onCPU, onCPU, groth16.NewVerifyingKey(ecc.BW6_761), full), "bw6_761")
	wrong, _ := testcircuits.Assign(t, 3, 36)
	require.ErrorAs(t, prover.CrossCheck(t.Context(), onCPU, onGPU, k.vk, wrong), new(*cs.UnsatisfiedConstraintError))
}

func requireMismatch(t *testing.T, stage string, k keyed, faulty *prover.Prover) {
	t.Helper()
	full, _ := testcircuits.Satisfy(t, 3)
	sound := k.prover(t, cpu.New())
	for _, pair := range [][2]*prover.Prover{{sound, faulty}, {faulty, sound}} {
		var mismatch *prover.MismatchError
		require.ErrorAs(t, prover.CrossCheck(t.Context(), pair[0], pair[1], k.vk, full), &mismatch)
		require.Equal(t, stage, mismatch.Stage)
	}
}

func TestCrossCheckNamesTheMSMThatDiffers(t *testing.T) {
	k := newKeyed(t, testcircuits.OneCommitment)
	g1, g2 := curve.BN254.G1.Generator, curve.BN254.G2.Generator
	for stage, damage := range map[string]func(*native.ProvingKey){
		"commitments":      func(pk *native.ProvingKey) { pk.CommitmentKeys[0].Basis[0] = g1 },
		"MSM A":            func(pk *native.ProvingKey) { pk.G1.A[0] = g1 },
		"MSM B":            func(pk *native.ProvingKey) { pk.G2.B[0] = g2 },
		"MSM K":            func(pk *native.ProvingKey) { pk.G1.K[0] = g1 },
		"MSM Z":            func(pk *native.ProvingKey) { pk.G1.Z[0] = g1 },
		"MSM of knowledge": func(pk *native.ProvingKey) { pk.CommitmentKeys[0].BasisExpSigma[0] = g1 },
		"proof":            func(pk *native.ProvingKey) { pk.G1.Alpha = g1 },
	} {
		damaged := keyed{ccs: k.ccs, pk: groth16.NewProvingKey(ecc.BN254)}
		_, err := damaged.pk.ReadFrom(encode(t, k.pk))
		require.NoError(t, err)
		damage(damaged.pk.(*native.ProvingKey))
		requireMismatch(t, stage, k, damaged.prover(t, cpu.New()))
	}
}

// faultyBackend is the CPU with its field operations replaced.
type faultyBackend struct {
	ops.Processor
	wrap func(ops.Field[fr.Element]) ops.Field[fr.Element]
}

func (b faultyBackend) Processors() []ops.Processor { return []ops.Processor{b} }

func (b faultyBackend) Open(curve.FieldInfo) (ops.AnySession, error) {
	session, err := ops.OpenField(b.Processor, curve.BN254.Fr)
	if err == nil {
		session.Field = b.wrap(session.Field)
	}
	return session, err
}

type squaringField struct{ ops.Field[fr.Element] }

func (f squaringField) Mul(z, a, _ ops.Vector[fr.Element]) error { return f.Field.Mul(z, a, a) }

type misreadingField struct{ ops.Field[fr.Element] }

func (f misreadingField) NewMatrix(m *sparse.Matrix[fr.Element], placement ops.Placement) (ops.Matrix[fr.Element], error) {
	m.Terms[0].Column = 1
	return f.Field.NewMatrix(m, placement)
}

func TestCrossCheckNamesTheFieldStageThatDiffers(t *testing.T) {
	k := newKeyed(t, testcircuits.Cubic)
	faulty := func(wrap func(ops.Field[fr.Element]) ops.Field[fr.Element]) *prover.Prover {
		return k.prover(t, faultyBackend{cpu.New().(ops.Processor), wrap})
	}
	requireMismatch(t, "quotient", k, faulty(func(f ops.Field[fr.Element]) ops.Field[fr.Element] { return squaringField{f} }))

	misreading := faulty(func(f ops.Field[fr.Element]) ops.Field[fr.Element] { return misreadingField{f} })
	requireMismatch(t, "rows of A", k, misreading)
	require.ErrorContains(t, k.proveAndVerify(t, misreading, 3), "constraint #")
}
