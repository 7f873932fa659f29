package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/aws/smithy-go"
)

// wrap breaks text at its own line ends, and between words to fit a terminal.
func wrap(text string) []string {
	const width = 100
	var lines []string
	for paragraph := range strings.Lines(text) {
		line := ""
		for word := range strings.FieldsSeq(paragraph) {
			if line != "" && len(line)+len(word) >= width {
				lines, line = append(lines, line), ""
			}
			line = strings.TrimSpace(line + " " + word)
		}
		lines = append(lines, line)
	}
	return lines
}

// refusal describes an error from AWS that must have the given code.
func refusal(err error, code string) (string, error) {
	var api smithy.APIError
	if !errors.As(err, &api) || api.ErrorCode() != code {
		return "", unexpected("a "+code, err)
	}
	return code + ": " + strings.ReplaceAll(api.ErrorMessage(), "\n", " "), nil
}

func unexpected[T any](want string, got T) error { return fmt.Errorf("want %s, got %v", want, got) }
