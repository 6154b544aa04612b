package cases

import "fmt"

// WriteMessage is the shell command of the case termination-message.
const WriteMessage = `printf "the table is missing" >/dev/termination-log; echo only logged; exit 1`

// PrintLines is the shell command of the cases about logs. It prints 200 lines of that width.
func PrintLines(width, code int) string {
	return fmt.Sprintf(`seq 200 | while read n; do printf "%%%ds\n" "line $n"; done; exit %d`, width, code)
}
