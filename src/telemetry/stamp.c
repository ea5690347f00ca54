#include "telemetry/stamp.h"

#include "base/number.h"

#include <math.h>

const char *const stamp_clock_names[] = {"none", "relative", "time of day", "local", "epoch"};
const char *const date_order_names[] = {"auto", "dmy", "mdy", "ymd", NULL};

/* 1973: no log is older, and none runs for that many seconds. */
static const double earliest_epoch_s = 1e8;

typedef struct {
    int year, month, day;
} date;

/* Each take_ function moves `*text` past what it reads. This one returns the number of digits. */
static int take_digits(const char **text, int most, int *value)
{
    int count = 0;
    for (*value = 0; count < most && g_ascii_isdigit(**text); count++)
        *value = *value * 10 + (*(*text)++ - '0');
    return count;
}

static bool take(const char **text, const char *word)
{
    bool found = g_ascii_strncasecmp(*text, word, strlen(word)) == 0;
    *text += found ? strlen(word) : 0;
    return found;
}

static void skip(const char **text, const char *characters)
{
    while (**text && strchr(characters, **text))
        ++*text;
}

static bool take_daytime(const char **text, double *seconds)
{
    int hour, minute, second = 0;
    if (!take_digits(text, 2, &hour) || !take(text, ":") || take_digits(text, 2, &minute) != 2 ||
        (take(text, ":") && take_digits(text, 2, &second) != 2))
        return false;
    double fraction = 0;
    if ((**text == '.' || **text == ',') && g_ascii_isdigit((*text)[1]))
        *text = number_scan(*text, *text + 1 + strspn(*text + 1, "0123456789"), **text, &fraction);
    skip(text, " ");
    if (take(text, "PM"))
        hour = hour % 12 + 12;
    else if (take(text, "AM"))
        hour %= 12;
    *seconds = hour * 3600 + minute * 60 + second + fraction;
    return hour < 24 && minute < 60 && second <= 60;
}

/* Abbreviations such as IST name several zones, so a time that has one stays local. */
static bool take_zone(const char **text, double *offset_s, stamp *result)
{
    skip(text, " ");
    bool known = take(text, "Z") || take(text, "UTC") || take(text, "GMT");
    int sign = **text == '-' ? -1 : 1, hours, minutes;
    if ((**text == '+' || **text == '-') && g_ascii_isdigit((*text)[1])) {
        ++*text;
        take_digits(text, 2, &hours);
        take(text, ":");
        take_digits(text, 2, &minutes);
        *offset_s = sign * (hours * 3600 + minutes * 60);
        known = true;
    }
    skip(text, " ");
    for (size_t i = 0; i + 1 < sizeof result->zone && g_ascii_isupper(**text); i++)
        result->zone[i] = *(*text)++;
    skip(text, " ");
    return known;
}

static bool take_month(const char **text, int *month)
{
    static const char *const names[] = {"jan", "feb", "mar", "apr", "may", "jun",
                                        "jul", "aug", "sep", "oct", "nov", "dec"};
    for (int i = 0; g_ascii_isalpha(**text) && i < 12; i++)
        if (take(text, names[i])) {
            while (g_ascii_islower(**text))
                ++*text;
            *month = i + 1;
            return true;
        }
    return false;
}

/* "Jan 2 2027" or "2-Jan-2027". In "Jan  2 18:05:27 2027" the year comes later. */
static bool take_worded_date(const char **text, date *day)
{
    const char *next = *text;
    bool month_first = take_month(&next, &day->month);
    skip(&next, " ");
    if (!take_digits(&next, 2, &day->day))
        return false;
    skip(&next, " -,");
    if (!month_first && !take_month(&next, &day->month))
        return false;
    skip(&next, " -,");
    *text = next;
    int digits = take_digits(&next, 4, &day->year);
    if (*next == ':')
        day->year = 0;
    else
        *text = next;
    day->year += digits == 2 && day->year ? 2000 : 0;
    return true;
}

static bool take_numeric_date(const char **text, date *day, stamp *result)
{
    int first, second, third, digits = take_digits(text, 8, &first);
    if (digits == 8) {
        *day = (date){first / 10000, first / 100 % 100, first % 100};
        return true;
    }
    char mark = **text;
    if (!digits || !mark || !strchr("-/.", mark))
        return false;
    ++*text;
    if (!take_digits(text, 2, &second) || !take(text, (char[]){mark, '\0'}) ||
        !take_digits(text, 4, &third))
        return false;
    if (digits == 4)
        result->order = DATE_YMD;
    else if (!result->order)
        result->order = mark == '.' || first > 12 ? DATE_DMY
                        : second > 12             ? DATE_MDY
                                                  : DATE_UNKNOWN;
    result->ambiguous = !result->order && first != second;
    *day = result->order == DATE_YMD   ? (date){first, second, third}
           : result->order == DATE_MDY ? (date){third, first, second}
                                       : (date){third, second, first};
    day->year += day->year < 100 ? 2000 : 0;
    return true;
}

static bool parse_number(const char *text, stamp *result)
{
    const char *end = text + strlen(text);
    double value;
    if ((number_scan(text, end, '.', &value) != end &&
         number_scan(text, end, ',', &value) != end) ||
        fabs(value) >= 1e19)
        return false;
    result->clock = value >= earliest_epoch_s ? STAMP_EPOCH : STAMP_RELATIVE;
    result->seconds = value / (value >= 1e17 ? 1e9 : value >= 1e14 ? 1e6 : value >= 1e11 ? 1e3 : 1);
    return true;
}

bool stamp_parse(const char *text, date_order order, stamp *result)
{
    *result = (stamp){.order = order};
    if (parse_number(text, result))
        return true;
    const char *next = text;
    if (take_daytime(&next, &result->seconds) && !*next) {
        result->clock = STAMP_DAYTIME;
        return true;
    }
    static const char *const weekdays[] = {"mon", "tue", "wed", "thu", "fri", "sat", "sun"};
    for (size_t i = 0; g_ascii_isalpha(*text) && i < G_N_ELEMENTS(weekdays); i++)
        if (take(&text, weekdays[i]))
            skip(&text, ", ");
    date day;
    if (!take_worded_date(&text, &day) && !take_numeric_date(&text, &day, result))
        return false;
    skip(&text, "T_, ");
    double daytime_s = 0, offset_s = 0;
    if (*text && !take_daytime(&text, &daytime_s))
        return false;
    result->clock = take_zone(&text, &offset_s, result) ? STAMP_EPOCH : STAMP_LOCAL;
    if (!day.year)
        take_digits(&text, 4, &day.year);
    if (*text || day.year < 1970 || day.year > 9999 || day.day > 31 ||
        !g_date_valid_dmy((GDateDay)day.day, (GDateMonth)day.month, (GDateYear)day.year))
        return false;
    GDate calendar = {0};
    g_date_set_dmy(&calendar, (GDateDay)day.day, (GDateMonth)day.month, (GDateYear)day.year);
    const double first_of_1970 = 719163;
    result->seconds = (g_date_get_julian(&calendar) - first_of_1970) * 86400 - offset_s + daytime_s;
    return true;
}

static double offset_as(GTimeZone *zone, GTimeType type, double local_s)
{
    gint64 whole = (gint64)local_s;
    return g_time_zone_get_offset(zone, g_time_zone_adjust_time(zone, type, &whole));
}

double stamp_in_zone(double local_s, GTimeZone *zone, double previous)
{
    double summer = local_s - offset_as(zone, G_TIME_TYPE_DAYLIGHT, local_s);
    double winter = local_s - offset_as(zone, G_TIME_TYPE_STANDARD, local_s);
    double first = MIN(summer, winter);
    return first < previous - 60 ? MAX(summer, winter) : first;
}

bool stamp_zone_is_called(GTimeZone *zone, double moment_s, const char *letters)
{
    for (int shift_s = -3600; shift_s <= 3600; shift_s += 7200) {
        int interval =
            g_time_zone_find_interval(zone, G_TIME_TYPE_UNIVERSAL, (gint64)moment_s + shift_s);
        if (g_strcmp0(g_time_zone_get_abbreviation(zone, interval), letters) == 0)
            return true;
    }
    return false;
}

char *stamp_format(double seconds)
{
    g_autoptr(GDateTime) moment = seconds >= earliest_epoch_s && seconds < 2e11
                                      ? g_date_time_new_from_unix_utc((gint64)seconds)
                                      : NULL;
    return moment ? g_date_time_format(moment, "%F %T UTC") : g_strdup_printf("%.6g s", seconds);
}
