package cli

import (
	"crypto/sha256"
	"hash"

	gnarkbackend "github.com/consensys/gnark/backend"
	"github.com/spf13/pflag"
	"golang.org/x/crypto/sha3"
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

// hasher is nil for gnark's default.
func (f hashFlag) hasher() hash.Hash {
	if f.name == nil { // The command has no such flag.
		return nil
	}
	switch *f.name {
	case "keccak256":
		return sha3.NewLegacyKeccak256()
	case "sha256":
		return sha256.New()
	}
	return nil
}

func (f hashFlag) forProver() gnarkbackend.ProverOption {
	return gnarkbackend.WithProverHashToFieldFunction(f.hasher())
}

func (f hashFlag) forVerifier() gnarkbackend.VerifierOption {
	return gnarkbackend.WithVerifierHashToFieldFunction(f.hasher())
}
