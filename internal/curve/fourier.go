package curve

// Fourier describes a field's domains of power-of-two size.
type Fourier[F comparable] struct {
	// Root returns the generator of the domain of n points, or an error beyond the two-adicity.
	Root func(n uint64) (F, error)
	// Shift generates the multiplicative group, so its multiple of a domain is disjoint from it.
	Shift F
	// NewFFT returns the host's transforms on n points, whose coset is the one of shift.
	NewFFT func(n uint64, shift F) FFT[F]
	// NewDomain returns the field's own *fft.Domain, which gnark's proving key holds.
	NewDomain func(n uint64) any
}

// FFT transforms v in place. Output is bit-reversed where input is natural, and the other way round.
type FFT[F comparable] func(v []F, mode FFTMode)

// FFTMode is a choice among the host's transforms.
type FFTMode struct {
	Inverse, FromBitReversed, OnCoset bool
	// OneCore is for callers that spread many transforms over the cores themselves.
	OneCore bool
}

type fftDomain[F, Decimation comparable, Option any] interface {
	FFT(v []F, decimation Decimation, opts ...Option)
	FFTInverse(v []F, decimation Decimation, opts ...Option)
}

// newFourier takes the members of a field's fft package, whose types differ from field to field.
func newFourier[F, Decimation comparable, Option, DomainOption any, D fftDomain[F, Decimation, Option]](
	root func(uint64) (F, error), generator F, newDomain func(uint64, ...DomainOption) D, withShift func(F) DomainOption,
	onCoset func() Option, withTasks func(int) Option, dit, dif Decimation,
) Fourier[F] {
	return Fourier[F]{
		Root:      root,
		Shift:     generator,
		NewDomain: func(n uint64) any { return newDomain(n) },
		NewFFT: func(n uint64, shift F) FFT[F] {
			domain := newDomain(n, withShift(shift))
			return func(v []F, mode FFTMode) {
				transform, decimation, opts := domain.FFT, dif, []Option(nil)
				if mode.Inverse {
					transform = domain.FFTInverse
				}
				if mode.FromBitReversed {
					decimation = dit
				}
				if mode.OnCoset {
					opts = append(opts, onCoset())
				}
				if mode.OneCore {
					opts = append(opts, withTasks(1))
				}
				transform(v, decimation, opts...)
			}
		},
	}
}
