/* Time stamps as logs write them. */
#ifndef TELEMETRY_STAMP_H
#define TELEMETRY_STAMP_H

#include <glib.h>
#include <stdbool.h>

typedef enum {
    STAMP_NONE,     /* No stamps: samples are only numbered. */
    STAMP_RELATIVE, /* Seconds since some start. */
    STAMP_DAYTIME,  /* A time of day without a date. */
    STAMP_LOCAL,    /* A date and time without a zone. */
    STAMP_EPOCH,    /* A moment: epoch time, or a date with its zone. */
} stamp_clock;

typedef enum { DATE_UNKNOWN, DATE_DMY, DATE_MDY, DATE_YMD } date_order;

extern const char *const stamp_clock_names[];
extern const char *const date_order_names[]; /* NULL-terminated. */

typedef struct {
    double seconds; /* A local time counts as if its zone were UTC. */
    stamp_clock clock;
    date_order order; /* What the text proves or was read as; unknown if it is ambiguous. */
    bool ambiguous;   /* Such as 01/02/2024, with no order given. */
    char zone[6];     /* Letters such as CET, or "". */
} stamp;

/* Reads the whole of `text`: a number (epoch s, ms, us or ns by its size, else relative seconds),
 * a numeric date with a time, the output of `date`, or a time of day. */
bool stamp_parse(const char *text, date_order order, stamp *result);

/* The moment of a local time. Of the two in an hour that repeats, it is the first unless that lies
 * well before `previous`, the log's last stamp (or NaN). */
double stamp_in_zone(double local_s, GTimeZone *zone, double previous);

/* Whether `zone` has that abbreviation within an hour of the moment. */
bool stamp_zone_is_called(GTimeZone *zone, double moment_s, const char *letters);

/* "2024-03-01 12:00:05 UTC", or "12.5 s" for a relative time. The caller frees it. */
char *stamp_format(double seconds);

#endif
