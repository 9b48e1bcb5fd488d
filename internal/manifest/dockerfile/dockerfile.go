// Package dockerfile reads what a bundle's Dockerfile would put into its image.
package dockerfile

import (
	"bytes"
	"cmp"
	"errors"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/moby/buildkit/frontend/dockerfile/command"
	"github.com/moby/buildkit/frontend/dockerfile/parser"
	"github.com/moby/buildkit/frontend/dockerfile/shell"

	"github.com/olmlabel/olmlabel/internal/finding"
	"github.com/olmlabel/olmlabel/internal/manifest/tree"
)

// File holds the last stage of a Dockerfile.
type File struct {
	Name string
	// Base is the image that the stage starts from.
	Base Word
	// Labels holds the values by their keys.
	Labels map[string]Word
	Copies []Copy
}

// Word is a value with its quotes and variables resolved.
type Word struct {
	Text string
	Line int
	// IsUnknown is set if the value needs a build argument that has no default.
	IsUnknown bool
}

// Copy is a COPY or an ADD of one source.
type Copy struct {
	From, To string
	Line     int
}

const usualName = "bundle.Dockerfile"

// Places returns where Find looks.
func Places(dir string) []string {
	return []string{filepath.Join(dir, usualName), filepath.Join(dir, "Dockerfile"), filepath.Join(dir, "..", usualName)}
}

// Find returns the Dockerfile that builds the bundle in a folder, or nil. Only one with the usual name in that very
// folder counts without copying the bundle's manifests: any other may build the operator, or another bundle.
func Find(disk tree.Disk, dir string) (*File, error) {
	own := filepath.Base(tree.RealPath(dir))
	mustCopy := []string{"", tree.Manifests, own + "/" + tree.Manifests}
	for i, name := range Places(dir) {
		manifests := mustCopy[i]
		data, err := disk.ReadFile(name)
		if err != nil || !bytes.Contains(data, []byte(manifests)) { // most are not there
			continue
		}
		f, err := Parse(name, data)
		if err != nil || manifests == "" || f.copies(manifests) {
			return f, err
		}
	}
	return nil, nil
}

func (f *File) copies(dir string) bool {
	return slices.ContainsFunc(f.Copies, func(c Copy) bool {
		return strings.HasPrefix(strings.TrimPrefix(c.From, "/")+"/", dir+"/")
	})
}

// Parse reads a Dockerfile.
func Parse(name string, data []byte) (*File, error) {
	parsed, err := parser.Parse(bytes.NewReader(data))
	if err != nil {
		pos := finding.Pos{File: name}
		if located, ok := errors.AsType[*parser.LocationError](err); ok && len(slices.Concat(located.Locations...)) > 0 {
			pos.Line = slices.Concat(located.Locations...)[0].Start.Line
		}
		return nil,
			finding.Errorf(pos, `correct it until "docker build" accepts it`, "the Dockerfile cannot be read: %v", err)
	}
	r := reader{File: &File{Name: name, Labels: map[string]Word{}}, lex: shell.NewLex(parsed.EscapeToken)}
	r.variables = variables{}
	for _, instruction := range parsed.AST.Children {
		r.read(instruction)
	}
	return r.File, nil
}

type reader struct {
	*File
	lex       *shell.Lex
	variables variables
	// globals holds the arguments above the first FROM, which a stage may ask for again.
	globals variables
}

func (r *reader) read(instruction *parser.Node) {
	line := instruction.StartLine
	var args []string
	for n := instruction.Next; n != nil; n = n.Next {
		args = append(args, n.Value)
	}
	if len(args) == 0 {
		return
	}
	switch name := strings.ToLower(instruction.Value); name {
	case command.From:
		if r.globals == nil {
			r.globals = r.variables
		}
		r.variables = r.globals
		r.File = &File{Name: r.Name, Base: r.word(args[0], line), Labels: map[string]Word{}}
		r.variables = variables{}
	case command.Arg:
		for _, arg := range args {
			r.declare(arg, line)
		}
	case command.Env, command.Label:
		values := r.Labels
		if name == command.Env {
			values = r.variables
		}
		for triple := range slices.Chunk(args, 3) { // the key, the value and the separator
			key := r.word(triple[0], line)
			value := r.word(triple[1], line)
			value.IsUnknown = value.IsUnknown || key.IsUnknown
			values[cmp.Or(key.Text, triple[0])] = value
		}
	case command.Copy, command.Add:
		to := path.Join("/", r.word(args[len(args)-1], line).Text)
		for _, from := range args[:len(args)-1] {
			r.Copies = append(r.Copies, Copy{From: path.Clean(r.word(from, line).Text), To: to, Line: line})
		}
	}
}

func (r *reader) declare(arg string, line int) {
	if key, value, hasDefault := strings.Cut(arg, "="); hasDefault {
		r.variables[key] = r.word(value, line)
	} else if global, has := r.globals[key]; has {
		r.variables[key] = global
	}
}

func (r *reader) word(raw string, line int) Word {
	result, err := r.lex.ProcessWordWithMatches(raw, r.variables)
	w := Word{Text: result.Result, Line: line, IsUnknown: err != nil}
	for name := range result.Unmatched {
		hasFallback := strings.Contains(raw, "${"+name+":-") || strings.Contains(raw, "${"+name+"-")
		w.IsUnknown = w.IsUnknown || !hasFallback
	}
	return w
}

// variables holds a stage's ARG and ENV.
type variables map[string]Word

// Get implements shell.EnvGetter.
func (v variables) Get(key string) (string, bool) {
	w, has := v[key]
	return w.Text, has && !w.IsUnknown
}

// Keys implements shell.EnvGetter.
func (v variables) Keys() []string { return slices.Sorted(maps.Keys(v)) }
