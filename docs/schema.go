// Package docs holds the part of the manual that the executable reads.
//
// It is part of Lakepact's implementation, and has no stable API.
package docs

import _ "embed"

// ProjectSchema is the JSON Schema of lakepact.yml.
//
//go:embed lakepact.schema.json
var ProjectSchema string
