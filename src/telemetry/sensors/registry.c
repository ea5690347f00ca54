#include "telemetry/sensors/registry.h"

static const sensor_type *const local[] = {
    &sensor_rapl,   &sensor_temperature, &sensor_frequency, &sensor_counters, &sensor_cpu,
    &sensor_memory, &sensor_disk,        &sensor_network,   &sensor_nvml,     &sensor_gpm};

const char **registry_local_names(void)
{
    const char **names = g_new0(const char *, G_N_ELEMENTS(local) + 1);
    for (size_t i = 0; i < G_N_ELEMENTS(local); i++)
        names[i] = local[i]->name;
    return names;
}

static void clear_choice(gpointer data)
{
    g_free(((sensor_choice *)data)->name);
}

static void choose_each(GArray *choices, const sensor_type *type, GStrv arguments)
{
    for (size_t i = 0, count = arguments ? g_strv_length(arguments) : 0; i < count; i++) {
        char *name = count > 1 ? g_strdup_printf("%s%zu", type->name, i + 1) : g_strdup(type->name);
        g_array_append_val(choices, ((sensor_choice){type, name, arguments[i], i, count, true}));
    }
}

GArray *registry_choose(const sensor_settings *settings)
{
    GArray *choices = g_array_new(FALSE, FALSE, sizeof(sensor_choice));
    g_array_set_clear_func(choices, clear_choice);
    for (size_t i = 0; i < G_N_ELEMENTS(local); i++) {
        bool named = (settings->sensors &&
                      g_strv_contains((const char **)settings->sensors, local[i]->name)) ||
                     (local[i] == &sensor_counters && settings->events);
        if (named || !settings->sensors)
            g_array_append_val(
                choices, ((sensor_choice){local[i], g_strdup(local[i]->name), NULL, 0, 1, named}));
    }
    choose_each(choices, &sensor_meter, settings->meter);
    choose_each(choices, &sensor_pdu, settings->pdu);
    choose_each(choices, &sensor_ganglia, settings->ganglia);
    return choices;
}
