package e2e

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	authv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/olmlabel/olmlabel/e2e/internal/cluster"
)

// probe is a question for the API server's authorizer.
type probe struct {
	user     string
	resource authv1.ResourceAttributes
	url      authv1.NonResourceAttributes
}

func (p probe) String() string {
	r := p.resource
	return fmt.Sprintf("%s %s%s %s.%s/%s%s in %q",
		p.user, r.Verb, p.url.Verb, r.Resource, r.Group, r.Subresource, p.url.Path, r.Namespace)
}

// Rights that OLM grants unasked, and one that nothing should.
var otherRules = []rbacv1.PolicyRule{
	{Verbs: []string{"list"}, APIGroups: []string{""}, Resources: []string{"namespaces"}},
	{Verbs: []string{"create"}, APIGroups: []string{"authentication.k8s.io"}, Resources: []string{"tokenreviews"}},
	{Verbs: []string{"delete"}, APIGroups: []string{""}, Resources: []string{"nodes"}},
}

// probesFor asks of each of a CSV's rules, for its account, in each of the namespaces and cluster-wide.
func probesFor(csv *v1alpha1.ClusterServiceVersion, namespaces []string) []probe {
	var out []probe
	spec := csv.Spec.InstallStrategy.StrategySpec
	for _, entry := range slices.Concat(spec.Permissions, spec.ClusterPermissions) {
		user := "system:serviceaccount:" + csv.Namespace + ":" + entry.ServiceAccountName
		for _, rule := range slices.Concat(entry.Rules, otherRules) {
			verb := rule.Verbs[len(rule.Verbs)-1]
			if len(rule.NonResourceURLs) > 0 {
				out = append(out, probe{user: user, url: authv1.NonResourceAttributes{Verb: verb, Path: rule.NonResourceURLs[0]}})
				continue
			}
			r := authv1.ResourceAttributes{Verb: verb, Group: rule.APIGroups[0]}
			r.Resource, r.Subresource, _ = strings.Cut(rule.Resources[0], "/")
			if len(rule.ResourceNames) > 0 {
				r.Name = rule.ResourceNames[0]
			}
			for _, r.Namespace = range append([]string{""}, namespaces...) {
				out = append(out, probe{user: user, resource: r})
			}
		}
	}
	return out
}

func allowed(ctx context.Context, c *cluster.Cluster, p probe) (bool, error) {
	spec := authv1.SubjectAccessReviewSpec{User: p.user, ResourceAttributes: &p.resource}
	if p.url.Path != "" {
		spec.ResourceAttributes = nil
		spec.NonResourceAttributes = &p.url
	}
	review, err := c.Kube.AuthorizationV1().SubjectAccessReviews().
		Create(ctx, &authv1.SubjectAccessReview{Spec: spec}, metav1.CreateOptions{})
	return review.Status.Allowed, err
}

// accessDifferences returns the probes that the two clusters answer differently, and how many the
// plain one allows.
func (tr *trial) accessDifferences() (diffs []string, granted int) {
	tr.t.Helper()
	answers := [2]map[probe]bool{{}, {}}
	tr.onBoth(func(side int, c *cluster.Cluster) (err error) {
		for _, p := range tr.probes {
			if _, asked := answers[side][p]; !asked && err == nil {
				answers[side][p], err = allowed(tr.t.Context(), c, p)
			}
		}
		return err
	})
	for p, want := range answers[plain] {
		if want {
			granted++
		}
		if got := answers[expanded][p]; got != want && !tr.isLeftToChance(p) {
			diffs = append(diffs, fmt.Sprintf("access: %s: allowed is %v, but %v with the plain bundle", p, got, want))
		}
	}
	slices.Sort(diffs)
	return diffs, granted
}
