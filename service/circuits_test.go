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
	"github.com/gnitro/gnitro/internal/testcircuits"
	"github.com/gnitro/gnitro/setup"
)

// Values of x for which the circuit "cubic" does more than prove.
const (
	held   = 1000 // Waits at the gate.
	poison = 1001 // Kills its process.
	picky  = 1002 // Fails with a message that quotes x.
)

const gateVariable = "GNITRO_TEST_GATE"

func init() { solver.RegisterHint(obey) }

func obey(_ *big.Int, inputs, outputs []*big.Int) error {
	switch outputs[0].Set(inputs[0]).Int64() {
	case held:
		for _, err := os.Stat(os.Getenv(gateVariable)); err == nil; _, err = os.Stat(os.Getenv(gateVariable)) {
			time.Sleep(10 * time.Millisecond)
		}
	case poison:
		return syscall.Kill(os.Getpid(), syscall.SIGKILL)
	case picky:
		return errors.New("cannot take " + inputs[0].String())
	}
	return nil
}

// closeGate holds jobs in this process, and in those that it starts afterwards. The test must open it.
func closeGate(t *testing.T) (open func()) {
	path := filepath.Join(t.TempDir(), "gate")
	require.NoError(t, os.WriteFile(path, nil, 0o600))
	t.Setenv(gateVariable, path)
	return sync.OnceFunc(func() { require.NoError(t, os.Remove(path)) })
}

func obedient(api frontend.API, x, y frontend.Variable) error {
	same, err := api.NewHint(obey, 1, x)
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
	f.add(t, "cubic", testcircuits.Statement(obedient).CompileOn(t, ecc.BN254))
	return f
}

func (f folder) add(t *testing.T, name string, ccs constraint.ConstraintSystem) {
	onCPU := setup.WithBackend(cpu.New())
	pk, vk, err := setup.Setup(ccs, onCPU)
	require.NoError(t, err)
	require.NoError(t, setup.Prepare(t.Context(), filepath.Join(f.path, name+".gnitro"), ccs, pk, vk, onCPU))
	f.keys[name] = vk
}
