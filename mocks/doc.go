// Package mocks holds generated mocks of the ports, for injecting failures.
package mocks
