// Package rules links the rules of every family into a program.
package rules

import (
	// Each declares its rules when it is loaded.
	_ "github.com/olmlabel/olmlabel/internal/rules/catalogs"
	_ "github.com/olmlabel/olmlabel/internal/rules/install"
	_ "github.com/olmlabel/olmlabel/internal/rules/labels"
	_ "github.com/olmlabel/olmlabel/internal/rules/risks"
	_ "github.com/olmlabel/olmlabel/internal/rules/upgrade"
)
