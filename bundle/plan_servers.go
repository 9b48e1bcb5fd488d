package bundle

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/olmlabel/olmlabel/internal/manifest"
	"github.com/olmlabel/olmlabel/webhooks"
)

// addServers lists what OLM makes for the deployments that serve webhooks or APIServices.
func (p *planner) addServers() {
	servers, err := webhooks.Servers(p.csv, p.opts.Namespace)
	p.errs = append(p.errs, err)
	for _, s := range servers {
		d := s.Deployment
		origin := manifest.OriginDeployment + d.Name
		p.addGenerated(candidate{manifest: s.Service, origin: origin, wanted: wanted{inherited: d.Labels}, slug: s.Service.Name})
		p.addGenerated(candidate{manifest: s.AuthDelegator, origin: origin, wanted: wanted{inherited: d.Labels}, slug: d.Name + "-auth-delegator", pins: true})

		p.addImpossible(p.object("v1", "Secret", s.Cert, origin), d.Labels, resetByOLM)
		p.addImpossible(p.object(rbacVersion, "Role", s.Cert, origin), d.Labels, resetByOLM)
		p.addImpossible(p.object(rbacVersion, "RoleBinding", s.Cert, origin), d.Labels, resetByOLM)

		reader := p.object(rbacVersion, "RoleBinding", s.AuthReader, origin)
		reader.Namespace = metav1.NamespaceSystem
		p.addImpossible(reader, d.Labels, otherNamespace)

		configurations := func(kind string, prefixes []string) {
			for _, prefix := range prefixes {
				o := p.object("admissionregistration.k8s.io/v1", kind, "", origin)
				o.GenerateName = prefix
				p.addImpossible(o, d.Labels, kindNotAllowed)
			}
		}
		configurations("ValidatingWebhookConfiguration", s.Validating)
		configurations("MutatingWebhookConfiguration", s.Mutating)
		for _, name := range s.APIServices {
			p.addImpossible(p.object("apiregistration.k8s.io/v1", "APIService", name, origin), d.Labels, kindNotAllowed)
		}
	}
}
