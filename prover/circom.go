package prover

import (
	"context"
	"errors"
	"fmt"

	"github.com/consensys/gnark/backend/witness"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/format/circomfile"
	"github.com/gnitro/gnitro/internal/groth16/provingkey"
	"github.com/gnitro/gnitro/internal/solver"
)

func (t typed[F, G1, G2]) loadZkey(zkey *circomfile.Key, c config) (engine, error) {
	k := circomfile.ProvingKey[G1, G2](zkey)
	return t.loadCircom(c, k, &zkey.Circuit, nil, func() (circuit.Matrices[F], error) { return circomfile.Matrices(zkey, t.Fr) })
}

// loadCircom takes a function that returns a prepared file's own .r1cs, or nil.
func (t typed[F, G1, G2]) loadCircom(
	c config, k *provingkey.Key[G1, G2], s *circuit.Summary,
	r1cs func() (*circomfile.Circuit, error), newMatrices func() (circuit.Matrices[F], error),
) (engine, error) {
	if c.r1cs != nil {
		if err := c.r1cs.Fits(s); err != nil {
			return nil, fmt.Errorf("%w: %w", ErrKeyMismatch, err)
		}
		r1cs = func() (*circomfile.Circuit, error) { return c.r1cs, nil }
	}
	check := func(wires []F) error {
		if r1cs == nil {
			return errNoR1CS
		}
		rows, err := r1cs()
		if err != nil {
			return err
		}
		row, sides, err := circomfile.FirstBroken(rows, t.Fr, wires)
		if err != nil {
			return fmt.Errorf("the .r1cs is damaged: %w", err)
		} else if row < 0 {
			return nil
		}
		cause := errors.New("its values are hidden")
		if c.solver.Reveal {
			cause = fmt.Errorf("%v ⋅ %v != %v", &sides[0], &sides[1], &sides[2])
		}
		return t.NewUnsatisfied(curve.Unsatisfied{CID: row, Err: cause})
	}
	return load(t.Curve, c, k, s, func() (*solver.Solver[F], error) { return solver.Given(*s, t.Fr, check), nil }, newMatrices)
}

var errNoR1CS = errors.New("only the circuit's .r1cs can tell which constraints hold")

// explainRefusal is for a circom proof that its key refuses. A .zkey has no C matrix, so that is how a
// wrong witness shows, and without the .r1cs a faulty card looks the same. It overwrites wires.
func (p *protocol[F, G1, G2]) explainRefusal(ctx context.Context, by *member[F, G1, G2], wires []F, refusal error) error {
	switch err := p.solver.Check(wires); {
	case err == nil:
		return fmt.Errorf("%w. The witness satisfies the .r1cs", refusal)
	case !errors.Is(err, errNoR1CS):
		return err
	}
	if err := p.fleet.checkKeyIfDue(ctx, by, wires); err != nil {
		return err
	}
	return fmt.Errorf("%w: it does not satisfy the circuit, since the key refuses its proof. "+
		"With the .r1cs, this message would name the constraint", witness.ErrInvalidWitness)
}
