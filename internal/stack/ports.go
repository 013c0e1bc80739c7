package stack

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/url"
	"strings"
)

// pickPort stays below the range from which the system hands out the ports of
// outgoing connections, any of which could take ours during a restart.
var pickPort = func() int { return 20000 + rand.IntN(12000) }

// reservePort finds a free TCP port. It holds the UDP port of the same number, which
// keeps other runs away for the seconds in which a service has yet to listen.
func reservePort() (int, io.Closer, error) {
	for range 200 {
		port := pickPort()
		claim, err := net.ListenPacket("udp", loopback(port))
		if err != nil {
			continue
		}
		if portFree(port) {
			return port, claim, nil
		}
		_ = claim.Close()
	}
	return 0, nil, errors.New("found no free port on 127.0.0.1")
}

func portFree(port int) bool {
	listener, err := net.Listen("tcp", loopback(port))
	return err == nil && listener.Close() == nil
}

func loopback(port int) string { return fmt.Sprintf("127.0.0.1:%d", port) }

func onLoopback(endpoint string) bool {
	u, err := url.Parse(endpoint)
	return err == nil && (strings.EqualFold(u.Hostname(), "localhost") || net.ParseIP(u.Hostname()).IsLoopback())
}
