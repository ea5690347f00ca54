/* Numbers and durations as text, whatever the locale. */
#ifndef BASE_NUMBER_H
#define BASE_NUMBER_H

#include <stdbool.h>
#include <stddef.h>

enum { NUMBER_TEXT_SIZE = 32 };

/* Reads a decimal number from the start of `begin .. end`, correctly rounded. Returns where it
 * ends, or NULL if there is none. `point` is the decimal separator. */
const char *number_scan(const char *begin, const char *end, char point, double *value);

/* True if the whole of `text` is one finite number. */
bool number_parse(const char *text, double *value);

/* Writes the shortest text that reads back as `value`, and returns its length. */
size_t number_format(double value, char text[NUMBER_TEXT_SIZE]);

/* Reads "250ms", "10s", "5m", "150h", "2d", "1h30m", or plain seconds. */
bool number_parse_duration(const char *text, double *seconds);

#endif
