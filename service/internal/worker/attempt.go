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

	"github.com/gnitro/gnitro/internal/format/circomfile"
	"github.com/gnitro/gnitro/internal/support/fieldhash"
	"github.com/gnitro/gnitro/internal/support/stages"
	"github.com/gnitro/gnitro/service/internal/handoff"
	"github.com/gnitro/gnitro/service/internal/jobs"
)

// watchDelay is how long a proof runs before its job is watched. Watching costs a fair part of a short proof's time.
const watchDelay = 100 * time.Millisecond

// attempt runs a job once. It calls release, which frees the worker's slots, as soon as the outcome is
// stored, and then removes the job from its queue or returns it there.
func (c *Consumer) attempt(ctx context.Context, lease *jobs.Lease, job *jobs.Job, secret *jobs.Secret, release func()) {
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
func (c *Consumer) proveAndRecord(ctx context.Context, lease *jobs.Lease, job *jobs.Job, secret *jobs.Secret) (*jobs.Job, error) {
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
	c.NoteLoss(err)
	switch {
	case err == nil:
		count("proved")
		c.metrics.GetOrCreatePrometheusHistogramExt(fmt.Sprintf(`gnitro_proof_seconds{circuit=%q}`, job.Circuit), proofSeconds).
			Update(result.Proving.Seconds())
		log.Info("proved", "ms", result.Proving.Milliseconds())
		c.resetBackoff()
		c.observeStage(stageReceive, job.Accepted.Sub(job.Created))
		c.observeStage(stageQueue, job.Started.Sub(job.Accepted))
		defer func(start time.Time) { c.observeStage(stageRecord, time.Since(start)) }(time.Now())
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

func (c *Consumer) prove(ctx context.Context, job *jobs.Job, secret *jobs.Secret) (*jobs.Result, error) {
	if inMemory := c.inMemory.Borrow(job.ID); inMemory != nil {
		defer inMemory.Release()
		return c.proveInMemory(ctx, job, inMemory)
	}
	start := time.Now()
	data, err := c.store.Witness(ctx, job, secret)
	if err != nil {
		return nil, err
	}
	defer clear(data)
	c.observeStage(stageFetch, time.Since(start))
	start = time.Now()
	return c.proveBytes(ctx, data, job.HashToField, &start)
}

// proveInMemory finishes a head start if there is one. That may be on another card or an earlier version of the files, so
// after a failure that is not the witness's, the attempt starts afresh.
func (c *Consumer) proveInMemory(ctx context.Context, job *jobs.Job, inMemory *handoff.Witness) (*jobs.Result, error) {
	if headStart := inMemory.TakeHeadStart(); headStart != nil {
		result, err := headStart.Finish(ctx)
		if err == nil || ctx.Err() != nil || errors.Is(err, witness.ErrInvalidWitness) {
			return result, err
		}
		c.log.Warn("the proof that began during the upload has failed, and starts again", "job", job.ID, "error", err)
	}
	start := time.Now()
	return c.proveBytes(ctx, inMemory.Data, job.HashToField, &start)
}

// proveBytes counts the proof's times from start. It reads that only once the witness is read, which for a head start is
// after its job is taken.
func (c *Consumer) proveBytes(ctx context.Context, data []byte, hash string, start *time.Time) (*jobs.Result, error) {
	hasher, err := fieldhash.New(hash, c.circuit.Curve.ID)
	if err != nil {
		return nil, err
	}
	var solving atomic.Int64
	ctx = stages.Observe(ctx, func(stage string, took time.Duration) {
		if stage == stages.Solve {
			took = min(took, time.Since(*start))
			solving.Store(int64(took))
		}
		c.observeStage(stage, took)
	})
	proof, public, err := c.prover.ProveBytes(ctx, data, gnarkbackend.WithProverHashToFieldFunction(hasher))
	if err != nil {
		return nil, err
	}
	r := &jobs.Result{Proving: time.Since(*start), Solving: time.Duration(solving.Load()), HashedWith: hash}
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
