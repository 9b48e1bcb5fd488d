package applied

import (
	"reflect"

	admissionv1 "k8s.io/api/admissionregistration/v1"

	"github.com/olmlabel/olmlabel/internal/olm"
)

// Nominees returns the operators to which a lookup gives a new object, when source is the lookup's parameter.
func Nominees(lookup, object, source *olm.Live) []string {
	p := &Policy{variables: map[string]*program{}}
	p.spec = olm.Decode[admissionv1.MutatingAdmissionPolicy](lookup).Spec
	for _, v := range p.spec.Variables {
		p.variables[v.Name] = &program{text: v.Expression}
	}
	if !p.Selects(object) || p.spec.ParamKind.Kind != source.GetKind() {
		return nil
	}
	e := p.evaluation(object, "")
	e["oldObject"] = nil
	e["params"] = source.Object
	for _, condition := range p.spec.MatchConditions {
		if !e.isTrue(&program{text: condition.Expression}) {
			return nil
		}
	}
	native, _ := p.variables["found"].eval(e).ConvertToNative(reflect.TypeFor[[]string]())
	found, _ := native.([]string)
	return found
}

// OperatorOf returns "<namespace>/<package>" of the operator that the policy chooses for an object.
func (p *Policy) OperatorOf(u *olm.Live) string {
	operator, _ := p.variables["operator"].eval(p.evaluation(u, "")).Value().(string)
	return operator
}
