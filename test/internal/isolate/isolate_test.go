//go:build cluster

package isolate

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const subjectVariable = "ISOLATE_TEST_SUBJECT"

func TestMain(m *testing.M) {
	if os.Getenv(subjectVariable) == "" {
		os.Exit(m.Run())
	}
	// The subject starts a daemon that it never stops, and panics when its input ends.
	Enter()
	daemon := exec.Command("sleep", "600")
	daemon.Stdout, daemon.SysProcAttr = os.Stdout, &syscall.SysProcAttr{Setsid: true}
	if err := daemon.Start(); err != nil {
		panic(err)
	}
	fmt.Println(os.TempDir())
	_, err := io.ReadAll(os.Stdin)
	panic(fmt.Sprint("as a test timeout does; input error: ", err))
}

func TestNoProcessOutlivesTheProgram(t *testing.T) {
	for name, signal := range map[string]syscall.Signal{"panic": 0, "terminate": syscall.SIGTERM, "kill": syscall.SIGKILL} {
		t.Run(name, func(t *testing.T) {
			output, outputWriter, err := os.Pipe()
			require.NoError(t, err)
			defer output.Close()
			require.NoError(t, output.SetDeadline(time.Now().Add(2*time.Minute)))
			subject := exec.Command(os.Args[0])
			subject.Env = append(os.Environ(), subjectVariable+"=1", stageVariable+"=", "TMPDIR="+t.TempDir())
			subject.Stdout = outputWriter
			input, err := subject.StdinPipe()
			require.NoError(t, err)
			require.NoError(t, subject.Start())
			require.NoError(t, outputWriter.Close())
			line, err := bufio.NewReader(output).ReadString('\n')
			require.NoError(t, err)
			temp := strings.TrimSpace(line)
			require.DirExists(t, temp)

			if signal == 0 {
				require.NoError(t, input.Close())
			} else {
				require.NoError(t, subject.Process.Signal(signal))
			}
			// The pipe ends only when the daemon, which holds it open, is gone.
			_, err = io.ReadAll(output)
			require.NoError(t, err)
			require.Error(t, subject.Wait())
			if signal != syscall.SIGKILL {
				require.NoDirExists(t, temp)
			}
		})
	}
}
