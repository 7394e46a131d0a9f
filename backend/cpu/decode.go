package cpu

import (
	"crypto/rand"
	"math/bits"
	"sync"
	"sync/atomic"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/support/parallel"
)

const (
	// decodeChunk bounds the memory of a batched check, which gains little from more points.
	decodeChunk = 1 << 18
	// minBatchedPoints is where a batched check takes about half the time of checking each point.
	minBatchedPoints = 1 << 12
	// bucketPointsBits gives a bucket about as many additions as one check of the subgroup costs.
	bucketPointsBits = 7
	// soundnessBits makes the chance that a batched check passes a point outside the subgroup 2^-128.
	soundnessBits = 128
)

func (g *group[F, P]) Decode(points []P, encoded []byte, e curve.Encoding, check bool) error {
	size, count, err := ops.CheckDecode(points, encoded, e)
	if err != nil {
		return err
	}
	var scratch []P
	if points == nil {
		scratch = make([]P, min(count, decodeChunk))
	}
	for begin := 0; begin < count; begin += decodeChunk {
		end, chunk := min(begin+decodeChunk, count), scratch
		if points != nil {
			chunk = points[begin:]
		}
		chunk, data := chunk[:end-begin], encoded[begin*size:end*size]
		if check && len(chunk) >= minBatchedPoints && g.HasCofactor() && g.decodeEach(chunk, data, e, false) == nil && g.allInSubgroup(chunk) {
			continue
		}
		if bad := g.decodeEach(chunk, data, e, check); bad != nil {
			bad.Index += begin
			return bad
		}
	}
	return nil
}

// decodeEach takes at least one point, and returns the first that is faulty.
func (g *group[F, P]) decodeEach(points []P, encoded []byte, e curve.Encoding, check bool) (first *curve.BadPoint) {
	size := len(encoded) / len(points)
	var mutex sync.Mutex
	parallel.Ranges(len(points), pointGrain, func(begin, end int) {
		for i := begin; i < end; i++ {
			if fault := g.Group.Decode(&points[i], encoded[i*size:][:size], e, check); fault != curve.Sound {
				mutex.Lock()
				defer mutex.Unlock()
				if first == nil || i < first.Index {
					first = &curve.BadPoint{Index: i, Fault: fault}
				}
				return
			}
		}
	})
	return first
}

// allInSubgroup throws the points into random buckets, and checks only the sum of each. Wherever the others fall, a
// point outside the subgroup can hide in at most one bucket, whatever the cofactor. So each round adds log2 of the
// buckets to the bits of soundness.
func (g *group[F, P]) allInSubgroup(points []P) bool {
	var failed atomic.Bool
	parallel.Ranges(len(points), pointGrain, func(begin, end int) {
		for i := begin; i < end; i++ {
			if !g.OnCurve(&points[i]) {
				failed.Store(true)
			}
		}
	})
	bucketBits := bits.Len(uint(len(points))) - 1 - bucketPointsBits
	choices, buckets := make([]uint16, len(points)), make([][]uint32, 1<<bucketBits)
	for soundness := 0; soundness < soundnessBits && !failed.Load(); soundness += bucketBits {
		rand.Read(curve.Bytes(choices))
		for i, choice := range choices {
			bucket := &buckets[int(choice)%len(buckets)]
			*bucket = append(*bucket, uint32(i))
		}
		parallel.Ranges(len(buckets), 1, func(bucket, _ int) {
			members := make([]P, len(buckets[bucket]))
			for k, i := range buckets[bucket] {
				members[k] = points[i]
			}
			if buckets[bucket] = buckets[bucket][:0]; !g.InSubgroup(g.Sum(members)) {
				failed.Store(true)
			}
		})
	}
	return !failed.Load()
}
