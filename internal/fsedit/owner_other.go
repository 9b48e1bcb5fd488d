//go:build !unix

package fsedit

// giveOwnerOf has nothing to do: a new file inherits its folder's access rights.
func giveOwnerOf(Disk, string, string) {}
