package prover

import (
	"context"
	"sync"
	"time"
)

// patience is how long a cancelled call waits for its work to stop. A card stops sooner, but an MSM
// on the CPU cannot be interrupted.
const patience = 100 * time.Millisecond

// abandonable returns work's result, or the context's error if work is slow to notice that. work then
// ends in the background, so it must give back what it holds by itself, and use nothing of a caller's.
func abandonable[T comparable](ctx context.Context, background *sync.WaitGroup, work func() (T, error)) (none T, err error) {
	if ctx.Done() == nil {
		return work()
	}
	var result T
	var failure error
	done := make(chan struct{})
	background.Go(func() {
		defer close(done)
		result, failure = work()
	})
	select {
	case <-done:
		return result, failure
	case <-ctx.Done():
	}
	select {
	case <-done:
	case <-time.After(patience):
	}
	return none, ctx.Err()
}
