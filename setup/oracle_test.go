package setup_test

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark/backend/groth16"
	bls12377 "github.com/consensys/gnark/backend/groth16/bls12-377/mpcsetup"
	bls12381 "github.com/consensys/gnark/backend/groth16/bls12-381/mpcsetup"
	"github.com/consensys/gnark/backend/groth16/bn254/mpcsetup"
	bw6761 "github.com/consensys/gnark/backend/groth16/bw6-761/mpcsetup"
	"github.com/consensys/gnark/constraint"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/setup"
)

var firstBeacon, secondBeacon = []byte("beacon of phase 1"), []byte("beacon of phase 2")

type gnarkPhase1 interface {
	io.WriterTo
	io.ReaderFrom
	Contribute()
}

type gnarkPhase2[R constraint.ConstraintSystem, C setup.Commons, E setup.Evaluations] interface {
	setup.Phase2[C, E]
	gnarkPhase1
	Initialize(R, *C) E
}

// oracle is gnark's mpcsetup on one curve. P1 and P2 point to its Phase1 and Phase2, and R to its constraint system.
type oracle[P1 gnarkPhase1, P2 gnarkPhase2[R, C, E], R constraint.ConstraintSystem, C setup.Commons, E setup.Evaluations] struct {
	id           ecc.ID
	newPhase1    func(uint64) P1
	verifyPhase1 func(uint64, []byte, ...P1) (C, error)
	verifyPhase2 func(R, *C, []byte, ...P2) (groth16.ProvingKey, groth16.VerifyingKey, error)
}

func newOracle[P1 gnarkPhase1, P2 gnarkPhase2[R, C, E], R constraint.ConstraintSystem, C setup.Commons, E setup.Evaluations](
	id ecc.ID, newPhase1 func(uint64) P1, verifyPhase1 func(uint64, []byte, ...P1) (C, error),
	verifyPhase2 func(R, *C, []byte, ...P2) (groth16.ProvingKey, groth16.VerifyingKey, error),
) oracle[P1, P2, R, C, E] {
	return oracle[P1, P2, R, C, E]{id, newPhase1, verifyPhase1, verifyPhase2}
}

var (
	onBN254    = newOracle(ecc.BN254, mpcsetup.NewPhase1, mpcsetup.VerifyPhase1, mpcsetup.VerifyPhase2)
	onBLS12381 = newOracle(ecc.BLS12_381, bls12381.NewPhase1, bls12381.VerifyPhase1, bls12381.VerifyPhase2)
	onBLS12377 = newOracle(ecc.BLS12_377, bls12377.NewPhase1, bls12377.VerifyPhase1, bls12377.VerifyPhase2)
	onBW6761   = newOracle(ecc.BW6_761, bw6761.NewPhase1, bw6761.VerifyPhase1, bw6761.VerifyPhase2)
)

// phase1 has gnark make two contributions, and returns their files and its result.
func (o oracle[P1, P2, R, C, E]) phase1(t *testing.T, domain int) (paths []string, commons *C) {
	t.Helper()
	p := o.newPhase1(uint64(domain))
	for range 2 {
		p.Contribute()
		paths = append(paths, saveBytes(t, encode(t, p)))
	}
	sealed, err := o.verifyPhase1(uint64(domain), firstBeacon, gnarkReads[P1](t, paths...)...)
	require.NoError(t, err)
	return paths, &sealed
}

// phase2 has gnark make the files of the initial parameters and of some contributions.
func (o oracle[P1, P2, R, C, E]) phase2(t *testing.T, ccs constraint.ConstraintSystem, commons *C, contributions int) (paths []string) {
	t.Helper()
	p := blank[P2]()
	p.Initialize(ccs.(R), commons)
	for paths = []string{saveBytes(t, encode(t, p))}; len(paths) <= contributions; {
		p.Contribute()
		paths = append(paths, saveBytes(t, encode(t, p)))
	}
	return paths
}

// blank returns a pointer to a new zero value.
func blank[P io.ReaderFrom]() P { return reflect.New(reflect.TypeFor[P]().Elem()).Interface().(P) }

func gnarkReads[P io.ReaderFrom](t *testing.T, paths ...string) (objects []P) {
	t.Helper()
	for _, path := range paths {
		object := blank[P]()
		_, err := object.ReadFrom(bytes.NewReader(loadBytes(t, path)))
		require.NoError(t, err)
		objects = append(objects, object)
	}
	return objects
}

func domainOf(ccs constraint.ConstraintSystem) int {
	return int(ecc.NextPowerOfTwo(uint64(max(ccs.GetNbConstraints(), 2))))
}

func saveBytes(t *testing.T, content []byte) (path string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(path, content, 0o600))
	return path
}

func loadBytes(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return content
}
