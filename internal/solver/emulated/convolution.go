package emulated

import (
	"math/bits"
	"slices"
)

// The functions of this file add a[i]·b[j] to sum[i + j], for all i and j, modulo 2^256. They differ in the
// sizes of limbs that they accept.

// minColumnLimbs is the length from which keeping a sum in registers saves more than a loop for each column costs.
const minColumnLimbs = 8

func addOneWordByOne(sum, a, b []int256) {
	for j := range b {
		addRowOfWords(sum[j:], a, b[j].w0)
	}
}

func addRowOfWords(row, a []int256, factor uint64) {
	row = row[:len(a)]
	for i := range a {
		high, low := bits.Mul64(a[i].w0, factor)
		row[i] = row[i].add(int256{low, high, 0, 0})
	}
}

func addTwoWordsByOne(sum, a, b []int256) {
	for j := range b {
		addRowOfTwoWords(sum[j:], a, b[j].w0)
	}
}

func addRowOfTwoWords(row, a []int256, factor uint64) {
	row = row[:len(a)]
	for i := range a {
		high0, low0 := bits.Mul64(a[i].w0, factor)
		high1, low1 := bits.Mul64(a[i].w1, factor)
		middle, carry := bits.Add64(high0, low1, 0)
		high1, _ = bits.Add64(high1, 0, carry)
		row[i] = row[i].add(int256{low0, middle, high1, 0})
	}
}

func addWideByTwoWords(sum, a, b []int256) {
	for j := range b {
		row, low, high := sum[j:][:len(a)], b[j].w0, b[j].w1
		for i := range a {
			row[i] = row[i].add(a[i].mulWord(low))
		}
		if high == 0 {
			continue
		}
		for i := range a {
			upper := a[i].mulWord(high)
			row[i] = row[i].add(int256{0, upper.w0, upper.w1, upper.w2})
		}
	}
}

// addLong is for limbs of one word.
func (s *Scratch) addLong(sum, a, b []int256) {
	aWords, bWords := s.pack(a), s.pack(b)
	isSquare := slices.Equal(aWords, bWords)
	slices.Reverse(bWords)
	if isSquare {
		addSquareByColumns(sum, aWords, bWords)
	} else {
		addByColumns(sum, aWords, bWords)
	}
}

// addSquareByColumns is addByColumns where b is a. It computes each product of two different limbs once.
func addSquareByColumns(sum []int256, a, reversed []uint64) {
	for k := range sum[:2*len(a)-1] {
		first := max(k-len(a)+1, 0)
		half := dotProduct(a[first:(k+1)/2], reversed[len(a)-1-k+first:])
		sum[k] = sum[k].add(half).add(half)
		if k%2 == 0 {
			high, low := bits.Mul64(a[k/2], a[k/2])
			sum[k] = sum[k].add(int256{low, high, 0, 0})
		}
	}
}

// addByColumns takes the words of a, and those of b in reverse order.
func addByColumns(sum []int256, a, reversed []uint64) {
	for k := range sum[:len(a)+len(reversed)-1] {
		first, last := max(k-len(reversed)+1, 0), min(k, len(a)-1)
		sum[k] = sum[k].add(dotProduct(a[first:last+1], reversed[len(reversed)-1-k+first:]))
	}
}

// dotProduct takes as many words of y as x has. Inlined, it has too few registers and keeps its sum in memory.
//
//go:noinline
func dotProduct(x, y []uint64) int256 {
	y = y[:len(x)]
	var w0, w1, w2, carry uint64
	for i := range x {
		high, low := bits.Mul64(x[i], y[i])
		w0, carry = bits.Add64(w0, low, 0)
		w1, carry = bits.Add64(w1, high, carry)
		w2, _ = bits.Add64(w2, 0, carry)
	}
	return int256{w0, w1, w2, 0}
}

// pack returns the lowest word of each limb.
func (s *Scratch) pack(limbs []int256) []uint64 {
	words := s.words.take(len(limbs))
	for i := range limbs {
		words[i] = limbs[i].w0
	}
	return words
}
