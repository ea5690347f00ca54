#include "kernel/program.h"

/* The code for `accumulator op operand`, and for `operand op accumulator`. 0 means a call. */
static const kernel_code codes[EXPR_OP_COUNT][2] = {
    [EXPR_ADD] = {CODE_ADD, CODE_ADD}, [EXPR_SUB] = {CODE_SUB, CODE_SUB_FROM},
    [EXPR_MUL] = {CODE_MUL, CODE_MUL}, [EXPR_DIV] = {CODE_DIV, CODE_DIV_INTO},
    [EXPR_MIN] = {CODE_MIN, CODE_MIN}, [EXPR_MAX] = {CODE_MAX, CODE_MAX},
};

static void emit(kernel_program *self, kernel_instruction instruction)
{
    if (self->count + 2 > self->capacity) {
        self->capacity = 2 * self->capacity + 16;
        self->code = g_renew(kernel_instruction, self->code, self->capacity);
    }
    self->code[self->count++] = instruction;
    self->code[self->count] = (kernel_instruction){.code = CODE_END};
}

static void emit_constant(kernel_program *self, kernel_code code, double constant)
{
    if (code == CODE_DIV && isnormal((float)(1 / constant))) {
        code = CODE_MUL;
        constant = 1 / constant;
    }
    emit(self, (kernel_instruction){.code = code + FROM_CONSTANT, .constant = (float)constant});
}

static void emit_leaf(kernel_program *self, kernel_code code, const expr_node *leaf, size_t stride)
{
    if (leaf->op == EXPR_CONSTANT)
        emit_constant(self, code, leaf->value);
    else
        emit(self, (kernel_instruction){.code = code, .offset = leaf->index * stride});
}

/* The powers that are common, and far cheaper than pow(). */
static bool is_cheap_power(const expr_node *node)
{
    double exponent = expr_right(node)->value;
    return node->op == EXPR_POW && expr_right(node)->op == EXPR_CONSTANT &&
           (exponent == 2 || exponent == 3 || exponent == 0.5);
}

static void compile(kernel_program *self, const expr_node *node, size_t stride, size_t spill);

static void compile_binary(kernel_program *self, const expr_node *node, size_t stride, size_t spill)
{
    const expr_node *children[2] = {expr_left(node), expr_right(node)};
    /* The larger child goes first, which keeps the spills few. */
    bool reversed = children[1]->size > children[0]->size;
    const expr_node *first = children[reversed], *second = children[!reversed];
    kernel_code code = codes[node->op][reversed];
    compile(self, first, stride, spill);
    if (code && second->size == 1) {
        emit_leaf(self, code, second, stride);
        return;
    }
    emit(self, (kernel_instruction){.code = CODE_SPILL, .offset = spill});
    compile(self, second, stride, spill + 1);
    if (code) {
        code = codes[node->op][!reversed] + FROM_SPILL;
        emit(self, (kernel_instruction){.code = code, .offset = spill});
        return;
    }
    if (reversed) {
        emit(self, (kernel_instruction){.code = CODE_SPILL, .offset = spill + 1});
        emit(self, (kernel_instruction){.code = CODE_LOAD_SPILL, .offset = spill++});
    }
    emit(self, (kernel_instruction){.code = CODE_CALL, .function = node->op, .offset = spill});
}

static void compile_cheap_power(kernel_program *self, double exponent, size_t spill)
{
    if (exponent == 3)
        emit(self, (kernel_instruction){.code = CODE_SPILL, .offset = spill});
    emit(self, (kernel_instruction){.code = exponent == 0.5 ? CODE_SQRT : CODE_SQUARE});
    if (exponent == 3)
        emit(self, (kernel_instruction){.code = CODE_MUL_SPILL, .offset = spill});
}

static void compile(kernel_program *self, const expr_node *node, size_t stride, size_t spill)
{
    if (node->size == 1) {
        emit_leaf(self, CODE_LOAD, node, stride);
    } else if (is_cheap_power(node)) {
        compile(self, expr_left(node), stride, spill);
        compile_cheap_power(self, expr_right(node)->value, spill);
    } else if (expr_operators[node->op].arity == 2) {
        compile_binary(self, node, stride, spill);
    } else {
        compile(self, expr_right(node), stride, spill);
        if (node->op == EXPR_NEG)
            emit_constant(self, CODE_MUL, -1);
        else if (node->op == EXPR_ABS || node->op == EXPR_SQRT)
            emit(self, (kernel_instruction){.code = node->op == EXPR_ABS ? CODE_ABS : CODE_SQRT});
        else
            emit(self, (kernel_instruction){.code = CODE_CALL, .function = node->op});
    }
}

void kernel_compile(kernel_program *self, const expr *source, size_t stride)
{
    self->count = 0;
    compile(self, expr_root(source), stride, 0);
}

void kernel_then_column(kernel_program *self, expr_op op, size_t offset)
{
    emit(self, (kernel_instruction){.code = codes[op][0], .offset = offset});
}

void kernel_then_constant(kernel_program *self, expr_op op, double constant)
{
    emit_constant(self, codes[op][0], constant);
}

void kernel_program_clear(kernel_program *self)
{
    g_free(self->code);
    *self = (kernel_program){0};
}
