package finding

import "slices"

// Key tells a fault from all others, in any run. It never holds a message, a line or a severity.
type Key struct {
	Check   *Check
	Subject Subject
	Field   string
	// Part is set if the finding lists several faults.
	Part string
}

// Parts are the faults that one finding lists, such as the changed fields of a schema.
type Parts struct {
	// Fields has one for each.
	Fields []string
	// Only returns the finding for some of them. It may be nil if the finding holds for any.
	Only func(fields []string) Problem
}

// In returns the problem with the path of its field, or with what else tells it from others of its check and subject.
func (p Problem) In(field string) Problem {
	p.Field = field
	return p
}

// OfEach returns the problem as one that lists a fault for each field.
func (p Problem) OfEach(fields []string) Problem {
	p.Parts = &Parts{Fields: fields}
	return p
}

// Listing returns the finding that a function makes of some fields. The function is asked again if only some are new.
func Listing(fields []string, findingOf func(fields []string) Problem) Problem {
	p := findingOf(fields)
	p.Parts = &Parts{fields, findingOf}
	return p
}

// Keys returns one for each fault that the problem is about.
func (p Problem) Keys() (keys []Key) {
	if p.Parts == nil {
		return []Key{p.key()}
	}
	for _, field := range p.Parts.Fields {
		key := p.key()
		key.Part = field
		keys = append(keys, key)
	}
	return keys
}

func (p Problem) key() Key {
	field := p.Field
	subject := p.Subject
	subject.Version = ""    // the release's name tells it
	subject.APIVersion = "" // the object is the same in any
	if subject.Kind == "ClusterServiceVersion" {
		subject.Name = ""
	}
	if p.Parts != nil { // the finding names one release of several
		subject.Release = ""
	}
	if subject == (Subject{}) && field == "" {
		field = p.Pos.File
	}
	return Key{Check: p.Check, Subject: subject, Field: field}
}

// InAnyRelease returns the key that the same fault has in all releases of its package, and in all steps between them.
func (k Key) InAnyRelease() Key {
	k.Subject.Release = ""
	k.Subject.Earlier = ""
	return k
}

// Only returns the problem for some of its keys.
func (p Problem) Only(keys []Key) Problem {
	if p.Parts == nil || p.Parts.Only == nil || len(keys) == len(p.Parts.Fields) {
		return p
	}
	var fields []string
	for _, k := range keys {
		fields = append(fields, k.Part)
	}
	fewer := Listing(slices.Clip(fields), p.Parts.Only)
	p.What = fewer.What
	p.Fix = fewer.Fix
	p.Detail = fewer.Detail
	p.Parts = fewer.Parts
	return p
}
