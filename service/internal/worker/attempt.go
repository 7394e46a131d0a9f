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
	"github.com/gnitro/gnitro/internal/circomfile"
	"github.com/gnitro/gnitro/internal/fieldhash"
	"github.com/gnitro/gnitro/internal/stages"
	"github.com/gnitro/gnitro/service/internal/jobs"
)

var proofSeconds = []float64{0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300}

// attempt calls release once the job's outcome is stored, and tidies up after that.
func (l *line) attempt(ctx context.Context, lease *jobs.Lease, job *jobs.Job, secret *jobs.Secret, release func()) {
	job, err := lease.Begin(ctx, job)
	if err == nil && !job.HasEnded() {
		job, err = l.settle(ctx, lease, job, secret)
	}
	release()
	if err == nil && job.Failure != nil && job.Failure.Code == jobs.GaveUp {
		l.log.Error("gave up", "job", job.ID, "error", job.Failure.Message)
	}
	if errors.Is(err, jobs.ErrNoJob) || err == nil && job.HasEnded() {
		err = lease.Close(ctx)
	} else {
		lease.Return()
	}
	if err != nil {
		l.log.Warn("lost touch with NATS, so the job will come round again", "job", lease.ID, "error", err)
	}
}

// settle proves, and stores what came of it.
func (l *line) settle(ctx context.Context, lease *jobs.Lease, job *jobs.Job, secret *jobs.Secret) (*jobs.Job, error) {
	log := l.log.With("job", job.ID, "attempt", job.Attempts)
	count := func(outcome string) {
		l.metrics.GetOrCreateCounter(fmt.Sprintf(`gnitro_attempts_total{circuit=%q,outcome=%q}`, job.Circuit, outcome)).Inc()
	}
	log.Info("started")
	wanted, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		defer cancel()
		_, _ = l.store.Await(wanted, job.ID)
	}()

	result, err := l.prove(wanted, job, secret)
	if errors.Is(err, backend.ErrDeviceLost) {
		l.stop(err)
	}
	switch {
	case err == nil:
		count("proved")
		l.metrics.GetOrCreatePrometheusHistogramExt(fmt.Sprintf(`gnitro_proof_seconds{circuit=%q}`, job.Circuit), proofSeconds).
			Update(result.Proving.Seconds())
		log.Info("proved", "ms", result.Proving.Milliseconds())
		l.forgive()
		return lease.Succeed(ctx, job, result)
	case wanted.Err() != nil:
		count("cancelled")
		log.Info("cancelled")
		return l.store.Get(ctx, job.ID)
	case errors.Is(err, witness.ErrInvalidWitness):
		count("invalid_witness")
		log.Info("the witness is invalid") // Even the constraint that it breaks says something about it.
		return lease.Refuse(ctx, job, err)
	}
	count("failed")
	log.Error("failed", "error", err)
	l.backOff()
	return lease.Fail(ctx, job, err)
}

func (l *line) prove(ctx context.Context, job *jobs.Job, secret *jobs.Secret) (*jobs.Result, error) {
	data, err := l.store.Witness(ctx, job, secret)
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
	proof, public, err := l.prover.ProveBytes(ctx, data, gnarkbackend.WithProverHashToFieldFunction(fieldhash.New(job.HashToField)))
	if err != nil {
		return nil, err
	}
	r := &jobs.Result{Proving: time.Since(start), Solving: time.Duration(solving.Load())}
	var encoded bytes.Buffer
	if _, err := proof.WriteTo(&encoded); err != nil {
		return nil, err
	}
	r.Proof = encoded.Bytes()
	if r.Public, err = public.MarshalBinary(); err == nil && l.circuit.Circom {
		r.Snarkjs, err = circomfile.EncodeProof(proof)
	}
	return r, err
}
