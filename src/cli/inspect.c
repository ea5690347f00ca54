#include "cli/cli.h"
#include "model/file.h"
#include "telemetry/formats/format.h"
#include "telemetry/recipe.h"

typedef struct {
    size_t count, gaps;
    double first, last, min, max, sum, gap_s, period_s;
} figures;

static figures measure(const telemetry_log *log, const series *each)
{
    bool timed = log->clock && !log->jobs->len;
    figures all = {.first = NAN,
                   .last = NAN,
                   .min = NAN,
                   .max = NAN,
                   .sum = NAN,
                   .count = each->count - series_missing(each),
                   .period_s = timed && !each->sparse && each->period_s > 0 ? each->period_s : NAN};
    all.gaps = timed ? series_gaps(each, &all.gap_s) : 0;
    if (each->labels.texts || !all.count)
        return all;
    const double *first = each->values, *last = first + each->count - 1;
    while (isnan(*first))
        first++;
    while (isnan(*last))
        last--;
    double min = *first, max = *first, sum = 0;
    for (const double *value = first; value <= last; value++) {
        sum += isnan(*value) ? 0 : *value;
        min = MIN(*value, min);
        max = MAX(*value, max);
    }
    all.first = *first, all.last = *last, all.min = min, all.max = max, all.sum = sum;
    return all;
}

static json_t *series_json(const telemetry_log *log, const series *each)
{
    figures all = measure(log, each);
    time_span extent = !log->clock      ? (time_span){NAN, NAN}
                       : log->jobs->len ? log->extent
                                        : each->extent;
    size_t samples = log->jobs->len ? log->jobs->len : each->count;
    return json_pack("{ss ss? ss sI sI so so so so so ss so so so sI so sI}", "name", each->name,
                     "unit", each->unit, "kind", series_kind_names[each->kind], "count",
                     (json_int_t)all.count, "missing", (json_int_t)(samples - all.count), "first",
                     json_number(all.first), "last", json_number(all.last), "min",
                     json_number(all.min), "max", json_number(all.max), "sum", json_number(all.sum),
                     "clock", stamp_clock_names[log->clock], "start", json_number(extent.start),
                     "end", json_number(extent.end), "period", json_number(all.period_s), "gaps",
                     (json_int_t)all.gaps, "gap_seconds", json_number(all.gap_s), "duplicates",
                     (json_int_t)each->duplicates);
}

static void print_json(const telemetry_log *log)
{
    json_t *list = json_array(), *skipped = json_array(), *notes = json_array();
    for (guint i = 0; i < log->series->len; i++)
        json_array_append_new(list, series_json(log, log->series->pdata[i]));
    for (guint i = 0; i < log->skipped->len; i++)
        json_array_append_new(skipped,
                              json_integer((json_int_t)g_array_index(log->skipped, size_t, i)));
    for (guint i = 0; i < log->notes->len; i++)
        json_array_append_new(notes, json_string(log->notes->pdata[i]));
    g_autoptr(json_t) root = json_pack("{ss ss ss? sI so so so}", "format", log->format, "clock",
                                       stamp_clock_names[log->clock], "workload", log->workload,
                                       "jobs", (json_int_t)log->jobs->len, "skipped_lines", skipped,
                                       "notes", notes, "series", list);
    cli_print_json(root);
}

static void print_figure(double value)
{
    if (isnan(value))
        printf(" %12s", "-");
    else
        printf(" %12.6g", value);
}

static void print_text(const telemetry_log *log)
{
    g_autoptr(GString) about = g_string_new(NULL);
    log_describe(log, about);
    int width = (int)strlen("series");
    for (guint i = 0; i < log->series->len; i++)
        width = MAX(width, (int)strlen(((series *)log->series->pdata[i])->name));
    printf("%s\n%-*s %-6s %-15s %8s %7s %5s %12s %12s %12s\n", about->str, width, "series", "unit",
           "kind", "count", "missing", "gaps", "period (s)", "min", "max");
    for (guint i = 0; i < log->series->len; i++) {
        const series *each = log->series->pdata[i];
        figures all = measure(log, each);
        printf("%-*s %-6s %-15s %8zu %7zu %5zu", width, each->name, each->unit ? each->unit : "-",
               series_kind_names[each->kind], all.count,
               MAX(each->count, log->jobs->len) - all.count, all.gaps);
        print_figure(all.period_s);
        print_figure(all.min);
        print_figure(all.max);
        putchar('\n');
    }
}

static int run(const cli_command *self, char **argv, GError **error)
{
    gboolean json = FALSE;
    g_auto(recipe_defaults) defaults = {0};
    const GOptionEntry options[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &json, "Print JSON", NULL},
        {"format", 0, 0, G_OPTION_ARG_FILENAME, &defaults.format, "Read it as this format", "NAME"},
        {"zone", 0, 0, G_OPTION_ARG_FILENAME, &defaults.zone,
         "The zone of times that name none (default: this machine's)", "ZONE"},
        {"date-order", 0, 0, G_OPTION_ARG_FILENAME, &defaults.date_order, "How to read 01/02/2024",
         "dmy|mdy|ymd"},
        {0}};
    g_auto(GStrv) paths = cli_parse(self, argv, options, error);
    g_autoptr(recipe) plan = paths ? recipe_for_logs(paths, &defaults, error) : NULL;
    g_autoptr(telemetry_log) log =
        plan ? log_read(*paths, &((log_request *)plan->logs->pdata[0])->options, error) : NULL;
    if (!log)
        return ERROR_INPUT;
    (json ? print_json : print_text)(log);
    return 0;
}

const cli_command cli_inspect = {"inspect", "LOG", "List the series in a monitoring log",
                                 1,         1,     run};
