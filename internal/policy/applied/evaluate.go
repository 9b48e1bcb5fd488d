package applied

import (
	"reflect"
	"sync"

	celgo "github.com/google/cel-go/cel"
	celtypes "github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	apiservercel "k8s.io/apiserver/pkg/cel"
	"k8s.io/apiserver/pkg/cel/environment"
	"k8s.io/apiserver/pkg/cel/lazy"

	"github.com/olmlabel/olmlabel/internal/olm"
)

// env has the API server's functions, and its limit on an expression's cost.
var env = sync.OnceValues(func() (*celgo.Env, error) {
	base := environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion()).StoredExpressionsEnv()
	return base.Extend(listNothing)
})

// listNothing stands for Kyverno's resource.List, which a policy calls to learn whose an object is. Where the cluster
// can tell that, the caller has put the answer on the object's record.
var listNothing = celgo.Function("resource.List", celgo.Overload("resource_list",
	[]*celgo.Type{celgo.StringType, celgo.StringType, celgo.StringType}, celgo.DynType,
	celgo.FunctionBinding(func(...ref.Val) ref.Val {
		return celtypes.DefaultTypeAdapter.NativeToValue(map[string][]string{"items": {}})
	})))

// program is an expression, compiled when it is first needed. It is not type-checked: the cluster has done that.
type program struct {
	text     string
	compiled celgo.Program
}

func compile(text string) (celgo.Program, error) {
	env, err := env()
	if err != nil {
		return nil, err
	}
	ast, issues := env.Parse(text)
	if issues.Err() != nil {
		return nil, issues.Err()
	}
	return env.Program(ast)
}

func (p *program) eval(input map[string]any) ref.Val {
	if p.compiled == nil {
		compiled, err := compile(p.text)
		if err != nil {
			return celtypes.WrapErr(err)
		}
		p.compiled = compiled
	}
	value, _, err := p.compiled.Eval(input)
	if err != nil {
		return celtypes.WrapErr(err)
	}
	return value
}

// evaluation is the input of a policy's expressions for one object.
type evaluation map[string]any

func (p *Policy) evaluation(u *olm.Live, pkg string) evaluation {
	variables := lazy.NewMapValue(apiservercel.NewObjectType("variables", nil))
	subscription := map[string]any{"spec": map[string]any{"name": pkg}}
	e := evaluation{"object": u.Object, "oldObject": u.Object, "params": subscription, "variables": variables}
	for name, v := range p.variables {
		variables.Append(name, func(*lazy.MapValue) ref.Val { return v.eval(e) })
	}
	return e
}

func (e evaluation) isTrue(p *program) bool { return p.eval(e) == celtypes.True }

// texts returns nothing for an expression that fails, since the policy then adds nothing.
func (e evaluation) texts(p *program) map[string]string {
	native, _ := p.eval(e).ConvertToNative(reflect.TypeFor[map[string]string]())
	texts, _ := native.(map[string]string)
	return texts
}
