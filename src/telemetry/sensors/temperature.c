/* Temperatures, through libsensors, which applies the site's labels and corrections. */
#include "telemetry/sensors/sensor.h"

#ifdef HAVE_LIBSENSORS

#include <sensors/error.h>
#include <sensors/sensors.h>

typedef struct {
    const sensors_chip_name *chip;
    int number;
    char *device, *metric;
} thermometer;

typedef struct {
    GArray *thermometers;
} temperature;

static void clear_thermometer(gpointer data)
{
    g_free(((thermometer *)data)->device);
    g_free(((thermometer *)data)->metric);
}

/* A chip's type decides which mean its readings go into. */
static char *metric_for(const sensors_chip_name *chip)
{
    static const char *const processors[] = {"coretemp", "k8temp",      "k10temp",
                                             "zenpower", "cpu_thermal", NULL};
    return g_strconcat(g_strv_contains(processors, chip->prefix) ? "cpu" : chip->prefix,
                       "_temperature", NULL);
}

static void add_chip(temperature *self, const sensors_chip_name *chip)
{
    char name[128];
    if (sensors_snprintf_chip_name(name, sizeof name, chip) < 0)
        return;
    g_autoptr(GHashTable) labels = g_hash_table_new_full(g_str_hash, g_str_equal, free, NULL);
    int next = 0;
    for (const sensors_feature *feature; (feature = sensors_get_features(chip, &next));) {
        const sensors_subfeature *input =
            sensors_get_subfeature(chip, feature, SENSORS_SUBFEATURE_TEMP_INPUT);
        /* Boards list connectors with nothing on them, which never give a value. */
        if (!input || sensors_get_value(chip, input->number, &(double){0}) != 0)
            continue;
        char *label = sensors_get_label(chip, feature);
        bool distinct = label && g_hash_table_add(labels, label);
        thermometer made = {chip, input->number,
                            g_strjoin(".", name, distinct ? label : feature->name, NULL),
                            metric_for(chip)};
        g_strdelimit(made.device, " ", '_');
        g_array_append_val(self->thermometers, made);
    }
}

static bool open_temperature(void *state, G_GNUC_UNUSED const sensor_context *context,
                             GError **error)
{
    temperature *self = state;
    self->thermometers = g_array_new(FALSE, FALSE, sizeof(thermometer));
    g_array_set_clear_func(self->thermometers, clear_thermometer);
    int status = sensors_init(NULL);
    if (status != 0 && status != -SENSORS_ERR_KERNEL)
        return error_failed(error, "libsensors: %s; check /etc/sensors3.conf and /etc/sensors.d",
                            sensors_strerror(status));
    int next = 0;
    for (const sensors_chip_name *chip; (chip = sensors_get_detected_chips(NULL, &next));)
        add_chip(self, chip);
    return self->thermometers->len ||
           sensor_absent(error,
                         "libsensors finds no thermometer. Outside a virtual machine: "
                         "modprobe coretemp (Intel) or k10temp (AMD), or run sensors-detect");
}

static bool read_temperature(void *state, readings *out, GError **error)
{
    const temperature *self = state;
    bool whole = true;
    for (guint i = 0; i < self->thermometers->len; i++) {
        const thermometer *each = &g_array_index(self->thermometers, thermometer, i);
        double degrees;
        int status = sensors_get_value(each->chip, each->number, &degrees);
        if (status != 0 && whole)
            whole = error_failed(error, "%s: %s", each->device, sensors_strerror(status));
        readings_put(out, &(channel){each->device, each->metric, "degC", .detail = true},
                     status == 0 ? degrees : NAN);
    }
    return whole;
}

static void close_temperature(void *state)
{
    g_array_unref(((temperature *)state)->thermometers);
    sensors_cleanup();
}

/* Drivers refresh their values about once a second, and reading a core's interrupts it. */
const sensor_type sensor_temperature = {"temperature",
                                        sizeof(temperature),
                                        .shortest_s = 0.25,
                                        .open = open_temperature,
                                        .read = read_temperature,
                                        .close = close_temperature};

#else
const sensor_type sensor_temperature = {"temperature", .lacks = "libsensors (libsensors-dev)"};
#endif
