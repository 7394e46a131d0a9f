package residency

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"github.com/gnitro/gnitro/internal/groth16"
	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/ops/cardmemory"
)

const (
	// batchRows is the most rows or wires of all the proofs in a batch. Half as many nearly fill a card.
	batchRows = 1 << 20
	// maxBatch bounds the time for which the first proof of a batch waits for the others' sums.
	maxBatch = 32
)

// batchSize is the most proofs that a processor sums together. It is 1 on the CPU, and for a key whose proofs
// take steps or merge equal scalars, which batches do not.
func (k *Key[F, G1, G2]) batchSize(on ops.Processor) int {
	s := k.shape
	if on.Needs(s).Most == 0 || s.Wires >= 2*minStep || slices.ContainsFunc([]int{s.A, s.B, s.K}, s.Repeats) {
		return 1
	}
	return min(max(batchRows/max(s.Domain, s.Wires), 1), maxBatch)
}

// takesBatches reports whether some card has the vectors for them now.
func (k *Key[F, G1, G2]) takesBatches() bool {
	return slices.ContainsFunc(k.replicas, func(r *replica[F, G1, G2]) bool {
		d, isLoaded := r.get().(*device[F, G1, G2])
		return isLoaded && d.batch.vectors.Load() != nil
	})
}

// batchVectors is a device's memory for batches. It is a tabledSet, so a key that proves once or twice has none, and
// it takes no memory that another key needs.
type batchVectors[F comparable] struct {
	field   ops.Field[F]
	shape   ops.KeyShape
	most    int
	vectors atomic.Pointer[groth16.Vectors[F]]
}

// Precompute allocates the vectors of as many proofs as fit.
func (b *batchVectors[F]) Precompute(_ context.Context, budget int) (int, error) {
	for proofs := b.most; proofs > 1 && b.vectors.Load() == nil; proofs /= 2 {
		bytes := cardmemory.VectorBytes(b.shape, proofs)
		if bytes > budget {
			continue
		}
		v, err := groth16.NewVectors(b.field, proofs, b.shape.Wires, b.shape.Domain)
		if err != nil {
			return 0, errors.Join(err, v.Free())
		}
		b.vectors.Store(&v)
		return bytes, nil
	}
	return 0, nil
}

func (b *batchVectors[F]) reload() error {
	if v := b.vectors.Swap(nil); v != nil {
		return v.Free()
	}
	return nil
}
