/* One term of a sum: its codons and constants, and what they mean. Never changed once made. */
#ifndef GE_TERM_H
#define GE_TERM_H

#include "ge/workshop.h"

enum { MOST_CODONS = 96 };

typedef struct {
    uint32_t codons[MOST_CODONS];
    size_t count;
    double constants[EXPR_MOST_TUNABLES];
} genome;

typedef struct {
    genome genes;
    grammar_choice choices[MOST_CODONS];
    size_t constant_count, exponentials;
    expr formula;     /* Over the matrix's columns. */
    uint64_t hash;    /* Of the formula. */
    uint64_t meaning; /* Equal for terms that differ only in how they are written, or in scale. */
    double centre, scale; /* Its column is (value - centre) * scale * root weight. */
    double swing;         /* The width of its column's values where new workloads may lie. */
    unsigned signs;       /* That its weight may have. */
} term;

/* NULL if the codons give no expression, or one that is not finite on the probe rows. */
term *term_new(const workshop *shop, const genome *genes);
term *term_ref(term *self);
void term_unref(term *self); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(term, term_unref)

bool term_is_allowed(const term *self, const workshop *shop, const view *seen);
void term_fill_column(const term *self, const workshop *shop, const view *seen, float *column);

/* From the thread's cache. It stays valid while the columns of one whole sum are asked for. */
const float *term_column(const term *self, const workshop *shop, const view *seen);

void term_pack(const term *self, GByteArray *out);
term *term_unpack(const workshop *shop, bytes_reader *in); /* NULL as for term_new. */

#endif
