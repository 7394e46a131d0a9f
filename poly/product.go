package poly

import (
	"errors"

	"github.com/gnitro/gnitro/internal/ops"
)

// Factor is an operand of Product, in natural order.
type Factor[F comparable] struct {
	form  Form
	host  []F
	batch *Batch[F]
}

// HostFactor is a polynomial in the host's memory. Coefficients may be any number.
func HostFactor[F comparable](form Form, row []F) Factor[F] { return Factor[F]{form: form, host: row} }

// Factors stands for every row of the batch, which stays as it is.
func (b *Batch[F]) Factors(form Form) Factor[F] { return Factor[F]{form: form, batch: orZero(b)} }

// operand is one polynomial, and the way to bring it into a vector of its size.
type operand[F comparable] struct {
	form Form
	size int
	load func(to ops.Vector[F]) error
}

// Product returns a new batch of one row: the size coefficients, in natural order, of the factors'
// product. size is a power of two that no factor's length exceeds. Each factor is uploaded while the
// one before is transformed, and the device holds three rows of that size whatever their number.
//
// The product's true degree must be below size. It never wraps around: it is an error.
func Product[F comparable](d *Device, size int, factors ...Factor[F]) (product *Batch[F], err error) {
	var batches []*object
	for _, factor := range factors {
		if factor.batch != nil {
			batches = append(batches, &factor.batch.object)
		}
	}
	err = use(d, func(f *field[F]) error {
		if _, err := f.domain(size); err != nil {
			return err
		}
		operands, err := f.operands(size, factors)
		if err != nil {
			return err
		}
		b, err := newBatch(d, f, 1, size)
		if err != nil {
			return err
		}
		if err := f.multiply(b.rows.Vector, operands); err != nil {
			return errors.Join(err, b.rows.Vector.Free())
		}
		product = b
		return nil
	}, batches...)
	return product, err
}

// operands checks the factors and lists their rows. With none, the product is 1.
func (f *field[F]) operands(size int, factors []Factor[F]) (operands []operand[F], err error) {
	if len(factors) == 0 {
		factors = []Factor[F]{HostFactor(Coefficients, []F{f.host.One})}
	}
	for i, factor := range factors {
		if factor.batch == nil {
			operands = append(operands, operand[F]{factor.form, len(factor.host), func(to ops.Vector[F]) error {
				return to.Upload(factor.host)
			}})
		} else {
			for row := range factor.batch.Count() {
				operands = append(operands, operand[F]{factor.form, factor.batch.Size(), func(to ops.Vector[F]) error {
					return f.Field.Copy(flat(to), flat(factor.batch.rows.Row(row)))
				}})
			}
		}
		n := operands[len(operands)-1].size
		if n > size {
			return nil, sizeError("factor %d has %d elements, which overflow a domain of %d", i, n, size)
		}
		if _, err := ops.Log2(n); err != nil && factor.form == Evaluations {
			return nil, sizeError("the evaluations of factor %d: %w", i, err)
		}
	}
	return operands, nil
}

// flat views a vector of any length as rows of one element.
func flat[F comparable](v ops.Vector[F]) ops.Rows[F] {
	return ops.Rows[F]{Vector: v, Count: v.Len(), Size: 1, Stride: 1}
}

// multiply loads the operands into two vectors in turn. The first goes straight to the product's own.
func (f *field[F]) multiply(product ops.Vector[F], operands []operand[F]) (err error) {
	size := product.Len()
	spare := make([]ops.Vector[F], min(len(operands)-1, 2))
	for i := range spare {
		if spare[i], err = f.Field.NewVector(size); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, spare[i].Free()) }()
	}
	loaded := make(chan error, 1)
	load := func(o operand[F], v ops.Vector[F]) ops.Vector[F] {
		go func() {
			err := clearFrom(v, o.size)
			if err == nil && o.size > 0 {
				err = o.load(v.Slice(0, o.size))
			}
			loaded <- err
		}()
		return v
	}

	degree, isZero, next := 0, false, load(operands[0], product)
	for i, o := range operands {
		if err = errors.Join(err, <-loaded); err != nil { // A load under way must end, whatever has failed.
			return err
		}
		v := next
		if i+1 < len(operands) {
			next = load(operands[i+1], spare[i%2])
		}
		var own int
		own, err = f.evaluate(v, o)
		if degree, isZero = degree+own, isZero || own < 0; err == nil && i > 0 {
			err = f.Field.Mul(product, product, v)
		}
	}
	if err != nil {
		return err
	}
	if !isZero && degree >= size {
		return sizeError("a product of degree %d overflows a domain of %d", degree, size)
	}
	return f.transform(ops.OneRow(product), Transform[F]{In: BitReversed}, true)
}

// evaluate takes a loaded operand to the whole domain, in bit-reversed order, and returns its degree.
func (f *field[F]) evaluate(v ops.Vector[F], o operand[F]) (int, error) {
	own := v.Slice(0, o.size)
	if err := f.toCoefficients(ops.OneRow(own), o.form, Natural); err != nil {
		return 0, err
	}
	degree, err := f.Field.Degree(own)
	if err != nil {
		return 0, err
	}
	return degree, f.transform(ops.OneRow(v), Transform[F]{Out: BitReversed}, false)
}
