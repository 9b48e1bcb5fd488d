package git

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os/exec"
	"path"
	"slices"
	"strings"
)

// entry is a file, a link, a folder or another clone, as a folder lists it.
type entry struct {
	name string
	// kind is 0 for a file, or fs.ModeDir or fs.ModeSymlink.
	kind fs.FileMode
	// id names git's object. It is empty for what differs from HEAD.
	id string
	// isClone is set for a submodule or a nested clone, whose files only the disk has.
	isClone bool
	// entries are those of a folder without an id.
	entries []*entry
}

func byName(a, b *entry) int { return cmp.Compare(a.name, b.name) }

// list returns a folder's entries, by name.
func (r *Repository) list(folder *entry) ([]*entry, error) {
	if folder.id == "" {
		return folder.entries, nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if entries, isKnown := r.folders[folder.id]; isKnown {
		return entries, nil
	}
	data, err := r.object(folder.id + "^{tree}")
	if err != nil {
		return nil, r.lacks("a folder of an earlier commit", err)
	}
	var entries []*entry
	for idSize := len(folder.id) / 2; len(data) > 0; { // each is "<mode> <name>\0<id>"
		about, rest, _ := bytes.Cut(data, []byte{0})
		mode, name, _ := strings.Cut(string(about), " ")
		entries = append(entries, entryOf(fmt.Sprintf("%06s %x", mode, rest[:idSize]), name))
		data = rest[idSize:]
	}
	slices.SortFunc(entries, byName)
	r.folders[folder.id] = entries
	return entries, nil
}

// preload lists a folder and all below it with one call, which is faster than asking for each of thousands.
func (r *Repository) preload(folder *entry) {
	out, err := r.run("ls-tree", "-z", "--full-tree", "-r", "-t", folder.id)
	if err != nil { // list reports the folder that git lacks
		return
	}
	ids := map[string]string{"": folder.id}
	listed := map[string][]*entry{}
	for _, record := range records(out) {
		about, file, _ := strings.Cut(record, "\t")
		dir, name := path.Split(file)
		e := entryOf(about, name)
		if e.kind == fs.ModeDir && !e.isClone {
			ids[file+"/"] = e.id
		}
		listed[dir] = append(listed[dir], e)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for dir, id := range ids {
		slices.SortFunc(listed[dir], byName)
		r.folders[id] = listed[dir]
	}
}

// entryOf reads "<mode> <type> <id>".
func entryOf(about, name string) *entry {
	e := &entry{name: name, id: about[strings.LastIndex(about, " ")+1:]}
	switch mode, _, _ := strings.Cut(about, " "); mode {
	case "040000":
		e.kind = fs.ModeDir
	case "160000":
		e.kind = fs.ModeDir
		e.isClone = true
	case "120000":
		e.kind = fs.ModeSymlink
	}
	return e
}

// batch is a running "git cat-file". The zero value starts with its first question.
type batch struct {
	cmd       *exec.Cmd
	questions io.WriteCloser
	answers   *bufio.Reader
}

// ask returns the size of an object. With --batch, its contents follow in answers.
func (b *batch) ask(r *Repository, option, id string) (size int64, err error) {
	if b.cmd == nil {
		b.cmd = command(r.ctx, r.Root, "cat-file", option+"=%(objectsize)")
		questions, inErr := b.cmd.StdinPipe()
		answers, outErr := b.cmd.StdoutPipe()
		b.questions = questions
		b.answers = bufio.NewReader(answers)
		err = errors.Join(inErr, outErr, b.cmd.Start())
	}
	if err == nil {
		_, err = fmt.Fprintln(b.questions, id)
	}
	if err != nil {
		return 0, err
	}
	answer, _ := b.answers.ReadString('\n') // no answer is no number either
	if _, err := fmt.Sscanf(answer, "%d\n", &size); err != nil {
		return 0, errors.New("git has no object " + id)
	}
	return size, nil
}

func (b *batch) close() {
	if b.cmd != nil {
		_ = b.questions.Close() // a failure has shown in an answer
		_ = b.cmd.Wait()
	}
}

func (r *Repository) size(rel string, e *entry) (int64, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	size, err := r.sizes.ask(r, "--batch-check", e.id)
	if err != nil {
		return 0, r.lacks("an earlier "+rel, err)
	}
	return size, nil
}

func (r *Repository) blob(rel string, e *entry) ([]byte, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	data, err := r.object(e.id)
	if err != nil {
		return nil, r.lacks("an earlier "+rel, err)
	}
	return data, nil
}

// object needs the lock.
func (r *Repository) object(id string) ([]byte, error) {
	size, err := r.blobs.ask(r, "--batch", id)
	if err != nil {
		return nil, err
	}
	data := make([]byte, size+int64(len("\n")))
	_, err = io.ReadFull(r.blobs.answers, data)
	return data[:size], err
}
