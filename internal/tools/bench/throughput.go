package bench

import (
	"context"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	// warmUpTime lets the prover make its buffers, and the clients their connections.
	warmUpTime = 200 * time.Millisecond
	// countingTime is long beside the start and the end of a round, during which some clients are idle.
	countingTime = time.Second
)

// request makes one proof. All work that only checks it is left to verify, which runs outside the timing.
type request func(context.Context) (verify func() error, err error)

// countProofs measures the proofs a second of concurrent clients, after a round to warm up.
func (j *job) countProofs(ctx context.Context, prove request) (err error) {
	if j.Clients == 0 {
		return nil
	}
	if _, err := j.round(ctx, prove, j.Clients, warmUpTime); err != nil {
		return err
	}
	j.PerSecond, err = j.round(ctx, prove, j.Clients*j.Config.Runs, countingTime)
	return err
}

// round has each client make proofs in a row, until there are enough and the time has passed. Then it verifies them all.
func (j *job) round(ctx context.Context, prove request, leastProofs int, leastTime time.Duration) (perSecond float64, err error) {
	runtime.GC() // The garbage of earlier verifying is not the prover's.
	var started atomic.Int64
	byClient := make([][]func() error, j.Clients)
	clients, ctx := errgroup.WithContext(ctx)
	start := time.Now()
	for i := range byClient {
		clients.Go(func() error {
			for started.Add(1) <= int64(leastProofs) || time.Since(start) < leastTime {
				verify, err := prove(ctx)
				if err != nil {
					return err
				}
				byClient[i] = append(byClient[i], verify)
			}
			return nil
		})
	}
	if err := clients.Wait(); err != nil {
		return 0, err
	}
	took := time.Since(start)

	var verifiers errgroup.Group
	verifiers.SetLimit(runtime.GOMAXPROCS(0))
	all := slices.Concat(byClient...)
	for _, verify := range all {
		verifiers.Go(verify)
	}
	return float64(len(all)) / took.Seconds(), verifiers.Wait()
}
