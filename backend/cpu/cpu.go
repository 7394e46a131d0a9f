// Package cpu is the back end that runs on the host's cores, on gnark-crypto's arithmetic.
package cpu

import (
	"fmt"
	"runtime"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/tenancy"
)

// New returns the CPU back end. It uses as many cores as GOMAXPROCS allows.
func New() backend.Backend { return host{} }

type host struct{}

func (host) Name() string { return "cpu" }

func (host) Device() string {
	return fmt.Sprintf("%d %s cores", runtime.GOMAXPROCS(0), runtime.GOARCH)
}

func (h host) Processors() []ops.Processor { return []ops.Processor{h} }

func (host) DeviceMemory() *tenancy.Room { return nil }

func (host) SetMemoryLimit(int) {}

func (host) Open(f curve.FieldInfo) (ops.AnySession, error) {
	switch f {
	case curve.BN254.Scalar:
		return openCurve(curve.BN254), nil
	case curve.BLS12381.Scalar:
		return openCurve(curve.BLS12381), nil
	case curve.BLS12377.Scalar:
		return openCurve(curve.BLS12377), nil
	case curve.BW6761.Scalar:
		return openCurve(curve.BW6761), nil
	case curve.Goldilocks.FieldInfo:
		return openField(curve.Goldilocks), nil
	case curve.KoalaBear.FieldInfo:
		return openField(curve.KoalaBear), nil
	default:
		return nil, fmt.Errorf("the CPU back end has no field %s", f.Name)
	}
}

func openField[F comparable](host *curve.Field[F]) *ops.FieldSession[F] {
	f := &field[F]{Field: host}
	return &ops.FieldSession[F]{
		Field: f, Release: f.memory.wipe,
		FreeMemory: func() (int, error) { return 0, nil }, Reserve: func(int) error { return nil },
	}
}

func openCurve[F, G1, G2 comparable](c *curve.Curve[F, G1, G2]) *ops.FieldSession[F] {
	s := openField(c.Fr)
	f := s.Field.(*field[F])
	s.Groups = []any{&group[F, G1]{c.G1, f}, &group[F, G2]{c.G2, f}}
	return s
}
