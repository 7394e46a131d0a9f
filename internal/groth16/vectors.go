package groth16

import "github.com/gnitro/gnitro/internal/ops"

// Vectors are a device's memory for some proofs. Each vector has one part for each of them.
type Vectors[F comparable] struct {
	Proofs int
	Wires  ops.Vector[F]
	// Values are those of the polynomials a, b and c.
	Values [3]ops.Vector[F]
}

// NewVectors returns what it has allocated even with an error.
func NewVectors[F comparable](on ops.Field[F], proofs, wires, domainSize int) (v Vectors[F], err error) {
	v.Proofs = proofs
	for i, to := range v.all() {
		length := domainSize
		if i == 0 {
			length = wires
		}
		vector, err := on.NewVector(proofs * length)
		if err != nil {
			return v, err
		}
		*to = vector
	}
	return v, nil
}

func (v *Vectors[F]) all() []*ops.Vector[F] {
	return []*ops.Vector[F]{&v.Wires, &v.Values[0], &v.Values[1], &v.Values[2]}
}

// Members returns the parts of the proofs [begin, end).
func (v Vectors[F]) Members(begin, end int) Vectors[F] {
	for _, vector := range v.all() {
		*vector = ops.Members(*vector, v.Proofs, begin, end)
	}
	v.Proofs = end - begin
	return v
}

// Free wipes and releases the result of NewVectors.
func (v Vectors[F]) Free() error {
	for _, vector := range v.all() {
		if *vector == nil {
			break
		}
		if err := (*vector).Free(); err != nil {
			return err
		}
	}
	return nil
}
