package workloads

import (
	"math/rand/v2"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark/frontend"
	"github.com/consensys/gnark/std/rangecheck"
)

// The permutation has the shape of Poseidon2 on BabyBear, with constants of our own.
const (
	spongeWidth    = 16
	spongeRate     = 8
	halfFullRounds = 4
	partialRounds  = 13
)

// foldingSteps is the number of rows that one query opens.
const foldingSteps = 4

// query is the rows that a FRI query opens, and the value that they fold to.
type query[E any] struct {
	Rows   [foldingSteps][spongeRate]E
	Folded [4]E
}

// fold absorbs each row, draws a challenge and a point, and adds the row's two extension elements, each
// divided by its distance from the point, to a running combination.
func fold[E any](f smallField[E], seed E, rows [foldingSteps][spongeRate]E) [4]E {
	var state [spongeWidth]E
	for i := range state {
		state[i] = seed
	}
	sum := [4]E(state[:4])
	for _, row := range rows {
		copy(state[:], row[:])
		permute(f, &state)
		challenge, point := [4]E(state[:4]), [4]E(state[4:8])
		for at := 0; at < spongeRate; at += 4 {
			point[0] = f.Add(point[0], f.Constant(1))
			term := mulExtension(f, [4]E(row[at:]), f.Invert(point))
			for i, scaled := range mulExtension(f, sum, challenge) {
				sum[i] = f.Add(scaled, term[i])
			}
		}
	}
	return sum
}

func permute[E any](f smallField[E], state *[spongeWidth]E) {
	constants := rand.NewPCG(1, 2)
	mixFull(f, state)
	for round := range 2*halfFullRounds + partialRounds {
		boxes, mix := spongeWidth, mixFull[E]
		if round >= halfFullRounds && round < halfFullRounds+partialRounds {
			boxes, mix = 1, mixPartial[E]
		}
		for i := range boxes {
			state[i] = f.Power7(f.Add(state[i], f.Constant(constants.Uint64()%babyBear)))
		}
		mix(f, state)
	}
}

// mixFull multiplies each group of four by the circulant matrix (2, 3, 1, 1), and adds the sum of the groups to each.
func mixFull[E any](f smallField[E], state *[spongeWidth]E) {
	for at := 0; at < spongeWidth; at += 4 {
		x := [4]E(state[at:])
		sum := f.Add(f.Add(x[0], x[1]), f.Add(x[2], x[3]))
		for i := range x {
			next := x[(i+1)%4]
			state[at+i] = f.Add(f.Add(sum, x[i]), f.Add(next, next))
		}
	}
	for i := range 4 {
		sum := f.Add(f.Add(state[i], state[i+4]), f.Add(state[i+8], state[i+12]))
		for at := i; at < spongeWidth; at += 4 {
			state[at] = f.Add(state[at], sum)
		}
	}
}

// mixPartial multiplies by a matrix of ones plus a diagonal of powers of two.
func mixPartial[E any](f smallField[E], state *[spongeWidth]E) {
	sum := f.Constant(0)
	for _, x := range state {
		sum = f.Add(sum, x)
	}
	for i, x := range state {
		state[i] = f.Add(sum, f.Mul(x, f.Constant(1<<i)))
	}
}

type wrapperCircuit struct {
	Seed    frontend.Variable `gnark:",public"`
	Queries []query[frontend.Variable]
}

func (c *wrapperCircuit) Define(api frontend.API) error {
	f := circuitField{api, rangecheck.New(api)}
	seed := f.checked(c.Seed)
	for _, q := range c.Queries {
		var rows [foldingSteps][spongeRate]lazy
		for i, row := range q.Rows {
			for j, value := range row {
				rows[i][j] = f.checked(value)
			}
		}
		for i, coordinate := range fold(f, seed, rows) {
			api.AssertIsEqual(f.reduce(coordinate).value, q.Folded[i])
		}
	}
	return nil
}

// Wrapper checks queries as a STARK verifier does, in BabyBear and its extension: lazy reduction, range
// checks, and hints of its own on big.Int, which no prover can know.
func Wrapper(on ecc.ID, queries int, rng *rand.ChaCha8) Workload {
	seed := rng.Uint64() % babyBear
	assignment := &wrapperCircuit{seed, make([]query[frontend.Variable], queries)}
	for at := range assignment.Queries {
		q := &assignment.Queries[at]
		var rows [foldingSteps][spongeRate]uint64
		for i := range rows {
			for j := range rows[i] {
				rows[i][j] = rng.Uint64() % babyBear
				q.Rows[i][j] = rows[i][j]
			}
		}
		for i, coordinate := range fold(plainField{}, seed, rows) {
			q.Folded[i] = coordinate
		}
	}
	return Workload{on, &wrapperCircuit{Queries: make([]query[frontend.Variable], queries)}, assignment}
}
