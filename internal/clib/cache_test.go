package clib

import (
	"bytes"
	"math"
	"os"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/gnitro/gnitro/internal/support/snapshot"
	"github.com/gnitro/gnitro/prover"
)

func countLoads(l *Library) *atomic.Int32 {
	loads := new(atomic.Int32)
	l.cache.load = func(name string, content snapshot.Copy) (*key, error) {
		loads.Add(1)
		return loadBundle(name, content)
	}
	return loads
}

func TestAKeyIsKnownByItsContent(t *testing.T) {
	l, c := newLibrary(t), newCubic(t)
	loads, buffer := countLoads(l), slices.Clone(c.Zkey)
	require.NoError(t, c.prove(l, Buffer(buffer)))
	clear(buffer)
	for _, from := range []Source{Buffer(c.Zkey), Path(writeTemporary(t, c.Zkey)), Path(writeTemporary(t, c.Zkey))} {
		require.NoError(t, c.prove(l, from))
	}
	require.EqualValues(t, 1, loads.Load())
}

func TestEveryByteIsCompared(t *testing.T) {
	data := bytes.Repeat([]byte{7}, 3*chunkBytes+5)
	for _, from := range []Source{Buffer(data), Path(writeTemporary(t, data))} {
		r, err := from.open()
		require.NoError(t, err)
		s, err := r.copy()
		require.NoError(t, err)
		require.True(t, r.equals(s))
		require.False(t, r.equals(s[1:]))
		for _, at := range []int{0, chunkBytes - 1, chunkBytes, len(s) - 1} {
			s[at]++
			require.False(t, r.equals(s), at)
			s[at]--
		}
		if from.isPath {
			require.NoError(t, os.Truncate(from.path, chunkBytes))
			require.False(t, r.equals(s))
			_, err = r.copy()
			require.ErrorContains(t, err, "changed while it was read")
		}
		r.close()
		require.NoError(t, s.Free())
	}
}

func TestAFileThatChangedLatelyIsCompared(t *testing.T) {
	l, keys := newLibrary(t), []cubic{newCubic(t), newCubic(t)}
	l.cache.trustedAge = time.Hour
	path := writeTemporary(t, nil)
	for i := range 6 {
		require.NoError(t, keys[i%2].prove(l, Path(write(t, path, keys[i%2].Zkey))))
		require.Empty(t, l.cache.entries[0].versions)
	}
}

func TestAnOlderFileIsKnownByItsVersion(t *testing.T) {
	l, first, second := newLibrary(t), newCubic(t), newCubic(t)
	l.cache.trustedAge = math.MinInt64
	loads, path := countLoads(l), writeTemporary(t, first.Zkey)
	require.NoError(t, first.prove(l, Path(path)))

	// The proof does not depend on the file's last byte, and a comparison would.
	e := l.cache.entries[0]
	e.content[e.size-1]++
	require.NoError(t, first.prove(l, Path(path)))
	require.EqualValues(t, 1, loads.Load())

	// The same inode, size and mtime, once the file system's clock has ticked.
	before, err := os.Stat(path)
	require.NoError(t, err)
	r, err := Path(path).open()
	require.NoError(t, err)
	defer r.close()
	for ok := false; !ok; ok = r.changed() {
		require.NoError(t, os.Chtimes(write(t, path, second.Zkey), time.Time{}, before.ModTime()))
	}
	require.NoError(t, second.prove(l, Path(path)))

	for range 2 * maxVersions {
		require.NoError(t, second.prove(l, Path(writeTemporary(t, second.Zkey))))
	}
	require.Len(t, l.cache.entries[0].versions, maxVersions)
}

func TestTheLimitEvictsTheLeastRecentKey(t *testing.T) {
	keys := []cubic{newCubic(t), newCubic(t), newCubic(t)}
	size := uint64(len(keys[0].Zkey))
	for limit, want := range map[Limit]int32{
		{3, 3 * size}: 3, {2, 3 * size}: 4, {3, 3*size - 1}: 4, {3, 1}: 6, {0, 3 * size}: 7,
	} {
		l := newLibrary(t)
		loads := countLoads(l)
		require.NoError(t, l.SetCacheLimit(limit))
		for _, i := range []int{0, 0, 1, 0, 2, 0, 1} {
			require.NoError(t, keys[i].prove(l, Buffer(keys[i].Zkey)))
		}
		require.Equal(t, want, loads.Load(), "%+v", limit)
	}
}

func TestTheEnvironmentSetsTheLimit(t *testing.T) {
	t.Setenv("GNITRO_CACHE_KEYS", "9")
	t.Setenv("GNITRO_CACHE_SIZE", "2 KiB")
	require.Equal(t, Limit{9, 2048}, newLibrary(t).cache.limit)
	t.Setenv("GNITRO_CACHE_KEYS", "-1")
	c := newCubic(t)
	require.ErrorContains(t, c.prove(newLibrary(t), Buffer(c.Zkey)), "GNITRO_CACHE_KEYS")
}

func TestAKeyInUseIsNotEvicted(t *testing.T) {
	l, c := newLibrary(t), newCubic(t)
	var used *key
	require.NoError(t, l.cache.use(Buffer(c.Zkey), func(k *key) (err error) {
		require.NoError(t, l.SetCacheLimit(Limit{}))
		used = k
		_, _, err = k.ProveBytes(t.Context(), c.Witness)
		return err
	}))
	_, _, err := used.ProveBytes(t.Context(), c.Witness)
	require.ErrorIs(t, err, prover.ErrClosed)
}

func TestConcurrentFirstCallsLoadOnce(t *testing.T) {
	l, keys := newLibrary(t), []cubic{newCubic(t), newCubic(t)}
	loads, damaged := countLoads(l), slices.Clone(keys[0].Zkey)
	damaged[8]++ // The count of sections.
	var callers errgroup.Group
	for i := range 16 {
		c := keys[i%2]
		path := writeTemporary(t, c.Zkey)
		callers.Go(func() error { return c.prove(l, Buffer(c.Zkey)) })
		callers.Go(func() error { return c.prove(l, Path(path)) })
	}
	require.NoError(t, callers.Wait())
	require.EqualValues(t, 2, loads.Load())

	for range 16 {
		callers.Go(func() error { return keys[0].prove(l, Buffer(damaged)) })
	}
	require.ErrorContains(t, callers.Wait(), "cut short")
	require.Len(t, l.cache.entries, 2)
}

func TestConcurrentCallsEvictEachOthersKeys(t *testing.T) {
	l, keys := newLibrary(t), []cubic{newCubic(t), newCubic(t), newCubic(t)}
	require.NoError(t, l.SetCacheLimit(Limit{Keys: 1}))
	var callers errgroup.Group
	callers.SetLimit(4)
	for i := range 60 {
		callers.Go(func() error { return keys[i%3].prove(l, Buffer(keys[i%3].Zkey)) })
	}
	require.NoError(t, callers.Wait())
	require.Len(t, l.cache.entries, 1)
}

func TestAPanicWhileLoadingIsAnError(t *testing.T) {
	l, c := newLibrary(t), newCubic(t)
	l.cache.load = func(string, snapshot.Copy) (*key, error) { panic("at the first load") }
	require.ErrorContains(t, c.prove(l, Buffer(c.Zkey)), "at the first load")
	l.cache.load = loadBundle
	require.NoError(t, c.prove(l, Buffer(c.Zkey)))
}
