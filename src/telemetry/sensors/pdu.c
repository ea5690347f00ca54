/* A power distribution unit over SNMP: Raritan's PDU2-MIB, or the OIDs that the user gives. */
#include "telemetry/sensors/sensor.h"

#ifdef HAVE_NETSNMP

#include "base/number.h"

#include <net-snmp/net-snmp-config.h>

#include <net-snmp/net-snmp-includes.h>

#define RARITAN ".1.3.6.1.4.1.13742.6"

typedef struct {
    oid parts[MAX_OID_LEN];
    size_t length;
} object_id;

typedef struct {
    object_id value;
    /* Raritan's; otherwise of length 0. */
    object_id digits, available;
    double factor; /* NaN until the PDU has told its decimal digits. */
} point;

typedef struct {
    const char *address, *community;
    void *session;
    GArray *points, *channels;
} pdu;

static bool parse_id(object_id *id, const char *text)
{
    g_auto(GStrv) parts = g_strsplit(text + (*text == '.'), ".", 0);
    for (id->length = 0; parts[id->length]; id->length++) {
        guint64 part;
        if (id->length == MAX_OID_LEN ||
            !g_ascii_string_to_unsigned(parts[id->length], 10, 0, G_MAXUINT32, &part, NULL))
            return false;
        id->parts[id->length] = part;
    }
    return id->length >= 2;
}

static object_id raritan_id(const char *column, const char *port, int type)
{
    g_autofree char *text = g_strdup_printf(RARITAN ".%s.1.%s.%d", column, port, type);
    object_id id;
    parse_id(&id, text);
    return id;
}

/* Energy moves in steps of 1 Wh, too coarse for a row, so it is kept but is no default column. */
static void add_raritan(pdu *self, const char *owner, const char *outlet)
{
    enum { ACTIVE_POWER = 5, ACTIVE_ENERGY = 8 };
    const char *port = outlet ? outlet : "1";
    g_autofree char *device =
        g_strconcat(owner ? owner : "", owner ? "." : "", outlet ? "outlet" : "inlet", port, NULL);
    for (int energy = 0; energy < 2; energy++) {
        int type = energy ? ACTIVE_ENERGY : ACTIVE_POWER;
        point made = {raritan_id(outlet ? "5.4.3.1.4" : "5.2.3.1.4", port, type),
                      raritan_id(outlet ? "3.5.4.1.7" : "3.3.4.1.7", port, type),
                      raritan_id(outlet ? "5.4.3.1.2" : "5.2.3.1.2", port, type), NAN};
        g_array_append_val(self->points, made);
        channels_add(self->channels,
                     energy ? &(channel){device, "activeEnergy", "Wh", SERIES_CUMULATIVE,
                                         .combine = COMBINE_NEVER, .detail = true}
                            : &(channel){device, "activePower", "W", .kind = SERIES_GAUGE});
    }
}

static bool add_custom(pdu *self, const char *owner, const char *setting, GError **error)
{
    quantity named = {0};
    g_auto(GStrv) parts = g_strsplit(sensor_settings_split(setting, &named), "*", 2);
    point made = {.factor = 1};
    bool valid =
        (parse_id(&made.value, parts[0]) && (!parts[1] || number_parse(parts[1], &made.factor))) ||
        error_input(error,
                    "--oid %s: expected a numeric OID and perhaps a factor, as in "
                    ".1.3.6.1.4.1.318.1.1.12.1.16.0*0.1",
                    named.name);
    g_array_append_val(self->points, made);
    channels_add(self->channels, &(channel){owner, named.name, named.unit,
                                            .kind = sensor_kind_of_unit(named.unit)});
    quantity_clear(&named);
    return valid;
}

/* It reads snmp.conf, as snmpget does, but loads no MIBs, logs nothing and writes no state. */
static gpointer start_library(G_GNUC_UNUSED gpointer unused)
{
    netsnmp_register_loghandler(NETSNMP_LOGHANDLER_NONE, LOG_DEBUG);
    netsnmp_ds_set_boolean(NETSNMP_DS_LIBRARY_ID, NETSNMP_DS_LIB_DISABLE_PERSISTENT_LOAD, 1);
    netsnmp_ds_set_boolean(NETSNMP_DS_LIBRARY_ID, NETSNMP_DS_LIB_DISABLE_PERSISTENT_SAVE, 1);
    set_persistent_directory("/dev/null");
    netsnmp_set_mib_directory("");
    init_snmp("evowatt");
    return NULL;
}

static bool has_credentials(const pdu *self)
{
    return self->community ||
           netsnmp_ds_get_string(NETSNMP_DS_LIBRARY_ID, NETSNMP_DS_LIB_COMMUNITY) ||
           netsnmp_ds_get_string(NETSNMP_DS_LIBRARY_ID, NETSNMP_DS_LIB_SECNAME);
}

static bool open_pdu(void *state, const sensor_context *context, GError **error)
{
    static GOnce once = G_ONCE_INIT;
    const sensor_settings *settings = context->settings;
    pdu *self = state;
    *self = (pdu){context->argument, settings->community, NULL,
                  g_array_new(FALSE, FALSE, sizeof(point)), channels_new()};
    g_autofree char *owner =
        context->count > 1 ? g_strdup_printf("pdu%zu", context->index + 1) : NULL;
    for (GStrv setting = settings->oid; setting && *setting; setting++)
        if (!add_custom(self, owner, *setting, error))
            return false;
    for (GStrv outlet = settings->outlet; outlet && *outlet; outlet++)
        add_raritan(self, owner, *outlet);
    if (!self->points->len)
        add_raritan(self, owner, NULL);
    g_once(&once, start_library, NULL);
    return has_credentials(self) ||
           error_input(error, "no credentials; set EVOWATT_SNMP_COMMUNITY, or put SNMPv3's in "
                              "~/.snmp/snmp.conf");
}

/* Opening and closing sessions touches net-snmp's global lists. */
G_LOCK_DEFINE_STATIC(sessions);

static bool connect_session(pdu *self, GError **error)
{
    netsnmp_session wanted;
    G_LOCK(sessions);
    snmp_sess_init(&wanted);
    wanted.peername = (char *)self->address;
    wanted.timeout = G_USEC_PER_SEC;
    wanted.retries = 1;
    const char *community = self->community;
    if (!community && !netsnmp_ds_get_string(NETSNMP_DS_LIBRARY_ID, NETSNMP_DS_LIB_SECNAME))
        community = netsnmp_ds_get_string(NETSNMP_DS_LIBRARY_ID, NETSNMP_DS_LIB_COMMUNITY);
    wanted.version = community ? SNMP_VERSION_2c : SNMP_VERSION_3;
    wanted.community = (u_char *)community;
    wanted.community_len = community ? strlen(community) : 0;
    self->session = snmp_sess_open(&wanted);
    G_UNLOCK(sessions);
    return self->session ||
           error_failed(error, "%s: %s", self->address, snmp_api_errstring(wanted.s_snmp_errno));
}

/* An unknown OID comes back as a success, with a type of its own. */
static double number_in(const netsnmp_variable_list *answers, const object_id *id)
{
    while (answers && snmp_oid_compare(answers->name, answers->name_length, id->parts, id->length))
        answers = answers->next_variable;
    switch (answers ? answers->type : ASN_NULL) {
    case ASN_INTEGER:
        return (double)*answers->val.integer;
    case ASN_GAUGE:
    case ASN_COUNTER:
        return (guint32)*answers->val.integer;
    case ASN_COUNTER64:
        return (double)answers->val.counter64->high * 0x1p32 + (double)answers->val.counter64->low;
    case ASN_OCTET_STR: {
        g_autofree char *text = g_strndup((const char *)answers->val.string, answers->val_len);
        double value;
        return number_parse(g_strstrip(text), &value) ? value : NAN;
    }
    default:
        return NAN;
    }
}

static netsnmp_pdu *ask(pdu *self, GError **error)
{
    netsnmp_pdu *request = snmp_pdu_create(SNMP_MSG_GET), *response = NULL;
    for (guint i = 0; i < self->points->len; i++) {
        const point *each = &g_array_index(self->points, point, i);
        snmp_add_null_var(request, each->value.parts, each->value.length);
        if (each->available.length)
            snmp_add_null_var(request, each->available.parts, each->available.length);
        if (isnan(each->factor))
            snmp_add_null_var(request, each->digits.parts, each->digits.length);
    }
    int status = snmp_sess_synch_response(self->session, request, &response);
    if (status == STAT_SUCCESS && response->errstat == SNMP_ERR_NOERROR)
        return response;
    (void)error_failed(error, "%s: %s", self->address,
                       status == STAT_SUCCESS ? snmp_errstring((int)response->errstat)
                       : status == STAT_TIMEOUT
                           ? "no answer; check the address and the credentials"
                           : snmp_api_errstring(snmp_sess_session(self->session)->s_snmp_errno));
    snmp_free_pdu(response);
    return NULL;
}

static bool read_pdu(void *state, readings *out, GError **error)
{
    enum { SNMP_FALSE = 2 };
    pdu *self = state;
    netsnmp_pdu *response = self->session || connect_session(self, error) ? ask(self, error) : NULL;
    if (!response)
        return false;
    bool whole = true;
    for (guint i = 0; i < self->points->len; i++) {
        point *each = &g_array_index(self->points, point, i);
        channel which = g_array_index(self->channels, channel, i);
        if (isnan(each->factor))
            each->factor = pow(10, -number_in(response->variables, &each->digits));
        double value = number_in(response->variables, &each->value) * each->factor;
        if (number_in(response->variables, &each->available) == SNMP_FALSE)
            value = NAN;
        which.wrap = which.kind == SERIES_CUMULATIVE ? 0x1p32 * each->factor : 0;
        if (!isnan(value))
            readings_put(out, &which, value);
        else if (whole && !which.detail) /* Not every model counts energy. */
            whole = error_failed(error, "%s gives no number for %s%s%s; check --outlet or --oid",
                                 self->address, which.device ? which.device : "",
                                 which.device ? "." : "", which.metric);
    }
    snmp_free_pdu(response);
    return whole;
}

static void close_pdu(void *state)
{
    pdu *self = state;
    G_LOCK(sessions);
    if (self->session)
        snmp_sess_close(self->session);
    G_UNLOCK(sessions);
    g_array_unref(self->points);
    g_array_unref(self->channels);
}

/* A PDU measures about once a second, and its small processor serves a whole rack. */
const sensor_type sensor_pdu = {
    "pdu", sizeof(pdu), .shortest_s = 1, .open = open_pdu, .read = read_pdu, .close = close_pdu};

#else
const sensor_type sensor_pdu = {"pdu", .lacks = "net-snmp (libsnmp-dev)"};
#endif
