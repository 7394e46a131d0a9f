package poly

import (
	"cmp"
	"errors"

	"github.com/gnitro/gnitro/internal/ops"
)

// Order is the order of a row's elements.
type Order bool

// In BitReversed order, element i lies at the index that has i's bits in reverse.
const (
	Natural     Order = false
	BitReversed Order = true
)

// Transform says how an NTT reads and writes, and where it evaluates. Its zero value has natural
// order on both sides and evaluates at ωⁱ, with ω the Generator of gnark-crypto's domain of that size,
// or pasta.RootOfUnity.
//
// gnark-crypto's DIF is natural in and bit-reversed out, and its DIT the other way round. Those two
// are the fastest, since with equal orders the rows are also permuted.
type Transform[F comparable] struct {
	In, Out Order
	// Shift, unless nil, moves the points to the coset Shift·ωⁱ. It must not be zero.
	Shift *F
}

// NTT turns each row's coefficients into its values, in place.
func (b *Batch[F]) NTT(t Transform[F]) error {
	return b.use(func(f *field[F]) error { return f.transform(b.rows, t, false) })
}

// InverseNTT turns each row's values into its coefficients, in place.
func (b *Batch[F]) InverseNTT(t Transform[F]) error {
	return b.use(func(f *field[F]) error { return f.transform(b.rows, t, true) })
}

// BitReverse changes each row from one Order to the other, in place.
func (b *Batch[F]) BitReverse() error {
	return b.use(func(f *field[F]) error {
		if _, err := ops.Log2(b.Size()); err != nil {
			return sizeError("%w", err)
		}
		return f.Field.BitReverse(b.rows)
	})
}

func (f *field[F]) transform(rows ops.Rows[F], t Transform[F], inverse bool) error {
	domain, shift, err := f.coset(rows.Size, t.Shift)
	if err != nil {
		return err
	}
	return cmp.Or(
		domain.Transform(rows, ops.Transform[F]{Inverse: inverse, In: ops.Order(t.In), Shift: shift}),
		f.reorder(rows, !t.In, t.Out),
	)
}

func (f *field[F]) coset(n int, shift *F) (ops.Domain[F], F, error) {
	var zero F
	if shift = cmp.Or(shift, &f.host.One); *shift == zero {
		return nil, zero, errors.New("a coset's shift must not be zero")
	}
	domain, err := f.domain(n)
	return domain, *shift, err
}

func (f *field[F]) reorder(rows ops.Rows[F], from, to Order) error {
	if from == to {
		return nil
	}
	return f.Field.BitReverse(rows)
}

// Form is how a row gives a polynomial.
type Form bool

// Evaluations are at the roots of unity of the row's own size.
const (
	Coefficients Form = false
	Evaluations  Form = true
)

// Extension describes a low-degree extension: from a polynomial with n coefficients, its values at
// the n·Blowup points Shift·ωⁱ.
type Extension[F comparable] struct {
	// Blowup is a power of two.
	Blowup int
	// Shift is 1 where it is nil, and must not be zero.
	Shift *F
	From  Form
	// Natural input and BitReversed output take the fewest permutations.
	In, Out Order
}

// ExtendTo writes the extension of each row to the same row of another batch, Blowup times as wide.
// b stays as it is.
func (b *Batch[F]) ExtendTo(wide *Batch[F], e Extension[F]) error {
	if wide == nil || wide == b {
		return errors.New("ExtendTo needs a second batch: use ExtendInPlace for one")
	}
	b = orZero(b)
	return use(b.device, func(f *field[F]) error {
		if err := checkBlowup(wide.Size(), e.Blowup); err != nil {
			return err
		}
		if wide.Count() != b.Count() || wide.Size()/e.Blowup != b.Size() {
			return sizeError("%d rows of %d do not extend %d-fold to %d rows of %d", b.Count(), b.Size(), e.Blowup, wide.Count(), wide.Size())
		}
		return f.extend(wide.rows, b.rows, e, false)
	}, &b.object, &wide.object)
}

// ExtendInPlace reads the first Size/Blowup elements of each row, as UploadPadded leaves them, and
// fills the row with their extension. It takes no memory for a copy.
func (b *Batch[F]) ExtendInPlace(e Extension[F]) error {
	return b.use(func(f *field[F]) error {
		if err := checkBlowup(b.Size(), e.Blowup); err != nil {
			return err
		}
		return f.extend(b.rows, b.rows.Heads(b.Size()/e.Blowup), e, true)
	})
}

func checkBlowup(size, blowup int) error {
	if _, err := ops.Log2(blowup); err != nil || blowup > size {
		return sizeError("expected a blow-up factor that is a power of two and at most %d, found %d", size, blowup)
	}
	return nil
}

func (f *field[F]) extend(wide, from ops.Rows[F], e Extension[F], inPlace bool) error {
	domain, shift, err := f.coset(wide.Size, e.Shift)
	if err != nil {
		return err
	}
	if e.From == Evaluations || e.In == BitReversed {
		heads := wide.Heads(from.Size)
		if !inPlace {
			if err := f.Field.Copy(heads, from); err != nil {
				return err
			}
		}
		if err := f.toCoefficients(heads, e.From, e.In); err != nil {
			return err
		}
		from = heads
	}
	if err := domain.Extend(wide, from, shift); err != nil {
		return err
	}
	return f.reorder(wide, BitReversed, e.Out)
}

// toCoefficients leaves them in natural order.
func (f *field[F]) toCoefficients(rows ops.Rows[F], from Form, in Order) error {
	if from == Evaluations {
		return f.transform(rows, Transform[F]{In: in}, true)
	}
	return f.reorder(rows, in, Natural)
}
