package prover

import (
	"context"
	"sync"
	"time"

	"github.com/consensys/gnark-crypto/ecc"

	"github.com/gnitro/gnitro/internal/engine"
	"github.com/gnitro/gnitro/internal/support/guard"
	"github.com/gnitro/gnitro/internal/support/stages"
)

// Info describes a prover's circuit, and its memory.
type Info struct {
	Curve ecc.ID
	// Constraints is DomainSize for a circom key, which does not record their number.
	Constraints, DomainSize int
	// Wires counts the constant 1, and PublicInputs does not. For a circom key, all other wires are SecretInputs.
	Wires, PublicInputs, SecretInputs int
	Commitments                       int

	// LeastDeviceBytes is the memory of one card with which a proof can be made, and FullDeviceBytes that
	// with which nothing is streamed. Tables come on top. On the CPU these and DeviceBytes are 0.
	LeastDeviceBytes, FullDeviceBytes int
	// DeviceBytes bounds what the prover holds now on all its cards, tables included. It is 0 while the
	// key is evicted, and after Close.
	DeviceBytes int
}

func newInfo(e engine.Engine) Info {
	s, domain := e.Sizes()
	_, needs := e.Memory()
	return Info{
		Curve: s.Curve.ID, Constraints: s.Rows, DomainSize: domain,
		Wires: s.Wires, PublicInputs: s.Public - 1, SecretInputs: s.Secret, Commitments: len(s.Commitments),
		LeastDeviceBytes: needs.Least, FullDeviceBytes: needs.Most,
	}
}

// Info may be called at any time, and does not wait for a proof.
func (p *Prover) Info() Info {
	info := p.orZero().info
	if e, err := p.enter(context.Background()); err == nil {
		defer p.leave()
		info.DeviceBytes, _ = e.Memory()
	}
	return info
}

// ObserveStages returns a context with which a proof calls observe as each of its stages ends. The stages
// are "solve", "upload", "quotient", "MSM A", "MSM B", "MSM K", "MSM Z", "MSM of knowledge" for each
// commitment, "tail" where the back end solves the last wires, and "self-check" where there is a verifying
// key. Later versions may have others. For circom, "solve" is reading the witness or calculating it.
//
// The quotient and the MSMs run side by side, so their times overlap. The calls come one at a time, from
// any goroutine, and hold up the proof while they run. After a cancelled proof has returned, a few may yet come.
func ObserveStages(ctx context.Context, observe func(stage string, took time.Duration)) context.Context {
	if ctx == nil || observe == nil {
		return ctx
	}
	var mutex sync.Mutex
	return stages.Observe(ctx, func(stage string, took time.Duration) {
		mutex.Lock()
		defer mutex.Unlock()
		_ = guard.Isolate(func() error { observe(stage, took); return nil }) // Timing is no reason to lose a proof.
	})
}
