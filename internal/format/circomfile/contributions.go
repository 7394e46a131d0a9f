package circomfile

import (
	"fmt"
	"strconv"
	"unicode/utf16"
)

const (
	// HashBytes is the size of a ceremony's hashes, which are BLAKE2b-512.
	HashBytes = 64
	// HashStateBytes is the size of an unfinished hash in a .ptau file.
	HashStateBytes = 216
)

// Hash is one of a ceremony's hashes.
type Hash [HashBytes]byte

// TauRecord is the Record of a .ptau's contribution.
type TauRecord[G1, G2 comparable] struct {
	// These are the ceremony's τ, α and β after the contribution.
	TauG1           G1
	TauG2           G2
	AlphaG1, BetaG1 G1
	BetaG2          G2
	// KeysG1 and KeysG2 prove knowledge of the contribution's factors of τ, α and β.
	KeysG1 [3][2]G1
	KeysG2 [3]G2
	// Response is the unfinished hash of the previous challenge and the new points, to which the keys are to be added.
	Response      [HashStateBytes]byte
	NextChallenge Hash
}

// KeyRecord is the Record of a .zkey's contribution.
type KeyRecord[G1, G2 comparable] struct {
	// Delta is the key's δ after the contribution.
	Delta G1
	// KeyG1 and KeyG2 prove knowledge of the contribution's factor of δ.
	KeyG1 [2]G1
	KeyG2 G2
	// Transcript is the hash of the circuit, the earlier contributions and KeyG1.
	Transcript Hash
}

// Contribution is an entry in the list of a .ptau or a .zkey. No hash covers its name or its beacon.
type Contribution struct {
	// Record is its points and hashes, whose layout depends on the file.
	Record []byte
	// Name is any bytes that the contributor chose.
	Name string
	// Beacon is nil for a contribution whose secrets were random.
	Beacon *Beacon
}

// Beacon is a public value from which a contribution's secrets follow, after 2^Exponent hashes.
type Beacon struct {
	Value    []byte
	Exponent int
}

// MaxBeaconExponent is the greatest that snarkjs takes.
const MaxBeaconExponent = 63

// Title is the contribution's number, counted from 1, and its name, which is quoted so that it is safe on a terminal.
func (c *Contribution) Title(index int) string {
	title := fmt.Sprintf("contribution #%d", index+1)
	if c.Name != "" {
		title += " " + strconv.Quote(c.Name)
	}
	return title
}

// The types of contribution.
const (
	randomType = iota
	beaconType
)

// The tags of a contribution's parameters, which come in this order.
const (
	nameTag = 1 + iota
	exponentTag
	beaconTag
)

// readContributions takes the rest of a section: a count, and for each a record, a type and parameters.
func readContributions(r *cursor, recordBytes int) (list []Contribution, err error) {
	count := int(r.u32())
	for i := 0; i < count && r.err == nil; i++ {
		c := Contribution{Record: r.take(recordBytes)}
		kind := r.u32()
		parameters := &cursor{rest: r.take(int(r.u32())), what: "a parameter"}
		if r.err != nil {
			break
		}
		if err := c.readParameters(parameters, kind); err != nil {
			return nil, fmt.Errorf("%s: %s: %w", r.what, c.Title(i), err)
		}
		list = append(list, c)
	}
	if r.err == nil && len(r.rest) > 0 {
		return nil, fmt.Errorf("%s is too long: %d bytes follow the %d that it counts", r.what, len(r.rest), count)
	}
	return list, r.err
}

func (c *Contribution) readParameters(r *cursor, kind uint32) error {
	beacon := Beacon{Exponent: -1}
	for last := 0; len(r.rest) > 0 && r.err == nil; {
		tag := r.u8()
		switch {
		case tag <= last || tag > beaconTag:
			return fmt.Errorf("parameter %d is unknown or out of order", tag)
		case tag == nameTag:
			c.Name = string(r.take(r.u8()))
		case tag == exponentTag:
			beacon.Exponent = r.u8()
		default:
			beacon.Value = r.take(r.u8())
		}
		last = tag
	}
	switch {
	case r.err != nil || kind == randomType:
		return r.err
	case kind != beaconType:
		return fmt.Errorf("its type %d is unknown", kind)
	case len(beacon.Value) == 0 || beacon.Exponent < 0 || beacon.Exponent > MaxBeaconExponent:
		return fmt.Errorf("it is a beacon, and lacks a value or an exponent of at most %d", MaxBeaconExponent)
	}
	c.Beacon = &beacon
	return nil
}

// maxNameUnits is where snarkjs cuts a name, in the UTF-16 units of JavaScript's strings.
const maxNameUnits = 64

// CutName returns what a file can hold of a name.
func CutName(name string) string {
	units := utf16.Encode([]rune(name))
	return string(utf16.Decode(units[:min(len(units), maxNameUnits)]))
}

// encodeContributions takes names and beacons of at most 255 bytes.
func encodeContributions(list []Contribution) []byte {
	data := words(len(list))
	for _, c := range list {
		kind, parameters := randomType, []byte(nil)
		if c.Name != "" {
			parameters = append([]byte{nameTag, byte(len(c.Name))}, c.Name...)
		}
		if b := c.Beacon; b != nil {
			kind, parameters = beaconType, append(parameters, exponentTag, byte(b.Exponent), beaconTag, byte(len(b.Value)))
			parameters = append(parameters, b.Value...)
		}
		data = append(append(append(data, c.Record...), words(kind, len(parameters))...), parameters...)
	}
	return data
}
