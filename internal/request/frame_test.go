package request_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"iter"
	"log/slog"
	"testing"

	sdk "github.com/aws/aws-sdk-go-v2/service/ssoadmin"
	"github.com/aws/smithy-go/tracing"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/change"
	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/waiter"
)

type (
	call    = request.Call[sdk.Options]
	changes = []awsteady.Change
)

// apply runs work as a writing call whose result is its changes.
func (r *rig) apply(ctx context.Context, work func(*call, context.Context, *changes) error) (*changes, error) {
	return request.Apply(ctx, r.frame, "Apply", &struct{}{}, nil,
		func(c *call, ctx context.Context, _ *struct{}, out *changes) error { return work(c, ctx, out) },
		func(out *changes) changes { return *out })
}

// adding returns work that adds the named things with one write.
func (r *rig) adding(names *[]string) func(*call, context.Context, *changes) error {
	return func(c *call, ctx context.Context, out *changes) error {
		for _, name := range *names {
			*out = append(*out, change.Add(name, "", ""))
		}
		if len(*out) == 0 {
			return nil
		}
		if err := c.Intend(*out...); err != nil || c.Options.DryRun {
			return err
		}
		_, err := request.Write(ctx, c, r.api.CreateInstance, &sdk.CreateInstanceInput{})
		return err
	}
}

func TestTheResultGoesBesideAnErrorOnlyAfterAWrite(t *testing.T) {
	refusal := &awsteady.InvalidInputError{Field: "Name", Err: io.EOF}
	r := newRig(awsteady.Options{})

	result, err := r.apply(t.Context(), func(*call, context.Context, *changes) error { return refusal })
	assert.Nil(t, result)
	assert.ErrorAs(t, err, new(*awsteady.InvalidInputError))

	result, err = r.apply(t.Context(), func(c *call, ctx context.Context, out *changes) error {
		return errors.Join(r.adding(&[]string{"a"})(c.For("part"), ctx, out), refusal, context.DeadlineExceeded)
	})
	assert.Len(t, *result, 1)
	assert.NotErrorAs(t, err, new(*awsteady.InvalidInputError), "that type promises that nothing was written")
	assert.ErrorIs(t, err, io.EOF)
	assert.False(t, awsteady.Pending(err))
}

func TestApproval(t *testing.T) {
	for name, tt := range map[string]struct {
		before, after []string // what there is to add, before and after Approve is or would be asked
		asked, writes int
		want          error
	}{
		"the same plan":          {before: []string{"a"}, after: []string{"a"}, asked: 1, writes: 1},
		"a smaller plan":         {before: []string{"a", "b"}, after: []string{"b"}, asked: 1, writes: 1},
		"a larger plan":          {before: []string{"a"}, after: []string{"a", "b"}, asked: 1, want: awsteady.ErrPlanChanged},
		"nothing to do":          {},
		"nothing to do at first": {after: []string{"a"}, want: awsteady.ErrPlanChanged},
	} {
		t.Run(name, func(t *testing.T) {
			asked := 0
			r := newRig(awsteady.Options{Approve: func(_ context.Context, shown changes) error {
				asked++
				assert.Len(t, shown, len(tt.before))
				clear(shown) // The call has its own copy.
				return nil
			}})
			_, err := r.apply(t.Context(), func(c *call, ctx context.Context, out *changes) error {
				if c.Previewing() {
					return r.adding(&tt.before)(c, ctx, out)
				}
				return r.adding(&tt.after)(c, ctx, out)
			})
			assert.ErrorIs(t, err, tt.want)
			assert.Equal(t, tt.asked, asked)
			assert.Len(t, r.Calls(), tt.writes)
		})
	}
}

func TestAWriteThatWasNeverIntendedIsNotSentUnderApprove(t *testing.T) {
	r := newRig(awsteady.Options{Approve: awsteady.Expect(nil)})
	_, err := r.apply(t.Context(), func(c *call, ctx context.Context, _ *changes) (err error) {
		if !c.Options.DryRun {
			_, err = request.Write(ctx, c, r.api.CreateInstance, &sdk.CreateInstanceInput{})
		}
		return err
	})
	assert.ErrorContains(t, err, "no approval")
	assert.Empty(t, r.Calls())
}

func TestOnlyABatchGoesOnToApprovalPastAnError(t *testing.T) {
	for batch, writes := range map[bool]int{false: 0, true: 1} {
		r := newRig(awsteady.Options{Approve: func(context.Context, changes) error { return nil }})
		_, err := r.apply(t.Context(), func(c *call, ctx context.Context, out *changes) error {
			if batch {
				c.MarkBatch()
			}
			return errors.Join(r.adding(&[]string{"a"})(c, ctx, out), io.EOF)
		})
		assert.ErrorIs(t, err, io.EOF)
		assert.Len(t, r.Calls(), writes)
	}
}

func TestASubmittedOperationIsReportedAndLoggedWithItsID(t *testing.T) {
	var (
		log    bytes.Buffer
		events []awsteady.Event
	)
	r := newRig(awsteady.Options{
		Logger: slog.New(slog.NewTextHandler(&log, nil)), OnProgress: func(e awsteady.Event) { events = append(events, e) },
	})
	_, err := r.apply(t.Context(), func(c *call, ctx context.Context, _ *changes) error {
		c.Submitted(ctx, waiter.Operation{Name: "provision", ID: "42", Resource: "ps-1"})
		return nil
	})
	require.NoError(t, err)
	assert.Equal(t, []awsteady.Event{{Kind: awsteady.EventSubmit, Operation: "provision", Resource: "ps-1", ID: "42"}}, events)
	assert.Contains(t, log.String(), "msg=submit service=demo operation=provision resource=ps-1 id=42")
}

// spans records each span that ends, by its path from the outermost.
type spans struct{ ended map[string]tracing.SpanStatus }

type span struct {
	tracing.Span
	all    *spans
	path   string
	status tracing.SpanStatus
}

type pathKey struct{}

func (s *spans) Tracer(string, ...tracing.TracerOption) tracing.Tracer { return s }

func (s *spans) StartSpan(ctx context.Context, name string, _ ...tracing.SpanOption) (context.Context, tracing.Span) {
	parent, _ := ctx.Value(pathKey{}).(string)
	inert, _ := tracing.GetSpan(context.Background())
	started := &span{Span: inert, all: s, path: parent + "/" + name}
	return context.WithValue(ctx, pathKey{}, started.path), started
}

func (s *span) SetStatus(status tracing.SpanStatus) { s.status = status }
func (s *span) End()                                { s.all.ended[s.path] = s.status }

func TestACallHasOneSpanAroundTheSDKs(t *testing.T) {
	r, seen := newRig(awsteady.Options{}), &spans{ended: map[string]tracing.SpanStatus{}}
	r.api = sdk.New(r.api.Options(), func(o *sdk.Options) { o.TracerProvider = seen })
	r.frame.Tracing = seen

	_, err := r.apply(t.Context(), r.adding(&[]string{"a"}))
	require.NoError(t, err)
	assert.Equal(t, tracing.SpanStatusOK, seen.ended["/demo.Apply"])
	assert.Contains(t, seen.ended, "/demo.Apply/SSO Admin.CreateInstance")

	_, err = r.apply(t.Context(), func(*call, context.Context, *changes) error { return io.EOF })
	require.Error(t, err)
	assert.Equal(t, tracing.SpanStatusError, seen.ended["/demo.Apply"])
}

func TestAListGoesOnPastAnErrorAndStopsWhenAsked(t *testing.T) {
	list := request.List(t.Context(), newRig(awsteady.Options{}).frame, "List", &struct{}{}, nil,
		func(*call, context.Context, *struct{}) iter.Seq2[int, error] {
			return func(yield func(int, error) bool) { _ = yield(0, io.EOF) && yield(1, nil) && yield(2, nil) }
		})
	var errs []error
	for item, err := range list {
		if errs = append(errs, err); item == 1 {
			break
		}
	}
	require.Len(t, errs, 2)
	assert.EqualError(t, errs[0], "demo: EOF")
}
