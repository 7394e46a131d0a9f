package cli

import (
	"hash"

	gnarkbackend "github.com/consensys/gnark/backend"
	"github.com/spf13/pflag"

	"github.com/gnitro/gnitro/internal/support/fieldhash"
)

// hashFlag is --hash-to-field.
type hashFlag struct {
	name *string
	flag *pflag.Flag
}

func addHashFlag(flags *pflag.FlagSet, allowed ...string) hashFlag {
	const name = "hash-to-field"
	return hashFlag{addChoice(flags, name, "for commitments: prover and verifier must agree", allowed...), flags.Lookup(name)}
}

// defaultToKeccak is for the forms for Ethereum, whose contracts have no other default.
func (f hashFlag) defaultToKeccak() {
	if f.name != nil && !f.flag.Changed {
		*f.name = "keccak256"
	}
}

// hasher is nil for gnark's default.
func (f hashFlag) hasher() hash.Hash {
	if f.name == nil { // The command has no such flag.
		return nil
	}
	return fieldhash.New(*f.name)
}

func (f hashFlag) forProver() gnarkbackend.ProverOption {
	return gnarkbackend.WithProverHashToFieldFunction(f.hasher())
}

func (f hashFlag) forVerifier() gnarkbackend.VerifierOption {
	return gnarkbackend.WithVerifierHashToFieldFunction(f.hasher())
}
