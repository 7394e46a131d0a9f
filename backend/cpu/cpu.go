// Package cpu is the back end that runs on the host's cores, on gnark-crypto's arithmetic.
package cpu

import (
	"fmt"
	"runtime"
	"sync"

	"github.com/consensys/gnark-crypto/ecc"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/ops"
)

// New returns the CPU back end. It uses as many cores as GOMAXPROCS allows.
func New() backend.Backend { return host{} }

type host struct{}

func (host) Name() string { return "cpu" }

func (host) Device() string {
	return fmt.Sprintf("%d %s cores", runtime.GOMAXPROCS(0), runtime.GOARCH)
}

func (host) Open(id ecc.ID) (ops.AnySession, error) {
	switch id {
	case ecc.BN254:
		return open(curve.BN254), nil
	default:
		return nil, curve.Unsupported(id)
	}
}

func open[F, G1, G2 comparable](c *curve.Curve[F, G1, G2]) *ops.Session[F, G1, G2] {
	f := &field[F]{Field: c.Fr}
	return &ops.Session[F, G1, G2]{
		Field:   f,
		G1:      &group[F, G1]{c.G1, f},
		G2:      &group[F, G2]{c.G2, f},
		Release: f.memory.wipe,

		FreeMemory: func() (int, error) { return 0, nil },
	}
}

// memory remembers the arrays that hold a session's secrets.
type memory[F comparable] struct {
	mutex  sync.Mutex
	arrays [][]F
}

func (m *memory[F]) allocate(n int) []F {
	array := make([]F, n)
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.arrays = append(m.arrays, array)
	return array
}

func (m *memory[F]) wipe() error {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	for _, array := range m.arrays {
		clear(array)
	}
	m.arrays = nil
	return nil
}
