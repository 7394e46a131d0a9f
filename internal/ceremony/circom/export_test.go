package circom

import "testing"

// SetChunkPoints makes small files stream as large ones do, until the test ends.
func SetChunkPoints(t testing.TB, points int) {
	before := chunkPoints
	chunkPoints = points
	t.Cleanup(func() { chunkPoints = before })
}

var OverrunDifference = overrunDifference
