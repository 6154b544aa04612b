package problem

import "regexp"

// secretSetting matches KEY=VALUE where the key holds a secret word. A colon
// does not count, as in the kubelet's `secret "tls" not found: retrying`.
var secretSetting = regexp.MustCompile(`((?:` + secretWords.String() + `)[\w.-]*=)(?:"[^"]*"|'[^']*'|[^\s"',;&]+)`)

// RedactText hides the secrets in a sentence, such as a message of the API
// server or of a driver, and leaves the rest readable: the value of KEY=VALUE
// with a secret word in the key, and the password and query of a URL.
func RedactText(text string) string {
	text = secretSetting.ReplaceAllString(text, "${1}"+Redacted)
	text = urlUser.ReplaceAllString(text, "://"+Redacted+"@")
	return urlQuery.ReplaceAllString(text, "${1}?"+Redacted)
}
