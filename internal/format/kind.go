package format

import (
	"bytes"
	"regexp"
	"slices"

	"github.com/gnitro/gnitro/internal/format/gnarkfile"
	"github.com/gnitro/gnitro/internal/format/prepared"
	"github.com/gnitro/gnitro/internal/support/text"
)

// Kind is what a file is, going by its first bytes. The rest may be damaged.
type Kind struct {
	description string
	traits      trait
}

type trait uint8

const (
	// isText files are decoded to UTF-8.
	isText trait = 1 << iota
	// mapped files are used in place until they are closed.
	mapped
	// irreplaceable files are keys, circuits and ceremonies: public, and dear or impossible to make again.
	irreplaceable
	// inferred kinds have no signature, so an error also says what was expected of the file.
	inferred
	// hasParts files start with gnark's proving key, verifying key or circuit, and may hold the others too.
	hasParts

	gnarkPart = hasParts | mapped | irreplaceable | inferred
)

// The kinds of file.
var (
	Unknown = Kind{traits: inferred}
	Empty   = Kind{description: "empty"}

	Prepared = Kind{"a prepared file", mapped | irreplaceable}

	GnarkCircuit      = Kind{"a gnark circuit", gnarkPart}
	GnarkKey          = Kind{"a gnark proving key", gnarkPart}
	GnarkVerifyingKey = Kind{"a gnark verifying key", gnarkPart}
	gnarkDistant      = Kind{"a gnark key or circuit behind other bytes", gnarkPart}
	GnarkProof        = Kind{"a gnark proof", inferred}
	GnarkWitness      = Kind{"a gnark witness", inferred}
	plonkKey          = Kind{"a gnark key for PLONK, not for Groth16", irreplaceable}

	GnarkPhase1      = Kind{"a contribution to phase 1 of a gnark ceremony", mapped | irreplaceable}
	GnarkCommons     = Kind{"the result of phase 1 of a gnark ceremony", mapped | irreplaceable}
	GnarkPhase2      = Kind{"a file of phase 2 of a gnark ceremony", mapped | irreplaceable}
	GnarkEvaluations = Kind{"the evaluations of a gnark ceremony", mapped | irreplaceable}
	otherCeremony    = Kind{"a reference string, or a file of a ceremony from gnark v0.11 or earlier", irreplaceable}

	Zkey          = Kind{"a .zkey file", mapped | irreplaceable}
	Ptau          = Kind{"a .ptau file", mapped | irreplaceable}
	CircomCircuit = Kind{"circom's .r1cs file", mapped | irreplaceable}
	Wasm          = Kind{"a .wasm file", irreplaceable}
	WitnessGraph  = Kind{"a circom witness graph", irreplaceable}
	Wtns          = Kind{description: "a .wtns file"}
	SnarkjsKey    = Kind{"a snarkjs verifying key", isText | irreplaceable}
	SnarkjsProof  = Kind{"a snarkjs proof", isText}

	EthereumJSON = Kind{"a proof for Ethereum in JSON", isText}
	Calldata     = Kind{"text in hexadecimal, as calldata is", isText | inferred}
	JSONObject   = Kind{"a JSON object", isText | inferred}
	JSONArray    = Kind{"a JSON array", isText | inferred}
)

// String completes the sentence "it is ...".
func (k Kind) String() string { return k.description }

func (k Kind) has(t trait) bool { return k.traits&t != 0 }

// Irreplaceable holds for keys, circuits and the files of a ceremony.
func (k Kind) Irreplaceable() bool { return k.has(irreplaceable) }

// signatures are how binary files start. The first that matches counts.
var signatures = []struct {
	start string
	kind  Kind
}{
	{prepared.Magic, Prepared},
	{gnarkfile.EvaluationsMagic, GnarkEvaluations},
	{"zkey", Zkey},
	{"r1cs", CircomCircuit},
	{"wtns.graph.", WitnessGraph},
	{"wtns", Wtns},
	{"ptau", Ptau},
	{"\x00asm", Wasm},
	{"\x1f\x8b\x08", Kind{description: "compressed with gzip: unpack it"}},
	{"\x28\xb5\x2f\xfd", Kind{description: "compressed with zstd: unpack it"}},
	{"PK\x03\x04", Kind{description: "a zip archive: unpack it"}},
}

// textKinds match text with no space in front. The first that matches counts.
var textKinds = []struct {
	pattern *regexp.Regexp
	kind    Kind
}{
	{regexp.MustCompile(`^$`), Empty},
	{regexp.MustCompile(`(?s)^\{.*"(vk_alpha_1|vk_delta_2)"\s*:\s*\[`), SnarkjsKey},
	{regexp.MustCompile(`(?s)^\{.*"pi_[abc]"\s*:\s*\[`), SnarkjsProof},
	{regexp.MustCompile(`(?s)^\{.*"proof"\s*:\s*"0x`), EthereumJSON},
	{regexp.MustCompile(`^\{`), JSONObject},
	{regexp.MustCompile(`^\[|^null\s*$`), JSONArray}, // rapidsnark writes null for no public inputs.
	{regexp.MustCompile(`^(0[xX])?[[:xdigit:]]{8,}\s*$`), Calldata},
	{regexp.MustCompile("(?m)^(```|~~~)"), Kind{"text with a Markdown code fence: keep only what is between the fences", isText}},
	{regexp.MustCompile(`(?m)^\s*pragma\s+circom`), Kind{"circom's source code", isText | irreplaceable}},
	{regexp.MustCompile(`^version https://git-lfs`), Kind{"a Git LFS pointer: run git lfs pull", isText}},
	{regexp.MustCompile(`^<[!?h]`), Kind{"HTML or XML, as a failed download leaves", isText}},
	{regexp.MustCompile(`^(//|/\*|#)`), Kind{"text that starts with a comment", isText | inferred}},
	{regexp.MustCompile(``), Kind{"some other text", isText | inferred}},
}

// identify takes the size of the whole file, or 0 where that is not known.
func identify(head []byte, size int64) Kind {
	for _, s := range signatures {
		if bytes.HasPrefix(head, []byte(s.start)) {
			return s.kind
		}
	}
	decoded := text.Decode(head)
	defer clear(decoded)
	// Each of gnark's files has a count near its start, and so a zero byte.
	if !slices.ContainsFunc(decoded, func(b byte) bool { return b < '\t' }) {
		for _, t := range textKinds {
			if t.pattern.Match(bytes.TrimSpace(decoded)) {
				return t.kind
			}
		}
	}
	return identifyGnark(head, size)
}

// identifyGnark goes by layouts. A header of small numbers, such as 32, 8 and 40, can pass for a witness's
// three counts, so those prevail over the parts behind them only where the file's size agrees.
func identifyGnark(head []byte, size int64) Kind {
	switch {
	case gnarkfile.IsWholeWitness(head, size):
		return GnarkWitness
	case gnarkfile.IsPLONKKey(head):
		return plonkKey
	}
	switch kind := identifyParts(head); {
	case kind != Unknown:
		return kind
	case gnarkfile.IsWitness(head):
		return GnarkWitness
	case gnarkfile.IsProof(head):
		return GnarkProof
	case gnarkfile.IsPhase1(head):
		return GnarkPhase1
	case gnarkfile.IsPhase2(head):
		return GnarkPhase2
	case gnarkfile.IsCommons(head):
		return GnarkCommons
	case gnarkfile.IsOtherCeremony(head):
		return otherCeremony
	}
	return Unknown
}
