//go:build ruleguard

// Package gorules has golangci-lint's rules against statements that need a second reading.
package gorules

import "github.com/quasilyte/go-ruleguard/dsl"

func oneAssignment(m dsl.Matcher) {
	m.Match(`$a, $b, $*_ = $c, $d, $*_`, `$a, $b, $*_ := $c, $d, $*_`).
		Where(!m["$$"].Node.Parent().Is("ForStmt") && !(m["a"].Text == m["d"].Text && m["b"].Text == m["c"].Text)).
		Report(`give each assignment its own line`)
}

func noAssignmentInHeader(m dsl.Matcher) {
	m.Match(`$*_ = $*_`).
		Where(m["$$"].Node.Parent().Is("IfStmt") || m["$$"].Node.Parent().Is("SwitchStmt")).
		Report(`assign before the statement, not in its header`)
}

func bracketedConditions(m dsl.Matcher) {
	m.Match(`$_ && $_ || $_`, `$_ || $_ && $_`).
		Report(`put brackets around && where it meets ||`)
}

func noEmptyCase(m dsl.Matcher) {
	m.Match(`switch { $*_ }`, `switch $_; { $*_ }`).
		Where(m["$$"].Text.Matches(`(?m)^\s*case .*:( //.*)?\n\s*(case |default:|})`)).
		Report(`write an empty case as a guard before the switch`)
}

func noMapForAnIf(m dsl.Matcher) {
	m.Match(`map[bool]$_{$*_}`).
		Report(`write an if`)
}
