package circom_test

import (
	"bytes"
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/backend/cpu"
	"github.com/gnitro/gnitro/internal/ceremony/circom"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/support/stages"
	"github.com/gnitro/gnitro/internal/testing/testenv"
)

func TestACardGivesTheCPUsFiles(t *testing.T) {
	testenv.NeedCard(t)
	circom.SetChunkPoints(t, 1000)
	for _, on := range []curve.Info{curve.BN254.Info, curve.BLS12381.Info} {
		host := newRunner(t, on)
		card := host
		card.backend = testenv.GPU(t)
		const power = 12
		ptau := card.phase1(power, beacon)
		require.Equal(t, host.phase1(power, beacon), ptau)
		require.NoError(t, card.verifyPowers(ptau))

		ptau = host.phase1(cubicPower, alice)
		initial := card.must(card.newKey(ptau))
		require.Equal(t, host.must(host.newKey(ptau)), initial)
		final := card.must(card.contributeToKey(initial, beacon))
		require.Equal(t, host.must(host.contributeToKey(initial, beacon)), final)
		require.NoError(t, card.verifyKey(final, ptau))
	}
}

func TestAFlippedBitNeverReachesAFile(t *testing.T) {
	emulator := testenv.Emulate(t)
	host := newRunner(t, curve.BN254.Info)
	small, ptau := host.phase1(1, alice), host.phase1(cubicPower, alice)
	initial := host.must(host.newKey(ptau))
	for name, step := range map[string]func(runner) result{
		"contribute to powers": func(r runner) result { return r.contributeToPowers(small, beacon) },
		"prepare":              func(r runner) result { return r.prepare(small) },
		"new key":              func(r runner) result { return r.newKey(ptau) },
		"contribute to key":    func(r runner) result { return r.contributeToKey(initial, beacon) },
	} {
		t.Run(name, func(t *testing.T) {
			card, want := host, host.must(step(host))
			card.backend = testenv.GPU(t)
			// An operation reports progress while its data are on the card. The first third or less checks the input.
			card.ctx = stages.WatchProgress(t.Context(), func(done float64) {
				for allocation := 0; done > 0.35 && emulator.FlipBit(0, allocation, 1); {
					allocation++
				}
			})
			// A flip may also strike an index, or be undone by the next.
			for attempt, caught := 0, false; !caught; attempt++ {
				require.Less(t, attempt, 20, "no flip was caught")
				written := step(card)
				require.True(t, bytes.HasPrefix(want, written.file), "wrong bytes were written")
				require.True(t, written.err != nil || len(written.file) == len(want))
				caught = errors.Is(written.err, circom.ErrFault)
				emulator.SetFatal(0, 0)
			}
		})
	}
}

func TestAContributionLeavesNothingOnTheCard(t *testing.T) {
	emulator := testenv.Emulate(t)
	c := newPhase2(t, curve.BN254.Info)
	small := c.newPowers(1)
	c.backend = testenv.GPU(t)
	used, unwiped := emulator.UsedBytes(0), emulator.UnwipedFrees()
	c.must(c.contributeToPowers(small, alice))
	final := c.must(c.contributeToKey(c.initial, alice))
	require.Equal(t, []int{used, unwiped}, []int{emulator.UsedBytes(0), emulator.UnwipedFrees()})
	c.backend = cpu.New()
	require.NoError(t, c.verifyKey(final, c.ptau))
}
