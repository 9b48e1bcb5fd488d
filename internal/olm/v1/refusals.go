package v1

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"github.com/operator-framework/operator-registry/alpha/property"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
	"github.com/olmlabel/olmlabel/internal/olm"
	"github.com/olmlabel/olmlabel/internal/olm/kube"
	"github.com/olmlabel/olmlabel/internal/yamledit"
)

// Refusals implements olm.Target. What it cannot even render is an error of Objects.
func (Target) Refusals(in olm.Install) []finding.Problem {
	r := kube.Check(in)
	r.LaterDocuments("OLM v1 installs this document, but olmlabel edits only the first of a file")
	r.Found.Add(dependencies(in.Snapshot)...)
	checkProperties(r)
	for _, e := range olm.Entries(in.CSV, olm.Lists...) {
		r.CheckRules(r.EntryPos(e), e.Field, e.Rules, e.List == olm.Permissions && watched(in) != "" && len(in.Modes) > 0)
	}
	for _, w := range kube.Webhooks(in.Snapshot) {
		if w.Err != nil {
			continue
		}
		r.CheckWebhook(w, strings.TrimSuffix(w.GenerateName, "-"))
		if w.ContainerPort == 0 { // on OLM v0 the CSV's schema fills it in
			r.Add(w.Pos(), "set containerPort to 443",
				"OLM v1 gives the webhook %s the port 0, which Kubernetes refuses", w.GenerateName)
		}
	}
	noteGate(r)
	return r.Found
}

// checkProperties mirrors rukpak/bundle/source.
func checkProperties(r *kube.Refusals) {
	at := []string{"metadata", "annotations", "olm.properties"}
	if file := r.Original.CSV; yamledit.Get(file.Doc.Root, at...) != nil {
		if err := json.Unmarshal([]byte(file.Text(at...)), new([]property.Property)); err != nil {
			r.Add(file.Pos(at...), `write a JSON list of {"type": ..., "value": ...}`,
				"OLM v1 cannot read olm.properties: %v", err)
		}
	}
	const properties = tree.Metadata + "/properties.yaml"
	if f := r.Tree.Files[properties]; f != nil {
		var content struct{ Properties []property.Property }
		doc, err := yamledit.Parse(properties, f.Data)
		if err != nil || yamledit.Decode(doc.Root, &content) != nil {
			r.Add(finding.Pos{File: r.Tree.Path(properties)}, `write "properties:", with a list of type and value below it`,
				"OLM v1 cannot read this file")
		}
	}
}

func noteGate(r *kube.Refusals) {
	const all = v1alpha1.InstallModeTypeAllNamespaces
	if len(r.Modes) == 0 || r.Modes[0] == all {
		return
	}
	without := "it refuses this bundle, which does not support AllNamespaces"
	if slices.Contains(r.CSV.InstallModes, all) {
		without = "the operator watches all namespaces, and lacks the rights for that if its permissions were moved"
	}
	r.Found.Add(olm.V1Gate.At(r.Original.CSV.Pos("spec", "installModes"),
		"ask the cluster's admin to switch it on, or use AllNamespaces",
		"%s mode needs OLM v1's feature gate SingleOwnNamespaceInstallSupport, which is off by default. Without it, %s",
		r.Modes[0], without).AsNote())
}
