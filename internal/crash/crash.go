// Package crash marks the moments at which what is stored changes, so that
// tests can kill the process at each of them.
package crash

// Point is called on both sides of each commit, and as each file is finished or removed.
var Point = func() {}
