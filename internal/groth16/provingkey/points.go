package provingkey

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sync/errgroup"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/gnarktypes"
	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/support/stages"
)

// Points go to the back end in pieces, which bounds its memory and lets copies overlap its work.
const (
	// leastPiece holds a few of the largest points.
	leastPiece = 4 << 10
	// largestPiece has enough points to fill a card.
	largestPiece = 16 << 20
	// inFlight pieces keep an upload, a kernel and a download under way at once.
	inFlight = 4
)

// Decoder reads and checks lists of points on a back end.
type Decoder struct {
	check      bool
	pieceBytes int
	pieces     []func() error
}

// NewDecoder takes the session's FreeMemory, and stays within that.
func NewDecoder(freeMemory func() (int, error), check bool) (*Decoder, error) {
	free, err := freeMemory()
	if free == 0 { // The CPU has no bound, and a full card has keys to evict.
		free = math.MaxInt
	}
	// A piece takes three times its size with its result, which the driver's rounding can double.
	return &Decoder{check: check, pieceBytes: min(max(free/(6*inFlight), leastPiece), largestPiece)}, err
}

// Add queues a list. With nil points, it is only checked.
func Add[F, P comparable](d *Decoder, on ops.Group[F, P], name string, points []P, encoded []byte, e curve.Encoding) {
	size := curve.SizeOf[P]()
	if e == curve.Compressed {
		size /= 2
	}
	count, each := len(encoded)/size, d.pieceBytes/size
	for begin := 0; begin < count; begin += each {
		end, own := min(begin+each, count), points
		if points != nil {
			own = points[begin:end]
		}
		d.pieces = append(d.pieces, func() error {
			if e == curve.InMemory && !d.check {
				copy(curve.Bytes(own), encoded[begin*size:end*size])
				return nil
			}
			err := on.Decode(own, encoded[begin*size:end*size], e, d.check)
			if bad := new(curve.BadPoint); errors.As(err, &bad) {
				bad.Index += begin
				return fmt.Errorf("in %s, %w", name, bad)
			}
			return err
		})
	}
}

// Run works through the lists, and stops at a failure.
func (d *Decoder) Run(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(inFlight)
	var done atomic.Int64
	for _, piece := range d.pieces {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			defer func() { stages.Progress(ctx, float64(done.Add(1))/float64(len(d.pieces))) }()
			return piece()
		})
	}
	return group.Wait()
}

// List is some of a key's points, under gnark's name for them.
type List[P comparable] struct {
	Name   string
	Points []P
}

// Lists returns all the points of gnark's key, in its own memory.
func Lists[F, G1, G2 comparable](pk *gnarktypes.ProvingKey[F, G1, G2]) ([]List[G1], []List[G2]) {
	first := []List[G1]{
		{"G1.Alpha", unsafe.Slice(&pk.G1.Alpha, 1)},
		{"G1.Beta", unsafe.Slice(&pk.G1.Beta, 1)},
		{"G1.Delta", unsafe.Slice(&pk.G1.Delta, 1)},
		{"G1.A", pk.G1.A},
		{"G1.B", pk.G1.B},
		{"G1.Z", pk.G1.Z},
		{"G1.K", pk.G1.K},
	}
	for i, c := range pk.Commitments {
		basis, knowledge := CommitmentNames(i)
		first = append(first, List[G1]{basis, c.Basis}, List[G1]{knowledge, c.BasisExpSigma})
	}
	return first, []List[G2]{{"G2.Beta", unsafe.Slice(&pk.G2.Beta, 1)}, {"G2.Delta", unsafe.Slice(&pk.G2.Delta, 1)}, {"G2.B", pk.G2.B}}
}

// CommitmentNames names the two lists of a commitment's key.
func CommitmentNames(i int) (basis, knowledge string) {
	return fmt.Sprintf("commitment %d's Basis", i), fmt.Sprintf("commitment %d's BasisExpSigma", i)
}

// Lists returns the points that a proof uses, in the key's own memory.
func (k *Key[G1, G2]) Lists() ([]List[G1], []List[G2]) {
	first := []List[G1]{{"α", []G1{k.Alpha}}, {"A", k.A.Points}, {"Z", k.Z}, {"K", k.K.Points}}
	for i, c := range k.Commitments {
		basis, knowledge := CommitmentNames(i)
		first = append(first, List[G1]{basis, c.Basis.Points}, List[G1]{knowledge, c.Knowledge.Points})
	}
	return first, []List[G2]{{"β and δ", []G2{k.Beta, k.Delta}}, {"B", k.B.Points}}
}

// CheckPoints requires every point of some lists to be on its curve and in the subgroup.
func CheckPoints[F, G1, G2 comparable](ctx context.Context, on *ops.Session[F, G1, G2], first []List[G1], second []List[G2]) error {
	d, err := NewDecoder(on.FreeMemory, true)
	if err != nil {
		return err
	}
	for _, list := range first {
		Add(d, on.G1, list.Name, nil, curve.Bytes(list.Points), curve.InMemory)
	}
	for _, list := range second {
		Add(d, on.G2, list.Name, nil, curve.Bytes(list.Points), curve.InMemory)
	}
	return d.Run(ctx)
}
