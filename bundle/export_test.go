package bundle

import "github.com/olmlabel/olmlabel/internal/rewrite/fsedit"

// These take a disk, so that tests can make it fail.

func WriteInPlace(r *Result, disk fsedit.Disk) error { return r.result.WriteOn(disk) }
func WriteCopy(r *Result, disk fsedit.Disk) error    { return r.result.WriteCopyOn(disk) }
