/* What is known about a measured quantity, from its log through its table to a model. */
#ifndef BASE_QUANTITY_H
#define BASE_QUANTITY_H

typedef struct {
    char *name;
    char *unit;      /* "W", "MHz", "1/s"; NULL if unknown. */
    char *kind;      /* How its source was sampled, such as "gauge"; NULL if unknown. */
    double period_s; /* The time that one row stands for; 0 if unknown. */
} quantity;

quantity quantity_copy(const quantity *self);
void quantity_clear(quantity *self);

#endif
