package provingkey

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/gnarktypes"
	"github.com/gnitro/gnitro/internal/ops"
)

// CheckRelation tests, with no witness, that a proving key, a verifying key that Pair has taken and a
// circuit come from one setup. It catches a changed point or term with near certainty, but for what
// only the rows that newRelation leaves out depend on.
//
// It takes random vectors with (A·x)∘(B·y) = A·p + B·q + C·z. Write a(v), b(v) and c(v) for the sums of the
// wires' polynomials at τ with weights v. Then a(x)·b(y) = a(p) + b(q) + c(z) + h(τ)·t(τ) for a quotient h,
// and the keys hold every term in the exponent: c(z) is what K has beyond β·a(z) + α·b(z).
func CheckRelation[F, G1, G2 comparable](
	ctx context.Context, on *curve.Curve[F, G1, G2], session *ops.Session[F, G1, G2],
	k *Key[G1, G2], vk *gnarktypes.VerifyingKey[G1, G2], s *circuit.Summary, matrices circuit.Matrices[F],
) error {
	r := newRelation(on.Fr, matrices)
	inG1 := &summer[F, G1]{ctx: ctx, field: session.Field, group: session.G1, host: on.G1}
	inG2 := &summer[F, G2]{ctx: ctx, field: session.Field, group: session.G2, host: on.G2}
	a, b := inG1.sums(k.A, r.x, r.p, r.z), inG2.sums(k.B, r.y, r.q, r.z)
	overDelta := on.G1.Add(inG1.sums(k.K, r.z)[0], inG1.sums(WirePoints[G1]{Points: k.Z}, quotient(on.Fr, r.a, r.b, k.DomainSize))[0])

	// What the verifier supplies, and what is committed to, is divided by γ. Commitments may be many and small.
	overGamma := []G1{inG1.onHost(WirePoints[G1]{vk.G1.K, s.VerifierWires()}, r.z)}
	var left []G1
	var right []G2
	for i, c := range k.Commitments {
		overGamma = append(overGamma, inG1.sums(c.Basis, r.z)[0])
		left = append(left, inG1.sums(c.Basis, r.y)[0], inG1.sums(c.Knowledge, r.y)[0])
		right = append(right, vk.Commitments[i].GSigmaNeg, vk.Commitments[i].G)
	}
	if err := errors.Join(inG1.err, inG2.err); err != nil {
		return err
	}
	holds, err := on.PairsToOne(
		append(left, on.G1.Neg(a[0]), a[1], on.G1.Generator, overDelta, on.G1.Sum(overGamma), on.G1.Neg(a[2]), on.G1.Neg(k.Alpha)),
		append(right, b[0], on.G2.Generator, b[1], k.Delta, vk.G2.Gamma, k.Beta, b[2]))
	if err == nil && !holds {
		err = fmt.Errorf("%w and the verifying key: one of the three is damaged, or from another setup", ErrMismatch)
	}
	return err
}

// relation is vectors with a∘b = A·p + B·q + C·z, where a = A·x and b = B·y.
type relation[F comparable] struct{ x, y, p, q, z, a, b []F }

// newRelation gives each row a pivot, an element of p, q or z that no row before it uses, and solves for
// that. Rows that get none are made to say 0 = 0.
func newRelation[F comparable](f *curve.Field[F], matrices circuit.Matrices[F]) (r relation[F]) {
	wires, rows := matrices[0].Columns, matrices[0].Rows()
	var zero F
	random := make([]F, 5*wires)
	for i := range random {
		f.SetPseudorandom(&random[i], rand.Uint64)
	}
	unknowns := random[:3*wires]
	r.p, r.q, r.z, r.x, r.y = random[:wires], random[wires:2*wires], random[2*wires:3*wires], random[3*wires:4*wires], random[4*wires:]

	// eachTerm visits a row of the matrix [A B C], whose columns are the unknowns.
	eachTerm := func(row int, visit func(column int, coefficient uint32)) {
		for side, m := range matrices {
			for _, t := range m.Row(row) {
				if m.Coefficients[t.Coefficient] != zero {
					visit(side*wires+int(t.Column), t.Coefficient)
				}
			}
		}
	}
	pivots := findPivots(rows, 3*wires, eachTerm)
	solved := make([]bool, rows)
	for _, p := range pivots {
		solved[p.row] = true
	}
	for row := range rows {
		if !solved[row] {
			eachTerm(row, func(column int, _ uint32) {
				if unknowns[column] = zero; column < wires {
					r.x[column] = zero
				}
			})
		}
	}

	r.a, r.b = circuit.Apply(f, matrices[0], r.x), circuit.Apply(f, matrices[1], r.y)
	coefficients, inverses := matrices[0].Coefficients, map[uint32]*F{}
	var rest, term F
	for i := len(pivots) - 1; i >= 0; i-- {
		p, divisor := pivots[i], uint32(0)
		f.Mul(&rest, &r.a[p.row], &r.b[p.row])
		eachTerm(int(p.row), func(column int, coefficient uint32) {
			if column == int(p.column) {
				divisor = coefficient
			} else {
				f.Sub(&rest, &rest, f.Mul(&term, &coefficients[coefficient], &unknowns[column]))
			}
		})
		if inverses[divisor] == nil {
			inverses[divisor] = f.Inverse(new(F), &coefficients[divisor])
		}
		f.Mul(&unknowns[p.column], &rest, inverses[divisor])
	}
	return r
}

type pivot struct{ row, column uint32 }

// findPivots takes a column that only one row uses, removes that row, and so on while it can.
func findPivots(rows, columns int, eachTerm func(row int, visit func(column int, coefficient uint32))) (pivots []pivot) {
	// Once a column has one use left, the exclusive or of its rows is that row.
	uses, rowOf := make([]int32, columns), make([]uint32, columns)
	for row := range rows {
		eachTerm(row, func(column int, _ uint32) { uses[column]++; rowOf[column] ^= uint32(row) })
	}
	var single []uint32
	for column, n := range uses {
		if n == 1 {
			single = append(single, uint32(column))
		}
	}
	for i := 0; i < len(single); i++ {
		if uses[single[i]] != 1 {
			continue
		}
		row := rowOf[single[i]]
		pivots = append(pivots, pivot{row, single[i]})
		eachTerm(int(row), func(column int, _ uint32) {
			rowOf[column] ^= row
			if uses[column]--; uses[column] == 1 {
				single = append(single, uint32(column))
			}
		})
	}
	return pivots
}

// quotient returns the coefficients of a·b divided by Xⁿ - 1, bit-reversed as a key's Z points are.
func quotient[F comparable](f *curve.Field[F], a, b []F, n int) []F {
	fft := f.NewFFT(uint64(n), f.Shift)
	var values [3][]F
	for i, v := range [3][]F{a, b, nil} {
		values[i] = append(make([]F, 0, n), v...)[:n]
	}
	f.MulVectors(values[2], values[0], values[1])
	for _, v := range values {
		fft(v, curve.FFTMode{Inverse: true})
		fft(v, curve.FFTMode{FromBitReversed: true, OnCoset: true})
	}
	var scale F
	f.Inverse(&scale, f.Sub(&scale, f.Pow(&scale, &f.Shift, n), &f.One))
	h := values[0]
	for i := range h {
		f.Mul(&h[i], &scale, f.Sub(&h[i], f.Mul(&h[i], &h[i], &values[1][i]), &values[2][i]))
	}
	fft(h, curve.FFTMode{Inverse: true, OnCoset: true})
	return h
}

// summer computes MSMs, and keeps the first failure.
type summer[F, P comparable] struct {
	ctx   context.Context
	field ops.Field[F]
	group ops.Group[F, P]
	host  *curve.Group[F, P]
	err   error
}

// hostPoints is the most points for which the host is done before a card would have loaded them.
const hostPoints = 1 << 10

// sums returns the MSM of the points with each vector. The host takes over from a card that is too small.
func (s *summer[F, P]) sums(points WirePoints[P], vectors ...[]F) []P {
	sums := make([]P, len(vectors))
	for i, v := range vectors {
		if s.err == nil && len(points.Points) > hostPoints {
			if sums[i], s.err = s.onBackend(points, v); !errors.Is(s.err, backend.ErrNoMemory) {
				continue
			}
			s.err = nil
		}
		sums[i] = s.onHost(points, v)
	}
	return sums
}

func selected[F, P comparable](points WirePoints[P], v []F) []F {
	scalars := make([]F, len(points.Points))
	for i := range scalars {
		scalars[i] = v[points.Wires.At(i)]
	}
	return scalars
}

func (s *summer[F, P]) onHost(points WirePoints[P], v []F) (sum P) {
	if s.err == nil && len(points.Points) > 0 {
		sum, s.err = s.host.MultiExp(points.Points, selected(points, v))
	}
	return sum
}

func (s *summer[F, P]) onBackend(points WirePoints[P], v []F) (sum P, err error) {
	scalars, err := s.field.NewVector(len(points.Points))
	if err != nil {
		return sum, err
	}
	defer func() { err = errors.Join(err, scalars.Free()) }()
	if err := scalars.Upload(selected(points, v)); err != nil {
		return sum, err
	}
	bases, err := s.group.NewBases(points.Points, ops.Use{})
	if err != nil {
		return sum, err
	}
	defer func() { err = errors.Join(err, bases.Free()) }()
	return bases.MSM(s.ctx, scalars)
}
