package catalog

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/format/circomfile"
)

// zkeyEnds is the first and the last points of a .zkey. That format has no checksums, so these are what tells a file
// of full length whose copy has stalled.
type zkeyEnds struct {
	// setup is the points that end the header: α and β in G1, then the rest of β, γ and δ.
	setup []byte
	// last is the last point of H. It depends on the setup and the domain's size, and not on the circuit.
	last []byte
}

func endsOf(k *circomfile.Key) *zkeyEnds {
	const pointsInEachGroup = 3
	on, header := k.Circuit.Curve, k.Section(circomfile.HeaderSection)
	setupBytes := pointsInEachGroup * (on.PointBytes(0, curve.InMemory) + on.PointBytes(1, curve.InMemory))
	return &zkeyEnds{setup: slices.Clone(header[len(header)-setupBytes:]), last: slices.Clone(k.LastPoint())}
}

// isPartlyWritten holds where the last point is still zeros, or still that of an earlier file from another setup.
// earlier may be nil.
func (e *zkeyEnds) isPartlyWritten(earlier *zkeyEnds) bool {
	g1 := len(e.last)
	if alpha, beta := e.setup[:g1], e.setup[g1:2*g1]; bytes.Equal(alpha, beta) {
		return false // Its .ptau had no contribution, so α = β = τ = 1, and the zeros of H are right.
	}
	if bytes.Equal(e.last, make([]byte, g1)) {
		return true
	}
	return earlier != nil && bytes.Equal(e.last, earlier.last) && !bytes.Equal(e.setup, earlier.setup)
}

// checkWhole refuses a .zkey whose copy has not reached its end. earlier is the version being served, or nil.
func (c *Circuit) checkWhole(earlier *Circuit) error {
	var earlierEnds *zkeyEnds
	if earlier != nil {
		earlierEnds = earlier.ends
	}
	if c.ends != nil && c.ends.isPartlyWritten(earlierEnds) {
		return fmt.Errorf("%s is only partly written: its last points are not those of its key", c.Path)
	}
	return nil
}
