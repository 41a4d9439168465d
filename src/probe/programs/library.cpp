// The start of what the check builds for one of a compiler's libraries. The catalogue has the rest:
// each CHECK(name) { ... } says whether it computed correctly.
#include <cmath>
#include <cstdio>
#include <exception>
#include <initializer_list>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#ifdef SYCL_LANGUAGE_VERSION
#include <sycl/sycl.hpp>

template <typename T> static T *shared(sycl::queue &queue, std::initializer_list<T> values)
{
    T *memory = sycl::malloc_shared<T>(values.size(), queue);
    std::copy(values.begin(), values.end(), memory);
    return memory;
}
#endif

static bool near(const float *values, std::initializer_list<float> expected)
{
    for (float value : expected)
        if (!(std::abs(*values++ - value) < 1e-4f))
            return false;
    return true;
}

static std::vector<std::pair<std::string, bool (*)()>> checks;

#define CHECK(name)                                                                                \
    static bool check_##name();                                                                    \
    static auto &listed_##name = checks.emplace_back(#name, check_##name);                         \
    static bool check_##name()

// It answers as the probe does (guest/probe/report.h).
static void report(const char *key, std::string value)
{
    for (char &c : value)
        c = c == '\n' ? '\x1e' : c;
    std::printf("%s\t%s\n", key, value.c_str());
    std::fflush(stdout);
}

int main()
{
    for (const auto &[name, check] : checks) {
        report("stage", "computing with " + name);
        try {
            if (check())
                report("listed", name);
            else
                report("wrong", name + " gave a wrong result");
        } catch (const std::exception &error) {
            report("error", name + ": " + error.what());
        }
    }
    report("stage", "exiting");
}
