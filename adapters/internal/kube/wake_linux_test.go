package kube

import (
	"net"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestASocketIsMutedForThePauseOnly(t *testing.T) {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	socket, err := new(net.Dialer).DialContext(t.Context(), "tcp", listener.Addr().String())
	require.NoError(t, err)
	defer socket.Close()
	raw, err := socket.(syscall.Conn).SyscallConn()
	require.NoError(t, err)

	synctest.Test(t, func(t *testing.T) {
		wakesFrom := func() (bytes int) {
			synctest.Wait()
			require.NoError(t, raw.Control(func(fd uintptr) {
				bytes, err = syscall.GetsockoptInt(int(fd), syscall.SOL_SOCKET, syscall.SO_RCVLOWAT)
			}))
			require.NoError(t, err)
			return bytes
		}
		g := &gulper{socket: socket, resume: time.Now().Add(maxPause)}
		go func() { assert.NoError(t, g.rest()) }()
		assert.Greater(t, wakesFrom(), 1)
		time.Sleep(maxPause)
		assert.Equal(t, 1, wakesFrom(), "or a short answer would never be read")
	})
}
