// Command terraform-provider-awsteady is a small Terraform provider built on awsteady.
// It has no retry, wait or diff logic: each resource only maps attributes to calls.
package main

import (
	"context"
	"log"

	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
)

const address = "example.com/awsteady/awsteady"

func main() {
	newProvider := func() provider.Provider { return awsteadyProvider{} }
	err := providerserver.Serve(context.Background(), newProvider, providerserver.ServeOpts{Address: address})
	if err != nil {
		log.Fatal(err)
	}
}
