#include "ge/population.h"

#include "ge/vary.h"

/* A parent's columns are fetched once for this many children, of which the best may survive. */
enum { BROOD_SIZE = 8, TRIES_PER_CHILD = 3, GENERATIONS_PER_DAMPING = 3 };

typedef struct {
    individual *child;
    uint64_t signatures[BROOD_SIZE];
    size_t tried;
    island_status counts;
} brood_result;

population *population_new(const workshop *shop, view *seen)
{
    population *self = g_new0(population, 1);
    self->shop = shop;
    self->seen = seen;
    self->members = g_ptr_array_new_with_free_func((GDestroyNotify)individual_free);
    g_ptr_array_add(self->members, individual_new(shop, seen, NULL, 0));
    return self;
}

void population_free(population *self)
{
    if (!self)
        return;
    g_ptr_array_unref(self->members);
    view_free(self->seen);
    expr_clear(&self->pilot);
    g_free(self);
}

void population_add(population *self, individual *added)
{
    guint place = 0;
    for (guint m = 0; m < self->members->len; m++) {
        const individual *member = self->members->pdata[m];
        if (member->signature == added->signature) {
            individual_free(added);
            return;
        }
        place += member->fitness <= added->fitness;
    }
    g_ptr_array_insert(self->members, (gint)place, added);
}

static uint16_t fingerprint(uint64_t signature)
{
    return (uint16_t)(signature >> 48 | 1);
}

static term *any_term(const individual *owner, random_stream *random)
{
    return owner->count ? owner->terms[random_below(random, (uint32_t)owner->count)] : NULL;
}

/* A term to try on `parent`, or NULL. Sets `replaced` if it is to take another's place. */
static term *propose(const population *self, const individual *parent, random_stream *random,
                     int *replaced)
{
    const ge_settings *settings = &self->shop->settings;
    const variation how = {self->shop, self->seen, random};
    int position = (int)random_below(random, (uint32_t)parent->count);
    const term *own = parent->count ? parent->terms[position] : NULL;
    term *foreign =
        any_term(self->members->pdata[random_below(random, self->members->len)], random);
    double kind = random_unit(random);
    /* Where weights are fitted, the fit itself drops a term that the new one makes needless. */
    bool replaces = settings->weights == WEIGHTS_NONE &&
                    (parent->count == settings->terms || random_chance(random, 0.7));
    genome genes;
    bool made;
    if (!own || !foreign || kind < 0.25) {
        made = vary_create(&how, &genes);
    } else if (kind < 0.4) {
        *replaced = replaces ? position : -1;
        return term_ref(foreign);
    } else if (kind < 0.5) {
        made = vary_cross(&how, own, foreign, &genes);
    } else if (kind < 0.7 && own->constant_count) {
        made = vary_constant(&how, own, &genes);
        replaces = true;
    } else {
        made = vary_mutate(&how, own, &genes);
        replaces |= random_chance(random, 0.3);
    }
    *replaced = own && replaces ? position : -1;
    return made ? term_new(self->shop, &genes) : NULL;
}

static bool is_new(const population *self, const individual *parent, const term *added,
                   const brood_result *so_far, uint64_t signature)
{
    for (size_t t = 0; t < parent->count; t++)
        if (parent->terms[t]->meaning == added->meaning)
            return false;
    for (size_t c = 0; c < so_far->tried; c++)
        if (so_far->signatures[c] == signature)
            return false;
    return self->tried[signature % TRIED_SLOTS] != fingerprint(signature);
}

static brood_result breed(const population *self, const individual *parent, random_key key)
{
    random_stream random = random_open(key);
    if (!parent)
        parent = self->members->pdata[random_tournament(&random, self->members->len,
                                                        self->shop->settings.tournament)];
    brood family = brood_start(self->shop, self->seen, parent);
    brood_result result = {0};
    for (int tries = 0; tries < BROOD_SIZE * TRIES_PER_CHILD && result.tried < BROOD_SIZE;
         tries++) {
        int replaced;
        g_autoptr(term) added = propose(self, parent, &random, &replaced);
        if (!added || !term_is_allowed(added, self->shop, self->seen))
            continue;
        uint64_t signature = parent->signature + added->meaning;
        if (replaced >= 0)
            signature -= parent->terms[replaced]->meaning;
        if (!is_new(self, parent, added, &result, signature)) {
            result.counts.duplicates++;
            continue;
        }
        result.signatures[result.tried++] = signature;
        size_t nodes = brood_try(&family, added, replaced);
        result.counts.evaluations += nodes > 0;
        result.counts.evaluated_nodes += nodes;
    }
    result.child = family.best;
    result.counts.migrant_children = parent->is_migrant ? result.counts.evaluations : 0;
    return result;
}

void population_keep_champion(const population *self, const individual *child,
                              individual **champions)
{
    individual **champion = &champions[child->count];
    if (*champion && (*champion)->fitness <= child->fitness)
        return;
    individual_free(*champion);
    *champion = individual_new(self->shop, self->seen, child->terms, child->count);
}

/* Makes the best member the view's pilot, and scores all members anew. */
static void damp(population *self)
{
    expr_clear(&self->pilot);
    self->pilot = individual_formula(population_best(self), self->shop);
    view_damp(self->seen, &self->pilot);
    memset(self->tried, 0, sizeof self->tried);
    gsize count;
    g_autofree individual **before = (individual **)g_ptr_array_steal(self->members, &count);
    for (gsize m = 0; m < count; m++) {
        individual *now =
            individual_new(self->shop, self->seen, before[m]->terms, before[m]->count);
        now->is_migrant = before[m]->is_migrant;
        population_add(self, now);
        individual_free(before[m]);
    }
}

void population_step(population *self, random_key key, const deadline *limit, island_status *counts,
                     individual **champions)
{
    if (self->seen->undamping && key.generation % GENERATIONS_PER_DAMPING == 0)
        damp(self);
    size_t size = self->shop->settings.population, migrants = 0;
    g_autofree brood_result *results = g_new0(brood_result, size);
    g_autofree const individual **parents = g_new0(const individual *, size);
    for (guint m = 0; m < self->members->len && migrants < size; m++)
        if (((individual *)self->members->pdata[m])->is_migrant)
            parents[migrants++] = self->members->pdata[m];

#pragma omp taskloop grainsize(2) firstprivate(key)
    for (size_t b = 0; b < size; b++) {
        key.individual = (uint32_t)b;
        if (!deadline_passed(limit))
            results[b] = breed(self, parents[b], key);
    }

    for (guint m = 0; m < self->members->len; m++)
        ((individual *)self->members->pdata[m])->is_migrant = false;
    for (const brood_result *result = results; result < results + size; result++) {
        for (size_t c = 0; c < result->tried; c++)
            self->tried[result->signatures[c] % TRIED_SLOTS] = fingerprint(result->signatures[c]);
        island_status_add(counts, &result->counts);
        if (result->child && champions)
            population_keep_champion(self, result->child, champions);
        if (result->child)
            population_add(self, result->child);
    }
    g_ptr_array_set_size(self->members, (gint)MIN(size, self->members->len));
}

void population_pack(const population *self, GByteArray *out)
{
    bytes_put(out, self->tried, sizeof self->tried);
    bytes_put_u64(out, self->pilot.count > 0);
    if (self->pilot.count)
        expr_pack(&self->pilot, out);
    bytes_put_u64(out, self->members->len);
    for (guint m = 0; m < self->members->len; m++)
        individual_pack(self->members->pdata[m], out);
}

void population_unpack(population *self, bytes_reader *in)
{
    bytes_take(in, self->tried, sizeof self->tried);
    if (bytes_take_count(in, self->seen->undamping != NULL))
        self->pilot = expr_unpack(in, self->shop->language.scope.count);
    if (self->pilot.count && !in->failed)
        view_damp(self->seen, &self->pilot);
    size_t count = bytes_take_count(in, self->shop->settings.population);
    if (count)
        g_ptr_array_set_size(self->members, 0);
    for (size_t m = 0; m < count; m++)
        g_ptr_array_add(self->members, individual_unpack(self->shop, self->seen, in));
}
