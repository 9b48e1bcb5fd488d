package testutil

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
)

// Recording is what a real OLM created for a public bundle.
type Recording struct {
	Bundle, InstallMode, Namespace, CertProvider string
	TargetNamespaces                             []string
	Objects                                      []Recorded
}

// Recorded is one object of a recording.
type Recorded struct {
	Kind, Namespace, Name, GenerateName string
	Labels                              map[string]string
	Owners                              []string
	Rules                               []rbacv1.PolicyRule
	RoleRef                             rbacv1.RoleRef
	Subjects                            []rbacv1.Subject
	Ports                               []corev1.ServicePort
	Selector                            ServiceSelector
}

// ServiceSelector is empty for a Deployment, whose selector has another shape under the same name.
type ServiceSelector map[string]string

// UnmarshalJSON implements json.Unmarshaler.
func (s *ServiceSelector) UnmarshalJSON(data []byte) error {
	var flat map[string]string
	if json.Unmarshal(data, &flat) == nil {
		*s = flat
	}
	return nil
}

// Mode spells the install mode as --install-mode takes it.
func (r Recording) Mode() string {
	if r.InstallMode == "SingleNamespace" || r.InstallMode == "MultiNamespace" {
		return r.InstallMode + "=" + strings.Join(r.TargetNamespaces, ",")
	}
	return r.InstallMode
}

// Recordings reads those of OLM v0, or skips the test.
func Recordings(t testing.TB) []Recording {
	t.Helper()
	return readRecordings(t, "recorded")
}

// RecordingsV1 reads those of OLM v1's renderer, or skips the test.
func RecordingsV1(t testing.TB) []Recording {
	t.Helper()
	return readRecordings(t, "recorded-v1")
}

func readRecordings(t testing.TB, folder string) []Recording {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(Shared(t), folder, "*.json"))
	if err != nil || len(files) == 0 {
		t.Fatalf("no recordings: %v", err)
	}
	out := make([]Recording, len(files))
	for i, file := range files {
		data, err := os.ReadFile(file)
		Check(t, err)
		Check(t, json.Unmarshal(data, &out[i]))
	}
	return out
}
