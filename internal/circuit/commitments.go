package circuit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/consensys/gnark/constraint"
	"github.com/consensys/gnark/constraint/solver"
	"github.com/consensys/gnark/frontend/cs"
)

// CommitmentHint is the hint whose output is a commitment's challenge. Its inputs are the commitment's
// number, the wires that are hashed with it, and the wires that it commits to.
var CommitmentHint = solver.GetHintID(cs.Bsb22CommitmentComputePlaceholder)

// CommitmentOf returns the number of the commitment whose challenge is a wire, if there is one.
func (s *Summary) CommitmentOf(wire int) (index int, found bool) {
	return slices.BinarySearchFunc(s.Commitments, wire, func(c constraint.Groth16Commitment, wire int) int {
		return cmp.Compare(c.CommitmentIndex, wire)
	})
}

// HashedInputs lists, for each commitment, the places among the VerifierWires of the wires that are
// hashed with it.
func (s *Summary) HashedInputs() [][]int {
	lists := make([][]int, len(s.Commitments))
	for i, c := range s.Commitments {
		lists[i] = make([]int, len(c.PublicAndCommitmentCommitted))
		for j, wire := range c.PublicAndCommitmentCommitted {
			if index, isChallenge := s.CommitmentOf(wire); isChallenge {
				wire = s.Public + index
			}
			lists[i][j] = wire
		}
	}
	return lists
}

// checkCommitments requires ascending challenges, and no wire in two commitments.
func (s *Summary) checkCommitments() error {
	var private []int
	last := s.Public + s.Secret - 1
	for i, c := range s.Commitments {
		if c.CommitmentIndex <= last || c.CommitmentIndex >= s.Wires {
			return fmt.Errorf("commitment %d has wire %d for its challenge, and expected one from %d up to %d", i, c.CommitmentIndex, last+1, s.Wires)
		}
		last, private = c.CommitmentIndex, append(append(private, c.PrivateCommitted...), c.CommitmentIndex)
	}
	slices.Sort(private)
	for i, wire := range private {
		if wire < s.Public || wire >= s.Wires {
			return fmt.Errorf("a commitment names wire %d, and the private ones are %d up to %d", wire, s.Public, s.Wires)
		}
		if i > 0 && private[i-1] == wire {
			return fmt.Errorf("its commitments name wire %d twice", wire)
		}
	}
	for i := range s.Commitments {
		if err := s.checkHashed(i); err != nil {
			return err
		}
	}
	return nil
}

// checkHashed requires public inputs first, and then the challenges of earlier commitments.
func (s *Summary) checkHashed(i int) error {
	hashed, public := s.Commitments[i].PublicAndCommitmentCommitted, s.Commitments[i].NbPublicCommitted
	if public < 0 || public > len(hashed) {
		return fmt.Errorf("commitment %d claims %d public inputs among the %d wires that it hashes", i, public, len(hashed))
	}
	for _, wire := range hashed[:public] {
		if wire < 1 || wire >= s.Public {
			return fmt.Errorf("commitment %d hashes wire %d, which is no public input", i, wire)
		}
	}
	for _, wire := range hashed[public:] {
		if index, found := s.CommitmentOf(wire); !found || index >= i {
			return fmt.Errorf("commitment %d hashes wire %d, which is no earlier commitment's challenge", i, wire)
		}
	}
	return nil
}

// checkCommitmentHints requires a call of CommitmentHint for each commitment, with the wires that it lists.
func (v *validator) checkCommitmentHints() error {
	called := make([]atomic.Bool, len(v.Commitments))
	if err := v.eachInstruction(func(i int) error {
		if v.blueprintOf(i).kind != Hint || solver.HintID(CallData(v.core, uint32(i))[1]) != CommitmentHint {
			return nil
		}
		begin, end := v.outputs(i)
		index, found := v.CommitmentOf(begin)
		if !found || end != begin+1 {
			return errors.New("computes a challenge, and no commitment names its output")
		}
		if !v.listsCommitment(v.inputs(i), index) {
			return fmt.Errorf("computes the challenge of commitment %d from other wires than that lists", index)
		}
		called[index].Store(true)
		return nil
	}); err != nil {
		return err
	}
	for index := range called {
		if !called[index].Load() {
			return fmt.Errorf("no instruction computes the challenge of commitment %d", index)
		}
	}
	return nil
}

func (v *validator) listsCommitment(list []uint32, index int) bool {
	// Every input has one term, and so three words.
	c := &v.Commitments[index]
	if len(list) != 3*(1+len(c.PublicAndCommitmentCommitted)+len(c.PrivateCommitted)) {
		return false
	}
	terms, list := NextExpression(list)
	if len(terms) != 1 || !IsConstant(terms[0]) || v.ccs.GetCoefficient(int(terms[0].CID)) != v.ccs.FromInterface(index) {
		return false
	}
	for _, wires := range [][]int{c.PublicAndCommitmentCommitted, c.PrivateCommitted} {
		for _, wire := range wires {
			terms, list = NextExpression(list)
			if len(terms) != 1 || terms[0] != (constraint.Term{CID: constraint.CoeffIdOne, VID: uint32(wire)}) {
				return false
			}
		}
	}
	return true
}
