package jobs

import (
	"bytes"
	"crypto/rand"
	"io"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"
)

func TestReadChunk(t *testing.T) {
	for _, size := range []int{0, 1, firstReadBytes, firstReadBytes + 1, ChunkBytes - 1, ChunkBytes, ChunkBytes + 1} {
		data := make([]byte, size)
		rand.Read(data)
		r := iotest.DataErrReader(bytes.NewReader(data))
		chunk, err := ReadChunk(nil, r)
		require.NoError(t, err)
		require.True(t, bytes.Equal(data[:min(size, ChunkBytes)], chunk), size)
		chunk, err = ReadChunk(chunk, r)
		require.NoError(t, err)
		require.True(t, bytes.Equal(data[min(size, ChunkBytes):], chunk), size)
	}

	outgrown := make([]byte, 4)
	_, err := ReadChunk(outgrown, io.MultiReader(bytes.NewReader([]byte("secret")), iotest.ErrReader(io.ErrUnexpectedEOF)))
	require.ErrorIs(t, err, io.ErrUnexpectedEOF)
	require.Equal(t, make([]byte, 4), outgrown)
}
