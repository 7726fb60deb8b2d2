// What the models in stdlib/ cannot do in Python.
#include "vm/objects/containers/sequence.h"
#include "vm/objects/text/text.h"

#include <math.h>

// The interpreters hand these to C's library.
typedef struct RealFunction {
    const char *name;
    double (*of_one)(double);
    double (*of_two)(double, double);
    bool overflows; // an infinity from finite numbers is out of range, and not a pole
} RealFunction;

static double scale(double number, double exponent) {
    return ldexp(number, (int)CLAMP(exponent, -100000, 100000));
}

// clang-format off
static const RealFunction real_functions[] = {
    {"acos", acos, NULL, false},   {"acosh", acosh, NULL, false}, {"asin", asin, NULL, false},
    {"asinh", asinh, NULL, false}, {"atan", atan, NULL, false},   {"atanh", atanh, NULL, false},
    {"cbrt", cbrt, NULL, false},   {"cos", cos, NULL, false},     {"cosh", cosh, NULL, true},
    {"erf", erf, NULL, false},     {"erfc", erfc, NULL, false},   {"exp", exp, NULL, true},
    {"exp2", exp2, NULL, true},    {"expm1", expm1, NULL, true},  {"fabs", fabs, NULL, false},
    {"log", log, NULL, false},     {"log10", log10, NULL, false}, {"log1p", log1p, NULL, false},
    {"log2", log2, NULL, false},   {"sin", sin, NULL, false},     {"sinh", sinh, NULL, true},
    {"tan", tan, NULL, false},     {"tanh", tanh, NULL, false},   {"gamma", tgamma, NULL, true},
    {"atan2", NULL, atan2, false}, {"fmod", NULL, fmod, false},   {"ldexp", NULL, scale, true},
    {"pow", NULL, pow, true},      {"copysign", NULL, copysign, false},
    {"nextafter", NULL, nextafter, false}, {"remainder", NULL, remainder, false},
};
// clang-format on

static Value checked(Machine *machine, const RealFunction *function, const double *numbers,
                     double result) {
    bool is_undefined = isnan(result) && !isnan(numbers[0]) && !isnan(numbers[1]);
    bool is_infinite = isinf(result) && isfinite(numbers[0]) && isfinite(numbers[1]) &&
                       function->of_two != nextafter &&
                       !(function->of_two == scale && on_micropython(machine));
    if (is_infinite && function->overflows && numbers[0] != 0 && !on_micropython(machine))
        return raise_message(machine, CLASS_OVERFLOW_ERROR, "math range error");
    if (is_undefined || is_infinite)
        return raise_worded(machine, CLASS_VALUE_ERROR, ON_ALL & ~SINCE_3_14, "math domain error");
    return float_new(machine, result);
}

static Value fraction_and_exponent(Machine *machine, double number) {
    int exponent = 0;
    double fraction = frexp(number, &exponent);
    return pair_new(machine, float_new(machine, fraction),
                    integer_value(isfinite(number) ? exponent : 0));
}

// The function of `math` that is named first, of one number or two.
NATIVE(builtin_libm) {
    double numbers[2] = {0};
    for (uint32_t i = 0; i < 2 && args[i + 1] != UNBOUND; i++)
        if (!number_of(machine, args[i + 1], &numbers[i]))
            return wrong_type(machine, args[i + 1], "a number");
    if (is_string(args[0]) && string_is(machine, args[0], "frexp"))
        return fraction_and_exponent(machine, numbers[0]);
    for (size_t i = 0; is_string(args[0]) && i < G_N_ELEMENTS(real_functions); i++) {
        const RealFunction *function = &real_functions[i];
        if (string_is(machine, args[0], function->name))
            return checked(machine, function, numbers,
                           function->of_one ? function->of_one(numbers[0])
                                            : function->of_two(numbers[0], numbers[1]));
    }
    return raise_unworded(machine, CLASS_VALUE_ERROR, "there is no such function");
}
