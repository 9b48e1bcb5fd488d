package e2e

import "testing"

// One chain holds the three upgrades: plain to labelled, labelled to labelled, and labelled to plain.
// Each version has another version label and other rules.
func TestUpgrades(t *testing.T) {
	t.Parallel()
	shop := func(t *testing.T, name, version, verb string) map[string]string {
		return shopFixture(t, name, "1.0.0", version, "[get, create, update]", "[get, "+verb+"]",
			"[list, watch]", "[list, "+verb+"]")
	}
	wiki := func(t *testing.T, name, version, verb string) map[string]string {
		return fixture(t, "wiki", name, "1.0.0", version, "[get, create, update]", "[get, "+verb+"]", "[list]", "["+verb+"]")
	}
	backup := func(t *testing.T, name, version, verb string) map[string]string {
		return fixture(t, "backup", name, "1.0.0", version, "- create", "- "+verb)
	}
	for _, tt := range []struct {
		title, name, mode string
		fixture           func(t *testing.T, name, version, verb string) map[string]string
		flags             []string
	}{
		{"webhooks", "upa", "AllNamespaces", shop, []string{"--namespace=upa"}},
		{
			"target namespace and service accounts",
			"upc",
			"SingleNamespace=upc-a",
			wiki,
			[]string{"--namespace=upc", "--pods", "--service-accounts"},
		},
		{
			"any namespace and service accounts",
			"upd",
			"OwnNamespace",
			backup,
			[]string{"--any-namespace", "--service-accounts"},
		},
	} {
		t.Run(tt.title, func(t *testing.T) {
			t.Parallel()
			newTrial(t, tt.name, tt.name, tt.mode).run(
				newRelease(t, tt.fixture(t, tt.name, "1.0.0", "create")),
				newRelease(t, tt.fixture(t, tt.name, "2.0.0", "patch"),
					append(tt.flags, "--label=version=2", "--label=only-in=2")...),
				newRelease(t, tt.fixture(t, tt.name, "3.0.0", "delete"), append(tt.flags, "--label=version=3")...),
				newRelease(t, tt.fixture(t, tt.name, "4.0.0", "deletecollection")),
			)
		})
	}
}
