package handoff

import (
	"bytes"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"
)

func TestBuffersAreWipedAndReusedWithinTheBudget(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const size = minReusedBytes
		table := NewTable(3 * size)
		first := table.Reserve("first", size)
		require.NoError(t, first.Receive(bytes.NewReader(bytes.Repeat([]byte{7}, size))))
		require.Nil(t, table.Reserve("too large", 2*size+1))
		require.Nil(t, table.Reserve("of unknown size", -1))

		borrowed := table.Borrow("first")
		first.Close()
		synctest.Wait()
		require.Nil(t, table.Borrow("first"))
		require.Equal(t, size, bytes.Count(borrowed.Data, []byte{7}))
		borrowed.Release()
		synctest.Wait()

		second := table.Reserve("second", size-1)
		require.Same(t, &first.Data[0], &second.Data[0])
		require.Equal(t, size, bytes.Count(first.Data, []byte{0}))
		second.Close()
		synctest.Wait()
		require.NotNil(t, table.Reserve("whole budget", 3*size))
		require.Empty(t, table.idle)
	})
}
