/* Which columns are inputs when the user names none. */
#include "search/problem.h"

#include "table/doubles.h"
#include "telemetry/units.h"

typedef struct {
    const table_column *column;
    size_t gaps;
    const char *objection; /* Or NULL. */
} candidate;

bool problem_excludes(const settings *stage, const char *name)
{
    return stage->exclude && g_strv_contains((const char *const *)stage->exclude, name);
}

static bool is_meter_reading(const table_column *column)
{
    const quantity *about = &column->about;
    const char *unit =
        units_standard(about->unit ? about->unit : units_in_name(about->name), &(double){0});
    return g_strcmp0(unit, "W") == 0 || g_strcmp0(unit, "J") == 0;
}

static candidate examine(const table_column *column, const table_column *target, size_t rows)
{
    candidate self = {.column = column};
    if (!doubles_all_finite(column->values, rows))
        for (size_t r = 0; r < rows; r++)
            self.gaps += isnan(column->values[r]) != 0;
    /* Another meter would take the counters' place, and a model is for where there is none. */
    self.objection = table_holds_time(column)                               ? "time"
                     : table_holds_names(column)                            ? "text"
                     : self.gaps == rows                                    ? "empty"
                     : is_meter_reading(column) && is_meter_reading(target) ? "power or energy"
                                                                            : NULL;
    return self;
}

static int compare_gaps(const void *left, const void *right)
{
    const candidate *a = *(candidate *const *)left, *b = *(candidate *const *)right;
    return (a->gaps > b->gaps) - (a->gaps < b->gaps);
}

/* A row needs every input. Columns are taken from the fullest on, as long as half of the rows that
 * the fullest leaves stay whole. */
static void object_to_gaps(GArray *all, const table_column *target, size_t rows)
{
    g_autoptr(GPtrArray) order = g_ptr_array_new();
    for (guint c = 0; c < all->len; c++)
        if (!g_array_index(all, candidate, c).objection)
            g_ptr_array_add(order, &g_array_index(all, candidate, c));
    g_ptr_array_sort(order, compare_gaps);
    g_autofree bool *whole = g_new(bool, rows);
    for (size_t r = 0; r < rows; r++)
        whole[r] = !isnan(target->values[r]);
    size_t fewest = 0;
    for (guint c = 0; c < order->len; c++) {
        candidate *each = order->pdata[c];
        if (c && !each->gaps)
            continue;
        size_t left = 0;
        for (size_t r = 0; r < rows; r++)
            left += whole[r] && !isnan(each->column->values[r]);
        fewest = c ? fewest : (left + 1) / 2;
        if (left < fewest)
            each->objection = "too many gaps";
        for (size_t r = 0; !each->objection && r < rows; r++)
            whole[r] &= !isnan(each->column->values[r]);
    }
}

GPtrArray *problem_default_inputs(problem *self, const problem_source *from)
{
    const settings *stage = &from->whole->stages[from->number];
    const table *source = from->source;
    const table_column *target = table_find(source, stage->target);
    const table_column *group =
        stage->group ? table_find(source, stage->group) : workloads_default_column(source);
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(candidate));
    for (size_t c = 0; c < table_width(source); c++) {
        const table_column *column = table_at(source, c);
        const char *name = column->about.name;
        if (column == group || g_strcmp0(name, stage->row_weights) == 0 ||
            problem_excludes(stage, name) || job_find_stage(from->whole, name) >= 0)
            continue;
        candidate each = examine(column, target, table_rows(source));
        g_array_append_val(all, each);
    }
    object_to_gaps(all, target, table_rows(source));

    GPtrArray *taken = g_ptr_array_new();
    g_autoptr(GString) passed_over = g_string_new(NULL);
    for (guint c = 0; c < all->len; c++) {
        const candidate *each = &g_array_index(all, candidate, c);
        if (each->objection)
            g_string_append_printf(passed_over, ", %s (%s)", each->column->about.name,
                                   each->objection);
        else
            g_ptr_array_add(taken, (gpointer)each->column);
    }
    if (passed_over->len)
        problem_note(self, "Not inputs, unless --inputs names them: %s.", passed_over->str + 2);
    return taken;
}
