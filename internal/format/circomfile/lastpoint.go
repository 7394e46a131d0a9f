package circomfile

// LastPoint returns the bytes of the last point of H, which is near the end of the file. It depends on τ, δ and
// the domain's size, and not on the circuit.
func (k *Key) LastPoint() []byte { return k.h[len(k.h)-len(k.alpha1):] }
