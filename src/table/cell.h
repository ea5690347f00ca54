/* What one cell of a table means, and how one is written. */
#ifndef TABLE_CELL_H
#define TABLE_CELL_H

#include "base/error.h"
#include "base/quantity.h"

/* True for an empty cell and the usual spellings of "no value", infinities included. */
bool cell_is_missing(const char *text);

/* True for a number, with a decimal point or a decimal comma. */
bool cell_is_number(const char *text);

/* True for a number, even one dressed up as "1,234,567", "45%" or "12 W". */
bool cell_is_decorated(const char *text);

/* True if `text` starts as a date or a time of day does. */
bool cell_is_date(const char *text);

/* True for a unit, such as "MHz" or "J/s". */
bool cell_is_unit(const char *text);

/* "power [W]" and "power (W)" are `power` in W. The caller clears the result. */
quantity cell_read_header(const char *text);

/* Appends `text` as a CSV cell. It is quoted if need be, and text that a spreadsheet would run as
 * a formula gets a leading apostrophe, which reading removes. */
void cell_write_text(GString *out, const char *text);
void cell_write_number(GString *out, double value); /* Nothing for NaN. */
void cell_write_header(GString *out, const quantity *about);

/* `text` without the apostrophe that cell_write_text may have added. */
const char *cell_unguard(const char *text);

#endif
