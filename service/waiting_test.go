package service_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math/big"
	"net/http"
	"testing"
	"time"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark/constraint/solver"
	"github.com/consensys/gnark/frontend"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/circom"
	"github.com/gnitro/gnitro/internal/testing/testcircom"
	"github.com/gnitro/gnitro/internal/testing/testcircuits"
	"github.com/gnitro/gnitro/internal/testing/testenv"
	"github.com/gnitro/gnitro/service"
)

const widePath = "/v1/circuits/wide/prove"

func init() { solver.RegisterHint(countHint) }

func countHint(_ *big.Int, _, outputs []*big.Int) error {
	for i, output := range outputs {
		output.SetInt64(int64(i) + 1)
	}
	return nil
}

// newWideFolder has the circom key "wide", with so many more wires than cubic has. Few of them are in a constraint,
// which keeps its proofs short, and those are spread evenly.
func newWideFolder(t *testing.T, wires int) (f folder, files testcircom.Files, requireProof func(answer)) {
	files = testcircom.New(t, ecc.BN254, func(api frontend.API, x, y frontend.Variable) error {
		counts, err := api.NewHint(countHint, wires, x)
		if err != nil {
			return err
		}
		for i := 0; i < wires; i += wires / 24 {
			api.AssertIsEqual(api.Mul(counts[i], counts[i]), (i+1)*(i+1))
		}
		return testcircuits.Cubic(api, x, y)
	})
	vk, err := circom.ExportVerifyingKey(files.Zkey)
	require.NoError(t, err)
	return folderOf(t, map[string][]byte{"wide.zkey": files.Zkey}), files, func(a answer) {
		t.Helper()
		require.NoError(t, circom.Verify(vk, []byte(`["35"]`), a.SnarkjsProof))
	}
}

// startUpload returns a request for the first circuit, whose body stalls after so many bytes until resume.
func (c client) startUpload(path string, body []byte, first int) (request *http.Request, resume func()) {
	rest, writer := io.Pipe()
	c.t.Cleanup(func() { _ = writer.Close() })
	request = c.request(http.MethodPost, path, io.MultiReader(bytes.NewReader(body[:first]), rest))
	request.ContentLength = int64(len(body))
	return request, func() {
		_, err := writer.Write(body[first:])
		require.NoError(c.t, errors.Join(err, writer.Close()))
	}
}

func (c client) awaitUploads(count int) {
	c.t.Helper()
	until(c.t, "the uploads are listed", func() bool { return c.get(http.StatusOK, "/v1/circuits").Circuits[0].Uploading == count })
}

// postInTwoParts returns a function that sends the rest, and waits for the answer.
func (c client) postInTwoParts(path string, body []byte, first int) func(code int) answer {
	before := c.get(http.StatusOK, "/v1/circuits").Circuits[0].Uploading
	request, resume := c.startUpload(path, body, first)
	wait := c.sendLater(request)
	c.awaitUploads(before + 1)
	return func(code int) answer {
		c.t.Helper()
		resume()
		return wait(code)
	}
}

func TestAWaitingRequestsWitnessStaysInMemory(t *testing.T) {
	const fetches = `gnitro_stage_seconds_count{circuit="wide",stage="fetch"}`
	f, files, requireProof := newWideFolder(t, 40_000)
	size := len(files.Witness)
	s := f.serve(t, service.ServerConfig{MaxBody: int64(size), MaxQueue: 3})
	requireProof(s.post(http.StatusOK, widePath, files.Witness))
	requireProof(s.post(http.StatusOK, widePath, testcircom.Join(files.Witness, testcircom.Sections(files.Witness), 2, 1)))
	unreduced := bytes.Clone(files.Witness)
	unreduced[size/2/32*32+76+31] = 0xff
	for cause, body := range map[string][]byte{
		"does not satisfy": files.Wrong, "not below the field's modulus": unreduced, "cut short": files.Witness[:size-1], "neither": make([]byte, size),
	} {
		require.Contains(t, s.post(http.StatusUnprocessableEntity, widePath, body).Error.Message, cause)
	}

	// A client that stalls holds up no other, and one that hangs up leaves nothing.
	finishFirst := s.postInTwoParts(widePath, files.Witness, size/2)
	requireProof(s.post(http.StatusOK, widePath, files.Witness))
	requireProof(finishFirst(http.StatusOK))
	ctx, hangUp := context.WithCancel(t.Context())
	request, _ := s.startUpload(widePath, files.Witness, size/2)
	go func() { _, _ = s.send(request.WithContext(ctx)) }()
	s.awaitUploads(1)
	hangUp()
	s.awaitUploads(0)
	s.awaitQueue(0, 0)
	require.NotContains(t, string(s.get(http.StatusOK, "/metrics").body), fetches)

	// Two bodies fill the memory, so a third is stored. A fourth is over the queue's limit.
	var finishes []func(int) answer
	for range 3 {
		finishes = append(finishes, s.postInTwoParts(widePath, files.Witness, size/2))
	}
	s.expect(http.StatusTooManyRequests, s.withheld(widePath, int64(size)))
	for _, finish := range finishes {
		requireProof(finish(http.StatusOK))
	}
	require.Regexp(t, `stage="fetch"\} [1-3]\n`, string(s.get(http.StatusOK, "/metrics").body))
	require.NotContains(t, s.log.String(), "level=WARN")
	require.NoError(t, s.stop()) // It would wait for a proof that was left behind.
}

func TestACardSumsTheWiresThatHaveArrived(t *testing.T) {
	card := testenv.GPU(t)
	f, files, requireProof := newWideFolder(t, 1<<18+1<<16)
	s := f.serve(t, service.ServerConfig{Config: service.Config{Backends: []backend.Backend{card}, SkipKeyCheck: true}})
	if testenv.OnCard() {
		for range 20 {
			requireProof(s.post(http.StatusOK, widePath, files.Witness))
		}
		return
	}
	driver := testenv.Emulate(t)
	before := driver.Launches(0)
	finish := s.postInTwoParts(widePath, files.Witness, len(files.Witness)/2)
	until(t, "the card works during the upload", func() bool { return driver.Launches(0) > before })
	a := finish(http.StatusOK)
	requireProof(a)
	require.LessOrEqual(t, a.Timings["upload"]+a.Timings["prove"], a.Timings["total"])
	require.NotContains(t, s.log.String(), "level=WARN")
}

func TestAWaitingRequestKeepsItsPlaceAndCanBeCancelled(t *testing.T) {
	f, release := newFolder(t), holdJobs(t)
	defer release()
	s := f.serve(t, service.ServerConfig{})
	s.await(s.submit(held), "running")
	earlier := s.submit(3)
	ctx, hangUp := context.WithCancel(t.Context())
	request := s.request(http.MethodPost, provePath, bytes.NewReader(witnessOf(4))).WithContext(ctx)
	go func() { _, _ = s.send(request) }()
	s.awaitQueue(2, 1)
	hangUp()
	s.awaitQueue(1, 1)
	wait := s.proveLater(5)
	s.awaitQueue(2, 1)
	release()
	f.requireProofOf(t, 5, wait(http.StatusOK))
	require.Equal(t, "done", s.get(http.StatusOK, "/v1/jobs/"+earlier).Status)
	s.awaitMetric(`gnitro_attempts_total{circuit="cubic",outcome="proved"} 3`)
}

func TestAStoppingServerAnswersTheUploadsThatOutlastItsGrace(t *testing.T) {
	t.Parallel()
	s := newFolder(t).serve(t, service.ServerConfig{Grace: time.Millisecond})
	var answers []func(int) answer
	for _, path := range []string{provePath, jobsPath} {
		request, _ := s.startUpload(path, witnessOf(3), 3)
		answers = append(answers, s.sendLater(request))
	}
	s.awaitUploads(len(answers))
	require.NoError(t, s.stop())
	for _, wait := range answers {
		a := wait(http.StatusServiceUnavailable)
		require.Equal(t, "the server is stopping", a.Error.Message)
		require.Empty(t, a.header.Get("Location"))
	}
}
