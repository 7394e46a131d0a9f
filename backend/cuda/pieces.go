package cuda

import (
	"context"
	"sort"

	"github.com/gnitro/gnitro/backend/cuda/internal/driver"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/ops/msmplan"
	"github.com/gnitro/gnitro/internal/ops/sparse"
)

// A matrix is applied to points by cutting its rows into pieces, of which a thread sums one. The sums of a row's
// pieces are then a shorter row, so one of millions of terms takes a few rounds.
const (
	// pieceTerms additions take about an eighth of the time of the multiplication that may end a piece.
	pieceTerms = 32
	// launchTerms bounds the terms of a launch, and so the memory, whatever the size of the matrix.
	launchTerms = 1 << 18
)

// pieceSummer has the device's arrays for one launch, as kernels/points/pieces.cuh names them.
type pieceSummer[P comparable] struct {
	*queue
	shape                                         groupShape
	sums, starts, points, positions, coefficients driver.Pointer
}

func (g *group[F, P]) ApplyMatrix(ctx context.Context, sums []P, m *sparse.Matrix[F], points []P, budget int) error {
	if err := ops.CheckApplyMatrix(sums, m, points); err != nil {
		return err
	}
	terms := min(len(m.Terms), launchTerms)
	pointBytes, wordBytes := terms*curve.SizeOf[P](), (terms+1)*msmplan.WordBytes
	if err := g.admitPointVectors(budget, pointBytes, wordBytes, pointBytes, wordBytes, len(curve.Bytes(m.Coefficients))); err != nil {
		return err
	}
	return g.field.session.run(ops.Normal, func(q *queue) {
		s := pieceSummer[P]{
			queue: q, shape: g.shape(), sums: q.allocate(pointBytes), starts: q.allocate(wordBytes),
			points: q.allocate(pointBytes), positions: q.allocate(wordBytes), coefficients: store(q, m.Coefficients),
		}
		defer q.free(s.sums, s.starts, s.points, s.positions, s.coefficients)
		s.sumRows(ctx, sums, m.Starts, m.Terms, points)
	})
}

// sumRows takes row i to be terms[starts[i]:starts[i+1]].
func (s pieceSummer[P]) sumRows(ctx context.Context, sums []P, starts []uint32, terms []sparse.Term, points []P) {
	cuts, firstPieces := cutRows(starts, terms)
	pieces := s.sumPieces(ctx, cuts, terms, points)

	// The rows of several pieces are left for another round.
	var left []int
	leftStarts, leftTerms := []uint32{0}, []sparse.Term(nil)
	clear(sums)
	for row := range sums {
		switch begin, end := firstPieces[row], firstPieces[row+1]; {
		case end-begin == 1:
			sums[row] = pieces[begin]
		case end-begin > 1:
			for piece := begin; piece < end; piece++ {
				leftTerms = append(leftTerms, sparse.Term{Coefficient: sparse.One, Column: piece})
			}
			left, leftStarts = append(left, row), append(leftStarts, uint32(len(leftTerms)))
		}
	}
	if len(left) == 0 || s.err != nil {
		return
	}
	totals := make([]P, len(left))
	s.sumRows(ctx, totals, leftStarts, leftTerms, pieces)
	for i, row := range left {
		sums[row] = totals[i]
	}
}

// cutRows ends a piece at each coefficient other than ±1. Piece i is terms[cuts[i]:cuts[i+1]], and row i has the
// pieces from firstPieces[i] up to firstPieces[i+1].
func cutRows(starts []uint32, terms []sparse.Term) (cuts, firstPieces []uint32) {
	cuts, firstPieces = []uint32{starts[0]}, make([]uint32, len(starts))
	for row, end := range starts[1:] {
		for i := starts[row]; i < end; i++ {
			c := terms[i].Coefficient
			if i+1 == end || i+1-cuts[len(cuts)-1] == pieceTerms || c != sparse.One && c != sparse.MinusOne {
				cuts = append(cuts, i+1)
			}
		}
		firstPieces[row+1] = uint32(len(cuts) - 1)
	}
	return cuts, firstPieces
}

// sumPieces fills the card at most once with each launch.
func (s pieceSummer[P]) sumPieces(ctx context.Context, cuts []uint32, terms []sparse.Term, points []P) []P {
	sums, kernel := make([]P, len(cuts)-1), s.shape.kernel("_sum_pieces")
	var gathered []P
	var starts, positions []uint32
	for begin, count := 0, 0; begin < len(sums) && s.err == nil; begin += count {
		most := min(s.resident(kernel)/s.shape.Lanes, len(sums)-begin)
		count = sort.Search(most, func(i int) bool { return cuts[begin+i+1]-cuts[begin] > launchTerms })
		gathered, starts, positions = gathered[:0], starts[:0], positions[:0]
		for _, cut := range cuts[begin : begin+count+1] {
			starts = append(starts, cut-cuts[begin])
		}
		for _, t := range terms[cuts[begin]:cuts[begin+count]] {
			gathered, positions = append(gathered, points[t.Column]), append(positions, t.Coefficient)
		}
		s.upload(s.starts, curve.Bytes(starts))
		s.upload(s.points, curve.Bytes(gathered))
		s.upload(s.positions, curve.Bytes(positions))
		launch(s.queue, kernel, count*s.shape.Lanes, struct {
			sums, starts, points, positions, coefficients driver.Pointer
			count                                         uint32
		}{s.sums, s.starts, s.points, s.positions, s.coefficients, uint32(count)})
		s.wait(ctx)
		s.download(s.sums, curve.Bytes(sums[begin:begin+count]))
	}
	return sums
}
