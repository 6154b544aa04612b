package spelling

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestOrdinarySpellingsOfADuration(t *testing.T) {
	for _, text := range []string{"5400", "5 400", "5,400.0", "5.400,0", "5'400", "5.4E+03", "90m", "1h30m", "1 h 30 min", "1.5 hours", "1,5h",
		"1 hour and 30 minutes", "1 Hr, 30 Mins.", "01:30:00", "1:30:00.000", "0 days 01:30:00", "0-01:30:00", "PT1H30M", "P0DT90M"} {
		got, err := Locale{}.Duration(text, time.Second)
		assert.NoError(t, err, text)
		assert.Equal(t, 90*time.Minute, got, text)
	}
}

func TestOrdinarySpellingsOfADate(t *testing.T) {
	want := time.Date(2026, 3, 25, 14, 30, 0, 0, time.UTC)
	for _, text := range []string{"2026-03-25T14:30:00Z", "2026-03-25 14:30", "2026/3/25 2:30 PM", "2026-03-25T16:30:00.000+02:00", "25.03.2026 14:30",
		"25/03/2026 14:30:00", "3/25/26 2:30:00 pm", "25 March 2026, 14:30", "25-Mar-26 14:30", "Mar 25, 2026 at 2:30 p.m.", "Wed, 25 Mar 2026 14:30:00 GMT",
		"2026-03-25 14:30:00 +0000 UTC", "1774449000", "1774449000000"} {
		var l Locale
		l.Learn(text)
		got, err := l.Moment(text, time.Second)
		assert.NoError(t, err, text)
		assert.Equal(t, Moment{Date: want}, got, text)
	}
}

func TestDoubtfulSpellingsAreRefusedWithTheCause(t *testing.T) {
	for text, cause := range map[string]string{
		"01/02/2026 10:00": "day or the month", "1,234": "thousands separator", "2026-02-30": "not a date", "-5": "negative",
		"400d": "366 days", "soon": "not a time", "NaN": "not a time", "": "not a time", "2026-03-25 14:30 CET": "not a time",
		"Tue 08:00": "weekday but no date", "Thu 04.02.2026": "4 February 2026, which is a Wednesday",
	} {
		_, err := Locale{}.Moment(text, time.Second)
		assert.ErrorContains(t, err, cause, text)
	}
	_, err := Locale{}.Duration("1:30", time.Second)
	assert.ErrorContains(t, err, "minutes and seconds")
}

func TestADateWithAWeekdayShowsTheOrderOfDayAndMonth(t *testing.T) {
	for shows, doubtful := range map[string]string{
		"Wed 25/03/2026 14:30":       "Thu 02/04/2026 08:00",
		"Wednesday, 3/25/2026 14:30": "Thursday, 4/2/2026 8:00",
		"WED.\u00a003.25.2026":       "04.02.2026 08:00",
	} {
		var l Locale
		l.Learn(shows)
		got, err := l.Moment(doubtful, time.Second)
		assert.NoError(t, err, shows)
		assert.Equal(t, time.Date(2026, 4, 2, 8, 0, 0, 0, time.UTC), got.Date, shows)
	}
}
