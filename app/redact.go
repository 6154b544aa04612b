package app

import "github.com/firesteel-operator/firesteel/ports"

func (p *pass) redact(text string) string {
	if redactor, is := p.store.(ports.Redactor); is && text != "" {
		return redactor.Redact(p.resource.Key, text)
	}
	return text
}

// redacted keeps nil, and the error's class.
func (p *pass) redacted(err error) error {
	if err == nil {
		return nil
	}
	if text := p.redact(err.Error()); text != err.Error() {
		return reworded{text: text, cause: err}
	}
	return err
}

type reworded struct {
	text  string
	cause error
}

func (e reworded) Error() string { return e.text }
func (e reworded) Unwrap() error { return e.cause }
