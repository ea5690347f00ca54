#include "search/job.h"

#include "base/memory.h"
#include "base/yaml.h"

enum { MOST_STAGES = 64, DEFAULT_TERMS = 12, DEFAULT_TIME_S = 30, GREY_FORMULA_FIFTHS = 4 };

/* An island breeds its members as a task each, and the network paper's islands all exchange with
 * all others. */
enum { MOST_ON_AN_ISLAND = 10000, MOST_ALL_TO_ALL_ISLANDS = 256, MOST_SEARCH_GIB = 12 };

typedef struct {
    const char *const *options;
    const yaml_value *top, *stage; /* Either may be NULL. */
    size_t number, count;          /* Of the job's stages, in which a grey-box model is two. */
    bool is_formula;               /* The first of those two. */
} sources;

/* A list of generations has a number for each stage. */
static bool assign(const setting *which, settings *target, GStrv texts, const sources *from,
                   GError **error)
{
    if (!g_str_equal(which->name, "generations"))
        return setting_assign(which, target, (const char *const *)texts, error);
    g_autofree char *joined = g_strjoinv(",", texts);
    g_auto(GStrv) numbers = g_strsplit(joined, ",", 0);
    size_t count = g_strv_length(numbers);
    if (count != 1 && count != from->count)
        return error_input(error, "expected one number, or one for each stage");
    const char *own[] = {numbers[count == 1 ? 0 : from->number], NULL};
    return setting_assign(which, target, own, error);
}

static bool assign_from_file(const setting *which, settings *target, const yaml_value *value,
                             const sources *from, GError **error)
{
    g_auto(GStrv) texts = NULL;
    if (!yaml_texts(value, &texts, error))
        return false;
    bool built_in =
        g_str_equal(which->name, "grammar") && texts[0] && grammar_is_built_in(texts[0]);
    if (which->type == SETTING_PATH && !built_in) {
        g_clear_pointer(&texts, g_strfreev);
        if (!yaml_path(value, texts = g_new0(char *, 2), error))
            return false;
    }
    g_autoptr(GError) cause = NULL;
    return assign(which, target, texts, from, &cause) ||
           yaml_fail(value, error, "%s: %s", which->name, cause->message);
}

static bool assign_default(const setting *which, settings *target, GError **error)
{
    const char *fallback[] = {setting_default(which, target), NULL};
    return setting_assign(which, target, *fallback ? fallback : NULL, error);
}

static bool resolve(const setting *which, settings *target, const sources *from, GError **error)
{
    if (!setting_applies(which, target))
        return assign_default(which, target, error);
    const char *option = from->options[which - settings_table];
    const yaml_value *value = from->stage ? yaml_find(from->stage, which->name) : NULL;
    if (value && which->traits & SETTING_OF_WHOLE_JOB)
        return yaml_fail(value, error, "'%s' belongs to the whole job, not a stage", which->name);
    if (option) {
        g_autoptr(GError) cause = NULL;
        return assign(which, target, (char *[]){(char *)option, NULL}, from, &cause) ||
               error_input(error, "--%s: %s", which->name, cause->message);
    }
    if (value || (from->top && (value = yaml_find(from->top, which->name))))
        return assign_from_file(which, target, value, from, error);
    return assign_default(which, target, error);
}

/* What is given in `map`, or else in `options`, must have a use in one of those stages. */
static bool check_use(const yaml_value *map, const char *const *options, const settings *stages,
                      size_t count, GError **error)
{
    for (const setting *each = settings_table; each->name; each++) {
        bool used = false;
        for (size_t s = 0; s < count; s++)
            used |= setting_applies(each, &stages[s]);
        const yaml_value *value = map ? yaml_find(map, each->name) : NULL;
        if (!used && options && options[each - settings_table])
            return error_input(error, "--%s does not apply to this method and preset", each->name);
        if (!used && value)
            return yaml_fail(value, error, "'%s' does not apply to this method and preset",
                             each->name);
    }
    return true;
}

static bool check_keys(const yaml_value *map, const char *extra, GError **error)
{
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    for (const setting *each = settings_table; each->name; each++)
        g_ptr_array_add(known, (gpointer)each->name);
    g_ptr_array_add(known, (gpointer)extra);
    g_ptr_array_add(known, NULL);
    return !map || yaml_check_keys(map, (const char *const *)known->pdata, error);
}

/* Rank 0 gathers all islands for a checkpoint, so more ranks do not make more room. */
static bool check_size(const settings *stage, GError **error)
{
    enum { ISLAND_BYTES = 48 << 10, MEMBER_BYTES = 6 << 10, CODON_BYTES = 16, USUAL_ISLANDS = 8 };
    bool paper = stage->preset == PRESET_PAPER, is_ge = stage->method == METHOD_GE;
    if (!paper && stage->ge.population > MOST_ON_AN_ISLAND)
        return error_input(
            error,
            "--population is for each island, and can be at most %d; raise --islands instead",
            MOST_ON_AN_ISLAND);
    if (paper && !is_ge && stage->islands > MOST_ALL_TO_ALL_ISLANDS)
        return error_input(error, "the network paper's preset can have at most %d --islands",
                           MOST_ALL_TO_ALL_ISLANDS);
    double member = paper && is_ge ? CODON_BYTES * (double)stage->ge.codons : MEMBER_BYTES;
    double bytes = (double)(stage->islands ? stage->islands : USUAL_ISLANDS) *
                   (ISLAND_BYTES + member * (double)stage->ge.population);
    return (bytes <= MOST_SEARCH_GIB * 0x1p30 && memory_holds(bytes)) ||
           error_input(error,
                       "the islands would take about %.1f GiB, and must fit in memory and in %d "
                       "GiB; lower --islands%s or --population",
                       bytes / 0x1p30, MOST_SEARCH_GIB, paper && is_ge ? ", --codons" : "");
}

static bool complete(settings *stage, const sources *from, GError **error)
{
    const yaml_value *place = from->stage ? from->stage : from->top;
    const char *lacking = !stage->table ? "table" : !stage->target ? "target" : "out";
    if (!stage->table || !stage->target || !stage->out)
        return place ? yaml_fail(place, error, "needs '%s', here or as --%s", lacking, lacking)
                     : error_input(error, "--%s is needed", lacking);
    bool paper = stage->method == METHOD_GE && stage->preset == PRESET_PAPER;
    if (paper && (stage->ge.terms > 1 || stage->ge.weights == WEIGHTS_FITTED))
        return error_input(error, "the paper's preset evolves one expression, with no fitted "
                                  "weights; leave out the preset to use --terms or --weights");
    if (from->is_formula && (paper || stage->ge.most_inputs))
        return error_input(error, "--method grey cannot be used with %s",
                           paper ? "--preset paper" : "--max-inputs");
    if (stage->method != METHOD_GE && stage->islands && stage->islands < stage->nn.hidden_nodes)
        return error_input(error,
                           "each of the %d species needs an island; raise --islands, or "
                           "lower --hidden-nodes",
                           (int)stage->nn.hidden_nodes);
    if (stage->refit && from->number + 1 == from->count && stage->ge.weights == WEIGHTS_NONE)
        return error_input(error, "--refit needs a model with fitted weights");
    if (!stage->ge.terms)
        stage->ge.terms = !paper && g_str_equal(stage->grammar, "power") ? DEFAULT_TERMS : 1;
    if (!stage->generations && isnan(stage->time_s))
        stage->time_s = DEFAULT_TIME_S;
    return check_size(stage, error);
}

static bool read_stage(job *self, const sources *from, const char *table, GError **error)
{
    settings *stage = &self->stages[from->number];
    for (const setting *each = settings_table; each->name; each++) {
        if (!resolve(each, stage, from, error))
            return false;
        stage->method = from->is_formula ? METHOD_GE : stage->method;
    }
    if (!stage->table)
        stage->table = g_strdup(table);
    if (!complete(stage, from, error))
        return false;
    if (from->is_formula)
        stage->part = g_strconcat(stage->target, "_formula", NULL);
    return !from->stage || from->is_formula ||
           job_find_stage(self, stage->target) == (long)from->number ||
           yaml_fail(from->stage, error, "an earlier stage has the target '%s' too", stage->target);
}

job *job_load(const char *path, const char *const *options, GError **error)
{
    bool is_job = yaml_names_file(path);
    g_autoptr(yaml_value) top = is_job ? yaml_load(path, error) : NULL;
    if (is_job && (!top || !check_keys(top, "stages", error)))
        return NULL;
    const yaml_value *stages = top ? yaml_find(top, "stages") : NULL;
    if (stages &&
        (stages->shape != YAML_IS_LIST || !stages->count || stages->count > MOST_STAGES)) {
        (void)yaml_fail(stages, error, "expected a list of 1 to %d stages", MOST_STAGES);
        return NULL;
    }
    size_t listed = stages ? stages->count : 1, widths[MOST_STAGES], count = 0;
    for (size_t s = 0; s < listed; count += widths[s++]) {
        sources from = {.options = options, .top = top, .stage = stages ? stages->items[s] : NULL};
        settings probe = {0};
        if (!check_keys(from.stage, NULL, error) ||
            !resolve(setting_find("method"), &probe, &from, error))
            return NULL;
        widths[s] = probe.method == METHOD_GREY ? 2 : 1;
    }
    g_autoptr(job) self = g_new(job, 1);
    *self = (job){g_new0(settings, count), count};
    for (size_t s = 0, first = 0; s < listed; first += widths[s++]) {
        const yaml_value *own = stages ? stages->items[s] : NULL;
        for (size_t half = 0; half < widths[s]; half++) {
            sources from = {options, top, own, first + half, count, half + 1 < widths[s]};
            if (!read_stage(self, &from, is_job ? NULL : path, error))
                return NULL;
        }
        if (!check_use(own, NULL, self->stages + first, widths[s], error))
            return NULL;
    }
    return check_use(top, options, self->stages, count, error) ? g_steal_pointer(&self) : NULL;
}

double job_time_share(const job *self, size_t number)
{
    double whole = 0, done = 0;
    for (size_t s = 0; s < self->count; s++) {
        whole += self->stages[s].part                    ? GREY_FORMULA_FIFTHS
                 : self->stages[s].method == METHOD_GREY ? 5 - GREY_FORMULA_FIFTHS
                                                         : 5;
        done = s == number ? whole : done;
    }
    return done / whole;
}

long job_find_stage(const job *self, const char *target)
{
    for (size_t s = 0; s < self->count; s++)
        if (!self->stages[s].part && g_strcmp0(self->stages[s].target, target) == 0)
            return (long)s;
    return -1;
}

void job_free(job *self)
{
    if (!self)
        return;
    for (size_t s = 0; s < self->count; s++)
        settings_clear(&self->stages[s]);
    g_free(self->stages);
    g_free(self);
}
