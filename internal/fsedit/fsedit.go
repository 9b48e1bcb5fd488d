// Package fsedit changes a set of files all together or not at all.
package fsedit

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// File is a file's content and permissions.
type File struct {
	Data []byte
	Mode fs.FileMode
}

// Read returns the file at path, following links.
func Read(path string) (*File, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, &fs.PathError{Op: "read", Path: path, Err: errors.New("not a regular file")}
	}
	data, err := os.ReadFile(path)
	return &File{Data: data, Mode: info.Mode().Perm()}, err
}

// Change turns a file from Before to After. Nil means that it does not exist.
type Change struct {
	Path          string
	Before, After *File
}

// Apply writes all new content beside its targets, and then moves it into place in the order given.
// If a step fails, the earlier ones are taken back.
func Apply(changes []Change) error {
	staged := make([]string, len(changes))
	defer func() {
		for _, tmp := range staged {
			if tmp != "" {
				_ = os.Remove(tmp) // gone already unless something failed
			}
		}
	}()
	for i, c := range changes {
		var err error
		if staged[i], err = stage(c.Path, c.After); err != nil {
			return err
		}
	}
	for i, c := range changes {
		if err := commit(staged[i], c.Path); err != nil {
			return errors.Join(err, rollBack(changes[:i]))
		}
	}
	return nil
}

func stage(path string, f *File) (string, error) {
	if f == nil {
		return "", nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return "", err
	}
	tmp, err := os.CreateTemp(filepath.Dir(path), ".olmlabel-*")
	if err != nil {
		return "", err
	}
	_, err = tmp.Write(f.Data)
	return tmp.Name(), errors.Join(err, tmp.Close(), os.Chmod(tmp.Name(), f.Mode))
}

func commit(staged, path string) error {
	if staged == "" {
		return os.Remove(path)
	}
	return os.Rename(staged, path)
}

func rollBack(done []Change) error {
	var errs []error
	for _, c := range slices.Backward(done) {
		tmp, err := stage(c.Path, c.Before)
		if err == nil {
			err = commit(tmp, c.Path)
		}
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}
