package rules

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/olmlabel/olmlabel/internal/config"
	"github.com/olmlabel/olmlabel/internal/config/strict"
	"github.com/olmlabel/olmlabel/internal/field"
	"github.com/olmlabel/olmlabel/internal/field/label"
	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/internal/olm"
)

// Fleet holds the rules for every operator on a cluster. It needs no bundle.
type Fleet struct {
	// Scopes has the config's top level, its namespaces, its packages, and one scope for the profile and the flags.
	// A later scope wins.
	Scopes []Scope
	// Extensions maps the ClusterExtensions that the config names to their packages.
	Extensions map[string]string
	// Homes lists namespaces that the config says operators are installed in: at most maxHomes.
	Homes []string
	// Warnings tell of values that no such policy can deliver. OfLookups holds those that are true only of an engine
	// whose lookups are policies with parameters.
	Warnings, OfLookups finding.Problems

	podTemplates bool
}

// NameForAll returns the name of the policy for all operators of an OLM. The name of a policy for one operator has a
// dash where this has its first dot.
func NameForAll(target olm.Target) string { return "olmlabel.all." + target.Traits().Name }

// WorkingSuffix makes of that name the name of the policy for the OLM's working objects.
const WorkingSuffix = ".own"

// ForWorking returns the rules for an OLM's working objects. Those are of no package. They get nothing from objects,
// whose entries are meant for operators, and could give a catalog's pod an operator's credentials.
func (f *Fleet) ForWorking() *Fleet {
	out := &Fleet{}
	for _, s := range f.Scopes {
		s.Aims = nil
		s.Pods = nil
		if s.Package == "" && !s.isEmpty() {
			out.Scopes = append(out.Scopes, s)
		}
	}
	return out
}

// Scope is what one section declares. Its values are templates.
type Scope struct {
	// At most one of these is set. Namespace is a name or a glob.
	Namespace, Package string
	IsOverAll          bool

	Install map[*field.Field]Values
	// Pods is nil if the section leaves open whether pods get the install level.
	Pods      *bool
	SkipKinds []string
	Aims      []Aim
}

// Aim is an entry of objects.
type Aim struct {
	Kind   string
	Glob   config.Glob
	Values map[*field.Field]Values
	Skip   *bool
}

// Key returns the namespace or the package that the scope is for, or "" if it is for every operator.
func (s Scope) Key() string { return s.Namespace + s.Package }

// Tier is a group of scopes with the same precedence. At most one of them applies to an operator.
type Tier struct {
	// Name keeps the tier's tables apart from those of other tiers.
	Name string
	// By is the fact that picks the scope. It is empty if the one scope is for every operator.
	By olm.Fact
	// Glob is set if the one scope is for the namespaces that match it.
	Glob   config.Glob
	Scopes []Scope
}

// Tiers returns the tiers that have a scope, the highest first.
func (f *Fleet) Tiers() []Tier {
	overAll := Tier{Name: "OverAll"}
	packages := Tier{Name: "ByPackage", By: olm.PackageName}
	namespaces := Tier{Name: "ByNamespace", By: olm.InstallNamespace}
	top := Tier{}
	var globs []Tier // several may match one namespace, so each is a tier
	for _, s := range f.Scopes {
		tier := &top
		switch {
		case config.IsGlob(s.Namespace):
			name := fmt.Sprint("ByGlob", len(globs)+1)
			globs = slices.Insert(globs, 0, Tier{Name: name, By: olm.InstallNamespace, Glob: config.Glob(s.Namespace)})
			tier = &globs[0]
		case s.IsOverAll:
			tier = &overAll
		case s.Package != "":
			tier = &packages
		case s.Namespace != "":
			tier = &namespaces
		}
		tier.Scopes = append(tier.Scopes, s)
	}
	all := slices.Concat([]Tier{overAll, packages, namespaces}, globs, []Tier{top})
	return slices.DeleteFunc(all, func(t Tier) bool { return len(t.Scopes) == 0 })
}

func (s Scope) isEmpty() bool {
	hasValues := slices.ContainsFunc(field.All, func(f *field.Field) bool { return len(s.Install[f]) > 0 })
	return !hasValues && s.Pods == nil && len(s.SkipKinds)+len(s.Aims) == 0
}

// fleetReader turns sections into scopes.
type fleetReader struct {
	*Fleet
	targets []olm.Target
	errs    []error
}

// FleetOf reads the inputs for some OLMs. With podTemplates, the pod values count too.
func FleetOf(in config.Inputs, targets []olm.Target, podTemplates bool) (*Fleet, error) {
	r := &fleetReader{Fleet: &Fleet{Extensions: map[string]string{}, podTemplates: podTemplates}, targets: targets}
	file := cmp.Or(in.File, &config.File{})
	r.add(Scope{}, file.Section)
	for _, key := range file.TenantKeys() {
		r.add(Scope{Namespace: key}, file.Namespaces[key].Section())
	}
	for _, name := range slices.Sorted(maps.Keys(file.Packages)) {
		r.add(Scope{Package: name}, file.Packages[name])
		if extension := file.Packages[name].Extension; extension != "" {
			r.Extensions[extension] = name
		}
	}
	profile, err := in.File.Profile(in.Profile)
	r.errs = append(r.errs, err)
	r.add(Scope{IsOverAll: true}, profile.Under(in.AsSection()))
	r.chooseHomes(file)
	if err := errors.Join(r.errs...); err != nil {
		return nil, err
	}
	r.Warnings.Add(in.File.Warnings()...)
	if in.File == nil {
		r.Warnings.Add(in.Unread...)
	}
	if !slices.ContainsFunc(field.Slots, r.Declares) {
		return nil, finding.Errorf(finding.Pos{File: "--all"}, "pass --label key=value, or declare labels in olmlabel.yaml",
			"no labels are declared that a policy can deliver without a bundle")
	}
	r.warnOfPods()
	r.warnOfHomes(file)
	r.warnOfUnnamedTenants()
	r.warnOfAbsentOLM()
	r.warnOfExtensions()
	return r.Fleet, nil
}

func (r *fleetReader) add(scope Scope, s config.Section) {
	scope.Install = r.values(s.Fields())
	scope.Pods = s.Pods
	for _, word := range s.SkipKinds {
		scope.SkipKinds = append(scope.SkipKinds, r.kindOf(word.Pos, word.Value))
	}
	for _, o := range s.Objects {
		aim := Aim{Kind: r.kindOf(o.Pos, o.Kind), Glob: config.Glob(o.Name), Values: r.values(o.Fields()), Skip: o.Skip}
		if len(o.PullSecrets) > 0 && aim.Kind != field.PullSecrets.Kind {
			r.errs = append(r.errs, finding.Errorf(o.Pos, "use kind: ServiceAccount", "a %s has no imagePullSecrets", aim.Kind))
		}
		scope.Aims = append(scope.Aims, aim)
	}
	if s.Namespace != nil && s.Namespace.Value != "" {
		r.Homes = append(r.Homes, s.Namespace.Value)
	}
	r.warnOfBundleKeys(scope.Package, s)
	if len(s.Overwrite) > 0 {
		r.Warnings.Add(replacesNothing(s.Overwrite[0].Pos))
	}
	if !scope.isEmpty() {
		r.Scopes = append(r.Scopes, scope)
	}
}

func (r *fleetReader) kindOf(pos finding.Pos, word string) string {
	kind := manifest.KindOf(word)
	if kind == "" {
		known := manifest.OperatorKinds()
		r.errs = append(r.errs, finding.Errorf(pos, finding.Suggest(word, known), "OLM installs no kind %q", word))
	}
	return kind
}

func (r *fleetReader) values(fields config.Fields) map[*field.Field]Values {
	out := map[*field.Field]Values{}
	for _, f := range field.All {
		out[f] = Values{}
		for _, key := range slices.Sorted(maps.Keys(fields.Values[f])) {
			value := fields.Values[f][key]
			_, err := f.Fill(label.AnyInstall, value.Pos, key, value.Value, false)
			r.errs = append(r.errs, err)
			out[f][key] = value.Value
			r.warnOfValue(f, key, value)
		}
	}
	return out
}

func (r *fleetReader) warnOfValue(f *field.Field, key string, value strict.Text) {
	for _, t := range r.targets {
		if protected := t.Marks().Protects(f, key); protected != nil {
			r.Warnings.Addf(protected.Check, value.Pos, protected.Fix, "%s %s: %s", f.Noun, key, protected.Why)
		}
	}
	if f == field.Labels && key == label.Instance {
		r.Warnings.Add(prunedByArgo(value.Pos))
	}
	if label.Uses(value.Value, ".Version") || label.Uses(value.Value, ".Name") {
		r.Warnings.Add(VersionLeftOff.At(value.Pos, "none is needed, unless you rely on it there",
			"%s is left off the objects that do not say which version they are of: all on OLM v1, "+
				"and on v0 those such as the roles for each API", key).AsNote())
	}
}

// warnOfBundleKeys names what only a policy that was made from the bundle can deliver.
func (r *fleetReader) warnOfBundleKeys(pkg string, s config.Section) {
	keys := s.KeysThatNeedABundle()
	if len(keys) == 0 {
		return
	}
	command := "olmlabel policy BUNDLE"
	if pkg != "" {
		command = "olmlabel policy --package " + pkg + " CATALOG"
	}
	r.Warnings.Addf(NeedsBundle, s.Pos,
		fmt.Sprintf("apply the output of %q beside this policy; it wins where both have a key", command),
		"left out, because a policy cannot place them without the bundle: %s", strings.Join(keys, ", "))
}

func (r *fleetReader) warnOfPods() {
	declared := slices.ContainsFunc(r.Scopes, Scope.passesToPods)
	switch pos := (finding.Pos{File: "--pod-templates"}); {
	case declared && r.podTemplates:
		r.Warnings.Add(podsRestart(pos))
	case declared:
		r.Warnings.Addf(PodValuesLeftOut, finding.Pos{File: "--all"}, "pass --pod-templates",
			"the values for pods are left out")
	case r.podTemplates:
		r.Warnings.Add(noPodValues())
	}
}

func (s Scope) passesToPods() bool { return s.Pods != nil && *s.Pods }

// warnOfExtensions tells of the one case in which a policy takes a package for granted.
func (r *fleetReader) warnOfExtensions() {
	isByRequest := slices.ContainsFunc(r.targets, func(t olm.Target) bool { return t.Marks().IsByRequest() })
	if isByRequest && r.DependsOnPackage() {
		r.Warnings.Add(ExtensionAsPackage.At(finding.Pos{File: "--all"},
			`if a ClusterExtension has another name than its package, set "extension: NAME" in the package's section`,
			"on OLM v1, CRDs, Deployments, ConfigMaps and Secrets take the ClusterExtension's name for the package").AsNote())
	}
}

// Declares reports whether any object can get a value in a slot.
func (f *Fleet) Declares(slot field.Slot) bool {
	if slot.Pods && (!f.podTemplates || !slices.ContainsFunc(f.Scopes, Scope.passesToPods)) {
		return false
	}
	return slices.ContainsFunc(f.Scopes, func(s Scope) bool {
		isAimed := slices.ContainsFunc(s.Aims, func(a Aim) bool { return len(a.Values[slot.Field]) > 0 })
		return len(s.Install[slot.Field]) > 0 || (isAimed && !slot.Pods)
	})
}

// AllValues returns each map of templates that is declared for a field.
func (f *Fleet) AllValues(of *field.Field) (all []Values) {
	for _, s := range f.Scopes {
		all = append(all, s.Install[of])
		for _, aim := range s.Aims {
			all = append(all, aim.Values[of])
		}
	}
	return all
}

// Keys returns all keys that a field may get, some of them several times.
func (f *Fleet) Keys(of *field.Field) (keys []string) {
	for _, values := range f.AllValues(of) {
		keys = slices.AppendSeq(keys, maps.Keys(values))
	}
	return keys
}

// uses reports whether any template has a variable.
func (f *Fleet) uses(variable string) bool {
	for _, of := range field.All {
		for _, values := range f.AllValues(of) {
			for _, template := range values {
				if label.Uses(template, variable) {
					return true
				}
			}
		}
	}
	return false
}

// DependsOnPackage reports whether any value depends on an operator's package.
func (f *Fleet) DependsOnPackage() bool {
	return f.uses(".Package") || slices.ContainsFunc(f.Scopes, func(s Scope) bool { return s.Package != "" })
}

// DependsOnOperator reports whether any value depends on an operator's package or namespace.
func (f *Fleet) DependsOnOperator() bool {
	hasTenants := slices.ContainsFunc(f.Scopes, func(s Scope) bool { return s.Namespace != "" })
	return f.DependsOnPackage() || f.uses(label.NamespaceVariable) || hasTenants
}
