package bench

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark/backend/groth16"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/format/circomfile"
	"github.com/gnitro/gnitro/internal/groth16/keygen"
	"github.com/gnitro/gnitro/internal/groth16/snarkjs"
	"github.com/gnitro/gnitro/internal/solver"
	"github.com/gnitro/gnitro/internal/support/output"
	"github.com/gnitro/gnitro/internal/tools/workloads"
	"github.com/gnitro/gnitro/prover"
)

const (
	circuitName = "circuit"
	r1csName    = circuitName + ".r1cs"
	zkeyName    = circuitName + ".zkey"
	wtnsName    = "witness.wtns"
)

// Circom writes a workload's .zkey and .wtns, and times proofs from the witness's bytes with that key loaded.
func (c Config) Circom(ctx context.Context, name string, workload workloads.Compiled) (r Result, err error) {
	r = c.result("circom " + name)
	j := &job{Config: c, Result: &r, Compiled: workload}
	if err := j.start(); err != nil {
		return r, err
	}
	folder := c.Save
	if folder == "" {
		if folder, err = os.MkdirTemp("", "gnitro"); err != nil {
			return r, err
		}
		defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	}
	if err := j.prepareCircom(ctx, folder); err != nil {
		return r, err
	}
	return r, j.timeBudgets(ctx)
}

// prepareCircom writes the two files, and has the job prove from them.
func (j *job) prepareCircom(ctx context.Context, folder string) (err error) {
	var wtns []byte
	switch j.Curve {
	case ecc.BN254:
		wtns, err = writeCircom(ctx, j, curve.BN254, folder)
	case ecc.BLS12_381:
		wtns, err = writeCircom(ctx, j, curve.BLS12381, folder)
	default:
		err = circomfile.CheckCurve(j.Curve)
	}
	if err != nil {
		return err
	}
	j.open = func(opts ...prover.Option) (*prover.Prover, error) {
		p, err := prover.Open(filepath.Join(folder, zkeyName), opts...)
		if err == nil {
			j.vk = p.VerifyingKey()
		}
		return p, err
	}
	j.prove = func(ctx context.Context, p *prover.Prover) (groth16.Proof, error) {
		proof, _, err := p.ProveBytes(ctx, wtns)
		return proof, err
	}
	return nil
}

func writeCircom[F, G1, G2 comparable](ctx context.Context, j *job, on *curve.Curve[F, G1, G2], folder string) (wtns []byte, err error) {
	system, err := circuit.Open[F](j.System)
	if err != nil {
		return nil, err
	}
	matrices, err := system.Matrices()
	if err != nil {
		return nil, err
	}
	if j.Save != "" { // This comes before the setup, which adds rows to the matrices.
		if err := output.Write(output.File{Path: filepath.Join(folder, r1csName), Content: circomfile.EncodeCircuit(on.Fr, matrices, system.Public)}); err != nil {
			return nil, err
		}
	}
	var key *snarkjs.Key[F, G1, G2]
	if j.SetupMS, err = timed(func() (err error) {
		key, err = keygen.Circom(ctx, j.Config.Backend, on, &system.Summary, matrices)
		return err
	}); err != nil {
		return nil, err
	}
	s, err := solver.New(system, solver.Config{})
	if err != nil {
		return nil, err
	}
	wires := make([]F, system.Wires)
	if err := s.Solve(ctx, wires, j.Witness, solver.Callbacks[F]{}); err != nil {
		return nil, err
	}
	wtns = circomfile.EncodeWitness(on.Fr, wires)
	return wtns, output.Write(
		output.File{Path: filepath.Join(folder, zkeyName), Content: circomfile.EncodeKey(on, key)},
		output.File{Path: filepath.Join(folder, wtnsName), Content: bytes.NewReader(wtns)},
	)
}
