// Package cpu is the back end that runs on the host's cores, on gnark-crypto's arithmetic
// wherever that has the field.
package cpu

import (
	"fmt"
	"runtime"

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

func (h host) Processors() []ops.Processor { return []ops.Processor{h} }

// The CPU reads a key where it lies, so it needs no memory of its own, and has none to limit or to free.

func (host) Needs(ops.KeyShape) ops.Needs { return ops.Needs{} }

func (host) Layout(shape ops.KeyShape, _ int) ops.Layout { return shape.AllResident() }

func (host) UsableMemory() (int, error) { return 0, nil }

func (host) SetMemoryLimit(int) {}

func (host) SetEvictor(func(int) (bool, error)) {}

func (host) Open(f curve.FieldInfo) (ops.AnySession, error) { return specialise(f), nil }

//go:generate go run ../../internal/curve/generate -fields

type perCurve = ops.AnySession

func forField[F comparable](host *curve.Field[F]) *ops.FieldSession[F] {
	f := &field[F]{Field: host}
	return &ops.FieldSession[F]{
		Field: f, Release: f.memory.wipe,
		FreeMemory: func() (int, error) { return 0, nil }, Reserve: func(int) error { return nil },
	}
}

func forCurve[F, G1, G2 comparable](c *curve.Curve[F, G1, G2]) *ops.FieldSession[F] {
	s := forField(c.Fr)
	f := s.Field.(*field[F])
	s.Groups = []any{&group[F, G1]{c.G1, f}, &group[F, G2]{c.G2, f}}
	return s
}
