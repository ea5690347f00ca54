/* The metrics that one gmond holds, for every host that it hears. */
#include "telemetry/formats/format.h"
#include "telemetry/sensors/sensor.h"

#include <errno.h>
#include <netdb.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MOST_BYTES = 64 << 20 };

extern const log_format format_ganglia_xml;

typedef struct {
    const char *address;
    char *host, *port;
} ganglia;

static bool open_ganglia(void *state, const sensor_context *context, GError **error)
{
    ganglia *self = state;
    self->address = context->argument;
    g_autofree char *uri = g_strconcat("tcp://", self->address, NULL);
    int port;
    if (!g_uri_split_network(uri, 0, NULL, &self->host, &port, NULL))
        return error_input(error, "--ganglia: expected HOST or HOST:PORT");
    self->port = g_strdup_printf("%d", port < 0 ? 8649 : port);
    return true;
}

static bool download(const struct addrinfo *from, GString *xml, double deadline_s)
{
    int link = socket(from->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (link < 0)
        return false;
    /* gmond speaks first, and a connection that fails shows at the first read. */
    bool received = (connect(link, from->ai_addr, from->ai_addrlen) == 0 || errno == EINPROGRESS) &&
                    sensor_receive(link, g_string_truncate(xml, 0), MOST_BYTES, deadline_s);
    int cause = errno;
    close(link);
    errno = cause;
    return received;
}

static bool fetch(const ganglia *self, GString *xml, GError **error)
{
    double deadline_s = clock_monotonic_s() + SENSOR_TIMEOUT_S;
    struct addrinfo *found, hints = {.ai_socktype = SOCK_STREAM};
    int status = getaddrinfo(self->host, self->port, &hints, &found);
    if (status != 0)
        return error_failed(error, "%s: %s", self->address, gai_strerror(status));
    bool received = false;
    for (const struct addrinfo *each = found; each && !received; each = each->ai_next)
        received = download(each, xml, deadline_s);
    if (!received)
        (void)error_failed(error, "%s: %s", self->address, g_strerror(errno));
    freeaddrinfo(found);
    return received && (strstr(xml->str, "</GANGLIA_XML>") ||
                        error_failed(error, "%s: the answer is not gmond's XML", self->address));
}

/* The reader of saved snapshots takes a file, so it is given one in memory. */
static bool parse(const GString *xml, telemetry_log *snapshot, GError **error)
{
    int file = memfd_create("gmond", MFD_CLOEXEC);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", file);
    bool held = write(file, xml->str, xml->len) == (ssize_t)xml->len ||
                error_failed(error, "cannot hold gmond's answer: %s", g_strerror(errno));
    g_autoptr(line_reader) in = held ? line_reader_open(path, error) : NULL;
    if (file >= 0)
        close(file);
    return in && format_ganglia_xml.read(snapshot, in, error);
}

static bool read_ganglia(void *state, readings *out, GError **error)
{
    const ganglia *self = state;
    g_autoptr(GString) xml = g_string_new(NULL);
    g_autoptr(telemetry_log) snapshot = log_new(self->address, NULL);
    if (!fetch(self, xml, error) || !parse(xml, snapshot, error))
        return false;
    /* On gmond's clock. It goes on listing a silent host, with its last values. */
    const char *clock = strstr(xml->str, "LOCALTIME=\"");
    double now_s = clock ? g_ascii_strtod(strchr(clock, '"') + 1, NULL) : NAN;
    for (guint i = 0; i < snapshot->series->len; i++) {
        const series *each = snapshot->series->pdata[i];
        if (!each->count || each->labels.texts ||
            now_s - each->timeline->at[0].end > MAX(each->max_gap_s, SENSOR_TIMEOUT_S))
            continue;
        /* Its own cpu_user and load_one are not those of procfs. */
        g_autofree char *metric = g_strconcat("ganglia.", each->metric, NULL);
        readings_put(out,
                     &(channel){each->device, metric, each->unit, each->kind, .detail = true,
                                .echoes = each->kind == SERIES_CUMULATIVE},
                     each->values[0]);
    }
    return true;
}

static void close_ganglia(void *state)
{
    g_free(((ganglia *)state)->host);
    g_free(((ganglia *)state)->port);
}

/* gmond's times are whole seconds. */
const sensor_type sensor_ganglia = {"ganglia",
                                    sizeof(ganglia),
                                    .shortest_s = 1,
                                    .open = open_ganglia,
                                    .read = read_ganglia,
                                    .close = close_ganglia};
