/* Picks the clock at which a piece of work takes the least energy, as a DVFS governor would.
 *
 *     pick_clock model.json core_mhz 595,785,975,1164 0.4 mem_mhz=3505 util_dram=0.6 ...
 *
 * The model gives the power at each clock. The run time is the caller's knowledge: here a share
 * (0.4) of the time at the highest clock stretches as the clock falls, and the rest does not. */
#include <evowatt.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_CLOCKS = 256 };

static int fail(const char *cause, const char *detail)
{
    fprintf(stderr, "pick_clock: %s%s\n", cause, detail);
    return 2;
}

/* NaN unless the whole of `text` is a number. */
static double read_number(const char *text)
{
    char *end;
    double value = strtod(text, &end);
    return end > text && !*end ? value : NAN;
}

/* Values that the model does not use are passed over. Returns an input that has none, or NULL. */
static const char *read_inputs(const evowatt_model *model, char **assignments, size_t clock,
                               double *inputs)
{
    for (size_t i = 0; i < evowatt_input_count(model); i++) {
        const char *name = evowatt_input_name(model, i);
        size_t length = strlen(name);
        inputs[i] = NAN;
        for (char **each = assignments; *each; each++)
            if (strncmp(*each, name, length) == 0 && (*each)[length] == '=')
                inputs[i] = read_number(*each + length + 1);
        if (i != clock && isnan(inputs[i]))
            return name;
    }
    return NULL;
}

static int pick(const evowatt_model *model, double *inputs, char **argv)
{
    long clock = evowatt_input_find(model, argv[2]);
    if (clock < 0)
        return fail("the model does not use ", argv[2]);
    double clocks[MOST_CLOCKS], highest = 0, share = read_number(argv[4]);
    if (!(share >= 0 && share <= 1))
        return fail("expected a share from 0 to 1, found ", argv[4]);
    size_t count = 0;
    for (char *text = strtok(argv[3], ","); text; text = strtok(NULL, ","), count++) {
        if (count == MOST_CLOCKS || !(read_number(text) > 0))
            return fail("expected up to 256 positive clocks, found ", text);
        clocks[count] = read_number(text);
        highest = clocks[count] > highest ? clocks[count] : highest;
    }
    const char *lacking = read_inputs(model, argv + 5, (size_t)clock, inputs);
    if (lacking)
        return fail("no value for ", lacking);

    double best = NAN, least_energy = INFINITY;
    printf("%10s %10s %10s %10s\n", "clock", "power", "time", "energy");
    for (size_t c = 0; c < count; c++) {
        inputs[clock] = clocks[c];
        double power = evowatt_predict(model, inputs);
        double time = share * highest / clocks[c] + 1 - share;
        printf("%10g %10.2f %10.3f %10.2f\n", clocks[c], power, time, power * time);
        if (power * time < least_energy) {
            least_energy = power * time;
            best = clocks[c];
        }
    }
    if (isnan(best))
        return fail("no clock has a prediction", "");
    printf("least energy at %s = %g\n", argv[2], best);
    return 0;
}

int main(int argc, char **argv)
{
    if (argc < 5)
        return fail("usage: ",
                    "pick_clock MODEL CLOCK_INPUT CLOCK,CLOCK... SHARE [INPUT=VALUE...]");
    char message[256];
    evowatt_model *model = evowatt_load(argv[1], message, sizeof message);
    if (!model)
        return fail(message, "");
    double *inputs = calloc(evowatt_input_count(model) + 1, sizeof *inputs);
    int status = inputs ? pick(model, inputs, argv) : fail("out of memory", "");
    free(inputs);
    evowatt_free(model);
    return status;
}
