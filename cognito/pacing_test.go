package cognito_test

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/awsteady/awsteady/cognito"
	"github.com/awsteady/awsteady/cognito/cognitotest"
)

// Calls with short deadlines arrive at four times a quota. Those that give up must cost neither pacer a token.
func TestPacing_KeepsToTheQuotaUnderOverload(t *testing.T) {
	for name, c := range map[string]struct{ pools, quota int }{"OfOnePool": {1, 5}, "OfTheAccount": {6, 15}} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, cognitotest.Options{Quotas: true}, func(t *testing.T, w *world) {
				const seconds = 10
				get := func(ctx context.Context, i int) {
					in := &cognito.GetClientInput{UserPoolID: fmt.Sprint("us-east-1_P", i%c.pools), ClientID: clientID}
					_, _ = w.client.GetClient(ctx, in)
				}
				var calls sync.WaitGroup
				for i := range 4 * c.quota * seconds {
					calls.Go(func() {
						ctx, cancel := context.WithTimeout(t.Context(), time.Second)
						defer cancel()
						get(ctx, i)
					})
					time.Sleep(time.Second / time.Duration(4*c.quota))
				}
				calls.Wait()
				assert.GreaterOrEqual(t, len(w.Calls()), c.quota*seconds*9/10)
				assert.Zero(t, w.answered("TooManyRequestsException"))

				start := time.Now()
				get(t.Context(), 0)
				assert.LessOrEqual(t, time.Since(start), 200*time.Millisecond)
			})
		})
	}
}
