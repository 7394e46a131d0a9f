package ops

import (
	"context"
	"fmt"
)

// CheckBatch fails unless v consists of so many parts, each of at least n elements.
func CheckBatch[F comparable](v Vector[F], batch, n int) error {
	if batch < 1 || v.Len()%batch != 0 {
		return fmt.Errorf("expected a vector of %d equal parts, found %d elements", batch, v.Len())
	}
	return HasAtLeast(v, batch*n)
}

// Members returns the parts [begin, end) of a vector that has batch of them.
func Members[F comparable](v Vector[F], batch, begin, end int) Vector[F] {
	size := v.Len() / batch
	return v.Slice(begin*size, end*size)
}

// TotalLength is that of the parts of an upload.
func TotalLength[F comparable](parts [][]F) (n int) {
	for _, part := range parts {
		n += len(part)
	}
	return n
}

// MSMsInTurn is BatchMSM for a set whose MSMs share nothing.
func MSMsInTurn[F, P comparable](ctx context.Context, b Bases[F, P], scalars Vector[F], batch int) (sums []P, err error) {
	if err := CheckBatch(scalars, batch, 0); err != nil {
		return nil, err
	}
	sums = make([]P, batch)
	for i := range sums {
		if sums[i], err = b.MSM(ctx, Members(scalars, batch, i, i+1)); err != nil {
			return nil, err
		}
	}
	return sums, nil
}
