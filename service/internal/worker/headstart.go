package worker

import (
	"context"
	"time"

	"github.com/gnitro/gnitro/internal/format"
	"github.com/gnitro/gnitro/internal/format/circomfile"
	"github.com/gnitro/gnitro/service/internal/handoff"
	"github.com/gnitro/gnitro/service/internal/jobs"
)

// minHeadStartBytes is the least witness that takes more than a few reads to arrive.
const minHeadStartBytes = 256 << 10

// TryHeadStart begins the proof of a large .wtns file that is about to be received into memory, if the worker is idle.
//
// The wires are decoded as they arrive, and the card sums them in steps while nothing else needs it. The proof then waits
// until its job is taken from the queue. So it holds no slot for a slow client, and overtakes no other job.
func (c *Consumer) TryHeadStart(job *jobs.Job, size int) bool {
	isWtns := c.circuit.Toolchain == format.Circom && size == circomfile.WitnessBytes(c.circuit.Wires)
	if !isWtns || size < minHeadStartBytes || c.taking.Err() != nil || !c.busy.CompareAndSwap(0, 1) {
		return false
	}
	witness, hash := c.inMemory.Borrow(job.ID), job.HashToField
	proving, cancel := context.WithCancel(context.Background())
	taken, ended := make(chan struct{}), make(chan struct{})
	var start time.Time
	var result *jobs.Result
	var err error
	// The prover learns of the last byte only once the job is taken, and so cannot finish the proof before its turn.
	await := func(bytes int) (int, error) {
		if bytes < size {
			arrived, err := witness.Await(proving, bytes)
			return min(arrived, size-1), err
		}
		select {
		case <-taken:
			return size, nil
		case <-proving.Done():
			return 0, proving.Err()
		}
	}
	go func() {
		defer close(ended)
		defer witness.Release()
		defer c.busy.Add(-1)
		result, err = c.proveBytes(format.WithArrival(proving, await), witness.Data, hash, &start)
		c.NoteLoss(err)
	}()
	witness.SetHeadStart(&handoff.HeadStart{Cancel: cancel, Finish: func(ctx context.Context) (*jobs.Result, error) {
		defer cancel()
		defer context.AfterFunc(ctx, cancel)()
		start = time.Now()
		close(taken)
		<-ended
		return result, err
	}})
	return true
}
