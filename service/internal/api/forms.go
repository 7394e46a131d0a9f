package api

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/format/gnarkfile"
	"github.com/gnitro/gnitro/internal/format/proofform"
	"github.com/gnitro/gnitro/internal/support/fieldhash"
	"github.com/gnitro/gnitro/service/internal/catalog"
	"github.com/gnitro/gnitro/service/internal/jobs"
)

var (
	hashToField = parameter{"hash_to_field", fieldhash.Names}
	proofFormat = parameter{"format", proofform.Names()}
)

func badFormat(form proofform.Form, cause error) error {
	return &problem{http.StatusBadRequest, "bad_request", fmt.Sprintf("the proof cannot have the format %s: %v", form.Name, cause)}
}

// chooseHash also refuses a format that cannot hold the circuit's proofs. It gives a circuit with no commitment the
// default hash, which changes nothing and which every worker has.
func chooseHash(r *http.Request, c *catalog.Circuit) (string, error) {
	form, err := proofform.Choose(r.URL.Query().Get(proofFormat.name), false)
	if err != nil {
		return "", err
	}
	if err := form.Check(c.Curve.ID, c.Public-1, len(c.Commitments)); err != nil {
		return "", badFormat(form, err)
	}
	hash, err := form.HashToField(r.URL.Query().Get(hashToField.name), len(c.Commitments))
	if err != nil {
		return "", badFormat(form, err)
	}
	if len(c.Commitments) == 0 {
		return fieldhash.Default, nil
	}
	return hash, nil
}

// formattedProof is the file that the command would write.
type formattedProof struct {
	form proofform.Form
	data []byte
}

// formatProof uses the format of the request, or else that of the job. It returns nil where neither has one, or the job has no proof.
func formatProof(r *http.Request, j *jobs.Job) (*formattedProof, error) {
	name := cmp.Or(r.URL.Query().Get(proofFormat.name), j.Format)
	if name == "" || j.Result == nil {
		return nil, nil
	}
	f := &formattedProof{}
	var err error
	if f.form, err = proofform.ByName(name); err == nil {
		f.data, err = encode(f.form, j)
	}
	if err != nil {
		return nil, badFormat(f.form, err)
	}
	return f, nil
}

// encode needs only the record, since the job's circuit may be gone. That does not name the curve, but a proof's points
// lie in the groups of only one.
func encode(form proofform.Form, j *jobs.Job) ([]byte, error) {
	for _, on := range curve.All {
		proof, err := gnarkfile.DecodeProof(j.Result.Proof, on)
		if err != nil {
			continue
		}
		public, err := gnarkfile.DecodePublicWitness(j.Result.Public, on)
		if err != nil {
			return nil, err
		}
		if err := form.Check(on.ID, publicCount(j.Result.Public), proof.Commitments); err != nil {
			return nil, err
		}
		if _, err := form.HashToField(j.HashToField, proof.Commitments); err != nil {
			return nil, fmt.Errorf("it was made with hash_to_field=%s, and %w", j.HashToField, err)
		}
		return form.EncodeProof(proof.Proof, public)
	}
	return nil, errors.New("the stored proof is damaged")
}

// MarshalJSON gives a JSON file as it is, other text as a string with no line end, and a binary file in base64.
func (f *formattedProof) MarshalJSON() ([]byte, error) {
	switch f.form.Extension {
	case ".json":
		return f.data, nil
	case ".bin":
		return json.Marshal(f.data)
	}
	return json.Marshal(strings.TrimSpace(string(f.data)))
}
