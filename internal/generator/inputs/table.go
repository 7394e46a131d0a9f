// Package inputs reads circom's input.json into the flat vector of inputs that a witness generator takes.
package inputs

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/gnitro/gnitro/internal/generator/field"
)

// ErrInput is wrapped by every error that says what is wrong with an input.json. None quotes a value.
var ErrInput = errors.New("invalid input")

// MaxValues is the most input values that a circuit may have.
const MaxValues = 1 << 24

// Signal is a name that input.json may use for a range of the inputs. Ranges can overlap: a bus has
// one signal for the whole of it, and one for each field.
type Signal struct {
	Name         string // Empty if only the hash is known, as in a .wasm.
	Hash         uint64
	Offset, Size int
}

// Table lists a circuit's input signals. It is safe for concurrent use.
type Table struct {
	modulus modulus
	signals []Signal // By offset, and the larger first.
	byHash  map[uint64]int
	count   int
}

// NewTable describes a vector of count inputs. One that belongs to no signal is always 0.
func NewTable(f *field.Field, signals []Signal, count int) (*Table, error) {
	if count > MaxValues {
		return nil, fmt.Errorf("the circuit has %d input values, and the limit is %d", count, MaxValues)
	}
	t := &Table{
		modulus: newModulus(f.Curve.Scalar.Modulus), signals: slices.Clone(signals),
		byHash: make(map[uint64]int, len(signals)), count: count,
	}
	slices.SortFunc(t.signals, func(a, b Signal) int {
		return cmp.Or(cmp.Compare(a.Offset, b.Offset), cmp.Compare(b.Size, a.Size), cmp.Compare(a.Hash, b.Hash))
	})
	for i, s := range t.signals {
		if s.Offset < 0 || s.Size < 0 || s.Size > count-s.Offset {
			return nil, fmt.Errorf("an input signal has %d values from position %d, of %d in all", s.Size, s.Offset, count)
		}
		if _, twice := t.byHash[s.Hash]; twice {
			return nil, errors.New("two input signals have the same name")
		}
		t.byHash[s.Hash] = i
	}
	return t, nil
}

// Count is the number of input values.
func (t *Table) Count() int { return t.count }

// Outermost returns the signals that have values and are not part of another, in order.
func (t *Table) Outermost() (signals []Signal) {
	end := 0
	for _, s := range t.signals {
		if s.Size > 0 && s.Offset >= end {
			signals, end = append(signals, s), s.Offset+s.Size
		}
	}
	return signals
}

// The constants of FNV-1a with 64 bits. Names are hashed piece by piece and also backwards, which hash/fnv cannot do.
const (
	hashOfNothing    = 0xcbf29ce484222325
	hashPrime        = 0x100000001b3
	hashPrimeInverse = 0xce965057aff6957b // Modulo 2^64.
)

// Hash returns the hash by which a .wasm knows a signal's name.
func Hash(name string) uint64 { return extend(hashOfNothing, name) }

// extend returns the hash of a name with a suffix added.
func extend[Text string | []byte](hash uint64, suffix Text) uint64 {
	for i := range len(suffix) {
		hash = (hash ^ uint64(suffix[i])) * hashPrime
	}
	return hash
}

// shorten undoes extend.
func shorten(hash uint64, suffix string) uint64 {
	for i := len(suffix) - 1; i >= 0; i-- {
		hash = hash*hashPrimeInverse ^ uint64(suffix[i])
	}
	return hash
}
