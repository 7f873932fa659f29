package cognito

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"
	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"

	"github.com/awsteady/awsteady/cognito/internal/fielddiff"
	"github.com/awsteady/awsteady/internal/change"
	"github.com/awsteady/awsteady/internal/ident"
	"github.com/awsteady/awsteady/internal/oneline"
)

const day = 24 * time.Hour

// TokenLifetimes are how long an app client's tokens are valid.
type TokenLifetimes struct {
	Access, ID time.Duration // from 5 minutes to 1 day, and no longer than Refresh; the default is 1 hour
	Refresh    time.Duration // from 1 hour to 3,650 days; the default is 30 days
}

// Lifetimes returns the lifetimes that a client's settings give, with AWS's defaults for what they leave out.
func Lifetimes(settings *sdk.UpdateUserPoolClientInput) TokenLifetimes {
	all := lifetimesOf(copyOf(settings))
	return TokenLifetimes{Access: all[0].duration(), ID: all[1].duration(), Refresh: all[2].duration()}
}

// SetTokenLifetimes returns an edit that sets each lifetime with its unit. A zero lifetime is kept as it is.
func SetTokenLifetimes(lifetimes TokenLifetimes) func(*sdk.UpdateUserPoolClientInput) error {
	return func(in *clientInput) error {
		current := lifetimesOf(in)
		for i, d := range [...]time.Duration{lifetimes.Access, lifetimes.ID, lifetimes.Refresh} {
			if d == 0 || d == current[i].duration() {
				continue
			}
			if err := current[i].checkRange(d); err != nil {
				return err
			}
			if d%time.Second != 0 {
				return ident.Refuse(current[i].field, "%s is not a whole number of seconds", d)
			}
			current[i].set(in, d)
		}
		return nil
	}
}

// token is one of the three kinds whose lifetime a client sets.
type token struct {
	field, unitField             string
	defaultUnit                  types.TimeUnitsType
	byDefault, shortest, longest time.Duration
}

var (
	accessToken  = &token{"AccessTokenValidity", "AccessToken", types.TimeUnitsTypeHours, time.Hour, 5 * time.Minute, day}
	idToken      = &token{"IdTokenValidity", "IdToken", types.TimeUnitsTypeHours, time.Hour, 5 * time.Minute, day}
	refreshToken = &token{
		"RefreshTokenValidity", "RefreshToken", types.TimeUnitsTypeDays, 30 * day, time.Hour, 3650 * day,
	}

	unitLengths = map[types.TimeUnitsType]time.Duration{
		types.TimeUnitsTypeDays: day, types.TimeUnitsTypeHours: time.Hour, types.TimeUnitsTypeMinutes: time.Minute,
		types.TimeUnitsTypeSeconds: time.Second,
	}
	largestFirst = []types.TimeUnitsType{
		types.TimeUnitsTypeDays, types.TimeUnitsTypeHours, types.TimeUnitsTypeMinutes, types.TimeUnitsTypeSeconds,
	}
)

// lifetime is a token's lifetime as an input holds it. Either part may be unset.
type lifetime struct {
	*token
	value int32
	unit  types.TimeUnitsType
}

func lifetimesOf(in *clientInput) [3]lifetime {
	units := valueOf(in.TokenValidityUnits)
	return [...]lifetime{
		{accessToken, valueOf(in.AccessTokenValidity), units.AccessToken},
		{idToken, valueOf(in.IdTokenValidity), units.IdToken},
		{refreshToken, in.RefreshTokenValidity, units.RefreshToken},
	}
}

// duration is 0 for a unit that is not known, and never overflows.
func (l lifetime) duration() time.Duration {
	if l.value == 0 {
		return l.byDefault
	}
	unit := unitLengths[cmp.Or(l.unit, l.defaultUnit)]
	if unit == 0 {
		return 0
	}
	most := math.MaxInt64 / unit
	return max(min(time.Duration(l.value), most), -most) * unit //nolint:durationcheck // The first factor is a count.
}

func (l lifetime) String() string {
	if l.duration() == 0 {
		return strconv.Itoa(int(l.value)) + " " + string(l.unit)
	}
	return spell(l.duration())
}

// set writes d into in, in the lifetime's present unit if that fits.
func (l lifetime) set(in *clientInput, d time.Duration) {
	unit := cmp.Or(l.unit, l.defaultUnit)
	if length := unitLengths[unit]; length == 0 || d%length != 0 {
		unit = largestUnit(d)
	}
	value := int32(d / unitLengths[unit]) //nolint:gosec // Ten years of seconds fit.
	in.TokenValidityUnits = copyOf(in.TokenValidityUnits)
	switch l.token {
	case accessToken:
		in.AccessTokenValidity, in.TokenValidityUnits.AccessToken = aws.Int32(value), unit
	case idToken:
		in.IdTokenValidity, in.TokenValidityUnits.IdToken = aws.Int32(value), unit
	default:
		in.RefreshTokenValidity, in.TokenValidityUnits.RefreshToken = value, unit
	}
}

func (t *token) checkRange(d time.Duration) error {
	if d < t.shortest || d > t.longest {
		return ident.Refuse(t.field, "is %s, and must be from %s to %s", spell(d), spell(t.shortest), spell(t.longest))
	}
	return nil
}

func largestUnit(d time.Duration) types.TimeUnitsType {
	for _, unit := range largestFirst {
		if d%unitLengths[unit] == 0 {
			return unit
		}
	}
	return ""
}

func spell(d time.Duration) string {
	unit := largestUnit(d)
	switch {
	case unit == "":
		return d.String()
	case d == unitLengths[unit]:
		return "1 " + strings.TrimSuffix(string(unit), "s")
	}
	return strconv.FormatInt(int64(d/unitLengths[unit]), 10) + " " + string(unit)
}

func diffLifetimes(before, after *clientInput) differences {
	var found differences
	was := lifetimesOf(before)
	for i, is := range lifetimesOf(after) {
		if is != was[i] && is.String() != was[i].String() {
			found = append(found, fielddiff.Difference{Change: change.Update("", is.field, was[i].String(), is.String())})
		}
	}
	return found
}

// normalizeLifetimes writes an emptied lifetime out as its default, since AWS may keep an omitted one.
func normalizeLifetimes(live, want *clientInput) error {
	for i, value := range [...]*int32{want.AccessTokenValidity, want.IdTokenValidity} {
		if value != nil && *value == 0 {
			return ident.Refuse(lifetimesOf(want)[i].field, "is 0; for the default, set it to nil")
		}
	}
	was := lifetimesOf(live)
	for i, is := range lifetimesOf(want) {
		emptied := is.value == 0 && was[i].value != 0
		// It is not known whether AWS reads an unset refresh validity as 30 days, or as 30 of the unit.
		unclear := is.value == 0 && is.token == refreshToken && cmp.Or(is.unit, is.defaultUnit) != is.defaultUnit
		switch {
		case is.unit != was[i].unit && is.unit != "" && unitLengths[is.unit] == 0:
			return ident.Refuse("TokenValidityUnits."+is.unitField, "%s is not seconds, minutes, hours or days",
				oneline.Quote(string(is.unit)))
		case emptied || unclear:
			is.set(want, is.byDefault)
		case is.unit == "" && is.value == was[i].value && is.duration() != was[i].duration():
			return ident.Refuse("TokenValidityUnits",
				"without its unit, %s would turn from %s into %s; keep the unit, empty both, or use SetTokenLifetimes",
				is.field, was[i], is)
		}
	}
	return nil
}

func checkLifetimes(p *clientPlan) error {
	all := lifetimesOf(p.want)
	for _, l := range all {
		if l.duration() != 0 && p.changed.touch(l.field) {
			if err := l.checkRange(l.duration()); err != nil {
				return err
			}
		}
	}
	refresh := all[2]
	for _, l := range all[:2] {
		if refresh.duration() != 0 && l.duration() > refresh.duration() && p.changed.touch(l.field, refresh.field) {
			return ident.Refuse(l.field, "is %s, which is longer than the %s of RefreshTokenValidity", l, refresh)
		}
	}
	return nil
}
