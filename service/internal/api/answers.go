package api

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"math/big"
	"mime"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gnitro/gnitro/service/internal/jobs"
)

const octets = "application/octet-stream"

// problem is an error with the HTTP status and the code that the client gets for it.
type problem struct {
	status        int
	code, message string
}

func (p *problem) Error() string { return p.message }

func unavailable(message string) *problem {
	return &problem{http.StatusServiceUnavailable, "unavailable", message}
}

type errorView struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

func writeJSON[T jobView | map[string]errorView | map[string]string | circuitsView](w http.ResponseWriter, status int, body T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // It fails only if the client has gone.
}

func refuse(w http.ResponseWriter, r *http.Request, p *problem) {
	if r.ContentLength != 0 { // net/http would wait for the rest of a short body before answering.
		w.Header().Set("Connection", "close")
	}
	if p.status == http.StatusTooManyRequests || p.status == http.StatusServiceUnavailable {
		w.Header().Set("Retry-After", "1")
	}
	writeJSON(w, p.status, map[string]errorView{"error": {p.code, p.message}})
}

type jobView struct {
	ID        string      `json:"id"`
	Circuit   string      `json:"circuit"`
	KeyID     string      `json:"key_id,omitempty"`
	Status    jobs.Status `json:"status"`
	Attempts  int         `json:"attempts"`
	CreatedAt time.Time   `json:"created_at"`
	EndedAt   time.Time   `json:"ended_at,omitzero"`
	KeptUntil time.Time   `json:"kept_until"`

	Proof         []byte             `json:"proof,omitempty"`
	SnarkjsProof  json.RawMessage    `json:"snarkjs_proof,omitempty"`
	Format        string             `json:"format,omitempty"`
	Formatted     *formattedProof    `json:"formatted_proof,omitempty"`
	PublicInputs  []string           `json:"public_inputs,omitzero"`
	PublicWitness []byte             `json:"public_witness,omitempty"`
	TimingsMS     map[string]float64 `json:"timings_ms,omitempty"`
	Error         *errorView         `json:"error,omitempty"`
}

func viewOf(j *jobs.Job) jobView {
	v := jobView{
		ID: j.ID, Circuit: j.Circuit, KeyID: j.Queue, Status: j.Status, Attempts: j.Attempts,
		CreatedAt: j.Created, EndedAt: j.Ended, KeptUntil: j.KeptUntil(),
	}
	if j.Failure != nil {
		v.Error = &errorView{j.Failure.Code, j.Failure.Message}
	}
	if r := j.Result; r != nil {
		ms := func(d time.Duration) float64 { return float64(max(d, 0).Microseconds()) / 1000 }
		v.Proof, v.SnarkjsProof, v.PublicWitness, v.PublicInputs = r.Proof, r.Snarkjs, r.Public, decimals(r.Public)
		v.TimingsMS = map[string]float64{
			"upload": ms(j.Accepted.Sub(j.Created)), "queue": ms(j.Started.Sub(j.Accepted)),
			"solve": ms(r.Solving), "prove": ms(r.Proving), "total": ms(j.Ended.Sub(j.Created)),
		}
	}
	return v
}

// publicCount is the number of values in gnark's binary public witness.
func publicCount(public []byte) int { return int(binary.BigEndian.Uint32(public)) }

// decimals lists the values of gnark's binary public witness.
func decimals(public []byte) []string {
	const headerBytes = 3 * 4 // The counts of public values, of secret ones, and of all.
	count, values := publicCount(public), public[headerBytes:]
	list := make([]string, 0, count)
	for value := range slices.Chunk(values, max(len(values)/max(count, 1), 1)) {
		list = append(list, new(big.Int).SetBytes(value).String())
	}
	return list
}

// wantsBinary holds where the Accept header ranks the binary proof above JSON.
func wantsBinary(r *http.Request) bool {
	weights := map[string]float64{}
	for item := range strings.SplitSeq(strings.Join(r.Header.Values("Accept"), ","), ",") {
		kind, parameters, _ := mime.ParseMediaType(item)
		weights[kind] = 1
		if q, err := strconv.ParseFloat(parameters["q"], 64); err == nil {
			weights[kind] = q
		}
	}
	return weights[octets] > weights["application/json"]
}

var failureStatus = map[string]int{
	jobs.InvalidWitness: http.StatusUnprocessableEntity, jobs.GaveUp: http.StatusInternalServerError, jobs.Expired: http.StatusGatewayTimeout,
}

// writeOutcome answers a request for the proof itself.
func writeOutcome(w http.ResponseWriter, r *http.Request, j *jobs.Job) error {
	formatted, err := formatProof(r, j)
	switch {
	case err != nil:
		return err
	case j.Failure != nil:
		writeJSON(w, failureStatus[j.Failure.Code], viewOf(j))
	case j.Result == nil:
		writeJSON(w, http.StatusConflict, viewOf(j))
	case wantsBinary(r):
		w.Header().Set("Content-Type", octets)
		_, _ = w.Write(cmp.Or(formatted, &formattedProof{data: j.Result.Proof}).data)
	default:
		v := viewOf(j)
		if formatted != nil {
			v.Format, v.Formatted = formatted.form.Name, formatted
		}
		writeJSON(w, http.StatusOK, v)
	}
	return nil
}
