package config

import (
	"net"
	"net/url"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
)

// IngressURLFix says how to write the format of an [IngressURL].
const IngressURLFix = "write a host or URL such as spark.example.com/{{$appNamespace}}/{{$appName}}, with no other placeholders than those and {{$appId}}"

var urlPlaceholder = regexp.MustCompile(`\{\{\s*\$app(Name|Namespace|Id)\s*\}\}`)

// IngressURL fills in an application's address. It returns nil if no Ingress can have the result.
func IngressURL(format, namespace, name, appID string) *url.URL {
	filled := urlPlaceholder.ReplaceAllStringFunc(format, func(placeholder string) string {
		return map[string]string{"Name": name, "Namespace": namespace, "Id": appID}[urlPlaceholder.FindStringSubmatch(placeholder)[1]]
	})
	if !strings.Contains(filled, "://") {
		filled = "http://" + filled
	}
	parsed, err := url.Parse(filled)
	if err != nil || strings.ContainsAny(filled, "{}") {
		return nil
	}
	if host := parsed.Hostname(); parsed.Host != "" && (net.ParseIP(host) != nil || len(validation.IsDNS1123Subdomain(strings.TrimPrefix(host, "*."))) > 0) {
		return nil
	}
	return parsed
}
