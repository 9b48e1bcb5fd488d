package yamledit

// NewDecoder lets a test see every text that is parsed.
var NewDecoder = &newDecoder
