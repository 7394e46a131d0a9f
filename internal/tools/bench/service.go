package bench

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"runtime"

	"github.com/consensys/gnark/backend/groth16"
	"golang.org/x/sync/errgroup"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/internal/tools/workloads"
	"github.com/gnitro/gnitro/prover"
	"github.com/gnitro/gnitro/setup"
)

// Server runs the service on loopback until ctx ends, with its circuits and its data in folder.
type Server func(ctx context.Context, folder string, b backend.Backend, ready func(url string)) error

// Service times proofs over HTTP, and through the library from the same key file. Both check each proof against
// the verifying key, as the file has them do. The service's stages are those that its answers report.
func (c Config) Service(ctx context.Context, name string, workload workloads.Compiled) (r Result, err error) {
	if c.AsCircom {
		name = "circom " + name
	}
	r = c.result("service " + name)
	library := c.result("library " + name)
	j := &job{Config: c, Result: &library, Compiled: workload}
	folder, err := os.MkdirTemp("", "gnitro")
	if err != nil {
		return r, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	prepare := j.prepareGnarkRequests
	if c.AsCircom {
		prepare = j.prepareCircomRequests
	}
	body, err := prepare(ctx, folder)
	if err != nil {
		return r, err
	}
	if err := j.timeOurs(ctx); err != nil {
		return r, err
	}

	j.Result, r.Library = &r, &library
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	both, ctx := errgroup.WithContext(ctx)
	both.Go(func() error {
		return c.Serve(ctx, folder, c.Backend, func(url string) {
			both.Go(func() error {
				defer stop()
				return j.timeService(ctx, url+"/v1/circuits/"+circuitName+"/prove", body)
			})
		})
	})
	return r, both.Wait()
}

// requestBody opens a witness for one request, and returns its size.
type requestBody func() (io.Reader, int64, error)

func (j *job) prepareGnarkRequests(ctx context.Context, folder string) (requestBody, error) {
	if err := j.prepare(); err != nil {
		return nil, err
	}
	path := filepath.Join(folder, circuitName+".gnitro")
	if err := setup.Prepare(ctx, path, j.System, j.pk, j.vk, setup.WithBackend(j.Config.Backend), setup.WithoutChecks()); err != nil {
		return nil, err
	}
	j.open = func(opts ...prover.Option) (*prover.Prover, error) { return prover.Open(path, opts...) }
	j.prove = func(ctx context.Context, p *prover.Prover) (groth16.Proof, error) { return p.Prove(ctx, j.Witness) }
	witness, err := j.Witness.MarshalBinary()
	return func() (io.Reader, int64, error) { return bytes.NewReader(witness), int64(len(witness)), nil }, err
}

// prepareCircomRequests has each request send the .wtns from its file, which the HTTP client closes.
func (j *job) prepareCircomRequests(ctx context.Context, folder string) (requestBody, error) {
	if err := j.start(); err != nil {
		return nil, err
	}
	if err := j.prepareCircom(ctx, folder); err != nil {
		return nil, err
	}
	path := filepath.Join(folder, wtnsName)
	info, err := os.Stat(path)
	return func() (io.Reader, int64, error) {
		file, err := os.Open(path)
		return file, info.Size(), err
	}, err
}

func (j *job) timeService(ctx context.Context, url string, body requestBody) (err error) {
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: j.Clients + 1}}
	defer client.CloseIdleConnections()
	prove := func(ctx context.Context) (func() error, error) {
		answer, err := post(ctx, client, url, body)
		return func() error {
			_, err := j.verifyAnswer(answer)
			return err
		}, err
	}
	// The service builds its tables in the background, during the first round.
	for range 2 {
		if err := j.countProofs(ctx, prove); err != nil {
			return err
		}
		if err := j.timeLoneRequests(ctx, func() ([]byte, error) { return post(ctx, client, url, body) }); err != nil {
			return err
		}
	}
	return nil
}

func (j *job) timeLoneRequests(ctx context.Context, send func() ([]byte, error)) (err error) {
	runtime.GC() // The clients' garbage is not a lone request's.
	var answer []byte
	samples := map[string][]float64{}
	if j.MS, err = j.measure(ctx, func() (err error) { answer, err = send(); return err }, func() error {
		timings, err := j.verifyAnswer(answer)
		for stage, ms := range timings {
			samples[stage] = append(samples[stage], ms)
		}
		return err
	}); err != nil {
		return err
	}
	j.StagesMS = map[string]float64{}
	for stage, all := range samples {
		j.StagesMS[stage] = median(all[1:]) // The first is the warm-up.
	}
	return nil
}

func post(ctx context.Context, client *http.Client, url string, body requestBody) (answer []byte, err error) {
	witness, size, err := body()
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, witness)
	if err != nil {
		return nil, err
	}
	request.ContentLength = size
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	answer, err = io.ReadAll(response.Body)
	if err = errors.Join(err, response.Body.Close()); err != nil {
		return nil, err
	} else if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s: %s", response.Status, answer)
	}
	return answer, nil
}

// verifyAnswer returns the answer's times, in milliseconds.
func (j *job) verifyAnswer(answer []byte) (timings map[string]float64, err error) {
	var fields struct {
		Proof   []byte
		Timings map[string]float64 `json:"timings_ms"`
	}
	if err := json.Unmarshal(answer, &fields); err != nil {
		return nil, err
	}
	proof := groth16.NewProof(j.Curve)
	if _, err := proof.ReadFrom(bytes.NewReader(fields.Proof)); err != nil {
		return nil, err
	}
	return fields.Timings, j.verify(proof)
}
