package bench

import (
	"context"
	"runtime"
	"sync"
	"time"

	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/backend/witness"

	"github.com/gnitro/gnitro/internal/stages"
	"github.com/gnitro/gnitro/internal/workloads"
	"github.com/gnitro/gnitro/prover"
	"github.com/gnitro/gnitro/setup"
)

// Proof times whole proofs of a workload, witness in and proof out, with a real key that is already
// loaded. gnark verifies each.
func (c Config) Proof(ctx context.Context, name string, workload workloads.Workload) (r Result, err error) {
	r = c.result("proof " + name)
	var (
		job    workloads.Compiled
		pk     groth16.ProvingKey
		vk     groth16.VerifyingKey
		p      *prover.Prover
		proof  groth16.Proof
		public witness.Witness
	)
	if r.CompileMS, err = timed(func() (err error) { job, err = workload.Compile(); return err }); err != nil {
		return r, err
	}
	r.Constraints = job.System.GetNbConstraints()
	if public, err = job.Witness.Public(); err != nil {
		return r, err
	}
	if r.SetupMS, err = timed(func() (err error) {
		pk, vk, err = setup.Setup(job.System, setup.WithBackend(c.Backend))
		return err
	}); err != nil {
		return r, err
	}
	if r.LoadMS, err = timed(func() (err error) {
		p, err = prover.New(job.System, pk, prover.WithBackend(c.Backend))
		return err
	}); err != nil {
		return r, err
	}
	defer p.Close()
	runtime.GC() // The compiler's and the setup's garbage is not the prover's.

	var watch stopwatch
	verify := func() error { return groth16.Verify(proof, vk, public) }
	if r.MS, err = c.measure(ctx, func() (err error) {
		defer watch.lap()
		proof, err = p.Prove(stages.Observe(ctx, watch.observe), job.Witness)
		return err
	}, verify); err != nil {
		return r, err
	}
	r.StagesMS, r.AfterSolveMS = watch.medians()
	if c.Gnark {
		r.GnarkMS, err = c.measure(ctx, func() (err error) {
			proof, err = groth16.Prove(job.System, pk, job.Witness)
			return err
		}, verify)
	}
	return r, err
}

// stopwatch collects the stages of consecutive proofs.
type stopwatch struct {
	mutex      sync.Mutex
	solved     time.Time
	afterSolve []float64
	stages     map[string][]float64
}

func (s *stopwatch) observe(stage string, took time.Duration) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if stage == stages.Solve {
		s.solved = time.Now()
	}
	if s.stages != nil {
		s.stages[stage] = append(s.stages[stage], milliseconds(took))
	}
}

// lap ends a proof. The first is the warm-up, and is not counted.
func (s *stopwatch) lap() {
	if s.stages == nil {
		s.stages = map[string][]float64{}
		return
	}
	s.afterSolve = append(s.afterSolve, milliseconds(time.Since(s.solved)))
}

func (s *stopwatch) medians() (stages map[string]float64, afterSolve float64) {
	stages = map[string]float64{}
	for stage, samples := range s.stages {
		stages[stage] = median(samples)
	}
	return stages, median(s.afterSolve)
}
