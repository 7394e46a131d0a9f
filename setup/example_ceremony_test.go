package setup_test

import (
	"context"
	"fmt"

	"github.com/consensys/gnark/backend/groth16/bn254/mpcsetup"

	"github.com/gnitro/gnitro/setup"
)

// A ceremony's phase 2 with three participants. In a real one they pass files, with WritePhase2 and ReadPhase2.
func ExampleContributePhase2() {
	ctx, ccs := context.Background(), compile()
	first := mpcsetup.NewPhase1(4) // A real phase 1 comes from ReadPhase1 or VerifyPhase1.
	first.Contribute()
	commons := first.Seal([]byte("a public random value"))

	var latest mpcsetup.Phase2
	evaluations, err := setup.InitializePhase2(ctx, &latest, ccs, &commons)
	check(err)
	for range 3 {
		next := latest
		check(setup.ContributePhase2(ctx, &next))            // A participant.
		check(setup.VerifyContribution(ctx, &latest, &next)) // The coordinator.
		latest = next
	}
	pk, vk, err := setup.SealPhase2(ctx, &latest, &commons, evaluations, []byte("a later public random value"))
	check(err)
	fmt.Println(pk.CurveID(), "with", vk.NbPublicWitness(), "public input")
	// Output: bn254 with 1 public input
}
