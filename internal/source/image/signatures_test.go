package image

import (
	"fmt"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/olmlabel/olmlabel/internal/dev/testutil"
)

func TestOnlyWhatPolicyJSONAcceptsUnsignedIsPulled(t *testing.T) {
	host := testutil.NewRegistry(t, httptest.NewServer).Host
	pinned := pushOne(t, host+"/a/b:v1")
	_, digest, _ := strings.Cut(pinned, "@")
	const (
		open   = `[{"type": "insecureAcceptAnything"}]`
		signed = `[{"type": "sigstoreSigned", "keyPath": "key.pub"}]`
		demand = "(?s)demands a signature.*skopeo copy.*oci:DIR.*--insecure-policy"
	)
	scoped := func(scopes string) string {
		return `{"default": ` + open + `, "transports": {"docker": {` + scopes + `}}}`
	}
	for _, tt := range []struct{ rule, policy, tag, want string }{
		{"an open policy", scoped(""), ":v1", "^<nil>$"},
		{"a signature by default", `{"default": ` + signed + `}`, ":v1", demand},
		{"a signature for the registry", scoped(`"HOST": ` + signed), ":v1", demand},
		{"a signature for a tag", scoped(`"HOST/a/b:v1": ` + signed), ":v1", demand},
		{"a digest beside a tag", scoped(`"HOST/a/b@` + digest + `": ` + signed), ":v1@" + digest, demand},
		{"the narrowest scope wins", scoped(`"HOST": ` + signed + `, "HOST/a": ` + open), ":v1", "^<nil>$"},
		{"each requirement", `{"default": [{"type": "insecureAcceptAnything"}, {"type": "signedBy"}]}`, ":v1", demand},
		{"an unknown requirement", `{"default": [{"type": "later"}]}`, ":v1", demand},
		{"a rejection", `{"default": [{"type": "reject"}]}`, ":v1", "rejects this image"},
		{"no requirement", scoped(`"HOST": []`), ":v1", "list of requirements is empty"},
		{"no default", `{}`, ":v1", "default policy is missing"},
		{"a misspelt key", `{"default": ` + open + `, "transport": {}}`, ":v1", `unknown field "transport"`},
		{"a repeated scope", scoped(`"HOST": ` + signed + `, "HOST": ` + open), ":v1", "duplicate field"},
	} {
		setFile(t, "CONTAINERS_POLICY_JSON", strings.ReplaceAll(tt.policy, "HOST", host))
		l := Location(Docker + host + "/a/b" + tt.tag)
		_, err := new(Client).Pull(t.Context(), l)
		testutil.Matches(t, tt.rule, tt.want, fmt.Sprint(err))

		b, err := (&Client{InsecurePolicy: true}).Pull(t.Context(), l)
		testutil.Check(t, err)
		if tt.want == demand {
			testutil.Same(t, tt.rule+": the override leaves a note", "signature-unchecked", b.Warnings[0].Name())
		}
	}
}

func TestALayoutIsNotSubjectToPolicyJSON(t *testing.T) {
	setFile(t, "CONTAINERS_POLICY_JSON", `{"default": [{"type": "signedBy"}]}`)
	_, err := new(Client).Pull(t.Context(), Location(pushOne(t, "oci:"+t.TempDir())))
	testutil.Check(t, err)
}
