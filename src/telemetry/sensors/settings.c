#include "telemetry/sensors/settings.h"

#include "base/number.h"
#include "telemetry/sensors/registry.h"

/* Each returns what is wrong with a value, or NULL. None repeats one that may hold a password. */
typedef char *value_check(sensor_settings *self, const char *value);

static char *check_period(sensor_settings *self, const char *value)
{
    if (number_parse_duration(value, &self->period_s) && self->period_s >= 0.01 &&
        self->period_s <= 3600)
        return NULL;
    return g_strdup_printf("expected a time from 10ms to 1h, found '%s'", value);
}

static char *check_sensor(G_GNUC_UNUSED sensor_settings *self, const char *value)
{
    g_autofree const char **names = registry_local_names();
    if (g_strv_contains(names, value) || g_str_equal(value, "none"))
        return NULL;
    g_autofree char *hint = error_suggestion(value, names, g_strv_length((GStrv)names));
    g_autofree char *all = g_strjoinv(", ", (GStrv)names);
    return g_strdup_printf("'%s' is not one of %s or none%s", value, all, hint);
}

static char *check_counters(sensor_settings *self, const char *value)
{
    self->whole_node = g_str_equal(value, "node");
    if (self->whole_node || g_str_equal(value, "command"))
        return NULL;
    return g_strdup_printf("expected command or node, found '%s'", value);
}

static char *check_named(G_GNUC_UNUSED sensor_settings *self, const char *value)
{
    quantity named = {0};
    bool valid = sensor_settings_split(value, &named);
    quantity_clear(&named);
    return valid ? NULL : g_strdup("expected NAME=... or NAME[UNIT]=..., as --help shows");
}

static char *check_address(G_GNUC_UNUSED sensor_settings *self, const char *value)
{
    if (g_regex_match_simple("^((udp|tcp)6?:)?(\\w[\\w.-]*|\\[[\\w:.%]+\\])(:\\d+)?$", value, 0,
                             0) &&
        !g_regex_match_simple("^((udp|tcp)6?:)?\\d+$", value, 0, 0)) /* net-snmp's bare port. */
        return NULL;
    return g_strdup("expected HOST or HOST:PORT");
}

static char *check_outlet(G_GNUC_UNUSED sensor_settings *self, const char *value)
{
    if (g_ascii_string_to_unsigned(value, 10, 1, 256, NULL, NULL))
        return NULL;
    return g_strdup_printf("expected a number from 1 to 256, found '%s'", value);
}

static char *check_folder(sensor_settings *self, const char *value)
{
    self->sysfs_root = value;
    return g_file_test(value, G_FILE_TEST_IS_DIR) ? NULL : g_strdup_printf("no folder '%s'", value);
}

static const struct {
    const char *name;
    size_t offset;
    enum { SINGLE, REPEATED, COMMA_LIST } form;
    value_check *check;
    const char *argument, *help;
} settings[] = {
#define SETTING(name) #name, offsetof(sensor_settings, name)
    {SETTING(period), SINGLE, check_period, "TIME", "Time between samples, such as 1s or 50ms"},
    {SETTING(sensors), COMMA_LIST, check_sensor, "A,B",
     "Only these of the machine's own sensors, or none"},
    {SETTING(events), COMMA_LIST, NULL, "A,B", "PAPI's names of the events to count"},
    {SETTING(counters), SINGLE, check_counters, "command|node",
     "Count events for the command or for the whole node"},
    {SETTING(meter), REPEATED, check_named, "NAME[UNIT]=COMMAND",
     "A command that prints a number; the unit defaults to W"},
    {SETTING(pdu), COMMA_LIST, check_address, "HOST[:PORT]",
     "A PDU to ask over SNMP, with the community in EVOWATT_SNMP_COMMUNITY"},
    {SETTING(outlet), COMMA_LIST, check_outlet, "N,M", "A Raritan PDU's outlets, not its inlet"},
    {SETTING(oid), REPEATED, check_named, "NAME[UNIT]=OID[*FACTOR]",
     "A value to ask the PDU for, instead of Raritan's"},
    {SETTING(ganglia), COMMA_LIST, check_address, "HOST[:PORT]", "A gmond to read"},
    {SETTING(sysfs), SINGLE, check_folder, "DIR", "Where sysfs is, if not at /sys"},
#undef SETTING
};

static GStrv *values_of(sensor_settings *self, size_t setting)
{
    return G_STRUCT_MEMBER_P(self, settings[setting].offset);
}

sensor_settings *sensor_settings_new(void)
{
    sensor_settings *self = g_atomic_rc_box_new0(sensor_settings);
    self->period_s = 1;
    self->sysfs_root = "/sys";
    return self;
}

sensor_settings *sensor_settings_ref(sensor_settings *self)
{
    return g_atomic_rc_box_acquire(self);
}

static void clear_settings(gpointer data)
{
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
        g_strfreev(*values_of(data, i));
    g_free(((sensor_settings *)data)->community);
}

void sensor_settings_unref(sensor_settings *self)
{
    g_atomic_rc_box_release_full(self, clear_settings);
}

GOptionEntry *sensor_settings_options(sensor_settings *self, const GOptionEntry *others)
{
    GArray *all = g_array_new(TRUE, TRUE, sizeof(GOptionEntry));
    for (; others->long_name; others++)
        g_array_append_val(all, *others);
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
        GOptionEntry option = {.long_name = settings[i].name,
                               .arg = G_OPTION_ARG_FILENAME_ARRAY,
                               .arg_data = values_of(self, i),
                               .description = settings[i].help,
                               .arg_description = settings[i].argument};
        g_array_append_val(all, option);
    }
    return (GOptionEntry *)(void *)g_array_free(all, FALSE);
}

static char *check_setting(sensor_settings *self, size_t setting)
{
    GStrv *values = values_of(self, setting);
    if (*values && settings[setting].form == COMMA_LIST) {
        g_autofree char *joined = g_strjoinv(",", *values);
        g_strfreev(*values);
        *values = g_strsplit(joined, ",", 0);
    }
    if (*values && !**values)
        return g_strdup("expected a value");
    for (GStrv value = *values; value && *value; value++) {
        g_strstrip(*value);
        if (settings[setting].form == SINGLE ? value[1] != NULL
                                             : g_strv_contains((const char **)value + 1, *value))
            return g_strdup("given twice");
        char *fault = settings[setting].check ? settings[setting].check(self, *value) : NULL;
        if (fault)
            return fault;
    }
    return NULL;
}

bool sensor_settings_read(sensor_settings *self, const yaml_value *map,
                          const char *const *other_keys, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
        g_strv_builder_add(builder, settings[i].name);
    for (; *other_keys; other_keys++)
        g_strv_builder_add(builder, *other_keys);
    g_auto(GStrv) keys = g_strv_builder_end(builder);
    if (!yaml_check_keys(map, (const char **)keys, error))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
        const yaml_value *value = yaml_find(map, settings[i].name);
        GStrv *values = values_of(self, i);
        if (!value || *values)
            continue;
        if (values == &self->sysfs ? !yaml_path(value, *values = g_new0(char *, 2), error)
                                   : !yaml_texts(value, values, error))
            return false;
        g_autofree char *fault = check_setting(self, i);
        if (fault)
            return yaml_fail(value, error, "'%s': %s", settings[i].name, fault);
    }
    return true;
}

/* Two readings of one name would be mixed into one series. */
static bool check_distinct(const sensor_settings *self, GError **error)
{
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const GStrv lists[] = {self->meter, self->oid};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        for (GStrv each = lists[i]; each && *each; each++) {
            int length = (int)strcspn(*each, "[= ");
            if (!g_hash_table_add(names, g_strndup(*each, length)))
                return error_input(error, "two meters or OIDs are named '%.*s'", length, *each);
        }
    return true;
}

bool sensor_settings_check(sensor_settings *self, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
        g_autofree char *fault = check_setting(self, i);
        if (fault)
            return error_input(error, "--%s: %s", settings[i].name, fault);
    }
    if ((self->outlet || self->oid) && !self->pdu)
        return error_input(error, "--outlet and --oid need the address of a --pdu");
    /* No command inherits it, so none can print it into a log. */
    self->community = g_strdup(g_getenv("EVOWATT_SNMP_COMMUNITY"));
    g_unsetenv("EVOWATT_SNMP_COMMUNITY");
    return check_distinct(self, error);
}

const char *sensor_settings_split(const char *text, quantity *named)
{
    g_autoptr(GRegex) form = g_regex_new("^([\\w.-]+) ?(?:\\[([^]=]*)\\])?=(?=.)", 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_utf8_validate(text, -1, NULL) || !g_regex_match(form, text, 0, &match))
        return NULL;
    named->name = g_match_info_fetch(match, 1);
    named->unit =
        g_match_info_get_match_count(match) > 2 ? g_match_info_fetch(match, 2) : g_strdup("W");
    return strchr(text, '=') + 1;
}
