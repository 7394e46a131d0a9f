package prover

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"sync"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/constraint"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/format/circomfile"
	"github.com/gnitro/gnitro/internal/format/prepared"
	"github.com/gnitro/gnitro/internal/groth16/provingkey"
	"github.com/gnitro/gnitro/internal/solver"
)

// loader adapts each source of a circuit and key, on one curve.
type loader interface {
	inputs(constraint.ConstraintSystem, groth16.ProvingKey) (inputs, error)
	loadPrepared(*prepared.File, config) (engine, error)
	loadZkey(*circomfile.Key, config) (engine, error)
}

type typed[F, G1, G2 comparable] struct{ *curve.Curve[F, G1, G2] }

func newLoader[F, G1, G2 comparable](c *curve.Curve[F, G1, G2]) loader { return typed[F, G1, G2]{c} }

// loaders is where a curve known at run time becomes type parameters.
var loaders = map[ecc.ID]loader{
	ecc.BN254:     newLoader(curve.BN254),
	ecc.BLS12_381: newLoader(curve.BLS12381),
	ecc.BLS12_377: newLoader(curve.BLS12377),
	ecc.BW6_761:   newLoader(curve.BW6761),
}

func newInputs(ccs constraint.ConstraintSystem, pk groth16.ProvingKey) (inputs, error) {
	id, err := circuit.CurveOf(ccs)
	if err != nil {
		return nil, err
	}
	if loaders[id] == nil {
		return nil, curve.Unsupported(id)
	}
	return loaders[id].inputs(ccs, pk)
}

// load makes the solver beside the rest, since compiling it is mostly one core's work.
func load[F, G1, G2 comparable](
	on *curve.Curve[F, G1, G2], c config, k *provingkey.Key[G1, G2], s *circuit.Summary,
	newSolver func() (*solver.Solver[F], error), newMatrices func() (circuit.Matrices[F], error),
) (_ engine, err error) {
	p := &protocol[F, G1, G2]{Curve: on, fleet: &fleet[F, G1, G2]{curve: on, config: c, key: k, newMatrices: newMatrices}}
	if c.r1csSource != nil && !s.Circom {
		return nil, errors.New("a .r1cs file from circom goes with a circom key, and this one is gnark's")
	}
	if c.selfCheck {
		if p.verifier, err = newVerifier(on, c.vk, k, s); err != nil {
			return nil, err
		}
	}
	var compiling sync.WaitGroup
	var compileErr error
	compiling.Go(func() { p.solver, compileErr = newSolver() })
	matrices, err := newMatrices()
	if err == nil {
		if err = p.fleet.open(matrices); err != nil {
			err = fmt.Errorf("load the key on %s: %w", c.backend.Name(), err)
		}
	}
	compiling.Wait()
	if err := cmp.Or(err, compileErr); err != nil {
		return nil, errors.Join(err, p.close())
	}

	// Beyond one solve per core and one proof on each device, more buffers would only take memory.
	lend := func(limit, length int) buffers[F] {
		return newBuffers(limit, &p.background, func() ([]F, error) { return p.fleet.newUploadBuffer(length) })
	}
	p.wires = lend(runtime.GOMAXPROCS(0)+len(p.fleet.members), s.Wires)
	for _, commitment := range k.Commitments {
		p.committed = append(p.committed, lend(len(p.fleet.members), len(commitment.Basis.Points)))
	}
	return p, nil
}
