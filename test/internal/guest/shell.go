//go:build kubelet && cluster

package guest

import (
	"bufio"
	"fmt"
	"net"
	"strings"
	"sync"
	"time"
)

// statusPrefix starts the line with which init.sh ends its boot and each command.
const statusPrefix = "exit status "

// shell talks to init.sh over the guest's second serial port.
type shell struct {
	mutex      sync.Mutex
	connection net.Conn
	lines      *bufio.Reader
}

func dial(socket string) (*shell, error) {
	connection, err := net.Dial("unix", socket)
	if err != nil {
		return nil, err
	}
	return &shell{connection: connection, lines: bufio.NewReader(connection)}, nil
}

func (s *shell) run(command string) (string, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if err := s.send(command); err != nil {
		return "", err
	}
	return s.answer()
}

func (s *shell) send(command string) error {
	_, err := fmt.Fprintln(s.connection, command)
	return err
}

func (s *shell) answer() (string, error) {
	if err := s.connection.SetReadDeadline(time.Now().Add(Patience)); err != nil {
		return "", err
	}
	var output strings.Builder
	for {
		line, err := s.lines.ReadString('\n')
		if err != nil {
			return output.String(), fmt.Errorf("read the guest's answer: %w", err)
		}
		switch status, last := strings.CutPrefix(strings.TrimSpace(line), statusPrefix); {
		case !last:
			output.WriteString(line)
		case status != "0":
			return output.String(), fmt.Errorf("the command exited with status %s", status)
		default:
			return strings.TrimSpace(output.String()), nil
		}
	}
}
