package yamledit

import "slices"

// Renamed returns the document with another name for the key at a path. Like Without, it changes only the tree.
func (d *Doc) Renamed(path []string, to string) (*Doc, error) {
	above := path[:len(path)-1]
	from := path[len(path)-1]
	at := d.locate(path)
	if at.found < len(path) || at.Merged || at.Key.Value != from || d.sharedOn(path) != nil {
		return nil, d.cannotEdit(path)
	}
	view := d.view(path)
	// If the key is there twice, renaming the one that counts would uncover the other.
	for pair := range slices.Chunk(Get(view.Root, above...).Content, 2) {
		if key := pair[0]; key.Value == from {
			start := d.text.offset(key)
			if isQuoted(key) {
				start++
			}
			view.undoing.replacements = append(view.undoing.replacements, splice{start, start + len(from), to})
			key.Value = to
		}
	}
	_ = view.measure() // the tree has the same size
	return view, nil
}
