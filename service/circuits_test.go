package service_test

import (
	"errors"
	"fmt"
	"math/big"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/constraint"
	"github.com/consensys/gnark/constraint/solver"
	"github.com/consensys/gnark/frontend"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/backend/cpu"
	"github.com/gnitro/gnitro/internal/testing/testcircuits"
	"github.com/gnitro/gnitro/setup"
)

// Values of x for which the circuit "cubic" does more than prove.
const (
	held      = 1000 // Waits while holdJobs is in force.
	crash     = 1001 // Kills its process.
	hintError = 1002 // Fails with a message that quotes x.
)

const holdVariable = "GNITRO_TEST_HOLD"

func init() { solver.RegisterHint(faultHint) }

func faultHint(_ *big.Int, inputs, outputs []*big.Int) error {
	switch outputs[0].Set(inputs[0]).Int64() {
	case held:
		for _, err := os.Stat(os.Getenv(holdVariable)); err == nil; _, err = os.Stat(os.Getenv(holdVariable)) {
			time.Sleep(10 * time.Millisecond)
		}
	case crash:
		return syscall.Kill(os.Getpid(), syscall.SIGKILL)
	case hintError:
		return errors.New("cannot take " + inputs[0].String())
	}
	return nil
}

// holdJobs blocks the jobs with x = held, in this process and in those that it starts afterwards, until release.
func holdJobs(t *testing.T) (release func()) {
	path := filepath.Join(t.TempDir(), "hold")
	require.NoError(t, os.WriteFile(path, nil, 0o600))
	t.Setenv(holdVariable, path)
	return sync.OnceFunc(func() { require.NoError(t, os.Remove(path)) })
}

func cubicWithFaults(api frontend.API, x, y frontend.Variable) error {
	same, err := api.NewHint(faultHint, 1, x)
	if err != nil {
		return err
	}
	api.AssertIsEqual(same[0], x)
	return testcircuits.Cubic(api, x, y)
}

func y(x int) int { return x*x*x + x + 5 }

func witnessOf(x int) []byte { return fmt.Appendf(nil, `{"X": %d, "Y": %d}`, x, y(x)) }

// folder is a folder of circuits, with their verifying keys.
type folder struct {
	path string
	keys map[string]groth16.VerifyingKey
}

// newFolder has "cubic".
func newFolder(t *testing.T) folder {
	f := folder{t.TempDir(), map[string]groth16.VerifyingKey{}}
	f.add(t, "cubic", testcircuits.Statement(cubicWithFaults).CompileOn(t, ecc.BN254))
	return f
}

func (f folder) add(t *testing.T, name string, ccs constraint.ConstraintSystem) {
	onCPU := setup.WithBackend(cpu.New())
	pk, vk, err := setup.Setup(ccs, onCPU)
	require.NoError(t, err)
	require.NoError(t, setup.Prepare(t.Context(), filepath.Join(f.path, name+".gnitro"), ccs, pk, vk, onCPU))
	f.keys[name] = vk
}
