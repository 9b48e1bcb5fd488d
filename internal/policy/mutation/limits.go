package mutation

import (
	"context"
	"errors"
	"strings"

	celgo "github.com/google/cel-go/cel"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/admission"
	plugincel "k8s.io/apiserver/pkg/admission/plugin/cel"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/authentication/user"
	apiservercel "k8s.io/apiserver/pkg/cel"
	"k8s.io/apiserver/pkg/cel/environment"

	"github.com/olmlabel/olmlabel/internal/finding"
)

// A cluster refuses a policy that does not compile, but passes over one that costs too much without a word. So each
// policy is compiled and run here, with the API server's own library.

const declareLess = "declare fewer or shorter values for one object, or give some operators a policy of their own"

// expression is a variable or a patch, as the API server's compiler takes it.
type expression struct {
	name, text string
	returns    *celgo.Type
}

func (e expression) GetName() string            { return e.name }
func (e expression) GetExpression() string      { return e.text }
func (e expression) ReturnTypes() []*celgo.Type { return []*celgo.Type{e.returns} }

// requireFits returns an error at pos if the API server would refuse the spec, or give up on it for a probe.
func requireFits(pos finding.Pos, spec Spec, probes []probe) error {
	patch, err := compileForProbes(pos, spec)
	if err != nil {
		return err
	}
	for _, p := range probes {
		if err := patch.run(p); err != nil {
			return finding.Errorf(pos, declareLess, "the API server would give up on the policy for %s, and add nothing: %s",
				p.describe(), costCause(err))
		}
	}
	return nil
}

// compiledPatch is a policy's patch with its variables.
type compiledPatch struct {
	compiler  *plugincel.CompositedCompiler
	evaluator plugincel.MutatingEvaluator
}

func compileForProbes(pos finding.Pos, spec Spec) (compiledPatch, error) {
	compiler, err := plugincel.NewCompositedCompiler(environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion()))
	if err != nil {
		return compiledPatch{}, err
	}
	refused := func(what string, err error) error {
		return finding.Errorf(pos, declareLess, "the API server would refuse the policy's %s: %.200s", what, firstLine(err))
	}
	declared := plugincel.OptionalVariableDeclarations{HasParams: true}
	for _, v := range spec.Variables {
		variable := expression{v.Name, v.Expression, celgo.AnyType}
		if given, has := givenByProbe[v.Name]; has {
			variable.text = given
		}
		if result := compiler.CompileAndStoreVariable(variable, declared, environment.NewExpressions); result.Error != nil {
			return compiledPatch{}, refused("variable "+v.Name, result.Error)
		}
	}
	declared.HasPatchTypes = true
	patch := expression{text: spec.Mutations[0].JSONPatch.Expression, returns: celgo.AnyType}
	evaluator := compiler.CompileMutatingEvaluator(patch, declared, environment.NewExpressions)
	if err := errors.Join(evaluator.CompilationErrors()...); err != nil {
		return compiledPatch{}, refused("patch", err)
	}
	return compiledPatch{compiler, evaluator}, nil
}

// run gives the whole policy the budget that the API server gives each of its expressions. That leaves a margin for
// objects that have more keys and field managers than a probe.
func (c compiledPatch) run(p probe) error {
	object := p.object()
	kind := object.GroupVersionKind()
	attributes := admission.NewAttributesRecord(object, object, kind, "", object.GetName(), schema.GroupVersionResource{},
		"", admission.Update, nil, false, &user.DefaultInfo{})
	result, _, err := c.evaluator.ForInput(
		c.compiler.CreateContext(context.Background()),
		&admission.VersionedAttributes{Attributes: attributes, VersionedObject: object, VersionedOldObject: object},
		plugincel.CreateAdmissionRequest(attributes, metav1.GroupVersionResource{}, metav1.GroupVersionKind(kind)),
		plugincel.OptionalVariableBindings{VersionedParams: p.parameter()},
		nil, celconfig.PerCallLimit)
	return errors.Join(err, result.Error)
}

func firstLine(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return line
}

// costCause leaves out the whole expression, which the library puts before the cause.
func costCause(err error) string {
	if errors.Is(err, apiservercel.ErrOutOfBudget) || strings.Contains(err.Error(), "cost limit exceeded") {
		return "it is over CEL's cost limit"
	}
	_, cause, _ := strings.Cut(err.Error(), "resulted in error: ")
	return cause
}
