//go:build ruleguard

package e2e

// golangci-lint loads the rules of internal/dev/rules in this module too, so go.mod must keep what they import.
import _ "github.com/quasilyte/go-ruleguard/dsl"
