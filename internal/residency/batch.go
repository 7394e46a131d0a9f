package residency

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/gnitro/gnitro/internal/groth16"
	"github.com/gnitro/gnitro/internal/support/stages"
)

// A small proof cannot fill a card. So one that gets a card after waiting takes the proofs that are still waiting along, as
// a batch. Nobody waits for a batch to fill, and a proof that finds a card idle runs alone.

// waitingProof is a solved proof that may become a member of another's batch.
type waitingProof[F, G1, G2 comparable] struct {
	groth16.Member[F, G1, G2]
	ctx       context.Context
	workspace *Workspace[F, G1, G2]
	// done is closed when another proof's batch has set the results, and failure.
	done    chan struct{}
	failure error
}

// waitingProofs are in their order of arrival.
type waitingProofs[F, G1, G2 comparable] struct {
	mutex  sync.Mutex
	proofs []*waitingProof[F, G1, G2]
}

func (q *waitingProofs[F, G1, G2]) add(p *waitingProof[F, G1, G2]) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	q.proofs = append(q.proofs, p)
}

// withdraw fails for a proof that a batch has taken.
func (q *waitingProofs[F, G1, G2]) withdraw(p *waitingProof[F, G1, G2]) bool {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	i := slices.Index(q.proofs, p)
	if i >= 0 {
		q.proofs = slices.Delete(q.proofs, i, i+1)
	}
	return i >= 0
}

// take removes the first proofs, and holds their workspaces, since their callers may be cancelled and leave.
func (q *waitingProofs[F, G1, G2]) take(most int) []*waitingProof[F, G1, G2] {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	taken := slices.Clone(q.proofs[:min(most, len(q.proofs))])
	q.proofs = slices.Delete(q.proofs, 0, len(taken))
	for _, p := range taken {
		p.workspace.holders.Add(1)
	}
	return taken
}

// inBatch is for a proof that has to wait. A batch has no tails, so it solves its own meanwhile.
func (w *Workspace[F, G1, G2]) inBatch(ctx context.Context) error {
	if w.tail != nil {
		if err := w.tail.Solve(ctx, w.buffer); err != nil {
			return err
		}
		w.tail = nil
	}
	p := &waitingProof[F, G1, G2]{ctx: ctx, workspace: w, done: make(chan struct{})}
	p.Wires, p.Sums = w.buffer, &w.partial.Sums
	w.waiting.add(p)
	r, err := w.takeIdle(ctx, p.done)
	switch isWaiting := w.waiting.withdraw(p); {
	case err != nil:
		return err
	case isWaiting:
		err = w.useIdle(ctx, r, func(d *device[F, G1, G2]) error { return w.lead(d, p) })
	default:
		if r != nil {
			w.idle <- r
		}
		err = p.wait()
	}
	if err != nil {
		return err
	}
	if p.Checked && p.Broken == nil {
		w.giveBack()
	}
	return p.Broken
}

func (p *waitingProof[F, G1, G2]) wait() error {
	select {
	case <-p.done:
		return p.failure
	case <-p.ctx.Done():
		return p.ctx.Err()
	}
}

// lead sums a proof with as many others as are waiting and fit. No caller's context can stop a batch.
func (w *Workspace[F, G1, G2]) lead(d *device[F, G1, G2], first *waitingProof[F, G1, G2]) error {
	var others []*waitingProof[F, G1, G2]
	vectors := d.batch.vectors.Load()
	if vectors != nil {
		// A batch of nearly all the proofs under way would leave the card a batch of few, while those callers solve their next.
		size := min(max(vectors.Proofs/2, w.wires.lent()/2, 2), vectors.Proofs)
		others = w.waiting.take(size - 1)
	}
	if len(others) == 0 {
		return w.complete(first.ctx, d, nil)
	}
	members := []*groth16.Member[F, G1, G2]{&first.Member}
	for _, p := range others {
		members = append(members, &p.Member)
	}
	ctx := stages.Observe(context.Background(), func(stage string, took time.Duration) {
		for _, p := range append([]*waitingProof[F, G1, G2]{first}, others...) {
			if p.ctx.Err() == nil {
				stages.Report(p.ctx, stage, took)
			}
		}
	})
	err := d.SumBatch(ctx, *vectors, members)
	if err == nil {
		d.countProofs(len(members))
	}
	for _, p := range others {
		p.failure, p.workspace.used = err, w.used
		p.workspace.release()
		close(p.done)
	}
	return err
}
