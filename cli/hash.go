package cli

import (
	"hash"

	"github.com/consensys/gnark-crypto/ecc"
	gnarkbackend "github.com/consensys/gnark/backend"
	"github.com/spf13/pflag"

	"github.com/gnitro/gnitro/internal/format/proofform"
	"github.com/gnitro/gnitro/internal/support/fieldhash"
)

// hashFlag is --hash-to-field. Its zero value, for a command with no such flag, is gnark's default.
type hashFlag struct {
	value *string
	flag  *pflag.Flag
	// hasher is set by choose, and is nil for gnark's default.
	hasher hash.Hash
}

const hashFlagName = "hash-to-field"

func addHashFlag(flags *pflag.FlagSet) hashFlag {
	const usage = "`hash` for commitments, the same for prover and verifier: gnark, keccak256, sha256, or recursion-CURVE of the outer circuit"
	return hashFlag{value: addChoice(flags, hashFlagName, usage, fieldhash.Names...), flag: flags.Lookup(hashFlagName)}
}

// addContractHashFlag accepts every name, so that one that no contract has gets its reason from forContract.
func addContractHashFlag(flags *pflag.FlagSet) hashFlag {
	f := addHashFlag(flags)
	f.flag.Usage, f.flag.DefValue = "`hash` for commitments, the same for prover and contract: keccak256 or sha256", fieldhash.Keccak256
	return f
}

func (f *hashFlag) name() string {
	if f.value == nil {
		return fieldhash.Default
	}
	return *f.value
}

// forForm gives a form for a contract that contract's default, and refuses a hash that no contract has.
func (f *hashFlag) forForm(form proofform.Form, commitments int) error {
	if f.value == nil {
		return nil
	}
	asked := ""
	if f.flag.Changed {
		asked = *f.value
	}
	name, err := form.HashToField(asked, commitments)
	if err != nil {
		return usageError{err}
	}
	*f.value = name
	return nil
}

// forContract is forForm for what any contract takes.
func (f *hashFlag) forContract(commitments int) error {
	return f.forForm(proofform.Form{ForContract: true}, commitments)
}

// choose makes the hasher, which depends on the proof's curve.
func (f *hashFlag) choose(on ecc.ID) (err error) {
	f.hasher, err = fieldhash.New(f.name(), on)
	return err
}

func (f *hashFlag) forProver() gnarkbackend.ProverOption {
	return gnarkbackend.WithProverHashToFieldFunction(f.hasher)
}

func (f *hashFlag) forVerifier() gnarkbackend.VerifierOption {
	return gnarkbackend.WithVerifierHashToFieldFunction(f.hasher)
}
