package curve

import "slices"

// PairingEquation is ∏ e(p[i], q[i]) · ∏ e(r[j], fixed[j]) = e(α, β), where α, β and the fixed points of G2 were
// given when it was made. It reports whether that holds, and is safe for concurrent use.
type PairingEquation[G1, G2 comparable] func(p []G1, q []G2, r []G1) (bool, error)

// pairing is gnark-crypto's functions. Lines are those of the Miller loop of one point of G2.
type pairing[G1, G2, GT, Lines comparable] struct {
	millerLoop          func([]G1, []G2) (GT, error)
	precomputeLines     func(G2) Lines
	millerLoopOnLines   func([]G1, []Lines) (GT, error)
	finalExponentiation func(*GT, ...*GT) GT
}

func newPairing[G1, G2, GT, Lines comparable](
	millerLoop func([]G1, []G2) (GT, error), precomputeLines func(G2) Lines,
	millerLoopOnLines func([]G1, []Lines) (GT, error), finalExponentiation func(*GT, ...*GT) GT,
) pairing[G1, G2, GT, Lines] {
	return pairing[G1, G2, GT, Lines]{millerLoop, precomputeLines, millerLoopOnLines, finalExponentiation}
}

func (e pairing[G1, G2, GT, Lines]) pair(p []G1, q []G2) (GT, error) {
	product, err := e.millerLoop(p, q)
	return e.finalExponentiation(&product), err
}

func (e pairing[G1, G2, GT, Lines]) newEquation(alpha G1, beta G2, fixed []G2) (PairingEquation[G1, G2], error) {
	want, err := e.pair([]G1{alpha}, []G2{beta})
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
		return e.finalExponentiation(&varying, &onLines) == want, nil
	}, nil
}
