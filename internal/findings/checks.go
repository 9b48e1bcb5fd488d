package findings

import "github.com/olmlabel/olmlabel/internal/diag"

// These two cannot be switched off: the run would pass without having looked at anything.
const (
	CannotRun    = "cannot-run"
	NotInstalled = "not-installed"
)

// Check describes the findings of one name.
type Check struct {
	// Severity is the usual one. A single finding may have a lower one.
	Severity diag.Severity
	Summary  string
}

// Checks holds every check by its name. Users' config files hold these names, so none ever changes.
var Checks = map[string]Check{
	CannotRun:    {diag.Error, "The input or the cluster could not be read"},
	NotInstalled: {diag.Error, "The bundle's CSV is not in the namespace"},

	"drift":               {diag.Error, "Labels are declared, but the bundle is not expanded or not up to date"},
	"stand-in-missing":    {diag.Error, "An expanded bundle lacks a stand-in"},
	"stand-in-orphaned":   {diag.Error, "A stand-in is for an object that OLM would not generate"},
	"stand-in-differs":    {diag.Error, "A stand-in is not what OLM would generate from the CSV"},
	"lock-damaged":        {diag.Error, "The lock file cannot be read"},
	"required-label":      {diag.Error, "An object that the bundle could label lacks a required key"},
	"selector-changed":    {diag.Error, "A Deployment's selector differs from the previous release's"},
	"service-changed":     {diag.Error, "A Service with a stand-in has other ports or another selector than in the previous release"},
	"not-portable":        {diag.Error, "The bundle would not be right in every namespace and on every OLM"},
	"selector-mismatch":   {diag.Error, "A Deployment's selector does not match its pod template"},
	"bundle-size":         {diag.Error, "The bundle is over OLM's size limit"},
	"bundle-validation":   {diag.Error, "The default bundle validators reject the bundle"},
	"not-installable":     {diag.Error, "OLM or Kubernetes would refuse or drop something in the bundle"},
	"unreadable-file":     {diag.Warning, "A YAML file in metadata/ cannot be parsed"},
	"stale-owner":         {diag.Error, "A manifest is owned by another CSV than the bundle's"},
	"ignored-config":      {diag.Warning, "A file looks like a config file, but is not read"},
	"comment-removed":     {diag.Warning, "A comment goes with a line or a file that olmlabel had written"},
	"signature-unchecked": {diag.Warning, "policy.json demands a signature for an image, which olmlabel does not check"},
	"shipped-account":     {diag.Warning, "The validators reject an account that --service-accounts ships"},
	"lock-missing":        {diag.Warning, "The bundle has stand-ins but no lock file"},
	"selector-match":      {diag.Warning, "An added label changes what a selector in the bundle matches"},
	"version-in-selector": {diag.Warning, "A selector holds a value that looks like a version"},
	"instance-on-crd":     {diag.Warning, "A CRD has the label that Argo CD tracks objects by"},
	"ignored-field":       {diag.Warning, "Labels are in a field that OLM ignores"},
	"binding-namespace":   {diag.Warning, "A shipped binding names the operator's account in another namespace than the pinned one"},
	"second-document":     {diag.Warning, "A file has a second YAML document, which OLM v0 ignores"},
	"duplicate-object":    {diag.Warning, "Two manifests are for one object"},
	"duplicate-key":       {diag.Warning, "A manifest gives metadata, labels or a label twice"},
	"stray-file":          {diag.Warning, "manifests/ holds something that is no manifest"},
	"label-not-text":      {diag.Error, "A label's value is not a string"},
	"label-not-spread":    {diag.Warning, "A Deployment's label may not be copied to other objects"},
	"label-adopted":       {diag.Warning, "A file was generated anew with a label that olmlabel had added"},
	"not-recovered":       {diag.Warning, "--from-manifests could not carry a label over"},
	"nothing-added":       {diag.Warning, "Expanding adds no label"},
	"unknown-package":     {diag.Warning, "The config file has a section for a package of nearly this name"},
	"suggested-namespace": {diag.Warning, "The CSV suggests another namespace than the pinned one"},
	"covered-permissions": {diag.Warning, "Stand-ins make it likelier that OLM grants the right to read namespaces"},
	"v1-dependency":       {diag.Warning, "A bundle for OLM v1 declares a dependency, which OLM v1 refuses"},
	"helm-annotation":     {diag.Warning, "An added annotation is one that Helm, and so OLM v1, obeys"},
	"ignored-annotations": {diag.Note, "The CSV has annotations in a field that nothing reads"},
	"old-olm":             {diag.Note, "The bundle has stand-ins, and admits clusters whose OLM is too old for them"},
	"selector-overlap":    {diag.Note, "A Deployment's selector also matches another's pods"},
	"dockerfile-differs":  {diag.Note, "A label in the bundle's Dockerfile differs from its annotations"},
	"passed-over":         {diag.Note, "A tree holds a CSV that is not in any of the bundles that were taken"},
	"version-kept":        {diag.Note, "An object keeps a version label of its own, in place of the declared one"},
	"beyond-reach":        {diag.Note, "Objects that this bundle cannot label lack a required key"},

	"object-absent":     {diag.Error, "A planned object is not on the cluster"},
	"label-missing":     {diag.Error, "An object on the cluster lacks a label"},
	"label-differs":     {diag.Error, "An object on the cluster has another value for a label"},
	"label-left-out":    {diag.Note, "An object that names no CSV lacks a label that states a version"},
	"label-added":       {diag.Note, "--fix added labels to an object"},
	"label-replaced":    {diag.Note, "--fix replaced values on an object"},
	"label-removed":     {diag.Note, "--remove, or a policy, took keys off an object"},
	"label-stale":       {diag.Note, "An object has a value from a policy that nothing declares"},
	"policy-applied":    {diag.Note, "The operator's policy is on the cluster"},
	"policy-outdated":   {diag.Warning, "The applied policy has a fault that a new one lacks"},
	"install-plan-gone": {diag.Warning, "No InstallPlan says which objects an operator's bundle shipped"},
	"label-will-reset":  {diag.Warning, "OLM will remove labels that --fix added, unless the policy is applied"},
}
