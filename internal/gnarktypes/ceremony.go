package gnarktypes

import (
	"fmt"
	"reflect"

	"github.com/gnitro/gnitro/internal/curve"
)

// Commons mirrors mpcsetup's SrsCommons, the result of phase 1. For a domain of n points, G1.Tau has the
// first 2n - 1 powers of τ, and each other list has n.
type Commons[G1, G2 comparable] struct {
	G1 struct{ Tau, AlphaTau, BetaTau []G1 }
	G2 struct {
		Tau  []G2
		Beta G2
	}
}

// Domain is the number of constraints that the powers suffice for.
func (c *Commons[G1, G2]) Domain() int { return len(c.G2.Tau) }

// UpdateProof mirrors gnark-crypto's proof that a contributor knows a secret x.
type UpdateProof[G1, G2 comparable] struct {
	// Commitment is x times the generator.
	Commitment G1
	// Knowledge is x times a point that is hashed from Commitment and the challenge.
	Knowledge G2
}

// Phase1 mirrors mpcsetup's: the powers after a contribution, and its proofs.
type Phase1[G1, G2 comparable] struct {
	Commons[G1, G2]
	Tau, Alpha, Beta UpdateProof[G1, G2]
	// Challenge is the hash of the previous contribution.
	Challenge []byte
}

// Parameters mirrors the points of mpcsetup's Phase2. Z and PKK are divided by δ, and each commitment's
// list in SigmaCKK is multiplied by its σ.
type Parameters[G1, G2 comparable] struct {
	G1 struct {
		Delta    G1
		Z, PKK   []G1
		SigmaCKK [][]G1
	}
	G2 struct {
		Delta G2
		Sigma []G2
	}
}

// Phase2 mirrors mpcsetup's: the parameters after a contribution, and its proofs.
type Phase2[G1, G2 comparable] struct {
	Parameters[G1, G2]
	Delta  UpdateProof[G1, G2]
	Sigmas []UpdateProof[G1, G2]
	// Challenge is the hash of the previous contribution. It is empty in the initial parameters.
	Challenge []byte
}

// Evaluations mirrors mpcsetup's Phase2Evaluations, the parts of the keys that no contribution changes.
type Evaluations[G1, G2 comparable] struct {
	G1 struct {
		A, B, VKK []G1
		CKK       [][]G1
	}
	G2                           struct{ B []G2 }
	PublicAndCommitmentCommitted [][]int
}

// Object is a pointer to one of mpcsetup's structs. This package does not import mpcsetup, which a prover
// has no use for.
type Object struct{ object }

// Open takes a pointer that is not nil, to an SrsCommons, a Phase2 or a Phase2Evaluations.
func Open[P any](pointer P) Object { return Object{open(pointer)} }

// Curve returns the curve of an SrsCommons or a Phase2.
func (o Object) Curve() (curve.Info, error) {
	point := o.member("Parameters")
	if point.IsValid() {
		point = point.member("G2").member("Delta")
	} else {
		point = o.member("G2").member("Beta")
	}
	for _, on := range curve.All {
		if specialise(on.Scalar).g2 == point.Type() {
			return on, nil
		}
	}
	return curve.Info{}, fmt.Errorf("%s is of no supported curve", o.Type())
}

// View shows the arrays of an SrsCommons as Commons, or those of a Phase2Evaluations as Evaluations.
func View[Mirror any](o Object) *Mirror {
	mirror := new(Mirror)
	open(mirror).assign(o.object)
	return mirror
}

// Store is the reverse of View.
func Store[Mirror any](o Object, mirror *Mirror) { o.assign(open(mirror)) }

// ViewPhase2 shows the arrays of a Phase2.
func ViewPhase2[G1, G2 comparable](o Object) *Phase2[G1, G2] {
	p := &Phase2[G1, G2]{Parameters: get[Parameters[G1, G2]](o.object, "Parameters"), Challenge: get[[]byte](o.object, "Challenge")}
	p.Sigmas = make([]UpdateProof[G1, G2], o.member("Sigmas").Len())
	p.eachProofPoint(o, func(ours, gnarks object) { ours.assign(gnarks) })
	return p
}

// StorePhase2 gives a Phase2 the arrays of p.
func StorePhase2[G1, G2 comparable](o Object, p *Phase2[G1, G2]) {
	set(o.object, "Parameters", p.Parameters)
	set(o.object, "Challenge", p.Challenge)
	o.member("Sigmas").Set(reflect.MakeSlice(o.member("Sigmas").Type(), len(p.Sigmas), len(p.Sigmas)))
	p.eachProofPoint(o, func(ours, gnarks object) { gnarks.assign(ours) })
}

// eachProofPoint pairs the points of p's proofs with those of a Phase2 that has as many.
func (p *Phase2[G1, G2]) eachProofPoint(o Object, visit func(ours, gnarks object)) {
	pair := func(ours *UpdateProof[G1, G2], gnarks object) {
		visit(open(&ours.Commitment), gnarks.unexported("contributionCommitment"))
		visit(open(&ours.Knowledge), gnarks.unexported("contributionPok"))
	}
	pair(&p.Delta, o.member("Delta"))
	for i := range p.Sigmas {
		pair(&p.Sigmas[i], object{o.member("Sigmas").Index(i)})
	}
}
