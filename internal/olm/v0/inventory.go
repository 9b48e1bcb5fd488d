package v0

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"github.com/operator-framework/operator-registry/alpha/property"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/olm/v0/owner"
)

func own(kind, selector string) olm.Query {
	return olm.Query{GroupKind: schema.GroupKind{Group: v1alpha1.GroupName, Kind: kind}, Selector: selector}
}

var (
	csvs           = own(v1alpha1.ClusterServiceVersionKind, "!"+v1alpha1.CopiedLabelKey)
	subscriptions  = own(v1alpha1.SubscriptionKind, "")
	installPlans   = own(v1alpha1.InstallPlanKind, "")
	operatorGroups = own("OperatorGroup", "")
)

// The evidence besides an owner.
const (
	knownByPlan    olm.Evidence = "install-plan"
	knownByAPI     olm.Evidence = "owned-api"
	knownByLabel   olm.Evidence = "operator-label"
	knownByAccount olm.Evidence = "account"
	knownByMark    olm.Evidence = "olm-label"
)

const (
	operatorLabelPrefix = "operators.coreos.com/"
	alongsidePrefix     = "operatorframework.io/installed-alongside-"
)

// operatorLabel returns the key that OLM puts on an operator's objects. OLM cuts a long name to fit a label.
func operatorLabel(pkg, namespace string) string {
	return operatorLabelPrefix + strings.TrimRight(fmt.Sprintf("%.63s", pkg+"."+namespace), "-_.")
}

// csvKey is a CSV's namespace and name.
type csvKey struct{ namespace, name string }

// operator is an install, with what it is rebuilt from.
type operator struct {
	*olm.Installed
	csv v1alpha1.ClusterServiceVersion
	// steps are nil if its InstallPlan is gone.
	steps []v1alpha1.StepResource
}

// census indexes the operators by everything that an object can say of its own.
type census struct {
	operators []*operator
	// byCSV holds nil for a CSV that OLM is deleting.
	byCSV map[csvKey]*operator
	// keysOf lists the CSVs of each name, in all namespaces.
	keysOf  map[string][]csvKey
	byPlace map[olm.Place][]claimant
	byAPI   map[string][]*operator
	byLabel map[string]*operator
	byID    map[string]*operator
}

type claimant struct {
	*operator
	knownBy olm.Evidence
}

// Inventory implements olm.Target.
func (Target) Inventory(c olm.Cluster, marked []*olm.Live) (out olm.Inventory, err error) {
	lists := map[olm.Query][]*olm.Live{}
	for _, q := range (Target{}).Marks().Reads {
		lists[q], err = c.List(q)
		if err != nil {
			return out, err
		}
	}
	all := takeCensus(lists)
	formerOwners := map[string]string{}
	for _, u := range marked {
		if u.GetKind() == "CustomResourceDefinition" {
			formerOwners[u.GetName()], _ = formerOwner(u, nil)
		}
	}
	all.followBindings(marked)
	all.findMisbound(marked)
	out.Working = workingOf(marked)
	for _, u := range marked {
		if isWorkingObject(u) || !slices.Contains(kinds, u.GetKind()) {
			continue
		}
		claimants, isGoing := all.claimants(u)
		for _, c := range claimants {
			c.Claims = append(c.Claims, olm.Claim{Object: u, KnownBy: c.knownBy})
		}
		if len(claimants) == 0 && !isGoing {
			name, knownBy := formerOwner(u, formerOwners)
			left := olm.Leftover{Claim: olm.Claim{Object: u, KnownBy: knownBy}, Operator: name}
			if name == "" {
				left.MayBelongTo = all.mayHaveShipped(u)
			}
			out.LeftBehind = append(out.LeftBehind, left)
		}
	}
	for _, op := range all.operators {
		op.Target = installed{claims: op.Claims}
		op.Rebuild = op.rebuild
		out.Operators = append(out.Operators, op.Installed)
	}
	out.Operators = append(out.Operators, all.awaited(lists[subscriptions], lists[installPlans])...)
	return out, nil
}

func takeCensus(lists map[olm.Query][]*olm.Live) *census {
	c := &census{
		byCSV:   map[csvKey]*operator{},
		keysOf:  map[string][]csvKey{},
		byPlace: map[olm.Place][]claimant{},
		byAPI:   map[string][]*operator{},
		byLabel: map[string]*operator{},
		byID:    map[string]*operator{},
	}
	packages := packagesOf(lists[subscriptions])
	steps := stepsOf(lists[installPlans])
	groups := map[string][]*olm.Live{}
	for _, g := range lists[operatorGroups] {
		groups[g.GetNamespace()] = append(groups[g.GetNamespace()], g)
	}
	for _, u := range lists[csvs] {
		key := csvKey{u.GetNamespace(), u.GetName()}
		c.keysOf[key.name] = append(c.keysOf[key.name], key)
		csv := olm.Decode[v1alpha1.ClusterServiceVersion](u)
		if csv.Status.Phase == v1alpha1.CSVPhaseDeleting {
			c.byCSV[key] = nil
			continue
		}
		op := &operator{Installed: &olm.Installed{Namespace: key.namespace, CSV: key.name}, csv: csv, steps: steps[key]}
		op.IsReplaced = csv.Status.Phase == v1alpha1.CSVPhaseReplacing
		byName, _, _ := strings.Cut(key.name, ".v")
		op.Package = cmp.Or(packages[key], statedPackageOf(csv), byName)
		op.Mode, op.ModeErr = modeOf(key.namespace, groups[key.namespace])
		c.add(op)
	}
	c.findStuck(lists[subscriptions])
	return c
}

func (c *census) add(op *operator) {
	c.operators = append(c.operators, op)
	c.byCSV[csvKey{op.Namespace, op.CSV}] = op
	if !op.IsReplaced || c.byID[op.ID()] == nil {
		c.byID[op.ID()] = op
		c.byLabel[operatorLabel(op.Package, op.Namespace)] = op
	}
	claim := func(place olm.Place, knownBy olm.Evidence) {
		c.byPlace[place] = append(c.byPlace[place], claimant{op, knownBy})
	}
	for _, step := range op.steps {
		claim(op.placeOf(step), knownByPlan)
	}
	for _, d := range op.csv.Spec.InstallStrategy.StrategySpec.DeploymentSpecs {
		claim(olm.Place{Kind: "RoleBinding", Namespace: metav1.NamespaceSystem, Name: d.Name + "-service-auth-reader"},
			olm.KnownByName)
		claim(olm.Place{Kind: "ClusterRoleBinding", Name: d.Name + "-service-system:auth-delegator"}, olm.KnownByName)
	}
	for _, api := range op.csv.Spec.CustomResourceDefinitions.Owned {
		c.byAPI[api.Name] = append(c.byAPI[api.Name], op)
	}
	for _, api := range op.csv.Spec.APIServiceDefinitions.Owned {
		c.byAPI[api.GetName()] = append(c.byAPI[api.GetName()], op)
	}
}

func (op *operator) placeOf(step v1alpha1.StepResource) olm.Place {
	// A shipped Secret is a BundleSecret.
	place := olm.Place{Kind: strings.TrimPrefix(step.Kind, "Bundle"), Name: step.Name}
	if !manifest.Kinds[place.Kind].ClusterScoped {
		place.Namespace = op.Namespace
	}
	return place
}

// claimants returns each operator of an object once, with the best evidence. isGoing is set if a CSV that OLM is
// deleting owns the object.
func (c *census) claimants(u *olm.Live) (out []claimant, isGoing bool) {
	add := func(op *operator, knownBy olm.Evidence) {
		if op != nil && !slices.ContainsFunc(out, func(c claimant) bool { return c.operator == op }) {
			out = append(out, claimant{op, knownBy})
		}
	}
	for _, key := range c.locate(ownersOf(u)) {
		op, exists := c.byCSV[key]
		isGoing = isGoing || (exists && op == nil)
		add(op, olm.KnownByOwner)
	}
	for _, claimant := range c.byPlace[olm.Place{Kind: u.GetKind(), Namespace: u.GetNamespace(), Name: u.GetName()}] {
		add(claimant.operator, claimant.knownBy)
	}
	for _, api := range apisOf(u) {
		for _, op := range c.byAPI[api] {
			add(op, knownByAPI)
		}
	}
	if len(out) > 0 || isGoing {
		return oneVersionEach(out), isGoing
	}
	add(c.byID[olm.Recorded(u)], olm.KnownByRecord)
	for _, key := range slices.Sorted(maps.Keys(u.GetLabels())) {
		add(c.byLabel[key], knownByLabel)
	}
	return out, false
}

// locate gives an owner without a namespace those that hold a CSV of its name. When OLM updates a shipped ClusterRole
// or ClusterRoleBinding, as in any upgrade, it adds the CSV's name and nothing else.
func (c *census) locate(owners []csvKey) (located []csvKey) {
	for _, key := range owners {
		if key.namespace == "" {
			located = append(located, c.keysOf[key.name]...)
		} else {
			located = append(located, key)
		}
	}
	return located
}

// ownersOf returns the CSVs that an object names.
func ownersOf(u *olm.Live) (out []csvKey) {
	labels := u.GetLabels()
	home := cmp.Or(labels[v1alpha1.CopiedLabelKey], labels[owner.NamespaceLabel], u.GetNamespace())
	if u.GetKind() == v1alpha1.ClusterServiceVersionKind {
		return []csvKey{{u.GetNamespace(), u.GetName()}}
	}
	if name := labels[owner.NameLabel]; name != "" {
		out = append(out, csvKey{home, name})
	}
	for _, r := range u.GetOwnerReferences() {
		if r.Kind == v1alpha1.ClusterServiceVersionKind || r.Kind == "OperatorCondition" {
			out = append(out, csvKey{home, r.Name})
		}
	}
	annotations := u.GetAnnotations()
	for _, key := range slices.Sorted(maps.Keys(annotations)) {
		if namespace, name, _ := strings.Cut(annotations[key], "/"); strings.HasPrefix(key, alongsidePrefix) {
			out = append(out, csvKey{namespace, name})
		}
	}
	return out
}

// apisOf returns the names of the CRDs and APIServices that an object is, or is owned by.
func apisOf(u *olm.Live) (names []string) {
	isAPI := func(kind string) bool { // in an owner reference, OLM spells a CRD's kind in lower case
		return strings.EqualFold(kind, "CustomResourceDefinition") || strings.EqualFold(kind, "APIService")
	}
	if isAPI(u.GetKind()) {
		return []string{u.GetName()}
	}
	for _, r := range u.GetOwnerReferences() {
		if isAPI(r.Kind) {
			names = append(names, r.Name)
		}
	}
	return names
}

// formerOwner names the operator that has left an object, as far as marks show it. ofCRDs has those of CRDs.
func formerOwner(u *olm.Live, ofCRDs map[string]string) (string, olm.Evidence) {
	if recorded := olm.Recorded(u); recorded != "" {
		return path.Base(recorded), olm.KnownByRecord
	}
	if owners := ownersOf(u); len(owners) > 0 {
		return owners[len(owners)-1].name, olm.KnownByOwner
	}
	for _, key := range slices.Sorted(maps.Keys(u.GetLabels())) {
		if name, ok := strings.CutPrefix(key, operatorLabelPrefix); ok {
			return name, knownByLabel
		}
	}
	for _, api := range apisOf(u) {
		if ofCRDs[api] != "" {
			return ofCRDs[api], knownByAPI
		}
	}
	return "", knownByMark
}

// statedPackageOf reads the package from the properties with which OLM annotates a CSV from a catalog.
func statedPackageOf(csv v1alpha1.ClusterServiceVersion) string {
	var stated struct{ Properties []property.Property }
	_ = json.Unmarshal([]byte(csv.Annotations["operatorframework.io/properties"]), &stated) // it may be absent
	parsed, err := property.Parse(stated.Properties)
	if err != nil || len(parsed.Packages) == 0 {
		return ""
	}
	return parsed.Packages[0].PackageName
}

func packagesOf(subscriptions []*olm.Live) map[csvKey]string {
	out := map[csvKey]string{}
	for _, u := range subscriptions {
		if s := olm.Decode[v1alpha1.Subscription](u); s.Spec != nil {
			out[csvKey{s.Namespace, s.Status.InstalledCSV}] = s.Spec.Package
			out[csvKey{s.Namespace, s.Status.CurrentCSV}] = s.Spec.Package
		}
	}
	return out
}

// stepsOf returns, for each CSV, those of the latest plan that lists it. A step's own status says nothing: OLM
// does not always save it.
func stepsOf(live []*olm.Live) map[csvKey][]v1alpha1.StepResource {
	var plans []v1alpha1.InstallPlan
	for _, u := range live {
		plans = append(plans, olm.Decode[v1alpha1.InstallPlan](u))
	}
	slices.SortStableFunc(plans, func(a, b v1alpha1.InstallPlan) int { return a.Spec.Generation - b.Spec.Generation })
	out := map[csvKey][]v1alpha1.StepResource{}
	for _, p := range plans {
		own := map[csvKey][]v1alpha1.StepResource{}
		for _, step := range p.Status.Plan {
			key := csvKey{p.Namespace, step.Resolving}
			own[key] = append(own[key], step.Resource)
		}
		maps.Copy(out, own)
	}
	return out
}
