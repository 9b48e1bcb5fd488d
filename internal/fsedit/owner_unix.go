//go:build unix

package fsedit

import (
	"os"
	"syscall"
)

// giveOwnerOf gives a new file the owner and group of another, as far as the user may.
func giveOwnerOf(disk Disk, other, name string) {
	info, err := disk.Lstat(other)
	if err != nil {
		return
	}
	if stat, ok := info.Sys().(*syscall.Stat_t); ok && (int(stat.Uid) != uid || int(stat.Gid) != gid) {
		_ = disk.Lchown(name, int(stat.Uid), int(stat.Gid))
	}
}

var uid, gid = os.Geteuid(), os.Getegid()
