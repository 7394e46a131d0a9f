// Package tiles holds the shapes that the kernels and the code that launches them must agree on.
// The kernel generator copies them into generated/tiles.cuh.
package tiles

const (
	// SortEntries is the number of (bucket, point) entries that a block partitions.
	SortEntries = 4096
	// SortBits is the most bits of a bucket number that one partition pass takes.
	SortBits = 11
	// MinSegment is the fewest entries that a thread accumulates.
	MinSegment = 8
	// MergeWidth is the number of carried sums that a thread merges.
	MergeWidth = 8
	// MaxTables is the most precomputed multiples that a point can have.
	MaxTables = 24
	// ScaleBits is where the number of a coefficient is split between two tables of factors.
	ScaleBits = 10
	// LongRow is the number of terms above which a matrix row gets a block in place of a thread.
	LongRow = 512
)

// NTTShape is log2 of the number of elements that a block transforms in shared memory, and of the
// number that a thread holds in registers.
type NTTShape struct{ TileBits, StepBits int }

// NTT returns the shape for elements of a size in bytes.
func NTT(bytes int) NTTShape {
	if bytes < 16 {
		return NTTShape{12, 4}
	}
	return NTTShape{10, 2}
}

// MovedElements is the number of elements that a block copies or permutes. It is a power of four.
func MovedElements(bytes int) int { return 1 << (NTT(bytes).TileBits - 2) }
