package clib

// The functions of gnitro.h.

import (
	"context"
	"encoding/json"
	"errors"

	gnarkbackend "github.com/consensys/gnark/backend"

	"github.com/gnitro/gnitro/internal/format/proofform"
	"github.com/gnitro/gnitro/internal/support/fieldhash"
)

// Open loads any key that the command takes. Each option is name=value.
func (l *Library) Open(keyPath string, options []string) (Handle, error) {
	if keyPath == "" {
		return 0, errors.New("the key's path is empty")
	}
	o, err := parseOpenOptions(options)
	if err != nil {
		return 0, err
	}
	k, err := openFiles(keyPath, o)
	if err != nil {
		return 0, err
	}
	return l.add(k), nil
}

// Prove takes a witness in any form, or an input.json where the key has a generator. It returns the bytes that the
// command would write.
func (l *Library) Prove(h Handle, witness []byte, options []string) (proofData, publicData []byte, err error) {
	k, err := l.find(h)
	if err != nil {
		return nil, nil, err
	}
	form, hash, err := k.chooseForm(options)
	if err != nil {
		return nil, nil, err
	}
	proof, public, err := k.ProveBytes(context.Background(), witness, hash)
	if err != nil {
		return nil, nil, err
	}
	return form.Encode(proof, public)
}

// chooseForm also returns the hash to field, whose default depends on the form.
func (k *key) chooseForm(options []string) (form proofform.Form, hash gnarkbackend.ProverOption, err error) {
	var formName, hashName string
	if err := parseOptions(options, map[string]setter{
		"format":        setChoice(&formName, proofform.Names()...),
		"hash-to-field": setChoice(&hashName, fieldhash.Names...),
	}); err != nil {
		return form, nil, err
	}
	if form, err = proofform.Choose(formName, k.isCircom); err != nil {
		return form, nil, err
	}
	if err := form.Check(k.info.Curve, k.info.PublicInputs, k.info.Commitments); err != nil {
		return form, nil, err
	}
	if hashName, err = form.HashToField(hashName, k.info.Commitments); err != nil {
		return form, nil, err
	}
	hasher, err := fieldhash.New(hashName, k.info.Curve)
	return form, gnarkbackend.WithProverHashToFieldFunction(hasher), err
}

// Describe writes a JSON object that says where a key is loaded, and what its circuit is like.
func (l *Library) Describe(h Handle, to Output) error {
	k, err := l.find(h)
	if err != nil {
		return err
	}
	description, err := json.Marshal(struct {
		Backend      string `json:"backend"`
		Device       string `json:"device"`
		Curve        string `json:"curve"`
		Wires        int    `json:"wires"`
		PublicInputs int    `json:"public_inputs"`
		Commitments  int    `json:"commitments"`
		Verifies     bool   `json:"verifies"`
	}{
		k.Backend().Name(), k.Backend().Device(), k.info.Curve.String(),
		k.info.Wires, k.info.PublicInputs, k.info.Commitments, k.VerifyingKey() != nil,
	})
	if err != nil {
		return err
	}
	return writeAll(text{"description", description, to})
}
