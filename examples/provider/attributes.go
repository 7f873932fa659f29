package main

import (
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/booldefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
)

// identifier is a string whose change makes another resource.
func identifier() schema.StringAttribute {
	return schema.StringAttribute{Required: true, PlanModifiers: []planmodifier.String{stringplanmodifier.RequiresReplace()}}
}

// plannedTrue is always planned as true, so a read that finds it false makes the next plan an update.
func plannedTrue(description string) schema.BoolAttribute {
	return schema.BoolAttribute{Computed: true, Default: booldefault.StaticBool(true), Description: description}
}

func splitID(id, separator, form string) (first, second string, err error) {
	first, second, ok := strings.Cut(id, separator)
	if !ok {
		return "", "", fmt.Errorf("%q: want %s", id, form)
	}
	return first, second, nil
}
