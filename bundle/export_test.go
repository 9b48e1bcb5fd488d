package bundle

// These take a disk, so that tests can make it fail.
var (
	WriteInPlace = (*Result).writeInPlace
	WriteCopy    = (*Result).writeCopy
)
