//go:build cluster

package demo

import (
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"

	"github.com/stretchr/testify/require"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
	"github.com/firesteel-operator/firesteel/test/internal/isolate"
)

// The door is a socket that listens on the machine's own loopback and is served from inside the
// private network. It is the only way in for the user's kubectl.
const doorDescriptor = 3

func enterWithDoor() {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	var door *os.File
	if err == nil {
		door, err = listener.File()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "Cannot open a port for kubectl:", err)
		os.Exit(1)
	}
	isolate.Enter(door)
}

func (s *Stage) stayUp(t cluster.TB) {
	door, err := net.FileListener(os.NewFile(doorDescriptor, "door"))
	require.NoError(t, err)
	config, err := clientcmd.LoadFromFile(s.Cluster.Admin.Kubeconfig)
	require.NoError(t, err)
	for _, server := range config.Clusters {
		server.Server = "https://" + door.Addr().String()
	}
	kubeconfig := filepath.Join(os.TempDir(), "kubeconfig")
	require.NoError(t, clientcmd.WriteToFile(*config, kubeconfig))

	s.waiting.Store(true)
	fmt.Printf(`
The cluster stays up until you press Ctrl-C here. In another terminal:

  export KUBECONFIG='%s'
  export PATH='%s':'%s':"$PATH"
  kubectl get sparkapp,pods
  kubectl logs --namespace firesteel --selector spark-role=operator

`, kubeconfig, filepath.Dir(cluster.Program(t, "kubectl")), cluster.Path("bin"))
	for {
		visitor, err := door.Accept()
		require.NoError(t, err)
		go forward(visitor)
	}
}

func forward(visitor net.Conn) {
	defer visitor.Close()
	server, err := net.Dial("tcp", "127.0.0.1:443")
	if err != nil {
		fmt.Fprintln(os.Stderr, "Cannot reach the API server:", err)
		return
	}
	// Either side may hang up at any time, and kubectl reports it if that matters.
	go func() {
		defer server.Close()
		_, _ = io.Copy(server, visitor)
	}()
	_, _ = io.Copy(visitor, server)
}
