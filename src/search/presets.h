/* The defaults that a method or a preset changes. For this folder only. */
#ifndef SEARCH_PRESETS_H
#define SEARCH_PRESETS_H

typedef struct {
    int method, preset;
    const char *name, *fallback;
} preset_default;

extern const preset_default preset_defaults[]; /* Ends with a NULL name. */

#endif
