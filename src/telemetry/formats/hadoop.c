/* Hadoop's job counters: from a job history file, the REST interface, or the client's output.
 * All three get the history's names, so that what they say of one job can be joined. */
#include "telemetry/formats/json.h"
#include "telemetry/formats/text.h"
#include "telemetry/jobs.h"

enum { MOST_COUNTS = 50000000 };

static size_t find_job(telemetry_log *log, const char *id)
{
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(log->job_numbers, id));
    if (number)
        return number - 1;
    char *own = log_events_add(log->jobs, id, NULL, (time_span){NAN, NAN})->id;
    g_hash_table_insert(log->job_numbers, own, GUINT_TO_POINTER(log->jobs->len));
    return log->jobs->len - 1;
}

static void describe_job(telemetry_log *log, size_t index, const char *name, time_span span)
{
    log_event *job = &g_array_index(log->jobs, log_event, index);
    if (name && !job->name)
        job->name = g_strdup(name);
    /* A time that has not come yet is 0 or -1. */
    job->span.start = span.start > 0 ? span.start : job->span.start;
    job->span.end = span.end > 0 ? span.end : job->span.end;
    if (!log->clock && (span.start > 0 || span.end > 0))
        log->clock = STAMP_EPOCH;
    jobs_set(log, index, "duration", "s", job->span.end - job->span.start);
}

static void set_counter(telemetry_log *log, size_t job, const char *phase, const char *name,
                        double value)
{
    const char *unit = strstr(name, "BYTES")                                      ? "B"
                       : strstr(name, "MILLIS") && !g_str_has_prefix(name, "MB_") ? "ms"
                                                                                  : NULL;
    g_autofree char *full = g_strconcat(phase, name, NULL);
    /* Every job has a place for every counter. */
    if ((double)log->jobs->len * log->series->len > MOST_COUNTS)
        log_refuse(log, "more than %d jobs times counters", MOST_COUNTS);
    if (!log->refusal)
        jobs_set(log, job, full, unit, value);
}

/* Hadoop leaves out the counters of a phase that never touched them. */
static void set_history_counters(telemetry_log *log, size_t job, const json_t *event)
{
    static const char *const sets[][2] = {
        {"totalCounters", ""}, {"mapCounters", "map."}, {"reduceCounters", "reduce."}};
    if (json_get_number(event, "finishedReduces") == 0)
        set_counter(log, job, "", "REDUCE_SHUFFLE_BYTES", 0);
    for (size_t set = 0; set < G_N_ELEMENTS(sets); set++) {
        const json_t *groups = json_object_get(json_object_get(event, sets[set][0]), "groups");
        for (size_t i = 0; i < json_array_size(groups); i++) {
            const json_t *counts = json_object_get(json_array_get(groups, i), "counts");
            for (size_t j = 0; j < json_array_size(counts); j++) {
                const char *name = json_get_text(json_array_get(counts, j), "name");
                if (!name)
                    continue;
                set_counter(log, job, sets[set][1], name,
                            json_get_number(json_array_get(counts, j), "value"));
                for (size_t phase = 1; set == 0 && phase < G_N_ELEMENTS(sets); phase++)
                    set_counter(log, job, sets[phase][1], name, 0);
            }
        }
    }
}

static bool read_history(telemetry_log *log, line_reader *in, GError **error)
{
    g_autoptr(GRegex) of_job = text_regex("^\\{\\s*\"type\"\\s*:\\s*\"JOB_");
    g_autoptr(GString) buffer = g_string_new(NULL);
    for (const char *line; (line = text_read_line(log, in, buffer));) {
        if (g_str_equal(line, "Avro-Binary"))
            return line_reader_fail(
                in, error,
                "this job history is binary; set mapreduce.jobhistory.jhist.format "
                "to json, or save the job and its counters from the REST interface");
        /* Tasks and attempts repeat the job's counters, and are not read. */
        if (!g_regex_match(of_job, line, 0, NULL))
            continue;
        g_autoptr(json_t) record = json_loads(line, JSON_DECODE_INT_AS_REAL, NULL);
        const json_t *event =
            json_object_iter_value(json_object_iter(json_object_get(record, "event")));
        const char *id = json_get_text(event, "jobid");
        if (!id) {
            log_skip(log, line_reader_number(in));
            continue;
        }
        size_t job = find_job(log, id);
        describe_job(log, job, json_get_text(event, "jobName"),
                     (time_span){json_get_number(event, "launchTime") / 1e3,
                                 json_get_number(event, "finishTime") / 1e3});
        set_history_counters(log, job, event);
    }
    return true;
}

static void add_rest_job(telemetry_log *log, const json_t *job)
{
    const char *id = json_get_text(job, "id");
    if (id)
        describe_job(log, find_job(log, id), json_get_text(job, "name"),
                     (time_span){json_get_number(job, "startTime") / 1e3,
                                 json_get_number(job, "finishTime") / 1e3});
}

static void add_rest_counters(telemetry_log *log, const json_t *counters)
{
    const char *id = json_get_text(counters, "id");
    const json_t *groups = json_object_get(counters, "counterGroup");
    for (size_t i = 0; id && i < json_array_size(groups); i++) {
        const json_t *list = json_object_get(json_array_get(groups, i), "counter");
        for (size_t j = 0; j < json_array_size(list); j++) {
            const json_t *counter = json_array_get(list, j);
            const char *name = json_get_text(counter, "name");
            if (!name)
                continue;
            size_t job = find_job(log, id);
            set_counter(log, job, "", name, json_get_number(counter, "totalCounterValue"));
            set_counter(log, job, "map.", name, json_get_number(counter, "mapCounterValue"));
            set_counter(log, job, "reduce.", name, json_get_number(counter, "reduceCounterValue"));
        }
    }
}

static bool read_rest(telemetry_log *log, line_reader *in, GError **error)
{
    g_autoptr(json_t) documents = json_read_documents(in, error);
    for (size_t i = 0; i < json_array_size(documents); i++) {
        const json_t *reply = json_array_get(documents, i);
        const json_t *jobs = json_object_get(json_object_get(reply, "jobs"), "job");
        for (size_t j = 0; j < json_array_size(jobs); j++)
            add_rest_job(log, json_array_get(jobs, j));
        add_rest_job(log, json_object_get(reply, "job"));
        add_rest_counters(log, json_object_get(reply, "jobCounters"));
    }
    return documents != NULL;
}

/* The history's name for what the client shows. Most are the same words in capitals. */
static char *counter_name(const char *shown)
{
    static const char *const irregular[][2] = {
        {"Launched map tasks", "TOTAL_LAUNCHED_MAPS"},
        {"Launched reduce tasks", "TOTAL_LAUNCHED_REDUCES"},
        {"Data-local map tasks", "DATA_LOCAL_MAPS"},
        {"Rack-local map tasks", "RACK_LOCAL_MAPS"},
        {"Total time spent by all maps in*", "SLOTS_MILLIS_MAPS"},
        {"Total time spent by all reduces in*", "SLOTS_MILLIS_REDUCES"},
        {"Total time spent by all map tasks*", "MILLIS_MAPS"},
        {"Total time spent by all reduce tasks*", "MILLIS_REDUCES"},
        {"Total vcore-* map tasks", "VCORES_MILLIS_MAPS"},
        {"Total vcore-* reduce tasks", "VCORES_MILLIS_REDUCES"},
        {"Total megabyte-* map tasks", "MB_MILLIS_MAPS"},
        {"Total megabyte-* reduce tasks", "MB_MILLIS_REDUCES"},
        {"Input split bytes", "SPLIT_RAW_BYTES"},
        {"Failed Shuffles", "FAILED_SHUFFLE"},
        {"GC time elapsed (ms)", "GC_TIME_MILLIS"},
        {"CPU time spent (ms)", "CPU_MILLISECONDS"},
        {"Physical memory (bytes) snapshot", "PHYSICAL_MEMORY_BYTES"},
        {"Virtual memory (bytes) snapshot", "VIRTUAL_MEMORY_BYTES"},
        {"Total committed heap usage (bytes)", "COMMITTED_HEAP_BYTES"}};
    for (size_t i = 0; i < G_N_ELEMENTS(irregular); i++)
        if (g_pattern_match_simple(irregular[i][0], shown))
            return g_strdup(irregular[i][1]);
    g_autoptr(GString) name = g_string_new(shown);
    g_string_replace(name, ": Number of", "", 0);
    g_string_replace(name, "operations", "ops", 0);
    g_string_replace(name, "(bytes)", "bytes", 0);
    return g_strcanon(g_ascii_strup(name->str, -1), G_CSET_A_2_Z G_CSET_DIGITS, '_');
}

static bool read_client(telemetry_log *log, line_reader *in, G_GNUC_UNUSED GError **error)
{
    g_autoptr(GRegex) message = text_regex(
        "^(\\S+ [\\d:,.]+) +[A-Z]+ .*?(?:(Running job: )|Job )(job_\\w+)( completed| failed)?");
    g_autoptr(GRegex) counter = text_regex("^(?:.*JobClient: +)?([A-Za-z][^=]*?) *=(\\d+)$");
    g_autoptr(GString) buffer = g_string_new(NULL), id = g_string_new(NULL);
    bool in_counters = false;
    log->order = DATE_YMD;
    for (const char *line; (line = text_read_line(log, in, buffer));) {
        g_auto(GStrv) said = text_capture(message, line);
        g_auto(GStrv) part = in_counters ? text_capture(counter, line) : NULL;
        double time_s, value;
        if (said && log_time(log, said[1], &time_s)) {
            g_string_assign(id, said[3]);
            describe_job(log, find_job(log, id->str), NULL,
                         (time_span){*said[2] ? time_s : NAN, *said[4] ? time_s : NAN});
            in_counters = false;
        } else if (strstr(line, "Counters: ")) {
            if (!id->len || in_counters)
                g_string_printf(id, "%s:%zu", log->path, line_reader_number(in));
            in_counters = true;
        } else if (part && number_parse(part[2], &value)) {
            g_autofree char *name = counter_name(part[1]);
            set_counter(log, find_job(log, id->str), "", name, value);
        }
    }
    return true;
}

const log_format format_hadoop_history = {
    .name = "hadoop-history", .pattern = "\\AAvro-(Json|Binary)", .read = read_history};
const log_format format_hadoop_rest = {.name = "hadoop-rest",
                                       .pattern =
                                           "\\A\\s*\\{\\s*\"(jobCounters|jobs?)\"\\s*:\\s*\\{",
                                       .read = read_rest};
const log_format format_hadoop_client = {
    .name = "hadoop-client",
    .pattern = "(^|[ \\t])Counters: \\d+ *$|mapreduce\\.Job: Running job: ",
    .read = read_client};
