package declare

// SampleFile gives the tests outside the package a file with many kinds of declaration.
func SampleFile() *File { return tangle.program().File("m.py") }
