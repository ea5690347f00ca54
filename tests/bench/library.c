/* Times one-row calls of libevowatt: bench_library MODEL */
#include <evowatt.h>

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { ROWS = 1000, PASSES = 20, REPEATS = 7 };

int main(int argc, char **argv)
{
    char message[256] = "usage: bench_library MODEL";
    evowatt_model *model = argc == 2 ? evowatt_load(argv[1], message, sizeof message) : NULL;
    size_t width = model ? evowatt_input_count(model) : 0;
    double *rows = model ? calloc(ROWS * width + 1, sizeof *rows) : NULL;
    if (!rows) {
        fprintf(stderr, "%s\n", message);
        return 2;
    }
    for (size_t i = 0; i < ROWS * width; i++) {
        double low = evowatt_input_min(model, i % width),
               high = evowatt_input_max(model, i % width);
        rows[i] = low + (high - low) * drand48();
    }
    double best_s = 1e9, sum = 0;
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        clock_t start = clock();
        for (size_t call = 0; call < ROWS * PASSES; call++)
            sum += evowatt_predict(model, rows + call % ROWS * width);
        double spent_s = (double)(clock() - start) / CLOCKS_PER_SEC;
        best_s = spent_s < best_s ? spent_s : best_s;
    }
    printf("%.0f ns a call (mean prediction %.4g)\n", 1e9 * best_s / (ROWS * PASSES),
           sum / (ROWS * PASSES * REPEATS));
    free(rows);
    evowatt_free(model);
    return 0;
}
