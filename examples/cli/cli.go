// Package cli is the frame that the example programs share: common flags, the choice between a fake and AWS, reading
// a JSON or YAML file, progress, Ctrl-C, and saved plans.
//
// Every tool reviews a plan in one run and applies it in another in the same way:
//
//	tool -aws -dry-run -save-plan plan.json -exit-code   # exits with 3 if there are changes
//	tool -aws -plan plan.json                            # applies them, or stops and shows what differs
//
// It is example code, outside the library's compatibility promise. Copy it rather than import it.
package cli

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"unicode"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"

	"github.com/awsteady/awsteady"
)

// Exit codes.
const (
	exitFailed      = 1
	exitUsage       = 2
	exitHasChanges  = 3
	exitInterrupted = 130
)

var errUsage = errors.New("bad usage")

// Program is one run of an example.
type Program struct {
	Flags  *flag.FlagSet
	AWS    bool // use the user's AWS configuration, and not a fake
	DryRun bool

	args           []string
	stdout, stderr io.Writer
	region         string
	review         review
}

// Main runs an example with the process's arguments, and exits. Ctrl-C cancels the context.
func Main(name string, run func(context.Context, *Program) error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	code := Run(ctx, name, os.Args[1:], os.Stdout, os.Stderr, run)
	stop()
	os.Exit(code)
}

// Run runs an example and returns its exit code. run adds its flags and calls [Program.Parse].
func Run(
	ctx context.Context, name string, args []string, stdout, stderr io.Writer, run func(context.Context, *Program) error,
) int {
	p := &Program{Flags: flag.NewFlagSet(name, flag.ContinueOnError), args: args, stdout: stdout, stderr: stderr}
	p.Flags.SetOutput(stderr)
	p.Flags.BoolVar(&p.AWS, "aws", false, "act on AWS with your configuration, instead of an in-memory fake")
	p.Flags.BoolVar(&p.DryRun, "dry-run", false, "print the changes and write nothing")
	p.review.addFlags(p.Flags)
	err := run(ctx, p)
	if err == nil && p.review.asked() && !p.review.done {
		err = errNotReviewed
	}
	switch {
	case err == nil && p.review.exitCode && p.review.hasWork:
		return exitHasChanges
	case err == nil || errors.Is(err, flag.ErrHelp):
		return 0
	case errors.Is(err, errUsage):
		return exitUsage
	}
	p.Logf("error: %v", err)
	if ctx.Err() != nil {
		p.Logf("interrupted; run the same command again to finish")
		return exitInterrupted
	}
	return exitFailed
}

// Parse reads the flags. It refuses other arguments, after which a -dry-run would go unread.
func (p *Program) Parse() error {
	if err := p.Flags.Parse(p.args); err != nil {
		return errors.Join(errUsage, err)
	}
	if p.Flags.NArg() > 0 {
		p.Logf("unexpected argument %q; see -help", p.Flags.Arg(0))
		return errUsage
	}
	if !p.DryRun && (p.review.saveTo != "" || p.review.exitCode) {
		p.Logf("-save-plan and -exit-code need -dry-run")
		return errUsage
	}
	return nil
}

// Config returns the user's AWS configuration with -aws, and otherwise the one that fake makes.
func (p *Program) Config(ctx context.Context, fake func() aws.Config) (aws.Config, error) {
	if p.AWS {
		cfg, err := config.LoadDefaultConfig(ctx)
		p.region = cfg.Region
		return cfg, err
	}
	p.Logf("using an in-memory fake; pass -aws to act on AWS")
	return fake(), nil
}

// Options returns library options that honour -dry-run and -plan, and print progress.
func (p *Program) Options() awsteady.Options {
	var (
		mu   sync.Mutex // Several calls may report at once.
		last string
	)
	return awsteady.Options{DryRun: p.DryRun, Approve: p.review.approve(), OnProgress: func(event awsteady.Event) {
		mu.Lock()
		defer mu.Unlock()
		if line := event.String(); line != last {
			last = line
			p.Logf("  %s", line)
		}
	}}
}

// Printf prints one line of the result. Nothing in args can break the line.
func (p *Program) Printf(format string, args ...any) { printLine(p.stdout, format, args...) }

// Logf prints one line of progress or trouble. Nothing in args can break the line.
func (p *Program) Logf(format string, args ...any) { printLine(p.stderr, format, args...) }

// PrintChanges prints each change, or that there is none.
func (p *Program) PrintChanges(changes []awsteady.Change) {
	if len(changes) == 0 {
		p.Printf("no changes")
	}
	for _, change := range changes {
		p.Printf("%s", change)
	}
}

// unprintable matches line breaks, terminal controls, invisible characters and invalid bytes.
var unprintable = regexp.MustCompile(`[^\pL\pM\pN\pP\pS ]|\x{FFFD}`)

func printLine(w io.Writer, format string, args ...any) {
	line := unprintable.ReplaceAllStringFunc(fmt.Sprintf(format, args...), func(character string) string {
		return strings.Trim(strconv.Quote(character), `"`)
	})
	_, _ = fmt.Fprintln(w, line)
}

// Trim removes what comes along when an ID is pasted: spaces, invisible characters, and a comma or semicolon from a
// list. The library does that itself. An example needs it only to make up a fake that holds the same IDs.
func Trim(id string) string {
	return strings.TrimFunc(id, func(r rune) bool {
		return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) || r == ',' || r == ';'
	})
}
