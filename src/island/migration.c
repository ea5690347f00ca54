/* Migrants sent at one exchange are taken in at the next, so that messages overlap work and the
 * order in which they arrive never matters. */
#include "island/island.h"

static size_t find_routes(const archipelago *self, uint32_t number, bool outgoing)
{
    const evolver *method = self->method;
    if (method->class->routes)
        return method->class->routes(method, self->exchange, number, outgoing, self->peers);
    uint32_t count = method->context.island_count, shift = 1;
    if (self->plan.topology == TOPOLOGY_NONE || count == 1)
        return 0;
    /* One shift for all gives each island one partner that it can name without asking. */
    if (self->plan.topology == TOPOLOGY_RANDOM) {
        random_stream random =
            evolver_random(&method->context, 0, self->exchange, 0, RANDOM_MIGRATE);
        shift += random_below(&random, count - 1);
    }
    self->peers[0] = (number + (outgoing ? shift : count - shift)) % count;
    return 1;
}

static void send_all(archipelago *self)
{
    g_autoptr(GByteArray) message = g_byte_array_new();
    for (island *from = self->islands; from < self->islands + self->count; from++)
        for (size_t r = 0, routes = find_routes(self, from->number, true); r < routes; r++) {
            uint32_t to = self->peers[r];
            bytes_put_u64(g_byte_array_set_size(message, 0), (uint64_t)from->number << 32 | to);
            self->method->class->emigrate(from->state, self->exchange, to, message);
            comm_send(self->owners[to], message);
        }
    self->in_flight = true;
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

void migration_settle(archipelago *self)
{
    if (!self->in_flight)
        return;
    g_autoptr(GHashTable) early = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (island *to = self->islands; to < self->islands + self->count; to++)
        for (size_t r = 0, routes = find_routes(self, to->number, false); r < routes; r++) {
            g_autoptr(GByteArray) message = await(self, early, self->peers[r], to->number);
            bytes_put_u64(to->received, self->peers[r]);
            bytes_put_block(to->received, message->data + sizeof(uint64_t),
                            message->len - sizeof(uint64_t));
        }
    self->in_flight = false;
}

static void deliver(archipelago *self)
{
    migration_settle(self);
    for (island *to = self->islands; to < self->islands + self->count; to++) {
        bytes_put(to->arrived, to->received->data, to->received->len);
        g_byte_array_set_size(to->received, 0);
    }
}

void migration_exchange(archipelago *self)
{
    deliver(self);
    self->exchange = self->generations / self->plan.interval;
    send_all(self);
    if (self->method->class->synchronous)
        deliver(self);
}

void migration_take_in(const archipelago *self, island *target)
{
    for (bytes_reader in = bytes_read(target->arrived); in.left;) {
        uint32_t from = (uint32_t)bytes_take_u64(&in);
        bytes_reader message = bytes_take_block(&in);
        self->method->class->immigrate(target->state, from, &message);
    }
    g_byte_array_set_size(target->arrived, 0);
}
