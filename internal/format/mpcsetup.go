package format

import "github.com/gnitro/gnitro/internal/format/gnarkfile"

var (
	commonsRole     = role{name: "result of phase 1", kinds: []Kind{GnarkCommons}, expected: "it starts neither as a .ptau file nor with a size and G2.Beta, as gnark's SrsCommons does"}
	phase1Role      = role{name: "contribution to phase 1", kinds: []Kind{GnarkPhase1}, expected: "it does not start with the proofs for τ, α and β"}
	phase2Role      = role{name: "file of phase 2", kinds: []Kind{GnarkPhase2}, expected: "it does not start with a count, G1.Delta and G1.PKK"}
	evaluationsRole = role{name: "file of evaluations", kinds: []Kind{GnarkEvaluations}, expected: "it is not from 'prove phase2 init'"}
)

// GnarkCommons finds the lists of mpcsetup's SrsCommons. Like those below, the result is valid until Close.
func (f *File) GnarkCommons() (*gnarkfile.CeremonyFile, error) {
	return decode(f, commonsRole, gnarkfile.SplitCommons)
}

// GnarkPhase1 finds the lists of mpcsetup's Phase1.
func (f *File) GnarkPhase1() (*gnarkfile.CeremonyFile, error) {
	return decode(f, phase1Role, gnarkfile.SplitPhase1)
}

// GnarkPhase2 finds the lists of mpcsetup's Phase2.
func (f *File) GnarkPhase2() (*gnarkfile.CeremonyFile, error) {
	return decode(f, phase2Role, gnarkfile.SplitPhase2)
}

// GnarkEvaluations finds the lists of a file of evaluations.
func (f *File) GnarkEvaluations() (*gnarkfile.CeremonyFile, error) {
	return decode(f, evaluationsRole, gnarkfile.SplitEvaluations)
}
