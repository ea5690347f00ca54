/* SNMP walks of a Raritan PDU (PDU2-MIB): snmpwalk's output, numeric or named, or snmprec. */
#include "telemetry/formats/text.h"

typedef enum { VALUE, DIGITS, AVAILABLE, READ_AT, OTHER } column;

static const struct {
    const char *number, *name, *unit;
    bool whole; /* PDUs report it without decimals unless the walk says otherwise. */
} types[] = {{"1", "rmsCurrent", "A", false},    {"2", "peakCurrent", "A", false},
             {"4", "rmsVoltage", "V", false},    {"5", "activePower", "W", true},
             {"6", "apparentPower", "VA", true}, {"7", "powerFactor", NULL, false},
             {"8", "activeEnergy", "Wh", true},  {"23", "frequency", "Hz", false}};

typedef struct {
    double raw, time_s;
} reading;

typedef struct {
    char *device;
    size_t type;
    bool outlet, unavailable;
    double digits;
    GArray *readings;
} sensor;

static void free_sensor(gpointer data)
{
    g_free(((sensor *)data)->device);
    g_array_unref(((sensor *)data)->readings);
    g_free(data);
}

static column column_of(const char *path, bool *outlet)
{
    static const char *const paths[][4] = {
        {"5.2.3.1.4", "5.4.3.1.4", "measurementsInletSensorValue", "measurementsOutletSensorValue"},
        {"3.3.4.1.7", "3.5.4.1.7", "inletSensorDecimalDigits", "outletSensorDecimalDigits"},
        {"5.2.3.1.2", "5.4.3.1.2", "measurementsInletSensorIsAvailable",
         "measurementsOutletSensorIsAvailable"},
        {"5.2.3.1.5", "5.4.3.1.5", "measurementsInletSensorTimeStamp",
         "measurementsOutletSensorTimeStamp"}};
    for (column which = VALUE; which < OTHER; which++)
        for (int i = 0; i < 4; i++)
            if (g_str_equal(path, paths[which][i])) {
                *outlet = i % 2;
                return which;
            }
    return OTHER;
}

enum { PATH = 1, PDU, PORT, TYPE, TEXT };

static void add_line(const telemetry_log *log, GPtrArray *sensors, GHashTable *by_name, GStrv part)
{
    bool outlet;
    column which = column_of(part[PATH], &outlet);
    size_t type = 0;
    while (type < G_N_ELEMENTS(types) && !g_str_equal(part[TYPE], types[type].number) &&
           !g_str_equal(part[TYPE], types[type].name))
        type++;
    if (which == OTHER || type == G_N_ELEMENTS(types))
        return;
    bool first_pdu = g_str_equal(part[PDU], "1");
    g_autofree char *device =
        g_strconcat(first_pdu ? "" : "pdu", first_pdu ? "" : part[PDU], first_pdu ? "" : ".",
                    outlet ? "outlet" : "inlet", part[PORT], NULL);
    g_autofree char *key = g_strconcat(device, types[type].name, NULL);
    sensor *self = g_hash_table_lookup(by_name, key);
    if (!self) {
        self = g_new(sensor, 1);
        *self = (sensor){g_steal_pointer(&device),
                         type,
                         outlet,
                         false,
                         NAN,
                         g_array_new(FALSE, FALSE, sizeof(reading))};
        g_ptr_array_add(sensors, self);
        g_hash_table_insert(by_name, g_steal_pointer(&key), self);
    }
    double value;
    text_value(part[TEXT], &value, NULL);
    if (which == DIGITS)
        self->digits = value;
    else if (which == AVAILABLE)
        self->unavailable = value != 1 && !g_str_has_prefix(part[TEXT], "true");
    else if (which == VALUE)
        g_array_append_val(self->readings,
                           ((reading){self->unavailable ? NAN : value, log->last_time}));
    else if (self->readings->len && !log->clock && value > 0)
        g_array_index(self->readings, reading, self->readings->len - 1).time_s = value;
}

/* The decimal digits are in another subtree, so values are scaled once the whole file is read. */
static void add_sensor(telemetry_log *log, const sensor *self)
{
    bool scaled = !isnan(self->digits) || types[self->type].whole;
    double divisor = isnan(self->digits) ? 1 : pow(10, self->digits);
    bool energy = g_strcmp0(types[self->type].unit, "Wh") == 0;
    series *to = log_series(log, self->device, types[self->type].name,
                            scaled ? types[self->type].unit : NULL,
                            energy ? SERIES_CUMULATIVE : SERIES_GAUGE);
    to->combine = self->outlet ? COMBINE_NEVER : COMBINE_BY_UNIT; /* The inlet includes them. */
    if (energy && to->wrap == 0)
        to->wrap = 0x1p32 / divisor * to->scale;
    for (guint i = 0; i < self->readings->len; i++) {
        reading each = g_array_index(self->readings, reading, i);
        if (!log->clock || !isnan(each.time_s))
            series_add(to, log->clock ? each.time_s : i, each.raw / divisor);
    }
}

static bool read_raritan(telemetry_log *log, line_reader *in, G_GNUC_UNUSED GError **error)
{
    g_autoptr(GRegex) variable = text_regex(
        "(?:\\.13742\\.6\\.|PDU2-MIB::)([a-zA-Z]+|\\d+(?:\\.\\d+){4})\\.(\\d+)\\.(\\d+)\\.(\\w+)"
        "(?:\\|\\d+\\|| = (?:\\w+: )?| )(.*)");
    g_autoptr(GPtrArray) sensors = g_ptr_array_new_with_free_func(free_sensor);
    g_autoptr(GHashTable) by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) buffer = g_string_new(NULL);
    for (const char *line; (line = text_read_line(log, in, buffer));) {
        g_auto(GStrv) part = text_capture(variable, line);
        if (part)
            add_line(log, sensors, by_name, part);
        else if (*line && !text_stamp_line(log, line) && !strstr(line, " = ") && !strchr(line, '|'))
            log_skip(log, line_reader_number(in));
    }
    size_t unscaled = 0;
    for (guint i = 0; i < sensors->len; i++) {
        const sensor *each = sensors->pdata[i];
        if (each->readings->len && !log->clock &&
            !isnan(g_array_index(each->readings, reading, 0).time_s)) {
            log->clock = STAMP_EPOCH;
            log_note(log, "the times are those of the PDU's clock");
        }
        unscaled += each->readings->len && isnan(each->digits);
    }
    for (guint i = 0; i < sensors->len; i++)
        if (((sensor *)sensors->pdata[i])->readings->len)
            add_sensor(log, sensors->pdata[i]);
    if (unscaled)
        log_note(log,
                 "%zu sensors lack their decimal digits (subtree 13742.6.3): power and energy "
                 "are taken as whole W and Wh, and the others have no unit",
                 unscaled);
    return true;
}

const log_format format_raritan = {
    .name = "raritan-snmp", .pattern = "\\.13742\\.6\\.\\d|PDU2-MIB::", .read = read_raritan};
