package worker

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	gnarkbackend "github.com/consensys/gnark/backend"
	"github.com/consensys/gnark/backend/witness"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/internal/format/circomfile"
	"github.com/gnitro/gnitro/internal/support/fieldhash"
	"github.com/gnitro/gnitro/internal/support/stages"
	"github.com/gnitro/gnitro/service/internal/jobs"
)

// proofSeconds are the bounds of a histogram, from a small circuit on a card to a large one on the CPU.
var proofSeconds = []float64{0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300}

// watchDelay is how long a proof runs before its job is watched. Watching costs a fair part of a short proof's time.
const watchDelay = 100 * time.Millisecond

// attempt runs a job once. It calls release, which frees the worker's slots, as soon as the outcome is
// stored, and then removes the job from its queue or returns it there.
func (c *consumer) attempt(ctx context.Context, lease *jobs.Lease, job *jobs.Job, secret *jobs.Secret, release func()) {
	job, err := lease.Begin(ctx, job)
	if err == nil && !job.HasEnded() {
		job, err = c.proveAndRecord(ctx, lease, job, secret)
	}
	release()
	if err == nil && job.Failure != nil && job.Failure.Code == jobs.GaveUp {
		c.log.Error("gave up", "job", job.ID, "error", job.Failure.Message)
	}
	if jobs.IsOver(job, err) {
		err = lease.Close(ctx)
	} else {
		lease.Return()
	}
	if err != nil {
		c.log.Warn("NATS failed, so the job will be delivered again", "job", lease.ID, "error", err)
	}
}

// proveAndRecord proves, and stores the outcome. It cancels the proof if the job is deleted or ends elsewhere.
func (c *consumer) proveAndRecord(ctx context.Context, lease *jobs.Lease, job *jobs.Job, secret *jobs.Secret) (*jobs.Job, error) {
	log := c.log.With("job", job.ID, "attempt", job.Attempts)
	count := func(outcome string) {
		c.metrics.GetOrCreateCounter(fmt.Sprintf(`gnitro_attempts_total{circuit=%q,outcome=%q}`, job.Circuit, outcome)).Inc()
	}
	log.Info("started")
	proving, cancel := context.WithCancel(ctx)
	defer cancel()
	defer time.AfterFunc(watchDelay, func() {
		defer cancel()
		_, _ = c.store.Await(proving, job.ID)
	}).Stop()

	result, err := c.prove(proving, job, secret)
	if errors.Is(err, backend.ErrDeviceLost) {
		c.stop(err)
	}
	switch {
	case err == nil:
		count("proved")
		c.metrics.GetOrCreatePrometheusHistogramExt(fmt.Sprintf(`gnitro_proof_seconds{circuit=%q}`, job.Circuit), proofSeconds).
			Update(result.Proving.Seconds())
		log.Info("proved", "ms", result.Proving.Milliseconds())
		c.resetBackoff()
		return lease.Succeed(ctx, job, result)
	case proving.Err() != nil:
		count("cancelled")
		log.Info("cancelled")
		return c.store.Get(ctx, job.ID)
	case errors.Is(err, witness.ErrInvalidWitness):
		count("invalid_witness")
		log.Info("the witness is invalid") // The cause is not logged: even the constraint that fails says something about the witness.
		return lease.Refuse(ctx, job, jobs.InvalidWitness, err)
	case errors.Is(err, jobs.ErrWitnessLost) && !time.Now().Before(job.Deadline()): // The witness has expired with its job.
		count("cancelled")
		return c.store.Get(ctx, job.ID)
	case errors.Is(err, jobs.ErrWitnessLost): // The worker is not at fault, so it does not back off.
		count("failed")
		return lease.Refuse(ctx, job, jobs.GaveUp, err)
	}
	count("failed")
	log.Error("failed", "error", err)
	c.extendBackoff()
	return lease.Fail(ctx, job, err)
}

func (c *consumer) prove(ctx context.Context, job *jobs.Job, secret *jobs.Secret) (*jobs.Result, error) {
	hasher, err := fieldhash.New(job.HashToField, c.circuit.Curve.ID)
	if err != nil {
		return nil, err
	}
	data, err := c.store.Witness(ctx, job, secret)
	if err != nil {
		return nil, err
	}
	defer clear(data)
	var solving atomic.Int64
	ctx = stages.Observe(ctx, func(stage string, took time.Duration) {
		if stage == stages.Solve {
			solving.Store(int64(took))
		}
	})
	start := time.Now()
	proof, public, err := c.prover.ProveBytes(ctx, data, gnarkbackend.WithProverHashToFieldFunction(hasher))
	if err != nil {
		return nil, err
	}
	r := &jobs.Result{Proving: time.Since(start), Solving: time.Duration(solving.Load()), HashedWith: job.HashToField}
	var encoded bytes.Buffer
	if _, err := proof.WriteTo(&encoded); err != nil {
		return nil, err
	}
	r.Proof = encoded.Bytes()
	if r.Public, err = public.MarshalBinary(); err == nil && c.circuit.Toolchain.SnarkjsProofs {
		r.Snarkjs, err = circomfile.EncodeProof(proof)
	}
	return r, err
}
