/* The settings of a search. One table of them drives the options, job files and the reference. */
#ifndef SEARCH_SETTINGS_H
#define SEARCH_SETTINGS_H

#include "ge/ge.h"
#include "model/file.h"
#include "nn/nn.h"

/* A job holds a grey-box model as two stages: one of METHOD_GE, then one of METHOD_GREY. */
typedef enum { METHOD_GE, METHOD_NN, METHOD_GREY } method_name;
typedef enum { PRESET_DEFAULT, PRESET_PAPER } preset_name;
typedef enum {
    FITNESS_RMSE,
    FITNESS_RMSD,
    FITNESS_MSE,
    FITNESS_CV,
    FITNESS_MAE,
    FITNESS_RELATIVE
} fitness_name;

/* Of one stage. A setting without a default is NULL, 0 or NaN until it is given. */
typedef struct {
    char *table, *target, *group, *row_weights, *out, *grammar, *kernel;
    GStrv inputs, exclude, rising, falling, require;
    int method, preset, fitness, topology;
    double time_s, patience_s, checkpoint_every_s, holdout, floor;
    uint64_t generations, seed, split_seed, islands, threads, migration_interval, pick, most_rows;
    bool refit, overwrite, require_stages;
    ge_settings ge;
    nn_settings nn; /* Without those that `ge` holds for both. */
    char *part;     /* For a grey-box model's formula, the name under which its network sees it. */
} settings;

typedef enum {
    SETTING_TEXT,     /* char * */
    SETTING_PATH,     /* char *; in a job file, relative to that file */
    SETTING_NAMES,    /* GStrv */
    SETTING_COUNT,    /* uint64_t */
    SETTING_NUMBER,   /* double */
    SETTING_DURATION, /* double */
    SETTING_CHOICE,   /* int; `placeholder` lists the choices, as a|b */
    SETTING_FLAG,     /* bool */
} setting_type;

enum {
    SETTING_OF_RUN = 1 << 0,       /* Has no effect on what a generation holds. */
    SETTING_OF_WHOLE_JOB = 1 << 1, /* Cannot differ between stages. */

    /* The searches that a setting is for. With none of these, it is for all. */
    SETTING_FOR_GE = 1 << 2,
    SETTING_FOR_GE_PAPER = 1 << 3,
    SETTING_FOR_NN = 1 << 4,
    SETTING_FOR_NN_PAPER = 1 << 5,
};

typedef struct {
    const char *name, *placeholder;
    setting_type type;
    unsigned offset;
    const char *fallback; /* The default, as text, or NULL. */
    double least, most;
    unsigned traits;
    const char *section, *help;
} setting;

extern const setting settings_table[]; /* Ends with a NULL name. */

const setting *setting_find(const char *name); /* NULL if there is none. */

bool setting_applies(const setting *self, const settings *stage);

/* The default under the method and preset that `so_far` holds. */
const char *setting_default(const setting *self, const settings *so_far);

/* Sets one from its text, or from several texts for a list. NULL `texts` leave it unset. The error
 * names neither the setting nor its place. */
bool setting_assign(const setting *self, settings *target, const char *const *texts,
                    GError **error);

/* The sentence for --help, with the defaults. The caller frees it. */
char *setting_describe(const setting *self);

/* The settings that are set and apply, without those that have any of the `excluded` traits. */
json_t *settings_to_json(const settings *self, unsigned excluded);
void settings_clear(settings *self);

#endif
