// Package lattice finds the short vector that gnark-crypto's RationalReconstructExt finds, many times
// faster. It takes the same decisions in the same order, but keeps the Gram-Schmidt data as integers
// (de Weger's form of LLL), and only for the rows up to the current one.
package lattice

import "math/big"

const (
	// columns is the lattice's dimension.
	columns = 4
	// rows is the number of vectors that generate it. They are more than a basis, so some depend on earlier ones.
	rows = 7
)

// LLL's parameter δ is gnark-crypto's, since another would find another vector.
const deltaNumerator, deltaDenominator = 99, 100

// Vector is (x, y, z, t).
type Vector = [columns]big.Int

// Ratio returns a short vector with x + λ·y = k·(z + λ·t) modulo r, and z or t other than 0. It is the
// first that the reduction meets with no entry above the fourth root of r, or else the shortest left.
func Ratio(k, lambda, r *big.Int) *Vector {
	var s reduction
	for i := range s.basis {
		s.basis[i], s.gram[i] = new(Vector), new([rows]big.Int)
	}
	for i := range columns {
		s.basis[i][i].Set(r)
	}
	for row, at := range map[int]int{4: 0, 6: 2} {
		s.basis[row][at].Neg(s.a.Mod(lambda, r))
		s.basis[row][at+1].SetInt64(1)
	}
	s.basis[5][0].Mod(k, r)
	s.basis[5][2].SetInt64(1)
	s.bound.Sqrt(s.a.Sqrt(r))

	if short := s.reduce(); short != nil {
		return short
	}
	var best *Vector
	for _, v := range s.basis {
		if hasDenominator(v) && (best == nil || largest(v).CmpAbs(largest(best)) < 0) {
			best = v
		}
	}
	return best
}

func hasDenominator(v *Vector) bool { return v[2].Sign() != 0 || v[3].Sign() != 0 }

func largest(v *Vector) *big.Int {
	entry := &v[0]
	for i := range v {
		if v[i].CmpAbs(entry) > 0 {
			entry = &v[i]
		}
	}
	return entry
}

type reduction struct {
	basis [rows]*Vector
	bound big.Int
	// gram[i][i] is the Gram determinant of row i and the independent rows before it, and so 0 where
	// row i depends on those. For an independent j < i, gram[i][j]/gram[j][j] is μ(i, j).
	gram [rows]*[rows]big.Int
	// known[i] is the number of entries at the start of gram[i] that are up to date.
	known [rows]int
	// swapped is from meetsLovasz: gram[k-1][k-1] times what that would be with rows k - 1 and k exchanged.
	swapped big.Int
	a, b, c big.Int // Scratch.
}

var one = big.NewInt(1)

func (s *reduction) isShort(i int) bool {
	return hasDenominator(s.basis[i]) && largest(s.basis[i]).CmpAbs(&s.bound) <= 0
}

func (s *reduction) independent(i int) bool { return s.gram[i][i].Sign() != 0 }

// gramBefore is the Gram determinant of the independent rows before row i.
func (s *reduction) gramBefore(i int) *big.Int {
	for i--; i >= 0; i-- {
		if s.independent(i) {
			return &s.gram[i][i]
		}
	}
	return one
}

// reduce is LLL. It stops early with the first short row that it makes.
func (s *reduction) reduce() *Vector {
	for i := range rows {
		if s.isShort(i) {
			return s.basis[i]
		}
	}
	s.orthogonalise(0)
	for k := 1; k < rows; {
		s.orthogonalise(k)
		for j := k - 1; j >= 0; j-- {
			if s.sizeReduce(k, j) && s.isShort(k) {
				return s.basis[k]
			}
		}
		if s.meetsLovasz(k) {
			k++
			continue
		}
		s.swap(k)
		k = max(k-1, 1)
	}
	return nil
}

// swap exchanges rows k - 1 and k, after meetsLovasz has failed for them. Both keep their entries for the rows
// before them, and so do the later rows.
func (s *reduction) swap(k int) {
	upper, lower := s.gram[k], s.gram[k-1]
	s.a.QuoRem(&s.swapped, &lower[k-1], &s.b)
	lower[k-1].Set(&upper[k-1])
	upper[k-1].Set(&s.a)
	s.basis[k-1], s.basis[k] = s.basis[k], s.basis[k-1]
	s.gram[k-1], s.gram[k] = upper, lower
	s.known[k-1], s.known[k] = k, k
	if upper[k].Sign() != 0 {
		// Both rows are independent, so the determinant up to the second stays.
		lower[k].Set(&upper[k])
		s.known[k]++
	}
	for i := k + 1; i < rows; i++ {
		s.known[i] = min(s.known[i], k-1)
	}
}

// orthogonalise fills gram[i], given the rows before it. Every division is exact.
func (s *reduction) orthogonalise(i int) {
	for ; s.known[i] <= i; s.known[i]++ {
		j := s.known[i]
		if j < i && !s.independent(j) {
			continue
		}
		sum := s.gram[i][j].SetInt64(0)
		for c := range columns {
			sum.Add(sum, s.a.Mul(&s.basis[i][c], &s.basis[j][c]))
		}
		for l := range j {
			if s.independent(l) {
				s.a.Sub(s.a.Mul(sum, &s.gram[l][l]), s.b.Mul(&s.gram[i][l], &s.gram[j][l]))
				sum.QuoRem(&s.a, s.gramBefore(l), &s.c)
			}
		}
	}
}

// sizeReduce takes the nearest multiple of row j from row k, unless |μ(k, j)| ≤ 1/2. Halves round up.
func (s *reduction) sizeReduce(k, j int) bool {
	if !s.independent(j) || s.a.Lsh(&s.gram[k][j], 1).CmpAbs(&s.gram[j][j]) <= 0 {
		return false
	}
	multiple := s.c.Div(s.a.Add(&s.a, &s.gram[j][j]), s.b.Lsh(&s.gram[j][j], 1))
	for c := range columns {
		s.basis[k][c].Sub(&s.basis[k][c], s.a.Mul(multiple, &s.basis[j][c]))
	}
	for l := 0; l <= j; l++ {
		if s.independent(l) {
			s.gram[k][l].Sub(&s.gram[k][l], s.a.Mul(multiple, &s.gram[j][l]))
		}
	}
	return true
}

// meetsLovasz is Lovász's condition on rows k - 1 and k.
func (s *reduction) meetsLovasz(k int) bool {
	if !s.independent(k - 1) {
		return true
	}
	mu, previous := &s.gram[k][k-1], &s.gram[k-1][k-1]
	s.swapped.Add(s.a.Mul(&s.gram[k][k], s.gramBefore(k-1)), s.b.Mul(mu, mu))
	s.a.Mul(&s.swapped, big.NewInt(deltaDenominator))
	return s.a.Cmp(s.b.Mul(s.c.Mul(previous, previous), big.NewInt(deltaNumerator))) >= 0
}
