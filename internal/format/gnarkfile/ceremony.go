package gnarkfile

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math/bits"

	"github.com/gnitro/gnitro/internal/curve"
)

// MaxCeremonyCommitments is the most that phase 2 can have: one byte tells its proofs apart, and one of them is for δ.
const MaxCeremonyCommitments = 255

// EvaluationsMagic starts the file of a circuit's evaluations. That format is ours, since gnark has none.
const EvaluationsMagic = "gnitro phase 2 evaluations, version 1\n"

// CeremonyFile is a file of gnark's mpcsetup whose lengths fit it, and whose points have yet to be decoded.
// They are all compressed.
type CeremonyFile struct {
	Curve curve.Info
	// Domain is 0 in a file of evaluations.
	Domain int
	// Wires counts the points of G1.PKK in phase 2, and those of each list in a file of evaluations.
	Wires int
	// Committed has the length of each commitment's list in phase 2.
	Committed []int
	// Challenge is the hash of the previous contribution, or empty.
	Challenge []byte
	// Lists has the encoded points, by the names of their Sections.
	Lists map[string][]byte
	// Data is the whole file.
	Data []byte
}

// SplitCommons finds the lists of an SrsCommons. Like that of each Split function, the result refers to data.
func SplitCommons(data []byte) (*CeremonyFile, error) {
	return splitCeremony(data, (*ceremonyWalk).commons)
}

// SplitPhase1 finds the lists of a contribution to phase 1.
func SplitPhase1(data []byte) (*CeremonyFile, error) {
	return splitCeremony(data, (*ceremonyWalk).phase1)
}

// SplitPhase2 finds the lists of a contribution to phase 2, or of its initial parameters.
func SplitPhase2(data []byte) (*CeremonyFile, error) {
	return splitCeremony(data, (*ceremonyWalk).phase2)
}

// SplitEvaluations finds the lists of a file of evaluations.
func SplitEvaluations(data []byte) (*CeremonyFile, error) {
	return splitCeremony(data, (*ceremonyWalk).evaluations)
}

// splitCeremony walks a file on each curve, since none names its own, and takes the one with most evidence.
// A tie goes to the later curve: other bytes often pass for a point of the first, BN254, which has no cofactor.
func splitCeremony(data []byte, walk func(*ceremonyWalk)) (*CeremonyFile, error) {
	var best *ceremonyWalk
	for _, on := range curve.All {
		w := &ceremonyWalk{cursor: cursor{rest: data, curve: on}, file: &CeremonyFile{Curve: on, Lists: map[string][]byte{}, Data: data}}
		if walk(w); len(w.rest) > 0 {
			w.failf("%d bytes follow its end", len(w.rest))
		}
		if w.err == nil {
			w.evidence += probes
		}
		if best == nil || w.evidence >= best.evidence {
			best = w
		}
	}
	if best.err != nil {
		return nil, best.err
	}
	return best.file, nil
}

// probes is the number of lists whose first point is decoded, so that one damaged point does not hide the curve.
const probes = 3

type ceremonyWalk struct {
	cursor
	file *CeremonyFile
	// evidence grows with each of the probed points that is valid.
	evidence, probed int
}

func (w *ceremonyWalk) failf(format string, args ...any) {
	if w.err == nil {
		w.err = fmt.Errorf(format, args...)
	}
}

func (w *ceremonyWalk) list(name string, group int, count uint64) int {
	if size := w.curve.PointBytes(group, curve.Compressed); w.err == nil && count > 0 && w.probed < probes && len(w.rest) >= size {
		if w.probed++; w.curve.IsPoint[group](w.rest[:size], curve.Compressed) {
			w.evidence++
		}
	}
	points := w.pointsAs(curve.Compressed, count, group, name)
	w.file.Lists[name] = points.bytes
	return points.count
}

func (w *ceremonyWalk) countedList(name string) int { return w.list(name, g1, w.big32(name)) }

func (w *ceremonyWalk) proof(secret string) {
	commitment, knowledge := proofNames(secret)
	w.list(commitment, g1, 1)
	w.list(knowledge, g2, 1)
}

func (w *ceremonyWalk) challenge() {
	const what = "the challenge"
	length := w.number(1, func(b []byte) uint64 { return uint64(b[0]) }, what)
	if length != 0 && length != sha256.Size {
		w.failf("its challenge has %d bytes, and expected %d", length, sha256.Size)
	}
	w.file.Challenge = w.take(length, 1, what)
}

func (w *ceremonyWalk) domain(size uint64) {
	if bits.OnesCount64(size) != 1 || bits.TrailingZeros64(size) > w.curve.Scalar.TwoAdicity() {
		w.failf("its domain has %d points, and expected a power of two up to 2^%d", size, w.curve.Scalar.TwoAdicity())
	}
	w.file.Domain = int(size)
}

func (w *ceremonyWalk) commons() {
	n := w.big64("the size of the domain")
	w.domain(n)
	w.list(BetaG2, g2, 1)
	w.list(TauG1, g1, 2*n-2)
	w.list(TauG2, g2, n-1)
	w.list(BetaTau, g1, n)
	w.list(AlphaTau, g1, n)
}

func (w *ceremonyWalk) phase1() {
	for _, secret := range []string{"τ", "α", "β"} {
		w.proof(secret)
	}
	w.commons()
	w.challenge()
}

func (w *ceremonyWalk) phase2() {
	commitments := int(w.number(2, func(b []byte) uint64 { return uint64(binary.BigEndian.Uint16(b)) }, "the number of commitments"))
	if commitments > MaxCeremonyCommitments {
		w.failf("it claims %d commitments, and a ceremony has at most %d", commitments, MaxCeremonyCommitments)
		return
	}
	w.list("G1.Delta", g1, 1)
	w.file.Wires = w.countedList("G1.PKK")
	w.domain(uint64(w.countedList("G1.Z")) + 1)
	w.list("G2.Delta", g2, 1)
	for i := range commitments {
		w.file.Committed = append(w.file.Committed, w.countedList(Indexed("G1.SigmaCKK", i)))
	}
	w.list("G2.Sigma", g2, uint64(commitments))
	w.proof("δ")
	for i := range commitments {
		w.proof(Indexed("σ", i))
	}
	w.challenge()
}

func (w *ceremonyWalk) evaluations() {
	if string(w.take(1, len(EvaluationsMagic), "its signature")) != EvaluationsMagic {
		w.failf("it does not start with %q", EvaluationsMagic)
	}
	w.list(generatorName, g1, 1)
	wires := w.big32("the number of wires")
	for _, name := range []string{"G1.A", "G1.B", "G1.K"} {
		w.list(name, g1, wires)
	}
	w.file.Wires = w.list("G2.B", g2, wires)
}
