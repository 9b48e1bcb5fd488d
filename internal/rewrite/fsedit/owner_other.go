//go:build !unix

package fsedit

// ownerOf has nothing to say: a new file inherits its folder's access rights.
func ownerOf(Disk, string) owner { return owner{} }
