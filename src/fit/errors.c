#include "fit/errors.h"

error_measures errors_measure(const error_sums *self)
{
    double rmse = sqrt(self->squares / (double)self->rows);
    double mean_excess = self->excess / (double)self->rows;
    double spread = self->excess_squares - self->excess * mean_excess;
    return (error_measures){.rows = self->rows,
                            .rmse = rmse,
                            .mae = self->absolutes / (double)self->rows,
                            .max_error = self->largest,
                            .mape = 100 * self->relatives / (double)self->nonzero_rows,
                            .r2 = spread > 0 ? 1 - self->squares / spread : NAN,
                            .cv = rmse / fabs(self->origin + mean_excess)};
}

json_t *errors_to_json(const error_measures *self)
{
    return json_pack("{s:I, s:o, s:o, s:o, s:o, s:o, s:o}", "rows", (json_int_t)self->rows, "rmse",
                     json_number(self->rmse), "mae", json_number(self->mae), "mape",
                     json_number(self->mape), "r2", json_number(self->r2), "max_error",
                     json_number(self->max_error), "cv", json_number(self->cv));
}
