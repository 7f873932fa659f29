package stacksettest

import (
	"net/http"

	"github.com/awsteady/awsteady/internal/wire"
)

type cloudControlState struct{}

// serveCloudControl is called with f.mu held and the operations advanced to now.
func (f *Fake) serveCloudControl(w http.ResponseWriter, r *http.Request) {
	wire.JSONRoutes{}.ServeHTTP(w, r)
}
