package jobs

import (
	"encoding/json"
	"time"

	"github.com/gnitro/gnitro/internal/support/fieldhash"
)

// Status only ever goes from Queued to Running and back, or from either to Done or Failed.
type Status string

// The statuses.
const (
	Queued  Status = "queued"
	Running Status = "running"
	Done    Status = "done"
	Failed  Status = "failed"
)

// Job is the record of one proof request. It holds nothing secret.
type Job struct {
	ID string `json:"id"`
	Request
	// Secret is the id of the secret that the witness is encrypted with.
	Secret       string `json:"secret"`
	WitnessBytes int    `json:"witness_bytes"`
	// Announced means that every process which has written this record announces the keys and secrets
	// that it holds. The first release does not, and drops this member when it writes.
	Announced bool `json:"announced,omitempty"`

	Status   Status `json:"status"`
	Attempts int    `json:"attempts"`
	// Holder is the random id of the lease under which the latest attempt began.
	Holder string `json:"holder,omitempty"`

	Created  time.Time `json:"created"`
	Accepted time.Time `json:"accepted"`
	Started  time.Time `json:"started,omitzero"`
	Ended    time.Time `json:"ended,omitzero"`

	Result  *Result  `json:"result,omitempty"`
	Failure *Failure `json:"failure,omitempty"`

	revision uint64
}

// Request is what is asked for, and within which limits.
type Request struct {
	Circuit     string `json:"circuit"`
	Queue       string `json:"queue"`
	HashToField string `json:"hash_to_field"`
	MaxAttempts int    `json:"max_attempts"`
	// Format is the form of the proof in answers that ask for no other. A worker of an earlier release drops it.
	Format string `json:"format,omitempty"`
	// TTL is how long the job may take, and how long its record is kept afterwards.
	TTL time.Duration `json:"ttl_ns"`
}

// Result has the proof and the public witness in gnark's binary form.
type Result struct {
	Proof   []byte          `json:"proof"`
	Public  []byte          `json:"public"`
	Snarkjs json.RawMessage `json:"snarkjs,omitempty"`
	Solving time.Duration   `json:"solving_ns"`
	Proving time.Duration   `json:"proving_ns"`
	// HashedWith is the hash to field that the worker used. Releases with no hashes for recursion leave it out.
	HashedWith string `json:"hashed_with,omitempty"`
}

// Failure is why a job has no proof.
type Failure struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

// The codes of failures. There can be no new one, since a server of the first release has no status for it.
const (
	InvalidWitness = "invalid_witness"
	GaveUp         = "gave_up"
	Expired        = "expired"
)

// HasEnded reports whether the job is done or has failed, after which its record never changes.
func (j *Job) HasEnded() bool { return j.Status == Done || j.Status == Failed }

// Deadline is when the job expires, unless it has ended.
func (j *Job) Deadline() time.Time { return j.Created.Add(j.TTL) }

// KeptUntil is when NATS removes the record.
func (j *Job) KeptUntil() time.Time {
	if j.HasEnded() {
		return j.Ended.Add(j.TTL)
	}
	return j.Deadline().Add(j.TTL)
}

// failIfHashWasUnknown fails a job whose worker lacked its hash for recursion. Such a worker takes a name
// that it does not know for gnark's default, and so writes a proof that the outer circuit would refuse.
func (j *Job) failIfHashWasUnknown() {
	if j.Result != nil && j.Result.HashedWith == "" && fieldhash.IsRecursion(j.HashToField) {
		j.Status, j.Result = Failed, nil
		j.Failure = &Failure{GaveUp, "the worker that took the job lacks the hash " + j.HashToField + ": upgrade the workers"}
	}
}

func (j *Job) succeed(r *Result) { j.Status, j.Result, j.Ended = Done, r, time.Now().UTC() }

func (j *Job) fail(code, message string) {
	j.Status, j.Failure, j.Ended = Failed, &Failure{code, message}, time.Now().UTC()
}
