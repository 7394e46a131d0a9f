package groth16

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
)

// maxCheckBatch bounds the wait for a batch's verdict. With this many, the work that a batch shares is a sixth of its time.
const maxCheckBatch = 16

// checkQueue gathers claims into batches where more wait for a check than there are cores. It has no goroutine
// and no timer: a batch is checked by the caller of one of its claims, and takes only those that are waiting already.
type checkQueue[Claim any] struct {
	// underWay counts the proofs in any stage, and checking those in passesInBatch.
	underWay, checking atomic.Int64

	mutex   sync.Mutex
	waiting []*queuedClaim[Claim]
}

type queuedClaim[Claim any] struct {
	claim  Claim
	passed chan bool
}

// passesInBatch returns false where the claim found no others to be checked with, or where their batch failed.
func (q *checkQueue[Claim]) passesInBatch(claim Claim, allHold func([]Claim) (bool, error)) (passed bool) {
	cores := int64(runtime.GOMAXPROCS(0))
	if q.underWay.Load() < 2*cores {
		return false
	}
	q.checking.Add(1)
	defer q.checking.Add(-1)
	own := &queuedClaim[Claim]{claim, make(chan bool, 1)}
	q.mutex.Lock()
	q.waiting = append(q.waiting, own)
	q.mutex.Unlock()

	// Proofs that are waiting for a core now get as far as the queue. If none is, this returns at once.
	runtime.Gosched()

	// A batch takes one core's share of the claims, so that it leaves no other core idle.
	others, isWaiting := q.take(own, int(min(q.checking.Load()/cores, maxCheckBatch))-1)
	if !isWaiting {
		return <-own.passed
	}
	if len(others) == 0 {
		return false
	}
	claims := []Claim{claim}
	for _, other := range others {
		claims = append(claims, other.claim)
		defer func() { other.passed <- passed }()
	}
	holds, err := allHold(claims)
	return holds && err == nil
}

// take removes own from the queue, with up to limit of the oldest others, unless another batch has taken it.
func (q *checkQueue[Claim]) take(own *queuedClaim[Claim], limit int) (others []*queuedClaim[Claim], isWaiting bool) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	at := slices.Index(q.waiting, own)
	if at < 0 {
		return nil, false
	}
	q.waiting = slices.Delete(q.waiting, at, at+1)
	others = slices.Clone(q.waiting[:max(min(limit, len(q.waiting)), 0)])
	q.waiting = slices.Delete(q.waiting, 0, len(others))
	return others, true
}
