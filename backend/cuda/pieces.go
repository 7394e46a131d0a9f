package cuda

import (
	"context"
	"slices"

	"github.com/gnitro/gnitro/backend/cuda/internal/driver"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/ops/msmplan"
	"github.com/gnitro/gnitro/internal/ops/sparse"
	"github.com/gnitro/gnitro/internal/support/parallel"
	"github.com/gnitro/gnitro/internal/support/stages"
)

// A matrix is applied to points by cutting its rows into pieces, of which a thread sums one. The sums of a row's
// pieces are then a shorter row, so one of millions of terms takes a few rounds.
const (
	// pieceTerms additions take about an eighth of the time of the multiplication that may end a piece.
	pieceTerms = 32
	// launchTerms bounds the terms of a launch, and so the memory, whatever the size of the matrix.
	launchTerms = 1 << 18
	// pieceGrain is about 100 µs of gathering.
	pieceGrain = 1 << 11
)

// pieceArrays are the device's arrays for one launch, as kernels/points/pieces.cuh names them.
type pieceArrays struct{ sums, starts, points, negated, scalars driver.Pointer }

// piecesAtOnce fills the card once, so that other streams and a cancellation wait only for that.
func piecesAtOnce(q *queue, shape groupShape) int {
	return q.resident(shape.kernel("_sum_pieces")) / shape.Lanes
}

func (a pieceArrays) sum(ctx context.Context, q *queue, shape groupShape, count int) {
	launch(q, shape.kernel("_sum_pieces"), count*shape.Lanes, struct {
		pieceArrays
		count uint32
	}{a, uint32(count)})
	q.wait(ctx)
}

// pieceSummer has the memory of one launch, on the device and on the host.
type pieceSummer[F, P comparable] struct {
	*queue
	field  *curve.Field[F]
	shape  groupShape
	device pieceArrays

	sums, points []P
	starts       []uint32
	negated      []bool
	scalars      []F
}

func (g *group[F, P]) ApplyMatrix(ctx context.Context, sums []P, m *sparse.Matrix[F], points []P, budget int) error {
	if err := ops.CheckApplyMatrix(sums, m, points); err != nil {
		return err
	}
	// The starts are one more than the pieces, so they count as two words a term.
	point, scalar := curve.SizeOf[P](), g.field.Bytes()
	terms, err := largestWithin(budget, min(max(len(m.Terms), 2), launchTerms), point, 2*msmplan.WordBytes, point, 1, scalar)
	if err != nil {
		return err
	}
	return g.field.session.run(ops.Normal, func(q *queue) {
		d := pieceArrays{q.allocate(terms * point), q.allocate((terms + 1) * msmplan.WordBytes), q.allocate(terms * point), q.allocate(terms), q.allocate(terms * scalar)}
		defer q.free(d.sums, d.starts, d.points, d.negated, d.scalars)
		most := min(piecesAtOnce(q, g.shape()), terms)
		s := pieceSummer[F, P]{
			queue: q, field: g.field.Field, shape: g.shape(), device: d,
			sums: make([]P, most), points: make([]P, terms), starts: make([]uint32, most+1), negated: make([]bool, terms), scalars: make([]F, most),
		}
		s.sumRows(ctx, sums, m, points, func(terms int) { stages.Advance(ctx, terms) })
	})
}

func (s *pieceSummer[F, P]) sumRows(ctx context.Context, sums []P, m *sparse.Matrix[F], points []P, advance func(terms int)) {
	cuts, firstPieces := cutRows(m.Starts, m.Terms, min(pieceTerms, len(s.points)))
	pieces := make([]P, len(cuts)-1)
	for order := byCost(s.field, m, cuts); len(order) > 0 && s.err == nil; {
		count := s.sumPieces(ctx, pieces, order, cuts, m, points)
		order = order[count:]
		advance(int(s.starts[count]))
	}

	// The rows of several pieces are left for another round.
	var left []int
	rest := &sparse.Matrix[F]{Columns: len(pieces), Starts: []uint32{0}, Coefficients: []F{sparse.One: s.field.One}}
	for row := range sums {
		switch begin, end := firstPieces[row], firstPieces[row+1]; end - begin {
		case 0:
			sums[row] = *new(P)
		case 1:
			sums[row] = pieces[begin]
		default:
			for piece := begin; piece < end; piece++ {
				rest.Terms = append(rest.Terms, sparse.Term{Coefficient: sparse.One, Column: piece})
			}
			left, rest.Starts = append(left, row), append(rest.Starts, uint32(len(rest.Terms)))
		}
	}
	if len(left) == 0 || s.err != nil {
		return
	}
	totals := make([]P, len(left))
	s.sumRows(ctx, totals, rest, pieces, func(int) {})
	for i, row := range left {
		sums[row] = totals[i]
	}
}

// cutRows ends a piece at each coefficient other than ±1. Piece i is terms[cuts[i]:cuts[i+1]], and row i has the
// pieces from firstPieces[i] up to firstPieces[i+1].
func cutRows(starts []uint32, terms []sparse.Term, mostTerms int) (cuts, firstPieces []uint32) {
	cuts, firstPieces = []uint32{starts[0]}, make([]uint32, len(starts))
	for row, end := range starts[1:] {
		for i := starts[row]; i < end; i++ {
			c := terms[i].Coefficient
			if i+1 == end || int(i+1-cuts[len(cuts)-1]) == mostTerms || c != sparse.One && c != sparse.MinusOne {
				cuts = append(cuts, i+1)
			}
		}
		firstPieces[row+1] = uint32(len(cuts) - 1)
	}
	return cuts, firstPieces
}

// byCost orders the pieces by the length of their last coefficient, since a launch takes as long as its slowest piece.
func byCost[F comparable](f *curve.Field[F], m *sparse.Matrix[F], cuts []uint32) (order []uint32) {
	const classBits = 16
	classes := make([]uint8, len(m.Coefficients))
	parallel.Ranges(len(classes), pieceGrain, func(begin, end int) {
		var scratch F
		for i := begin; i < end; i++ {
			classes[i] = uint8(f.SignedLength(&scratch, &m.Coefficients[i]) / classBits)
		}
	})
	members := make([][]uint32, f.Modulus.BitLen()/classBits+1)
	for piece, end := range cuts[1:] {
		class := classes[m.Terms[end-1].Coefficient]
		members[class] = append(members[class], uint32(piece))
	}
	return slices.Concat(members...)
}

// sumPieces takes as many pieces from the start of order as one launch holds, and returns their number.
func (s *pieceSummer[F, P]) sumPieces(ctx context.Context, pieces []P, order, cuts []uint32, m *sparse.Matrix[F], points []P) (count int) {
	for _, piece := range order[:min(len(order), len(s.sums))] {
		end := s.starts[count] + cuts[piece+1] - cuts[piece]
		if int(end) > len(s.points) {
			break
		}
		count++
		s.starts[count] = end
	}
	parallel.Ranges(count, pieceGrain, func(begin, end int) {
		for i := begin; i < end; i++ {
			terms, at := m.Terms[cuts[order[i]]:cuts[order[i]+1]], int(s.starts[i])
			for k, t := range terms {
				s.points[at+k], s.negated[at+k] = points[t.Column], t.Coefficient == sparse.MinusOne
			}
			s.scalars[i] = m.Coefficients[terms[len(terms)-1].Coefficient]
		}
	})
	s.upload(s.device.starts, curve.Bytes(s.starts[:count+1]))
	s.upload(s.device.points, curve.Bytes(s.points[:s.starts[count]]))
	s.upload(s.device.negated, curve.Bytes(s.negated[:s.starts[count]]))
	s.upload(s.device.scalars, curve.Bytes(s.scalars[:count]))
	s.device.sum(ctx, s.queue, s.shape, count)
	s.download(s.device.sums, curve.Bytes(s.sums[:count]))
	parallel.Ranges(count, pieceGrain, func(begin, end int) {
		for i := begin; i < end; i++ {
			pieces[order[i]] = s.sums[i]
		}
	})
	return count
}
