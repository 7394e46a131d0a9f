package residency

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/backend"
)

// scriptedSet keeps 100 bytes of tables, unless it is made to fail.
type scriptedSet struct {
	fails, hasTables bool
	attempts         int
}

func (s *scriptedSet) Precompute(_ context.Context, budget int) (int, error) {
	if s.attempts++; s.fails {
		return 0, backend.ErrNoMemory
	}
	if s.hasTables || budget < 100 {
		return 0, nil
	}
	s.hasTables = true
	return 100, nil
}

func (s *scriptedSet) reload() error {
	s.hasTables = false
	return nil
}

// proofsThatBuild counts proofs from 1, and returns those after which the set was asked for tables.
func proofsThatBuild(all *tables, set *scriptedSet, proofs int) (built []int) {
	for proof := 1; proof <= proofs; proof++ {
		before := set.attempts
		if all.countProof(); all.building != nil {
			<-all.building.done
		}
		if set.attempts > before {
			built = append(built, proof)
		}
	}
	return built
}

func TestAFailedBuildingIsTriedAgainWithABackoff(t *testing.T) {
	first, second := &scriptedSet{}, &scriptedSet{fails: true}
	all := &tables{sets: []tabledSet{first, second}, due: proofsBeforeTables, budget: func(held int) (int, error) { return 200 - held, nil }}
	require.Equal(t, []int{2, 6, 14, 30}, proofsThatBuild(all, second, 40))
	require.EqualValues(t, 100, all.bytes.Load())
	require.True(t, all.exist())

	second.fails = false
	require.Equal(t, []int{62 - 40}, proofsThatBuild(all, second, 200))
	require.EqualValues(t, 200, all.bytes.Load())

	require.NoError(t, all.drop())
	require.False(t, first.hasTables || second.hasTables || all.exist())
	require.Zero(t, all.bytes.Load())
}

func TestABuildingThatFindsNoMemoryIsTriedAgain(t *testing.T) {
	set, free := &scriptedSet{}, 0
	all := &tables{sets: []tabledSet{set}, due: proofsBeforeTables, budget: func(int) (int, error) { return free, nil }}
	require.Equal(t, []int{2}, proofsThatBuild(all, set, 2))
	free = 100
	require.Equal(t, []int{firstBackoff}, proofsThatBuild(all, set, 100))
	require.True(t, set.hasTables)
}
