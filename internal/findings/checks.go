package findings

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

// Checks holds every check by its name. Users' config files hold these names, so none ever changes.
var Checks = map[string]Check{
	CannotRun:    {Error, "The input or the cluster could not be read"},
	NotInstalled: {Error, "The bundle's CSV is not in the namespace"},

	"drift":               {Error, "Labels are declared, but the bundle is not expanded or not up to date"},
	"stand-in-missing":    {Error, "An expanded bundle lacks a stand-in"},
	"stand-in-orphaned":   {Error, "A stand-in is for an object that OLM would not generate"},
	"stand-in-differs":    {Error, "A stand-in is not what OLM would generate from the CSV"},
	"lock-damaged":        {Error, "The lock file cannot be read"},
	"required-label":      {Error, "An object that the bundle could label lacks a required key"},
	"selector-changed":    {Error, "A Deployment's selector differs from the previous release's"},
	"selector-mismatch":   {Error, "A Deployment's selector does not match its pod template"},
	"bundle-size":         {Error, "The bundle is over OLM's size limit"},
	"bundle-validation":   {Error, "The default bundle validators reject the bundle"},
	"shipped-account":     {Warning, "The validators reject an account that --service-accounts ships"},
	"lock-missing":        {Warning, "The bundle has stand-ins but no lock file"},
	"selector-match":      {Warning, "An added label changes what a selector in the bundle matches"},
	"version-in-selector": {Warning, "A selector holds a value that looks like a version"},
	"instance-on-crd":     {Warning, "A CRD has the label that Argo CD tracks objects by"},
	"ignored-field":       {Warning, "Labels are in a field that OLM ignores"},
	"binding-namespace":   {Warning, "A shipped binding names the operator's account in another namespace than the pinned one"},
	"second-document":     {Warning, "A file has a second YAML document, which OLM ignores"},
	"duplicate-object":    {Warning, "Two manifests are for one object"},
	"duplicate-key":       {Warning, "A manifest gives metadata, labels or a label twice"},
	"stray-file":          {Warning, "manifests/ holds something that is no manifest"},
	"label-not-text":      {Warning, "A label's value is not a string"},
	"label-not-spread":    {Warning, "A Deployment's label may not be copied to other objects"},
	"label-adopted":       {Warning, "A file was generated anew with a label that olmlabel had added"},
	"not-recovered":       {Warning, "--from-manifests could not carry a label over"},
	"nothing-added":       {Warning, "Expanding adds no label"},
	"unknown-package":     {Warning, "The config file has a section for a package of nearly this name"},
	"suggested-namespace": {Warning, "The CSV suggests another namespace than the pinned one"},
	"covered-permissions": {Warning, "Stand-ins make it likelier that OLM grants the right to read namespaces"},
	"beyond-reach":        {Note, "Objects that this bundle cannot label lack a required key"},

	"object-absent":    {Error, "A planned object is not on the cluster"},
	"label-missing":    {Error, "An object on the cluster lacks a label"},
	"label-differs":    {Error, "An object on the cluster has another value for a label"},
	"label-left-out":   {Note, "An object that names no CSV lacks a label that states a version"},
	"label-added":      {Note, "--fix added labels to an object"},
	"label-will-reset": {Warning, "OLM will remove labels that --fix added, unless the policy is applied"},
}
