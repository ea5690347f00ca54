/* Held-out rows and folds. Both are whole workloads where there are enough, and otherwise blocks
 * of neighbouring rows: in a time series, a shuffled row has a near twin on the other side. */
#include "search/problem.h"

#include <string.h>

enum { FEWEST_ROWS = 10, FEWEST_FOLD_WORKLOADS = 3, FEWEST_BLOCK_ROWS = 4, HELD_OUT = -1 };

typedef struct {
    const char *name;
    guint number;
    size_t rows;
    uint64_t lot; /* Depends on the name alone, so tables that share workloads split alike. */
} workload;

static int compare_lots(const void *left, const void *right)
{
    const workload *a = left, *b = right;
    return (a->lot > b->lot) - (a->lot < b->lot);
}

static int compare_sizes(const void *left, const void *right)
{
    const workload *a = left, *b = right;
    return (a->rows < b->rows) - (a->rows > b->rows);
}

/* Those with complete rows, in a seeded order. */
static GArray *list_workloads(const problem *self, uint64_t seed)
{
    const GPtrArray *names = self->groups.names;
    g_autofree size_t *rows = g_new0(size_t, names->len + 1);
    for (size_t r = 0; self->groups.of_row && r < self->training.rows; r++)
        if (self->all_weight[r] > 0)
            rows[self->groups.of_row[r]]++;
    GArray *all = g_array_new(FALSE, FALSE, sizeof(workload));
    for (guint w = 0; w < names->len; w++) {
        const char *name = names->pdata[w];
        workload each = {name, w, rows[w], bytes_hash(seed, name, strlen(name))};
        if (each.rows)
            g_array_append_val(all, each);
    }
    g_array_sort(all, compare_lots);
    return all;
}

/* Marks the held-out ones in `fold_of`, and removes them from `all`. */
static void hold_out_workloads(GArray *all, double share, GHashTable *held_out, int *fold_of)
{
    size_t wanted = share > 0 ? CLAMP((size_t)lround(share * all->len), 1, all->len - 1) : 0;
    size_t taken = 0;
    for (int forced = 1; forced >= 0; forced--)
        for (guint w = 0; w < all->len;) {
            const workload *each = &g_array_index(all, workload, w);
            if (forced ? !g_hash_table_contains(held_out, each->name) : taken >= wanted) {
                w++;
                continue;
            }
            g_hash_table_add(held_out, g_strdup(each->name));
            fold_of[each->number] = HELD_OUT;
            g_array_remove_index(all, w);
            taken++;
        }
}

/* The largest first, each to the fold with the fewest rows so far. */
static size_t deal_folds(GArray *training, int *fold_of)
{
    size_t count = MIN(training->len, MOST_FOLDS), sizes[MOST_FOLDS] = {0};
    g_array_sort(training, compare_sizes);
    for (guint w = 0; w < training->len; w++) {
        size_t smallest = 0;
        for (size_t f = 1; f < count; f++)
            smallest = sizes[f] < sizes[smallest] ? f : smallest;
        sizes[smallest] += g_array_index(training, workload, w).rows;
        fold_of[g_array_index(training, workload, w).number] = (int)smallest;
    }
    return count;
}

static void cut_blocks(problem *self)
{
    size_t count = CLAMP(self->training_rows / FEWEST_BLOCK_ROWS, 2, MOST_FOLDS);
    for (size_t r = 0, position = 0; r < self->training.rows; r++)
        if (self->weight[r] > 0)
            self->fold[r] = (uint8_t)(position++ * count / self->training_rows);
    self->training.fold_count = count;
    self->folds_are_blocks = true;
    if (self->groups.of_row)
        problem_note(self,
                     "With fewer than %d workloads to train on, the folds are %zu blocks of "
                     "neighbouring rows.",
                     FEWEST_FOLD_WORKLOADS, count);
    else
        problem_note(self,
                     "No column is called 'workload', so the folds are %zu blocks of neighbouring "
                     "rows. If one says what was running, name it with --group.",
                     count);
}

bool problem_split(problem *self, const problem_source *from, GError **error)
{
    const settings *stage = &from->whole->stages[from->number];
    g_autoptr(GArray) all = list_workloads(self, stage->split_seed);
    g_autofree int *fold_of = g_new0(int, self->groups.names->len + 1);
    bool by_workload = all->len > 1;
    if (by_workload) {
        hold_out_workloads(all, stage->holdout, from->held_out, fold_of);
        self->training.fold_count = deal_folds(all, fold_of);
    }
    size_t complete = 0, position = 0;
    for (size_t r = 0; r < self->training.rows; r++)
        complete += self->all_weight[r] > 0;
    size_t kept = complete - (size_t)ceil(stage->holdout * (double)complete - 1e-9);
    for (size_t r = 0; r < self->training.rows; r++) {
        if (self->all_weight[r] <= 0)
            continue;
        int fold = by_workload ? fold_of[self->groups.of_row[r]] : position++ < kept ? 0 : HELD_OUT;
        self->is_held_out[r] = fold == HELD_OUT;
        self->held_out_rows += fold == HELD_OUT;
        self->weight[r] = fold == HELD_OUT ? 0 : self->all_weight[r];
        self->fold[r] = (uint8_t)MAX(fold, 0);
    }
    self->training_rows = complete - self->held_out_rows;
    if (self->training_rows < FEWEST_ROWS)
        return error_at(error, table_source(from->source), 0,
                        "too few rows: of %zu, %zu are complete and %zu are left to train on, "
                        "and a fit needs %d",
                        self->training.rows, complete, self->training_rows, FEWEST_ROWS);
    if (all->len < FEWEST_FOLD_WORKLOADS)
        cut_blocks(self);
    return true;
}
