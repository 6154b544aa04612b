package kube

import (
	"net"
	"syscall"
	"testing"
	"testing/synctest"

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
	server, err := listener.Accept()
	require.NoError(t, err)
	defer server.Close()
	raw, err := socket.(syscall.Conn).SyscallConn()
	require.NoError(t, err)

	synctest.Test(t, func(t *testing.T) {
		wakesFrom := func() (bytes int) {
			require.NoError(t, raw.Control(func(fd uintptr) {
				bytes, err = syscall.GetsockoptInt(int(fd), syscall.SOL_SOCKET, syscall.SO_RCVLOWAT)
			}))
			require.NoError(t, err)
			return bytes
		}
		conn, err := pacedUnder(t, overload, func() net.Conn { return socket }).Dial(t.Context(), "tcp", "")
		require.NoError(t, err)
		received := make(chan string)
		go func() {
			for range 2 {
				text := make([]byte, 1)
				_, err := conn.Read(text)
				assert.NoError(t, err)
				received <- string(text)
			}
		}()

		_, err = server.Write([]byte("a"))
		require.NoError(t, err)
		assert.Equal(t, "a", <-received)
		synctest.Wait()
		assert.Greater(t, wakesFrom(), 1)

		_, err = server.Write([]byte("b"))
		require.NoError(t, err)
		assert.Equal(t, "b", <-received, "it came in the pause")
		assert.Equal(t, 1, wakesFrom(), "or a short answer would never be read")
	})
}
