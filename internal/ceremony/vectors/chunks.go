package vectors

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"math/big"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/support/parallel"
	"github.com/gnitro/gnitro/internal/support/stages"
)

const (
	// maxChunk is near enough to the best speed of an MSM for each point.
	maxChunk = 1 << 20
	// maxCheckedOnHost keeps a chunk of subgroup checks, which a cancellation waits for, to a few seconds of one core.
	maxCheckedOnHost = 1 << 16
	// weightBytes makes the chance that a random combination hides a wrong point 2^-128.
	weightBytes = 16
	// weightGrain is about 100 µs of work.
	weightGrain = 1 << 11
)

// inChunks calls work on consecutive parts of [0, n). Where the device has no memory for one, it tries half the size.
func (g *Group[F, P]) inChunks(ctx context.Context, n, size int, work func(begin, end int) error) error {
	// A chunk's input and output, or its points and an MSM's scratch, take a few times the memory of its points.
	size = max(min(size, n, g.budget/(4*curve.SizeOf[P]())), 1)
	for begin := 0; begin < n; {
		end := min(begin+size, n)
		switch err := g.inShare(ctx, func() error { return work(begin, end) }); {
		case errors.Is(err, backend.ErrNoMemory) && size > 1:
			size /= 2
		case err != nil:
			return err
		default:
			stages.Advance(ctx, end-begin)
			begin = end
		}
	}
	return ctx.Err()
}

// Check returns a *curve.BadPoint for the first point that is not reduced, on the curve and in the subgroup.
func (g *Group[F, P]) Check(ctx context.Context, points []P) error {
	return g.decode(ctx, nil, curve.Bytes(points), curve.InMemory, len(points))
}

// Decode reads points, and checks them as Check does.
func (g *Group[F, P]) Decode(ctx context.Context, points []P, encoded []byte, e curve.Encoding) error {
	return g.decode(ctx, points, encoded, e, len(points))
}

func (g *Group[F, P]) decode(ctx context.Context, points []P, encoded []byte, e curve.Encoding, count int) error {
	size, chunk := curve.SizeOf[P](), maxChunk
	if e == curve.Compressed {
		size /= 2
	}
	if len(encoded) != count*size {
		return fmt.Errorf("expected %d %s points, found %d bytes", count, e, len(encoded))
	}
	if g.isHost {
		chunk = maxCheckedOnHost
	}
	return g.inChunks(ctx, count, chunk, func(begin, end int) error {
		var part []P
		if points != nil {
			part = points[begin:end]
		}
		err := g.group.Decode(part, encoded[begin*size:end*size], e, true)
		if bad := (*curve.BadPoint)(nil); errors.As(err, &bad) {
			bad.Index += begin
		}
		return err
	})
}

// MSM returns the sum of scalars[i]·points[i].
func (g *Group[F, P]) MSM(ctx context.Context, points []P, scalars []F) (infinity P, err error) {
	if len(points) != len(scalars) {
		return infinity, fmt.Errorf("expected a scalar for each of %d points, found %d", len(points), len(scalars))
	}
	var sums []P
	err = g.inChunks(ctx, len(points), maxChunk, func(begin, end int) error {
		sum, err := g.chunkMSM(ctx, points[begin:end], scalars[begin:end])
		if err == nil {
			sums = append(sums, sum)
		}
		return err
	})
	return g.host.Sum(sums), err
}

func (g *Group[F, P]) chunkMSM(ctx context.Context, points []P, scalars []F) (sum P, err error) {
	vector, err := g.field.NewVector(len(scalars))
	if err != nil {
		return sum, err
	}
	defer func() { err = errors.Join(err, vector.Free()) }()
	if err := vector.Upload(scalars); err != nil {
		return sum, err
	}
	bases, err := g.group.NewBases(points, ops.Use{})
	if err != nil {
		return sum, err
	}
	defer func() { err = errors.Join(err, bases.Free()) }()
	return bases.MSM(ctx, vector)
}

// Combine sums each of some lists of one length, under the same fresh Weights.
func (g *Group[F, P]) Combine(ctx context.Context, lists ...[]P) ([]P, error) {
	sums := make([]P, len(lists))
	for _, list := range lists {
		if len(list) != len(lists[0]) {
			return nil, fmt.Errorf("expected lists of one length, found %d and %d points", len(lists[0]), len(list))
		}
	}
	for begin := 0; len(lists) > 0 && begin < len(lists[0]); begin += maxChunk {
		weights := g.Weights(min(maxChunk, len(lists[0])-begin))
		for i, list := range lists {
			sum, err := g.MSM(ctx, list[begin:][:len(weights)], weights)
			if err != nil {
				return nil, err
			}
			sums[i] = g.host.Add(sums[i], sum)
		}
	}
	return sums, ctx.Err()
}

// Weights draws n integers of 128 bits from crypto/rand.
func (g *Group[F, P]) Weights(n int) []F {
	f, weights := g.scalars, make([]F, n)
	radix := f.SetBigInt(new(F), new(big.Int).Lsh(big.NewInt(1), uint(8*f.Bytes())))
	parallel.Ranges(n, weightGrain, func(begin, end int) {
		part, random := weights[begin:end], make([]byte, weightBytes*(end-begin))
		rand.Read(random)
		for i := range part {
			copy(curve.Bytes(part[i:i+1]), random[i*weightBytes:][:weightBytes])
		}
		f.ScaleVector(part, part, radix) // This takes plain integers to Montgomery form.
	})
	return weights
}
