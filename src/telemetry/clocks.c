#include "telemetry/clocks.h"

#include "telemetry/lag.h"

enum { MOST_CANDIDATES = 4 };
static const double least_correlation = 0.7;

static bool is_absolute(const source *self)
{
    return self->log->clock >= STAMP_LOCAL;
}

static bool has_times(const source *self)
{
    return !isnan(self->log->extent.start);
}

/* A relative log is anchored by its zero, and any other by its first sample. */
static double origin_of(const source *self)
{
    return is_absolute(self) ? self->log->extent.start : 0;
}

static void move(source *self, double shift_s)
{
    log_retime(self->log, 1, shift_s);
    self->placed = true;
}

static bool apply_anchor(source *self, const GPtrArray *sources, const recipe *plan, GError **error)
{
    const log_request *request = self->request;
    double moment_s = INFINITY;
    if (g_strcmp0(request->anchor, "start") == 0) {
        for (guint i = 0; i < sources->len; i++) {
            const source *other = sources->pdata[i];
            if (sources_meet(self, other) && (is_absolute(other) || other->placed) &&
                g_strcmp0(other->request->anchor, "start") != 0)
                moment_s = fmin(moment_s, other->log->extent.start);
        }
        moment_s = isinf(moment_s) ? 0 : moment_s;
    } else if (request->anchor && !log_moment(&request->options, request->anchor, &moment_s)) {
        return error_at(
            error, plan->path, request->line,
            "'anchor': expected start or a time such as 2024-03-01 12:00:05, found '%s'",
            request->anchor);
    }
    if (request->anchor || request->has_offset)
        move(self, (request->anchor ? moment_s - origin_of(self) : 0) + request->offset_s);
    return true;
}

static bool varies(const series *self)
{
    double low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < self->count; i++) {
        low = fmin(low, self->values[i]);
        high = fmax(high, self->values[i]);
    }
    return self->kind != SERIES_STATE && (low < high || self->sparse);
}

/* The series called `name`; or else the first few of power or energy; or else the first that
 * varies, since meters list power first and their other readings lag differently. */
static size_t candidates(const telemetry_log *log, const char *name, const series **found)
{
    if (name)
        return (found[0] = log_find(log, name)) != NULL;
    size_t count = 0;
    for (int pass = 0; pass < 2 && !count; pass++)
        for (guint i = 0; i < log->series->len && count < (pass ? 1 : MOST_CANDIDATES); i++) {
            const series *each = log->series->pdata[i];
            bool power = g_strcmp0(each->unit, "W") == 0 || g_strcmp0(each->unit, "J") == 0;
            if ((power || pass) && varies(each))
                found[count++] = each;
        }
    return count;
}

typedef struct {
    lag lag;
    const series *own, *other;
    source *reference;
} match;

static void try_reference(match *best, const source *self, source *reference)
{
    const log_request *request = self->request;
    time_span allowed = {-INFINITY, INFINITY};
    if (request->within_s > 0) {
        double centre_s = self->placed || is_absolute(self) ? 0 : reference->log->extent.start;
        allowed = (time_span){centre_s - request->within_s, centre_s + request->within_s};
    }
    const series *own[MOST_CANDIDATES], *others[MOST_CANDIDATES];
    size_t own_count = candidates(self->log, request->match ? request->match[0] : NULL, own);
    size_t other_count =
        candidates(reference->log, request->match ? request->match[1] : NULL, others);
    for (size_t i = 0; i < own_count * other_count; i++) {
        match next = {
            .own = own[i / other_count], .other = others[i % other_count], .reference = reference};
        next.lag = lag_find(next.own, next.other, allowed);
        if (!best->own || next.lag.correlation > best->lag.correlation ||
            isnan(best->lag.correlation))
            *best = next;
    }
}

static bool find_offset(source *self, const GPtrArray *references, GError **error)
{
    match best = {0};
    const char *path = self->log->path;
    GStrv names = self->request->match;
    for (guint i = 0; i < references->len; i++)
        if (sources_meet(self, references->pdata[i]) &&
            !((source *)references->pdata[i])->log->jobs->len)
            try_reference(&best, self, references->pdata[i]);
    if (!best.own && names)
        return error_at(error, path, 0,
                        "'match' needs a series '%s' here and '%s' in a log with a fixed clock",
                        names[0], names[1]);
    if (!best.own || isnan(best.lag.correlation))
        return error_at(
            error, path, 0,
            "cannot find the offset: that needs a series here and one in a log with a fixed "
            "clock which both vary, over at least 8 shared samples");
    if (best.lag.correlation < least_correlation)
        return error_at(
            error, path, 0,
            "cannot find the offset: at best '%s' and '%s' correlate by r = %.2f, below %.1f; "
            "name two series with 'match', or give the offset",
            best.own->name, best.other->name, best.lag.correlation, least_correlation);
    /* A relative log's offset is told from the other's first sample, as `anchor: start` takes it.
     */
    bool floating = !self->placed && !is_absolute(self);
    double base_s = floating ? best.reference->log->extent.start : 0;
    if (!isnan(best.lag.rival_s))
        return error_at(
            error, path, 0,
            "cannot find the offset: %+.3f s and %+.3f s fit about equally well, as the load "
            "repeats; narrow the search with 'within'",
            best.lag.shift_s - base_s, best.lag.rival_s - base_s);
    log_note(self->log, "offset %+.3f s%s%s ('%s' matches '%s' with r = %.4f)",
             best.lag.shift_s - base_s, floating ? " from the start of " : "",
             floating ? best.reference->log->path : "", best.own->name, best.other->name,
             best.lag.correlation);
    move(self, best.lag.shift_s);
    best.reference->placed = true;
    return true;
}

static bool find_offsets(GPtrArray *sources, const recipe *plan, GError **error)
{
    source **all = (source **)sources->pdata;
    guint chosen = 0;
    for (guint i = sources->len; i-- > 0;)
        chosen = is_absolute(all[i]) && !all[i]->log->jobs->len ? i : chosen;
    g_autoptr(GPtrArray) references = g_ptr_array_new(), moving = g_ptr_array_new();
    for (guint i = 0; i < sources->len; i++) {
        bool finds = plan->finds_offsets ? i != chosen && !all[i]->log->jobs->len
                                         : all[i]->request->finds_offset;
        g_ptr_array_add(finds ? moving : references, all[i]);
    }
    for (guint i = 0; i < moving->len; i++)
        if (!find_offset(moving->pdata[i], references, error))
            return false;
    return true;
}

static bool check_related(const source *self, const GPtrArray *sources, GError **error)
{
    const telemetry_log *log = self->log;
    for (guint i = 0; i < sources->len; i++) {
        const source *other = sources->pdata[i];
        if (other == self || !sources_meet(self, other) || is_absolute(self) || self->placed ||
            log->jobs->len || (log->clock == STAMP_DAYTIME && other->log->clock == STAMP_DAYTIME))
            continue;
        return error_at(error, log->path, 0,
                        "its times are %s, so they cannot be related to those of %s; use --offset "
                        "auto, or give it an 'anchor' in a recipe",
                        log->clock == STAMP_DAYTIME ? "times of day without a date"
                                                    : "seconds since its own start",
                        other->log->path);
    }
    return true;
}

bool clocks_agree(GPtrArray *sources, const recipe *plan, GError **error)
{
    source **all = (source **)sources->pdata;
    for (guint i = 0; i < sources->len; i++)
        if (all[i]->log->clock == STAMP_NONE && !all[i]->log->jobs->len)
            return error_at(error, all[i]->log->path, 0,
                            "this %s log has no time stamps; give it a 'period' and an "
                            "'anchor' in a recipe",
                            all[i]->log->format);
    /* Those that start with the others come once the others are in place. */
    for (int last = 0; last < 2; last++)
        for (guint i = 0; i < sources->len; i++)
            if ((g_strcmp0(all[i]->request->anchor, "start") == 0) == last &&
                !apply_anchor(all[i], sources, plan, error))
                return false;
    if (!find_offsets(sources, plan, error))
        return false;
    for (guint i = 0; i < sources->len; i++)
        if (!check_related(all[i], sources, error))
            return false;
    return true;
}

static double overlap_s(const source *moved, double shift_s, const source *other)
{
    time_span a = moved->log->extent, b = other->log->extent;
    return MIN(a.end + shift_s, b.end) - MAX(a.start + shift_s, b.start);
}

/* The difference of zones that makes two logs overlap most. Whole and small hours win ties. */
static double zone_shift_s(const source *moved, const source *other)
{
    double best_s = 0;
    for (int step_s = 3600; step_s >= 900; step_s /= 2)
        for (int size_s = step_s; size_s <= 26 * 3600; size_s += step_s)
            for (int shift_s = -size_s; shift_s <= size_s; shift_s += 2 * size_s)
                if (overlap_s(moved, shift_s, other) >
                    MAX(overlap_s(moved, best_s, other), 0) * (step_s < 3600 ? 1.2 : 1))
                    best_s = shift_s;
    return best_s;
}

bool clocks_check_zones(const GPtrArray *sources, GError **error)
{
    source **all = (source **)sources->pdata;
    for (guint i = 0; i < sources->len; i++) {
        const telemetry_log *log = all[i]->log;
        for (guint j = 0; log->clock == STAMP_LOCAL && !log->options->zone && !all[i]->placed &&
                          j < sources->len;
             j++) {
            if (all[j]->log->clock != STAMP_EPOCH)
                continue;
            if (log->other_zone)
                return error_at(error, log->path, 0,
                                "its times are in %s, which is not this machine's zone; name the "
                                "zone, such as Europe/Madrid, with --zone or a recipe's 'zone'",
                                log->other_zone);
            double shift_s = zone_shift_s(all[i], all[j]);
            if (shift_s != 0 && overlap_s(all[i], shift_s, all[j]) >
                                    overlap_s(all[i], 0, all[j]) + 0.9 * fabs(shift_s))
                return error_at(
                    error, log->path, 0,
                    "its times have no zone, and fit %s better if moved by %+g h than "
                    "in this machine's zone; say which with --zone or a recipe's 'zone'",
                    all[j]->log->path, shift_s / 3600);
        }
    }
    return true;
}

static char *describe_extent(const source *self)
{
    g_autofree char *from = stamp_format(self->log->extent.start),
                    *to = stamp_format(self->log->extent.end);
    return g_strdup_printf("%s (%s to %s)", self->log->path, from, to);
}

bool clocks_refuse_apart(const GPtrArray *sources, GError **error)
{
    source **all = (source **)sources->pdata;
    const source *early = all[0], *late = all[0];
    for (guint i = 0; i < sources->len; i++) {
        if (!has_times(all[i]))
            return error_at(
                error, all[i]->log->path, 0,
                "its jobs have no start and end times, so no other log can be joined to them");
        if (log_is_snapshot(all[i]->log) || sources->len == 1)
            return error_at(error, all[i]->log->path, 0,
                            "it holds a single moment, and a row needs a stretch of time");
        early = all[i]->log->extent.end < early->log->extent.end ? all[i] : early;
        late = all[i]->log->extent.start > late->log->extent.start ? all[i] : late;
    }
    const source *moved = early->log->clock == STAMP_LOCAL ? early : late,
                 *other = moved == early ? late : early;
    g_autofree char *one = describe_extent(early), *two = describe_extent(late);
    double shift_s = zone_shift_s(moved, other);
    if (shift_s != 0)
        return error_input(
            error,
            "%s and %s do not overlap; the likely shift of %s is %+g h, a matter of zones: give "
            "--zone, or its 'zone' or 'offset' in a recipe",
            one, two, moved->log->path, shift_s / 3600);
    return error_input(
        error,
        "%s and %s do not overlap; if they began together, the likely shift of %s is %+.1f s: use "
        "--offset auto, or its 'offset' in a recipe",
        one, two, moved->log->path, other->log->extent.start - moved->log->extent.start);
}
