//go:build unix

package fsedit

import (
	"os"
	"syscall"
)

var uid, gid = os.Geteuid(), os.Getegid()

func ownerOf(disk Disk, name string) owner {
	info, err := disk.Lstat(name)
	if err != nil {
		return owner{}
	}
	stat, ok := info.Sys().(*syscall.Stat_t)
	if !ok {
		return owner{}
	}
	return owner{int(stat.Uid) != uid || int(stat.Gid) != gid, int(stat.Uid), int(stat.Gid)}
}
