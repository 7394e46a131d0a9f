package service_test

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/frontend"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/circom"
	"github.com/gnitro/gnitro/internal/testing/testcircom"
	"github.com/gnitro/gnitro/internal/testing/testcircuits"
	"github.com/gnitro/gnitro/internal/testing/testenv"
	"github.com/gnitro/gnitro/service"
)

// version is a prepared file of "cubic" from a setup of its own.
type version struct {
	data []byte
	vk   groth16.VerifyingKey
}

func newVersion(t *testing.T) version {
	f := newFolder(t)
	data, err := os.ReadFile(f.file("cubic"))
	require.NoError(t, err)
	return version{data, f.keys["cubic"]}
}

func (v version) requireProofOf(t *testing.T, x int, a answer) {
	t.Helper()
	folder{keys: map[string]groth16.VerifyingKey{a.Circuit: v.vk}}.requireProofOf(t, x, a)
}

// folder returns a new one that has the version as "cubic".
func (v version) folder(t *testing.T) folder {
	return folderOf(t, map[string][]byte{"cubic.gnitro": v.data})
}

func (f folder) file(name string) string { return filepath.Join(f.path, name+".gnitro") }

// put truncates the file and writes into it, as cp does.
func (f folder) put(t *testing.T, name string, data []byte) {
	require.NoError(t, os.WriteFile(f.file(name), data, 0o600))
}

// overwrite changes the start of a file, and keeps its size and its modification time.
func overwrite(t *testing.T, path string, data []byte) {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	require.NoError(t, err)
	defer file.Close()
	before, err := file.Stat()
	require.NoError(t, err)
	require.LessOrEqual(t, int64(len(data)), before.Size())
	_, err = file.Write(data)
	require.NoError(t, err)
	require.NoError(t, os.Chtimes(path, before.ModTime(), before.ModTime()))
}

// keyIDs maps each circuit's name to the id of its key.
func (c client) keyIDs() map[string]string {
	ids := map[string]string{}
	for _, circuit := range c.get(http.StatusOK, "/v1/circuits").Circuits {
		ids[circuit.Name] = circuit.KeyID
	}
	return ids
}

func (c client) awaitOtherKey(name, earlier string) {
	c.t.Helper()
	until(c.t, name+" has another key, or none", func() bool { return c.keyIDs()[name] != earlier })
}

func (c client) proveWith(name string, x int) answer {
	c.t.Helper()
	return c.post(http.StatusOK, "/v1/circuits/"+name+"/prove", witnessOf(x))
}

func (c client) awaitMetric(sample string) {
	c.t.Helper()
	until(c.t, "the metrics have "+sample, func() bool { return strings.Contains(string(c.get(http.StatusOK, "/metrics").body), "\n"+sample+"\n") })
}

func awaitConsumers(t *testing.T, js jetstream.JetStream, want ...string) {
	t.Helper()
	queue, err := js.Stream(t.Context(), "GNITRO_V1_QUEUE")
	require.NoError(t, err)
	until(t, fmt.Sprint("the consumers are ", want), func() bool {
		var names []string
		for name := range queue.ConsumerNames(t.Context()).Name() {
			names = append(names, name)
		}
		return slices.Equal(slices.Sorted(slices.Values(names)), slices.Sorted(slices.Values(want)))
	})
}

func TestEveryWayToChangeTheFolder(t *testing.T) {
	t.Parallel()
	first, second, f := newVersion(t), newVersion(t), folder{path: t.TempDir()}
	for len(first.data) != len(second.data) { // The checksums in a file's directory have varying numbers of digits.
		first, second = newVersion(t), newVersion(t)
	}
	for _, name := range []string{"renamed", "copied", "overwritten", "removed", "truncated", "mixed"} {
		f.put(t, name, first.data)
	}
	require.NoError(t, os.Symlink(write(t, first.data), f.file("linked")))
	s := f.prove(t, "serve --backend cpu --data "+t.TempDir())
	before := s.keyIDs()

	f.put(t, ".new", second.data)
	require.NoError(t, os.Rename(f.file(".new"), f.file("renamed")))
	require.NoError(t, os.Symlink(write(t, second.data), f.file(".link")))
	require.NoError(t, os.Rename(f.file(".link"), f.file("linked")))
	f.put(t, "copied", second.data)
	f.put(t, "added", second.data)
	overwrite(t, f.file("overwritten"), second.data)
	require.NoError(t, os.Remove(f.file("removed")))
	f.put(t, "truncated", nil)
	f.put(t, "partial", second.data[:len(second.data)/2])
	overwrite(t, f.file("mixed"), second.data[:len(second.data)*3/4])

	for _, name := range []string{"renamed", "linked", "copied", "added", "overwritten"} {
		s.awaitOtherKey(name, before[name])
		second.requireProofOf(t, 3, s.proveWith(name, 3))
	}
	s.awaitOtherKey("removed", before["removed"])
	s.awaitMetric("gnitro_failing_circuits 3")
	s.post(http.StatusNotFound, "/v1/circuits/removed/prove", witnessOf(3))
	s.post(http.StatusNotFound, "/v1/circuits/partial/prove", witnessOf(3))
	first.requireProofOf(t, 3, s.proveWith("truncated", 3))
	first.requireProofOf(t, 3, s.proveWith("mixed", 3))
	s.get(http.StatusOK, "/readyz")
	s.awaitMetric("gnitro_retired_keys 0")

	for _, name := range []string{"truncated", "partial", "mixed"} {
		f.put(t, name, second.data)
	}
	for _, name := range []string{"truncated", "partial", "mixed"} {
		s.awaitOtherKey(name, before[name])
		second.requireProofOf(t, 3, s.proveWith(name, 3))
		require.Equal(t, 1, strings.Count(s.log.String(), `will try again" circuit=`+name))
	}
	s.awaitMetric("gnitro_failing_circuits 0")

	for name := range s.keyIDs() {
		require.NoError(t, os.Remove(f.file(name)))
	}
	s.awaitMetric("gnitro_circuits 0")
	require.Contains(t, s.get(http.StatusServiceUnavailable, "/readyz").Error.Message, "no circuit")
	require.Empty(t, s.keyIDs())
}

func TestCircomsFilesChange(t *testing.T) {
	t.Parallel()
	first, second := testcircom.ProductKey(t), testcircom.ProductKey(t)
	f := folderOf(t, map[string][]byte{"a.zkey": first, "b.zkey": first})
	s := f.serve(t, service.ServerConfig{})
	before := s.keyIDs()
	requireKey := func(zkey []byte, name string, witness []byte) {
		vk, err := circom.ExportVerifyingKey(zkey)
		require.NoError(t, err)
		require.NoError(t, circom.Verify(vk, []byte(`["72"]`), s.post(http.StatusOK, "/v1/circuits/"+name+"/prove", witness).SnarkjsProof))
	}

	// Both copies stall with the file at its full length, and with valid points throughout.
	overwrite(t, filepath.Join(f.path, "a.zkey"), second[:len(second)-68-12-64])
	preallocated := testcircom.Sections(second)
	clear(preallocated[9])
	require.NoError(t, os.WriteFile(filepath.Join(f.path, "c.zkey"), testcircom.Join(second, preallocated, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(f.path, "b.wasm"), testcircom.ProductWasm, 0o600))
	s.log.await(t, "a.zkey is only partly written")
	s.log.await(t, "c.zkey is only partly written")
	requireKey(first, "a", testcircom.ProductWitness())
	until(t, "b has its generator", func() bool { return s.get(http.StatusOK, "/v1/circuits").Circuits[1].Generator })
	requireKey(first, "b", []byte(testcircom.GoodInput))
	require.Equal(t, before, s.keyIDs())

	overwrite(t, filepath.Join(f.path, "a.zkey"), second)
	s.awaitOtherKey("a", before["a"])
	requireKey(second, "a", testcircom.ProductWitness())
}

// The keys of one .ptau have the same H before their first contribution. With none to the .ptau either, H is all zeros.
func TestKeysWithNoContributionAreNotTakenForStalledCopies(t *testing.T) {
	t.Parallel()
	first := testcircom.New(t, ecc.BN254, testcircuits.Cubic)
	second := testcircom.New(t, ecc.BN254, func(api frontend.API, x, y frontend.Variable) error {
		_, err := api.NewHint(countHint, 1, x) // One more wire, in a domain of the same size.
		return errors.Join(err, testcircuits.Cubic(api, x, y))
	})
	f := folderOf(t, map[string][]byte{"first": first.R1CS, "second": second.R1CS})
	run := func(line string) {
		args := strings.Fields(line)
		for i := range args {
			args[i] = strings.Replace(args[i], "./", f.path+"/", 1)
		}
		require.Zero(t, spawn(t, "prove", args...).exitCode(), line)
	}
	run("powersoftau new bn128 4 ./new.ptau")
	run("powersoftau contribute ./new.ptau ./contributed.ptau -e=entropy")
	for _, name := range []string{"new", "contributed"} {
		run(fmt.Sprintf("powersoftau prepare phase2 ./%[1]s.ptau ./%[1]s.prepared", name))
		run(fmt.Sprintf("groth16 setup ./first ./%[1]s.prepared ./%[1]s.zkey", name))
		run(fmt.Sprintf("groth16 setup ./second ./%[1]s.prepared ./%[1]s.next", name))
	}
	s := f.serve(t, service.ServerConfig{})
	before := s.keyIDs()
	for _, name := range []string{"new", "contributed"} {
		path := "/v1/circuits/" + name + "/prove"
		require.Equal(t, []string{"35"}, s.post(http.StatusOK, path, first.Witness).PublicInputs)
		require.NoError(t, os.Rename(filepath.Join(f.path, name+".next"), filepath.Join(f.path, name+".zkey")))
		s.awaitOtherKey(name, before[name])
		require.Equal(t, []string{"35"}, s.post(http.StatusOK, path, second.Witness).PublicInputs)
	}
	require.NotContains(t, s.log.String(), "level=ERROR")
}

func TestJobsFinishWithTheirKeyWhichIsThenFreed(t *testing.T) {
	driver, card, release := testenv.Emulate(t), testenv.GPU(t), holdJobs(t)
	defer release()
	first, second := newVersion(t), newVersion(t)
	f, unused := first.folder(t), driver.UsedBytes(0)
	s := f.serve(t, service.ServerConfig{MaxQueue: 3, Config: service.Config{Backends: []backend.Backend{card}, Jobs: 1}})
	require.Regexp(t, `used_bytes\{worker="0",circuit="cubic"\} [1-9](?s:.*)free_bytes\{worker="0",device=".+"\} [1-9]`, string(s.get(http.StatusOK, "/metrics").body))
	running, queued := s.await(s.submit(held), "running"), s.submit(4)
	finishUpload := s.postInTwoParts(provePath, witnessOf(5), 3)

	f.put(t, "cubic", second.data)
	s.awaitOtherKey("cubic", running.KeyID)
	s.awaitMetric("gnitro_retired_keys 1")
	s.post(http.StatusTooManyRequests, jobsPath, witnessOf(3)) // The earlier key's jobs count.
	s.remove(http.StatusNoContent, queued)
	later := s.submit(6)
	require.NoError(t, os.Remove(f.file("cubic")))
	s.awaitMetric("gnitro_retired_keys 2")

	release()
	first.requireProofOf(t, held, s.await(running.ID, "done"))
	second.requireProofOf(t, 6, s.await(later, "done"))
	s.awaitMetric("gnitro_retired_keys 1")
	first.requireProofOf(t, 5, finishUpload(http.StatusOK))
	until(t, "the card is empty", func() bool { return driver.UsedBytes(0) <= unused })
	require.NotContains(t, s.log.String(), "level=ERROR")
}

// The test is a worker whose acknowledgement is lost. With so long a lease, NATS delivers the job to nobody else.
func TestALostAcknowledgementKeepsNoRetiredKeyLoaded(t *testing.T) {
	t.Parallel()
	for name, proving := range map[string]time.Duration{"between two sweeps": 0, "after a sweep has seen it run": 3 * time.Second} {
		t.Run("the job ends "+name, func(t *testing.T) {
			t.Parallel()
			f, c := newVersion(t).folder(t), newNATS(t, &server.Options{})
			s, js := f.serve(t, service.ServerConfig{Config: c, Lease: time.Hour}), connect(t, c.NATS.URL)
			key, id := s.keyIDs()["cubic"], s.submit(3)
			consumer, err := js.Consumer(t.Context(), "GNITRO_V1_QUEUE", key)
			require.NoError(t, err)
			_, err = consumer.Next()
			require.NoError(t, err)
			time.Sleep(proving)
			editRecord(t, js, id, `"status":"queued"`, `"status":"failed","failure":{"code":"invalid_witness"}`)

			w := f.work(t, c)
			w.log.await(t, "the circuit is in use")
			f.put(t, "cubic", newVersion(t).data)
			s.awaitOtherKey("cubic", key)
			w.log.await(t, "unloaded a retired key")
			awaitNoWitnesses(t, js)
			awaitConsumers(t, js, s.keyIDs()["cubic"])
			require.Equal(t, "invalid_witness", s.get(http.StatusOK, "/v1/jobs/"+id).Error.Code)
		})
	}
}

func TestAWorkerSeesAChangeBeforeItsServer(t *testing.T) {
	t.Parallel()
	first, second, c := newVersion(t), newVersion(t), newNATS(t, &server.Options{})
	ofServer, ofWorker := first.folder(t), first.folder(t)
	ofServer.put(t, "other", first.data)
	ofWorker.put(t, "other", first.data)
	s, w := ofServer.serve(t, service.ServerConfig{Config: c, Lease: time.Second}), ofWorker.work(t, c)
	before := s.keyIDs()

	ofWorker.put(t, "cubic", second.data)
	require.NoError(t, os.Remove(ofWorker.file("other")))
	w.log.await(t, `unloaded a retired key" circuit=other`)
	waiting := s.post(http.StatusAccepted, "/v1/circuits/other/jobs", witnessOf(3)).ID
	w.awaitMetric("gnitro_retired_keys 1")
	first.requireProofOf(t, 3, s.proveWith("cubic", 3))

	ofServer.put(t, "cubic", second.data)
	s.awaitOtherKey("cubic", before["cubic"])
	second.requireProofOf(t, 3, s.proveWith("cubic", 3))
	w.awaitMetric("gnitro_retired_keys 0")
	awaitConsumers(t, connect(t, c.NATS.URL), slices.Collect(maps.Values(s.keyIDs()))...)
	require.Equal(t, "queued", s.get(http.StatusOK, "/v1/jobs/"+waiting).Status)
}

func TestAServerSeesAChangeBeforeItsWorker(t *testing.T) {
	t.Parallel()
	first, second, c := newVersion(t), newVersion(t), newNATS(t, &server.Options{})
	ofServer, ofWorker := first.folder(t), first.folder(t)
	s := ofServer.serve(t, service.ServerConfig{Config: c, Lease: time.Second})
	ofWorker.work(t, c)
	before := s.keyIDs()

	ofServer.put(t, "cubic", second.data)
	s.awaitOtherKey("cubic", before["cubic"])
	id := s.submit(3)
	ofWorker.put(t, "cubic", second.data)
	second.requireProofOf(t, 3, s.await(id, "done"))
	awaitConsumers(t, connect(t, c.NATS.URL), s.keyIDs()["cubic"])
}

func TestAServerKeepsToTheEarlierKeyWhileWorkersRefuseTheNewOne(t *testing.T) {
	t.Parallel()
	first, second := testcircom.New(t, ecc.BN254, testcircuits.Cubic), testcircom.New(t, ecc.BN254, testcircuits.Cubic)
	f, c := folderOf(t, map[string][]byte{"a.zkey": first.Zkey}), newNATS(t, &server.Options{})
	s, w := f.serve(t, service.ServerConfig{Config: c}), f.work(t, c)
	before := s.keyIDs()["a"]

	sections := testcircom.Sections(second.Zkey)
	sections[9][0]++ // Only workers check points.
	overwrite(t, filepath.Join(f.path, "a.zkey"), testcircom.Join(second.Zkey, sections, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10))
	w.log.await(t, "a.zkey: check the key")
	s.log.await(t, "serving the earlier key")
	require.Equal(t, before, s.post(http.StatusOK, "/v1/circuits/a/prove", first.Witness).KeyID)

	overwrite(t, filepath.Join(f.path, "a.zkey"), second.Zkey)
	s.awaitOtherKey("a", before)
	s.post(http.StatusOK, "/v1/circuits/a/prove", second.Witness)
}

func TestARestartDuringACopyKeepsTheJobsAndTheOtherCircuits(t *testing.T) {
	v, release := newVersion(t), holdJobs(t)
	f, line := v.folder(t), "serve --backend cpu --lease 1s --data "+t.TempDir()
	f.put(t, "other", v.data)
	s := f.prove(t, line)
	id := s.await(s.submit(held), "running").ID
	s.kill()
	release()

	f.put(t, "cubic", v.data[:len(v.data)/2])
	s = f.prove(t, line)
	v.requireProofOf(t, 3, s.proveWith("other", 3))
	s.log.await(t, "the files of cubic have yet to be loaded")
	f.put(t, "cubic", v.data)
	v.requireProofOf(t, held, s.await(id, "done"))
}
