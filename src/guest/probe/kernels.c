#include "guest/probe/kernels.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

/* Pseudo-random inputs that are the same on every run. */
static uint32_t scramble(uint32_t n)
{
    n = (n + 1) * 0x9e3779b1U;
    return (n ^ n >> 15) * 0x85ebca6bU;
}

static void fill_words(union data *input)
{
    for (uint32_t i = 0; i < WORK_ITEMS * 2; i++)
        input->words[i] = scramble(i);
}

static bool same_word(const char *what, size_t index, uint32_t expected, uint32_t actual, char *why,
                      size_t room)
{
    if (expected != actual)
        snprintf(why, room, "%s at index %zu: expected %u, got %u", what, index, expected, actual);
    return expected == actual;
}

static const char INTEGER[] = "kernel void integer(global const uint *in, global uint *out) {\n"
                              "  size_t i = get_global_id(0);\n"
                              "  uint a = in[2 * i], b = in[2 * i + 1], d = (b >> 20) + 1;\n"
                              "  out += 5 * i;\n"
                              "  out[0] = a * b + (a ^ b);\n"
                              "  out[1] = a / d + a % d;\n"
                              "  out[2] = mul_hi(a, b);\n"
                              "  out[3] = rotate(a, 7u);\n"
                              "#ifndef NO_LONG\n"
                              "  out[4] = (uint)((long)as_int(a) * as_int(b) / (long)d);\n"
                              "#endif\n"
                              "}\n";

static bool verify_integer(const union data *input, const union data *output,
                           const struct tolerance *device, char *why, size_t room)
{
    static const char *const NAMES[] = {"multiply-add", "divide", "mul_hi", "rotate",
                                        "64-bit divide"};
    for (size_t i = 0; i < WORK_ITEMS; i++) {
        uint32_t a = input->words[2 * i], b = input->words[2 * i + 1], d = (b >> 20) + 1;
        uint32_t expected[] = {a * b + (a ^ b), a / d + a % d, (uint32_t)((uint64_t)a * b >> 32),
                               a << 7 | a >> 25,
                               (uint32_t)((int64_t)(int32_t)a * (int32_t)b / (int64_t)d)};
        for (size_t k = 0; k < (device->no_long ? 4 : 5); k++)
            if (!same_word(NAMES[k], i, expected[k], output->words[5 * i + k], why, room))
                return false;
    }
    return true;
}

/* What both floating-point kernels compute, with the standard's bounds in ULP. */
static const struct function {
    const char *name;
    double float_bound, embedded_bound, double_bound;
} FUNCTIONS[MOST_RESULTS] = {{"fma", 0.5, 0.5, 0.5}, {"divide", 2.5, 3, 0.5}, {"sqrt", 3, 4, 0.5},
                             {"exp", 3, 4, 3},       {"log", 3, 4, 3},        {"sin", 4, 4, 4}};

static double float_bound(const struct function *function, const struct tolerance *device)
{
    double bound = device->embedded ? function->embedded_bound : function->float_bound;
    return device->truncates && bound < 1 ? 1 : bound;
}

#define MATH_KERNEL(name, type)                                                                    \
    "kernel void " name "(global const " type " *in, global " type " *out) {\n"                    \
    "  size_t i = get_global_id(0);\n"                                                             \
    "  " type " x = in[i];\n"                                                                      \
    "  out += 6 * i;\n"                                                                            \
    "  out[0] = fma(x, x, x);\n"                                                                   \
    "  out[1] = x / (x * x);\n"                                                                    \
    "  out[2] = sqrt(x);\n"                                                                        \
    "  out[3] = exp(x);\n"                                                                         \
    "  out[4] = log(x);\n"                                                                         \
    "  out[5] = sin(x);\n"                                                                         \
    "}\n"

/* `square` is x * x as the device's type rounds it. */
static long double reference(size_t function, long double x, long double square)
{
    switch (function) {
    case 0:
        return x * x + x;
    case 1:
        return x / square;
    case 2:
        return sqrtl(x);
    case 3:
        return expl(x);
    case 4:
        return logl(x);
    default:
        return sinl(x);
    }
}

/* The slack covers the rounding of the reference itself. A NaN is never within bounds. */
static bool within(long double expected, long double actual, int digits, double bound)
{
    int exponent = 0;
    frexpl(expected, &exponent);
    double slack = ldexp(4, digits - LDBL_MANT_DIG);
    return fabsl(actual - expected) <= ldexpl(bound + slack, exponent - digits);
}

static double sample(uint32_t n)
{
    return 0.125 + 20 * (scramble(n) / 4294967296.0);
}

static void fill_floats(union data *input)
{
    for (uint32_t i = 0; i < WORK_ITEMS * LANES; i++)
        input->floats[i] = (float)sample(i);
}

static bool verify_vector_math(const union data *input, const union data *output,
                               const struct tolerance *device, char *why, size_t room)
{
    for (size_t i = 0; i < (size_t)WORK_ITEMS * LANES; i++) {
        for (size_t k = 0; k < MOST_RESULTS; k++) {
            float x = input->floats[i], square = x * x;
            if (device->truncates && square > (double)x * x)
                square = nextafterf(square, 0);
            float actual = output->floats[(i / LANES * MOST_RESULTS + k) * LANES + i % LANES];
            long double expected = reference(k, x, square);
            if (within(expected, actual, FLT_MANT_DIG, float_bound(&FUNCTIONS[k], device)))
                continue;
            snprintf(why, room, "%s of %.9g at index %zu, vector lane %zu: expected %.9g, got %.9g",
                     FUNCTIONS[k].name, x, i / LANES, i % LANES, (double)expected, actual);
            return false;
        }
    }
    return true;
}

static void fill_doubles(union data *input)
{
    for (uint32_t i = 0; i < WORK_ITEMS; i++)
        input->doubles[i] = sample(i);
}

static bool verify_fp64(const union data *input, const union data *output,
                        const struct tolerance *device, char *why, size_t room)
{
    (void)device;
    for (size_t i = 0; i < WORK_ITEMS; i++) {
        for (size_t k = 0; k < MOST_RESULTS; k++) {
            double x = input->doubles[i], square = x * x;
            double actual = output->doubles[i * MOST_RESULTS + k];
            long double expected = reference(k, x, square);
            if (within(expected, actual, DBL_MANT_DIG, FUNCTIONS[k].double_bound))
                continue;
            snprintf(why, room, "%s of %.17g at index %zu: expected %.17g, got %.17g",
                     FUNCTIONS[k].name, x, i, (double)expected, actual);
            return false;
        }
    }
    return true;
}

static const char REDUCTION[] = "kernel void reduction(global const uint *in, global uint *out) {\n"
                                "  local uint part[64];\n"
                                "  size_t i = get_local_id(0);\n"
                                "  part[i] = in[get_global_id(0)];\n"
                                "  for (size_t step = get_local_size(0) / 2; step; step /= 2) {\n"
                                "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                                "    if (i < step) part[i] += part[i + step];\n"
                                "  }\n"
                                "  if (i == 0) out[get_group_id(0)] = part[0];\n"
                                "}\n";

static bool verify_reduction(const union data *input, const union data *output,
                             const struct tolerance *device, char *why, size_t room)
{
    size_t group = device->group;
    for (size_t g = 0; g < WORK_ITEMS / group; g++) {
        uint32_t sum = 0;
        for (size_t i = 0; i < group; i++)
            sum += input->words[g * group + i];
        if (!same_word("a work-group's sum", g, sum, output->words[g], why, room))
            return false;
    }
    return true;
}

static const char ATOMICS[] = "kernel void atomics(global const uint *in, global uint *out) {\n"
                              "  uint x = in[get_global_id(0)];\n"
                              "  for (int round = 0; round < 100; round++) atomic_add(out, x);\n"
                              "  atomic_max(out + 1, x);\n"
                              "  atomic_xor(out + 2, x);\n"
                              "  atomic_inc(out + 3 + (x >> 29));\n"
                              "}\n";

static bool verify_atomics(const union data *input, const union data *output,
                           const struct tolerance *device, char *why, size_t room)
{
    static const char *const NAMES[] = {"atomic_add", "atomic_max", "atomic_xor", "atomic_inc"};
    uint32_t expected[3 + 8] = {0};
    (void)device;
    for (size_t i = 0; i < WORK_ITEMS; i++) {
        uint32_t x = input->words[i];
        expected[0] += 100 * x;
        expected[1] = x > expected[1] ? x : expected[1];
        expected[2] ^= x;
        expected[3 + (x >> 29)]++;
    }
    for (size_t k = 0; k < sizeof expected / sizeof *expected; k++)
        if (!same_word(NAMES[k < 3 ? k : 3], k, expected[k], output->words[k], why, room))
            return false;
    return true;
}

const struct kernel KERNELS[KERNEL_COUNT] = {
    {"integer", NULL, INTEGER, fill_words, verify_integer},
    {"vector_math", NULL, MATH_KERNEL("vector_math", "float8"), fill_floats, verify_vector_math},
    {"reduction", NULL, REDUCTION, fill_words, verify_reduction},
    {"atomics", NULL, ATOMICS, fill_words, verify_atomics},
    {"fp64", "cl_khr_fp64",
     "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n" MATH_KERNEL("fp64", "double"), fill_doubles,
     verify_fp64},
};
