package diag

import (
	"cmp"
)

// These two cannot be switched off: the run would pass without having looked at anything.
const (
	CannotRun    = "cannot-run"
	NotInstalled = "not-installed"
)

// Check describes the findings of one name.
type Check struct {
	// Severity is the usual one. A single finding may have a lower one.
	Severity Severity
	Summary  string
}

// Level returns a problem's own severity, or else that of its check.
func (p Problem) Level() Severity { return cmp.Or(p.Severity, Checks[p.Name].Severity, Warning) }

// Checks holds every check by its name. Users' config files hold these names, so none ever changes.
var Checks = map[string]Check{
	CannotRun:    {Error, "The input or the cluster could not be read"},
	NotInstalled: {Error, "The bundle's CSV is not in the namespace"},

	"drift":             {Error, "Labels are declared, but the bundle is not expanded or not up to date"},
	"stand-in-missing":  {Error, "An expanded bundle lacks a stand-in"},
	"stand-in-orphaned": {Error, "A stand-in is for an object that OLM would not generate"},
	"stand-in-differs":  {Error, "A stand-in is not what OLM would generate from the CSV"},
	"lock-damaged":      {Error, "The lock file cannot be read"},
	"required-label":    {Error, "An object that the bundle could label lacks a required key"},
	"selector-changed":  {Error, "A Deployment's selector differs from the previous release's"},
	"service-changed": {
		Error,
		"A Service with a stand-in has other ports or another selector than in the previous release",
	},
	"not-portable":        {Error, "The bundle would not be right in every namespace and on every OLM"},
	"selector-mismatch":   {Error, "A Deployment's selector does not match its pod template"},
	"bundle-size":         {Error, "The bundle is over OLM's size limit"},
	"bundle-validation":   {Error, "The default bundle validators reject the bundle"},
	"not-installable":     {Error, "OLM or Kubernetes would refuse or drop something in the bundle"},
	"unreadable-file":     {Warning, "A YAML file in metadata/ cannot be parsed"},
	"stale-owner":         {Error, "A manifest is owned by another CSV than the bundle's"},
	"ignored-config":      {Warning, "A file looks like a config file, but is not read"},
	"value-not-restored":  {Warning, "A value that overwrite replaced cannot come back"},
	"profile-from-lock":   {Note, "The bundle's lock file picks a profile of the file that --config names"},
	"comment-removed":     {Warning, "A comment goes with a line or a file that olmlabel had written"},
	"signature-unchecked": {Warning, "policy.json demands a signature for an image, which olmlabel does not check"},
	"shipped-account":     {Warning, "The validators reject an account that --service-accounts ships"},
	"lock-missing":        {Warning, "The bundle has stand-ins but no lock file"},
	"selector-match":      {Warning, "An added label changes what a selector in the bundle matches"},
	"version-in-selector": {Warning, "A selector holds a value that looks like a version"},
	"instance-on-crd":     {Warning, "A CRD has the label that Argo CD tracks objects by"},
	"ignored-field":       {Warning, "Labels are in a field that OLM ignores"},
	"binding-namespace": {
		Warning,
		"A shipped binding names the operator's account in another namespace than the pinned one",
	},
	"second-document":     {Warning, "A file has a second YAML document, which OLM v0 ignores"},
	"duplicate-object":    {Warning, "Two manifests are for one object"},
	"duplicate-key":       {Warning, "A manifest gives metadata, labels or a label twice"},
	"stray-file":          {Warning, "manifests/ holds something that is no manifest"},
	"label-not-text":      {Error, "A label's value is not a string"},
	"label-not-spread":    {Warning, "A Deployment's label may not be copied to other objects"},
	"label-adopted":       {Warning, "A file was generated anew with a label that olmlabel had added"},
	"not-recovered":       {Warning, "--from-manifests could not carry a label over"},
	"nothing-added":       {Warning, "Expanding adds no label"},
	"unknown-package":     {Warning, "The config file has a section for a package of nearly this name"},
	"suggested-namespace": {Warning, "The CSV suggests another namespace than the pinned one"},
	"covered-permissions": {Warning, "Stand-ins make it likelier that OLM grants the right to read namespaces"},
	"v1-dependency":       {Warning, "A bundle for OLM v1 declares a dependency, which OLM v1 refuses"},
	"helm-annotation":     {Warning, "An added annotation is one that Helm, and so OLM v1, obeys"},
	"dangling-reference":  {Warning, "The bundle names an account or a Service that nothing in it creates"},
	"v1-gate":             {Note, "The install mode needs a feature gate of OLM v1"},
	"label-taken":         {Note, "A declared key is one that the OLM sets itself"},
	"kind-needs-crd":      {Note, "The bundle ships a kind that some clusters lack"},
	"pods-lack-label":     {Note, "A deployment's pods lack a required key"},
	"ignored-annotations": {Note, "The CSV has annotations in a field that nothing reads"},
	"old-olm":             {Note, "The bundle has stand-ins, and admits clusters whose OLM is too old for them"},
	"selector-overlap":    {Note, "A Deployment's selector also matches another's pods"},
	"dockerfile-differs":  {Note, "A label in the bundle's Dockerfile differs from its annotations"},
	"passed-over":         {Note, "A tree holds a CSV that is not in any of the bundles that were taken"},
	"version-kept":        {Note, "An object keeps a version label of its own, in place of the declared one"},
	"beyond-reach":        {Note, "Objects that this bundle cannot label lack a required key"},

	"crd-version-dropped":  {Error, "A CRD drops a version that a cluster may have stored"},
	"crd-scope-changed":    {Error, "A CRD's scope differs from the previous release's"},
	"crd-schema-changed":   {Error, "A CRD's schema changes in a way that an OLM may refuse"},
	"immutable-changed":    {Error, "A shipped object changes a field that Kubernetes keeps fixed"},
	"namespace-changed":    {Error, "The bundle is for another namespace than the previous release"},
	"olm-changed":          {Error, "The bundle is for another OLM than the previous release"},
	"install-mode-dropped": {Warning, "An install mode of the previous release is no longer supported"},
	"crd-dropped":          {Warning, "A CRD of the previous release is no longer shipped"},
	"object-dropped":       {Note, "An object of the previous release is no longer shipped"},
	"upgrade-unlikely":     {Note, "The bundle does not seem to follow the release that it was compared with"},
	"upgrade-guessed":      {Note, "The bundle names no earlier release, and was compared with the next lower version"},

	"object-absent":     {Error, "A planned object is not on the cluster"},
	"label-missing":     {Error, "An object on the cluster lacks a label"},
	"label-differs":     {Error, "An object on the cluster has another value for a label"},
	"label-left-out":    {Note, "An object that names no CSV lacks a label that states a version"},
	"label-added":       {Note, "--fix added labels to an object"},
	"label-replaced":    {Note, "--fix replaced values on an object"},
	"label-removed":     {Note, "--remove, or a policy, took keys off an object"},
	"label-stale":       {Note, "An object has a value from a policy that nothing declares"},
	"policy-applied":    {Note, "The operator's policy is on the cluster"},
	"policy-outdated":   {Warning, "The applied policy has a fault that a new one lacks"},
	"policy-unneeded":   {Warning, "A lookup is applied that nothing needs"},
	"policy-differs":    {Warning, "The applied policy has another value than the config"},
	"policy-incomplete": {Warning, "No applied policy gives an object a declared value"},
	"object-shared":     {Note, "Several operators have one object"},
	"left-behind":       {Note, "An object is of no operator that is installed"},
	"kind-unlisted":     {Note, "The account may not list a kind, so unpredicted objects may be missed"},
	"install-plan-gone": {Warning, "No InstallPlan says which objects an operator's bundle shipped"},
	"label-will-reset":  {Warning, "OLM will remove labels that --fix added, unless the policy is applied"},
}
