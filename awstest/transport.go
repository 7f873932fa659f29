package awstest

import (
	"net"
	"net/http"
	"syscall"
)

var errConnectionReset error = &net.OpError{Op: "read", Net: "tcp", Err: syscall.ECONNRESET}

// memoryClient hands requests to a Server with no socket between, so that virtual time can pass.
type memoryClient struct{ server *Server }

func (c memoryClient) Do(r *http.Request) (*http.Response, error) {
	reply, err := c.server.exchange(r)
	if err != nil {
		return nil, err
	}
	response := reply.Result()
	response.Request = r
	return response, nil
}
