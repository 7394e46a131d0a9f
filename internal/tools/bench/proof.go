package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/backend/witness"

	"github.com/gnitro/gnitro/internal/format/gnarkfile"
	"github.com/gnitro/gnitro/internal/residency"
	"github.com/gnitro/gnitro/internal/support/output"
	"github.com/gnitro/gnitro/internal/support/stages"
	"github.com/gnitro/gnitro/internal/tools/workloads"
	"github.com/gnitro/gnitro/prover"
	"github.com/gnitro/gnitro/setup"
)

// Proof times whole proofs of a workload, witness in and proof out, with a real key that is already
// loaded. gnark verifies each.
func (c Config) Proof(ctx context.Context, name string, workload workloads.Compiled) (r Result, err error) {
	r = c.result("proof " + name)
	j := &job{Config: c, Result: &r, Compiled: workload}
	if err := j.prepare(); err != nil {
		return r, err
	}
	var selfCheck prover.Option
	if c.SelfCheck {
		r.Benchmark += ", self-checked"
		selfCheck = prover.WithVerifyingKey(j.vk)
	}
	j.open = func(opts ...prover.Option) (*prover.Prover, error) {
		return prover.New(j.System, j.pk, append(opts, selfCheck)...)
	}
	j.prove = func(ctx context.Context, p *prover.Prover) (groth16.Proof, error) { return p.Prove(ctx, j.Witness) }
	if err := j.timeBudgets(ctx); err != nil {
		return r, err
	}
	j.Config.Runs = cmp.Or(c.PeerRuns, c.Runs)
	if r.GnarkMS, err = j.timeGnark(ctx); err != nil {
		return r, err
	}
	for _, peer := range c.Peers {
		ms, err := j.time(ctx, peer.Load(j.Compiled, j.pk))
		if err != nil {
			return r, err
		}
		r.Peers = append(r.Peers, PeerResult{peer.Name, ms})
	}
	return r, nil
}

// Peer is another prover. Load returns a function that makes one proof.
type Peer struct {
	Name string
	Load func(workloads.Compiled, groth16.ProvingKey) func() (groth16.Proof, error)
}

// PeerResult is a peer's median.
type PeerResult struct {
	Name string  `json:"name"`
	MS   float64 `json:"ms"`
}

type job struct {
	Config
	*Result
	workloads.Compiled
	pk     groth16.ProvingKey
	vk     groth16.VerifyingKey
	public witness.Witness
	open   func(...prover.Option) (*prover.Prover, error)
	prove  func(context.Context, *prover.Prover) (groth16.Proof, error)
}

func (j *job) start() (err error) {
	if j.Save != "" {
		if existing, _ := os.ReadDir(j.Save); len(existing) > 0 {
			return fmt.Errorf("%s is not empty, and its files might be replaced", j.Save)
		}
		if err := os.MkdirAll(j.Save, 0o750); err != nil {
			return err
		}
	}
	j.Constraints = j.System.GetNbConstraints()
	j.public, err = j.Witness.Public()
	return err
}

func (j *job) prepare() (err error) {
	if err := j.start(); err != nil {
		return err
	}
	j.SetupMS, err = timed(func() (err error) {
		j.pk, j.vk, err = setup.Setup(j.System, setup.WithBackend(j.Config.Backend))
		return err
	})
	if err != nil || j.Save == "" {
		return err
	}
	return output.Write(
		output.File{Path: filepath.Join(j.Save, "circuit.r1cs"), Content: j.System},
		output.File{Path: filepath.Join(j.Save, "circuit.pk"), Content: gnarkfile.KeyFormats["dump"](j.pk)},
		output.File{Path: filepath.Join(j.Save, "compressed.pk"), Content: j.pk},
		output.File{Path: filepath.Join(j.Save, "circuit.vk"), Content: j.vk},
		output.File{Path: filepath.Join(j.Save, "witness.bin"), Content: j.Witness},
	)
}

func (j *job) verify(proof groth16.Proof) error { return groth16.Verify(proof, j.vk, j.public) }

func (j *job) time(ctx context.Context, prove func() (groth16.Proof, error)) (float64, error) {
	runtime.GC() // Earlier steps' garbage is not this prover's.
	var proof groth16.Proof
	return j.measure(ctx, func() (err error) { proof, err = prove(); return err }, func() error { return j.verify(proof) })
}

func (j *job) timeGnark(ctx context.Context) (float64, error) {
	prove := func() (groth16.Proof, error) { return groth16.Prove(j.System, j.pk, j.Witness) }
	switch {
	case j.GnarkOnce:
		var proof groth16.Proof
		ms, err := timed(func() (err error) { proof, err = prove(); return err })
		if err != nil {
			return 0, err
		}
		return ms, j.verify(proof)
	case j.Gnark:
		return j.time(ctx, prove)
	}
	return 0, nil
}

// timeBudgets times our proofs, and again within the budget if there is one.
func (j *job) timeBudgets(ctx context.Context) error {
	name := fmt.Sprintf("%s within %d MiB", j.Benchmark, j.DeviceMemory>>20)
	if err := j.timeOurs(ctx); err != nil || j.DeviceMemory == 0 {
		return err
	}
	within, budgeted := *j, j.result(name)
	within.Result, j.Budgeted = &budgeted, &budgeted
	return within.timeOurs(ctx, prover.WithDeviceMemory(j.DeviceMemory))
}

func (j *job) timeOurs(ctx context.Context, opts ...prover.Option) (err error) {
	opts = append(opts, prover.WithBackend(j.Config.Backend))
	if j.NoTables {
		j.Benchmark += ", no tables"
		opts = append(opts, prover.WithTableMemory(0))
	}
	meter, err := newDeviceMeter(j.Config.Backend)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, meter.close()) }()

	var p *prover.Prover
	if j.LoadMS, err = timed(func() (err error) { p, err = j.open(opts...); return err }); err != nil {
		return err
	}
	defer p.Close()
	var first groth16.Proof
	if j.FirstMS, err = timed(func() (err error) { first, err = j.prove(ctx, p); return err }); err != nil {
		return err
	}
	j.DeviceMiB = meter.takenMiB()
	if j.TablesMS, err = timed(func() error { return p.Precompute(ctx) }); err != nil {
		return err
	}
	if j.Transform {
		j.Benchmark += ", transformed"
		if j.TransformMS, err = timed(func() error { return p.Precompute(residency.WithTransform(ctx)) }); err != nil {
			return err
		}
	}
	if err := j.verify(first); err != nil {
		return err
	}
	j.DeviceWithTablesMiB = meter.takenMiB()

	var watch stopwatch
	if j.MS, err = j.time(ctx, func() (groth16.Proof, error) {
		defer watch.lap()
		return j.prove(stages.Observe(ctx, watch.observe), p)
	}); err != nil {
		return err
	}
	j.StagesMS, j.AfterSolveMS = watch.medians()
	j.HeapMiB, j.PeakHostMiB = hostMemory()
	if err := j.timeCancelling(ctx, p); err != nil {
		return err
	}
	return j.countProofs(ctx, func(ctx context.Context) (func() error, error) {
		proof, err := j.prove(ctx, p)
		return func() error { return j.verify(proof) }, err
	})
}

// timeCancelling follows each cancelled proof with a whole one, which must be valid.
func (j *job) timeCancelling(ctx context.Context, p *prover.Prover) error {
	for i := 0; j.Cancel && i < j.Config.Runs; i++ {
		deadline := time.Now().Add(time.Duration(j.MS * float64(time.Millisecond) * float64(2*i+1) / float64(2*j.Config.Runs)))
		short, cancel := context.WithDeadline(ctx, deadline)
		_, err := j.prove(short, p)
		j.CancelMS = max(j.CancelMS, milliseconds(time.Since(deadline)))
		if cancel(); err != nil && !errors.Is(err, context.DeadlineExceeded) {
			return err
		}
		proof, err := j.prove(ctx, p)
		if err != nil {
			return err
		}
		if err := j.verify(proof); err != nil {
			return err
		}
	}
	return nil
}
