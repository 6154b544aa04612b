package kube

import (
	"cmp"
	"io"
	"syscall"
)

// wakeFrom has the kernel announce data on a socket only once so many bytes have gathered.
// It does nothing for a connection that hides its socket.
func wakeFrom(socket io.Reader, bytes int) error {
	conn, ok := socket.(syscall.Conn)
	if !ok {
		return nil
	}
	raw, err := conn.SyscallConn()
	if err != nil {
		return err
	}
	var refusal error
	err = raw.Control(func(fd uintptr) {
		refusal = syscall.SetsockoptInt(int(fd), syscall.SOL_SOCKET, syscall.SO_RCVLOWAT, bytes)
	})
	return cmp.Or(err, refusal)
}
