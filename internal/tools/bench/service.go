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

// Service times proofs over HTTP, and through the library from the same prepared file. Both check each
// proof against the verifying key, as the file has them do.
func (c Config) Service(ctx context.Context, name string, workload workloads.Compiled) (r Result, err error) {
	r = c.result("service " + name)
	library := c.result("library " + name)
	j := &job{Config: c, Result: &library, Compiled: workload}
	folder, err := os.MkdirTemp("", "gnitro")
	if err != nil {
		return r, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	path := filepath.Join(folder, "workload.gnitro")
	if err := j.prepare(); err != nil {
		return r, err
	}
	if err := setup.Prepare(ctx, path, j.System, j.pk, j.vk, setup.WithBackend(c.Backend), setup.WithoutChecks()); err != nil {
		return r, err
	}
	j.open = func(opts ...prover.Option) (*prover.Prover, error) { return prover.Open(path, opts...) }
	j.prove = func(ctx context.Context, p *prover.Prover) (groth16.Proof, error) { return p.Prove(ctx, j.Witness) }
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
				return j.timeService(ctx, url+"/v1/circuits/workload/prove")
			})
		})
	})
	return r, both.Wait()
}

func (j *job) timeService(ctx context.Context, url string) error {
	witness, err := j.Witness.MarshalBinary()
	if err != nil {
		return err
	}
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: j.Clients + 1}}
	defer client.CloseIdleConnections()
	prove := func(ctx context.Context) (func() error, error) {
		answer, err := post(ctx, client, url, witness)
		return func() error { return j.verifyAnswer(answer) }, err
	}
	// The service builds its tables in the background, during the first round.
	for range 2 {
		if err := j.countProofs(ctx, prove); err != nil {
			return err
		}
		runtime.GC() // The clients' garbage is not a lone request's.
		var verify func() error
		if j.MS, err = j.measure(ctx, func() (err error) { verify, err = prove(ctx); return err }, func() error { return verify() }); err != nil {
			return err
		}
	}
	return nil
}

func post(ctx context.Context, client *http.Client, url string, witness []byte) (answer []byte, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(witness))
	if err != nil {
		return nil, err
	}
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

func (j *job) verifyAnswer(answer []byte) error {
	var fields struct{ Proof []byte }
	if err := json.Unmarshal(answer, &fields); err != nil {
		return err
	}
	proof := groth16.NewProof(j.Curve)
	if _, err := proof.ReadFrom(bytes.NewReader(fields.Proof)); err != nil {
		return err
	}
	return j.verify(proof)
}
