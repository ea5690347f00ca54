/* Expressions compiled for an accumulator machine. The running value for a block of rows stays in
 * vector registers, leaves are memory operands, and only a node with two inner children spills. */
#ifndef KERNEL_PROGRAM_H
#define KERNEL_PROGRAM_H

#include "expr/expr.h"

/* Each takes the accumulator first, and exists in the three forms of kernel_source. */
#define KERNEL_BINARY_CODES(X)                                                                     \
    X(LOAD) X(ADD) X(SUB) X(SUB_FROM) X(MUL) X(DIV) X(DIV_INTO) X(MIN) X(MAX)

typedef enum { FROM_COLUMN, FROM_CONSTANT, FROM_SPILL, KERNEL_SOURCES } kernel_source;

typedef enum {
#define X(code) CODE_##code, CODE_##code##_CONSTANT, CODE_##code##_SPILL,
    KERNEL_BINARY_CODES(X)
#undef X
        CODE_SPILL,
    CODE_SQUARE,
    CODE_ABS,
    CODE_SQRT,
    CODE_CALL, /* `function` of the accumulator, with the spill as a first argument if binary. */
    CODE_END,
} kernel_code;

enum { KERNEL_MOST_SPILLS = 32 }; /* A tree of n nodes needs about log2(n). */

typedef struct {
    uint16_t code, function;
    float constant;
    size_t offset; /* Of a column in the matrix, or the number of a spill. */
} kernel_instruction;

/* Starts as {0}. */
typedef struct {
    kernel_instruction *code;
    size_t count, capacity;
} kernel_program;

/* Replaces the program. Variable i is the column that starts `i * stride` floats into a matrix. */
void kernel_compile(kernel_program *self, const expr *source, size_t stride);

/* Continues the program with `value op column`, or `value op constant`, for op in + - * /. */
void kernel_then_column(kernel_program *self, expr_op op, size_t offset);
void kernel_then_constant(kernel_program *self, expr_op op, double constant);

void kernel_program_clear(kernel_program *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(kernel_program, kernel_program_clear)

#endif
