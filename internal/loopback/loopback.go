// Package loopback tells which hosts mean this machine alone.
package loopback

import (
	"net/netip"
	"strings"
)

// Is judges a host's name or address as written, and looks nothing up.
func Is(host string) bool {
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}
