#include "expr/bound.h"

static const interval anything = {-INFINITY, INFINITY};

static interval point(double x)
{
    return (interval){x, x};
}

static interval between(double a, double b)
{
    return isnan(a) || isnan(b) ? anything : (interval){MIN(a, b), MAX(a, b)};
}

static interval hull(interval a, interval b)
{
    return (interval){MIN(a.low, b.low), MAX(a.high, b.high)};
}

static bool holds(interval x, double value)
{
    return x.low <= value && value <= x.high;
}

static bool is_zero(interval x)
{
    return x.low == 0 && x.high == 0;
}

static interval negate(interval x)
{
    return (interval){-x.high, -x.low};
}

static interval add(interval a, interval b)
{
    return between(a.low + b.low, a.high + b.high);
}

/* An infinite end is a limit that is never reached, so zero times it is zero. */
static double times(double a, double b)
{
    return a == 0 || b == 0 ? 0 : a * b;
}

static interval multiply(interval a, interval b)
{
    return hull(between(times(a.low, b.low), times(a.low, b.high)),
                between(times(a.high, b.low), times(a.high, b.high)));
}

/* For slopes, such as that of a square root, which may grow without limit at an end. */
static interval reciprocal(interval x)
{
    if (x.low < 0 && x.high >= 0)
        return anything;
    return between(x.low == 0 ? INFINITY : 1 / x.low, x.high == 0 ? INFINITY : 1 / x.high);
}

static interval absolute(interval x)
{
    interval ends = between(fabs(x.low), fabs(x.high));
    return holds(x, 0) ? (interval){0, ends.high} : ends;
}

static interval power(interval base, interval exponent)
{
    bool whole = exponent.low == exponent.high && exponent.low == rint(exponent.low);
    if (base.low < 0 && (!whole || (exponent.low < 0 && base.high >= 0)))
        return anything;
    if (whole && fmod(exponent.low, 2) == 0)
        base = absolute(base);
    return hull(between(pow(base.low, exponent.low), pow(base.high, exponent.low)),
                between(pow(base.low, exponent.high), pow(base.high, exponent.high)));
}

static interval cosine(interval x)
{
    if (!(x.high - x.low < 2 * M_PI))
        return (interval){-1, 1};
    interval result = between(cos(x.low), cos(x.high));
    if (holds(x, 2 * M_PI * ceil(x.low / (2 * M_PI))))
        result.high = 1;
    if (holds(x, 2 * M_PI * ceil((x.low - M_PI) / (2 * M_PI)) + M_PI))
        result.low = -1;
    return result;
}

static interval sine(interval x)
{
    return cosine(add(x, point(-M_PI_2)));
}

static interval apply(expr_op op, interval a, interval b)
{
    switch (op) {
    case EXPR_ADD:
        return add(a, b);
    case EXPR_SUB:
        return add(a, negate(b));
    case EXPR_MUL:
        return multiply(a, b);
    case EXPR_DIV:
    case EXPR_PDIV:
        return holds(b, 0) ? anything : multiply(a, reciprocal(b));
    case EXPR_POW:
        return power(a, b);
    case EXPR_ABS:
        return absolute(a);
    case EXPR_RLOG:
        return apply(EXPR_LOG, absolute(a), b);
    case EXPR_SIN:
        return sine(a);
    case EXPR_COS:
        return cosine(a);
    default: /* The rest are monotonic, and NaN outside their domain. */
        return between(expr_apply(op, a.low, b.low), expr_apply(op, a.high, b.high));
    }
}

typedef struct {
    interval value, slope;
} dual;

static interval slope_of_min(dual a, dual b)
{
    if (a.value.high <= b.value.low)
        return a.slope;
    return b.value.high <= a.value.low ? b.slope : hull(a.slope, b.slope);
}

static interval slope_of_power(dual a, dual b, interval value)
{
    interval by_base = multiply(b.value, power(a.value, add(b.value, point(-1))));
    interval by_exponent = multiply(value, apply(EXPR_LOG, a.value, a.value));
    return add(multiply(by_base, a.slope), multiply(by_exponent, b.slope));
}

/* The derivative of the function `op` at `x`, where its value is `value`. */
static interval derivative(expr_op op, interval x, interval value)
{
    switch (op) {
    case EXPR_NEG:
        return point(-1);
    case EXPR_ABS:
        return (interval){x.low >= 0 ? 1 : -1, x.high > 0 || x.low >= 0 ? 1 : -1};
    case EXPR_SQRT:
        return multiply(point(0.5), reciprocal(value));
    case EXPR_EXP:
        return value;
    case EXPR_SIN:
        return cosine(x);
    case EXPR_COS:
        return negate(sine(x));
    case EXPR_TANH:
        return add(point(1), negate(power(value, point(2))));
    default: /* The logarithms. */
        return reciprocal(x);
    }
}

static interval slope(expr_op op, dual a, dual b, interval value)
{
    switch (op) {
    case EXPR_ADD:
    case EXPR_SUB:
        return apply(op, a.slope, b.slope);
    case EXPR_MUL:
        return add(multiply(a.slope, b.value), multiply(a.value, b.slope));
    case EXPR_DIV:
    case EXPR_PDIV:
        return multiply(add(a.slope, negate(multiply(value, b.slope))), reciprocal(b.value));
    case EXPR_POW:
        return slope_of_power(a, b, value);
    case EXPR_MIN:
        return slope_of_min(a, b);
    case EXPR_MAX:
        return slope_of_min((dual){negate(a.value), a.slope}, (dual){negate(b.value), b.slope});
    default:
        return multiply(derivative(op, a.value, value), a.slope);
    }
}

static dual bound(const expr_node *node, const interval *box, size_t variable)
{
    if (node->op == EXPR_CONSTANT)
        return (dual){point(node->value), point(0)};
    if (node->op == EXPR_VARIABLE)
        return (dual){box[node->index], point(node->index == variable)};
    dual b = bound(expr_right(node), box, variable);
    dual a = expr_operators[node->op].arity == 2 ? bound(expr_left(node), box, variable) : b;
    interval value = anything;
    if (interval_is_finite(a.value) && interval_is_finite(b.value))
        value = apply(node->op, a.value, b.value);
    if (!interval_is_finite(value))
        return (dual){anything, anything};
    bool constant = is_zero(a.slope) && is_zero(b.slope);
    return (dual){value, constant ? point(0) : slope(node->op, a, b, value)};
}

interval expr_bound(const expr_node *root, const interval *box)
{
    return bound(root, box, SIZE_MAX).value;
}

interval expr_bound_slope(const expr_node *root, const interval *box, size_t variable)
{
    return bound(root, box, variable).slope;
}
