/* report.html: one file that needs no network, drawn from what `fit` left in its folder. */
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include "base/error.h"

/* Describes the search in one folder, or compares those in several. `folders` ends with NULL. */
bool report_write(const char *const *folders, const char *path, GError **error);

#endif
