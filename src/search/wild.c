#include "search/wild.h"

/* Wild rows are at most one in a hundred, and forty times the largest of the others. */
enum { RARITY = 100, LEAP = 40, OCTAVES = 256 };

typedef struct {
    size_t count, first_row;
    double least, most;
} octave;

bool wild_check(const problem *task, const settings *stage, GError **error)
{
    if (stage->fitness == FITNESS_MAE || stage->fitness == FITNESS_RELATIVE ||
        stage->preset == PRESET_PAPER)
        return true;
    const double *measured = task->training.measured;
    octave sizes[OCTAVES] = {0};
    size_t total = 0;
    for (size_t r = 0; r < task->training.rows; r++) {
        double size = fabs(measured[r]);
        if (task->all_weight[r] <= 0 || size == 0)
            continue;
        int number = ilogb(size) + OCTAVES / 2;
        octave *own = &sizes[CLAMP(number, 0, OCTAVES - 1)];
        if (!own->count)
            *own = (octave){0, r, size, size};
        *own =
            (octave){own->count + 1, own->first_row, MIN(own->least, size), MAX(own->most, size)};
        total++;
    }
    const octave *above = NULL;
    size_t count = 0;
    for (size_t o = OCTAVES; o-- > 0 && count <= MAX(total / RARITY, 1);) {
        if (!sizes[o].count)
            continue;
        if (above && above->least > LEAP * sizes[o].most)
            return error_at(error, table_source(task->source),
                            table_line(task->source, above->first_row),
                            "'%s' is %g in row %zu, and at most %g in all but %zu row%s, which "
                            "would decide the model. If the meter failed, empty such cells; if "
                            "not, use --fitness mae or relative",
                            stage->target, measured[above->first_row], above->first_row + 1,
                            sizes[o].most, count, count == 1 ? "" : "s");
        above = &sizes[o];
        count += above->count;
    }
    return true;
}
