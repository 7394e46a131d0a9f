package curve

import "slices"

// PairingEquation is ∏ e(p[i], q[i]) · ∏ e(r[j], fixed[j]) · e(s, t) = 1, where s, t and the fixed points of G2 were
// given when it was made. It reports whether that holds, and is safe for concurrent use.
type PairingEquation[G1, G2 comparable] func(p []G1, q []G2, r []G1) (bool, error)

// pairing is gnark-crypto's functions. Lines are those of the Miller loop of one point of G2.
type pairing[G1, G2, GT, Lines comparable] struct {
	millerLoop          func([]G1, []G2) (GT, error)
	precomputeLines     func(G2) Lines
	millerLoopOnLines   func([]G1, []Lines) (GT, error)
	finalExponentiation func(*GT, ...*GT) GT
	isOne               func(*GT) bool
}

type target[GT comparable] interface {
	*GT
	IsOne() bool
}

func newPairing[G1, G2, GT, Lines comparable, PT target[GT]](
	millerLoop func([]G1, []G2) (GT, error), precomputeLines func(G2) Lines,
	millerLoopOnLines func([]G1, []Lines) (GT, error), finalExponentiation func(*GT, ...*GT) GT,
) pairing[G1, G2, GT, Lines] {
	return pairing[G1, G2, GT, Lines]{millerLoop, precomputeLines, millerLoopOnLines, finalExponentiation, func(x *GT) bool { return PT(x).IsOne() }}
}

func (e pairing[G1, G2, GT, Lines]) pair(p []G1, q []G2) (GT, error) {
	product, err := e.millerLoop(p, q)
	return e.finalExponentiation(&product), err
}

func (e pairing[G1, G2, GT, Lines]) newEquation(s G1, t G2, fixed []G2) (PairingEquation[G1, G2], error) {
	constant, err := e.millerLoop([]G1{s}, []G2{t})
	if err != nil {
		return nil, err
	}
	lines := make([]Lines, len(fixed))
	for i, point := range fixed {
		lines[i] = e.precomputeLines(point)
	}
	return func(p []G1, q []G2, r []G1) (bool, error) {
		varying, err := e.millerLoop(p, q)
		if err != nil {
			return false, err
		}
		onLines, err := e.millerLoopOnLines(r, slices.Clone(lines)) // It overwrites the lines.
		if err != nil {
			return false, err
		}
		product := e.finalExponentiation(&varying, &onLines, &constant)
		return e.isOne(&product), nil
	}, nil
}
