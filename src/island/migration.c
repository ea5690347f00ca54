/* Migrants sent at one exchange are taken in at the next, so that messages overlap work and the
 * order in which they arrive never matters. */
#include "island/island.h"

/* What precedes the migrants in a message. */
typedef struct {
    uint64_t address;   /* The sender's number and the receiver's. */
    uint64_t cut_short; /* The sender has given up this leg, and sends only to keep in step. */
} envelope;

static size_t find_routes(const archipelago *self, uint64_t exchange, uint32_t number,
                          bool outgoing)
{
    const evolver *method = self->method;
    if (method->class->routes)
        return method->class->routes(method, exchange, number, outgoing, self->peers);
    uint32_t count = method->context.island_count, shift = 1;
    if (self->plan.topology == TOPOLOGY_NONE || count == 1)
        return 0;
    /* One shift for all gives each island one partner that it can name without asking. */
    if (self->plan.topology == TOPOLOGY_RANDOM) {
        random_stream random = evolver_random(&method->context, 0, exchange, 0, RANDOM_MIGRATE);
        shift += random_below(&random, count - 1);
    }
    self->peers[0] = (number + (outgoing ? shift : count - shift)) % count;
    return 1;
}

static void send_all(archipelago *self, uint64_t exchange)
{
    g_autoptr(GByteArray) message = g_byte_array_new();
    for (island *from = self->islands; from < self->islands + self->count; from++) {
        size_t routes = find_routes(self, exchange, from->number, true);
        for (const uint32_t *to = self->peers; to < self->peers + routes; to++) {
            envelope head = {(uint64_t)from->number << 32 | *to, self->cut_short};
            bytes_put(g_byte_array_set_size(message, 0), &head, sizeof head);
            if (!self->cut_short)
                self->method->class->emigrate(from->state, exchange, *to, message);
            comm_send(self->owners[*to], message);
        }
    }
}

/* A rank's messages come in the order sent, which need not be the order wanted. */
static GByteArray *await(const archipelago *self, GHashTable *early, uint32_t from, uint32_t to)
{
    uint64_t address = (uint64_t)from << 32 | to;
    gpointer message;
    while (!g_hash_table_steal_extended(early, &address, NULL, &message)) {
        GByteArray *next = comm_receive(self->owners[from]);
        g_hash_table_insert(early, next->data, next);
    }
    return message;
}

static void receive_all(archipelago *self, uint64_t exchange)
{
    g_autoptr(GHashTable) early = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (island *to = self->islands; to < self->islands + self->count; to++) {
        size_t routes = find_routes(self, exchange, to->number, false);
        for (const uint32_t *from = self->peers; from < self->peers + routes; from++) {
            g_autoptr(GByteArray) message = await(self, early, *from, to->number);
            bytes_reader in = bytes_read(message);
            envelope head;
            bytes_take(&in, &head, sizeof head);
            self->cut_short |= head.cut_short != 0;
            bytes_put_u64(to->received, *from);
            bytes_put_block(to->received, in.next, in.left);
        }
    }
}

void migration_settle(archipelago *self)
{
    if (self->in_flight)
        receive_all(self, self->generations / self->plan.interval);
    self->in_flight = false;
}

void migration_exchange(archipelago *self)
{
    uint64_t exchange = self->generations / self->plan.interval;
    bool synchronous = self->method->class->synchronous;
    /* Sending comes first, so that a rank which has to wait holds up no other. */
    send_all(self, exchange);
    if (synchronous || self->in_flight)
        receive_all(self, synchronous ? exchange : exchange - 1);
    self->in_flight = !synchronous;
    for (island *to = self->islands; to < self->islands + self->count; to++) {
        bytes_put(to->arrived, to->received->data, to->received->len);
        g_byte_array_set_size(to->received, 0);
    }
}

bool migration_take_in(const archipelago *self, island *target)
{
    bool sound = true;
    for (bytes_reader in = bytes_read(target->arrived); sound && in.left;) {
        uint32_t from = (uint32_t)bytes_take_count(&in, self->method->context.island_count - 1);
        bytes_reader message = bytes_take_block(&in);
        self->method->class->immigrate(target->state, from, &message);
        sound = !message.failed;
    }
    g_byte_array_set_size(target->arrived, 0);
    return sound;
}
