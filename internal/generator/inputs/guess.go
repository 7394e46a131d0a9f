package inputs

import (
	"iter"
	"regexp"
	"slices"
	"strings"
)

const nameBytes = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

// commonWords are those of which the names of input signals are often made.
var commonWords = strings.Fields(`
	account address age amount asset balance base bit bits blinding block body bytes chain challenge cipher claim
	code commitment count current data date depth digest domain element elements email enabled epoch exponent
	external fee field flag from hash hashes header id identity idx in index indices input inputs issuer item key
	keys leaf leaves left len length level limit list mask max merkle message min mod modulus msg name new next
	nonce note notes nullifier num number offset old out output outputs owner padded password path payload point
	position precomputed preimage price priv private proof pub pubkey public random receiver recipient refund relayer
	result right root salt scalar scope secret seed selector sender sibling siblings sig signal signature size solution
	start state sum threshold time timestamp to token total trapdoor tree tx type user value values vote weight`)

var wordOfName = regexp.MustCompile(`[A-Z]?[a-z]+`)

// similarNames yields the names that differ from name by a typing error or by their convention.
func similarNames(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		var snake, camel strings.Builder
		for i, word := range wordOfName.FindAllString(name, -1) {
			if word = strings.ToLower(word); i == 0 {
				snake.WriteString(word)
				camel.WriteString(word)
			} else {
				snake.WriteString("_" + word)
				camel.WriteString(capitalize(word))
			}
		}
		for _, similar := range []string{
			strings.TrimSpace(name), strings.TrimPrefix(name, "main."), strings.ToLower(name), strings.ToUpper(name),
			snake.String(), camel.String(),
		} {
			if !yield(similar) {
				return
			}
		}
		// The edits take quadratic time, and nobody types a name of this length.
		const maxEdited = 100
		for i := 0; i <= len(name) && len(name) <= maxEdited; i++ {
			before, rest := name[:i], name[i:]
			after := rest[min(1, len(rest)):]
			if !yield(before+after) || len(rest) > 1 && !yield(before+rest[1:2]+rest[:1]+rest[2:]) {
				return
			}
			for _, c := range nameBytes {
				if !yield(before+string(c)+rest) || !yield(before+string(c)+after) {
					return
				}
			}
		}
	}
}

func capitalize(word string) string { return strings.ToUpper(word[:1]) + word[1:] }

// guesser recovers names from their hashes. A step of the hash can be undone, so it hashes likely first halves of a
// name forwards, undoes likely second halves, and looks for a state that they share. That finds every name of up
// to seven characters, and those of up to four known words. The chance that a wrong name has the hash is below 10^-5.
type guesser struct {
	known  []string // Names of other signals.
	halves []halves
}

// halves is one family of names. Each half is made of up to a number of pieces.
type halves struct {
	pieces []string
	most   int
	// first has the first halves by their hashes, less the seven bits that one more character would change. It is filled on first use.
	first map[uint64]half
}

// half lists indices into pieces, plus one, and then zeros.
type half [3]uint16

func newGuesser(known []string) *guesser {
	words := slices.Clone(commonWords)
	var buses []string
	for _, name := range known {
		words = append(words, wordOfName.FindAllString(name, 4)...)
		buses = append(buses, name[:strings.LastIndexByte(name, '.')+1])
	}
	pieces := buses
	for _, word := range words {
		word = strings.ToLower(word)
		pieces = append(pieces, word, capitalize(word), "_"+word)
	}
	slices.Sort(pieces)
	characters := strings.Split(nameBytes, "")
	return &guesser{known, []halves{
		{pieces: characters, most: 2},
		{pieces: slices.Concat(slices.Compact(pieces), characters), most: 2},
		{pieces: characters, most: 3},
	}}
}

// guess returns the name, or nothing.
func (g *guesser) guess(hash uint64) string {
	for _, name := range g.known {
		for similar := range similarNames(name) {
			if Hash(similar) == hash {
				return similar
			}
		}
	}
	for i := range g.halves {
		if name := g.halves[i].find(hash); name != "" {
			return name
		}
	}
	return ""
}

func (h *halves) find(hash uint64) (name string) {
	if h.first == nil {
		h.first = map[uint64]half{}
		h.walk(hashOfNothing, half{}, 0, extend[string], func(state uint64, first half) { h.first[state>>7] = first })
	}
	h.walk(hash, half{}, 0, shorten, func(state uint64, second half) {
		// The halves meet directly, or with any one character between them.
		for _, meeting := range [...]uint64{state, state * hashPrimeInverse} {
			first, ok := h.first[meeting>>7]
			if !ok {
				continue
			}
			candidate := h.spell(first)
			if between := byte(Hash(candidate) ^ meeting); isNameByte(between) {
				candidate += string(between)
			}
			backwards := second
			slices.Reverse(backwards[:])
			if candidate += h.spell(backwards); Hash(candidate) == hash {
				name = candidate
			}
		}
	})
	return name
}

// walk visits every half that begins with the given pieces, with the state to which step takes the hash.
func (h *halves) walk(state uint64, pieces half, count int, step func(uint64, string) uint64, visit func(uint64, half)) {
	visit(state, pieces)
	for i := 0; i < len(h.pieces) && count < h.most; i++ {
		pieces[count] = uint16(i + 1)
		h.walk(step(state, h.pieces[i]), pieces, count+1, step, visit)
	}
}

func (h *halves) spell(pieces half) (text string) {
	for _, piece := range pieces {
		if piece > 0 {
			text += h.pieces[piece-1]
		}
	}
	return text
}
