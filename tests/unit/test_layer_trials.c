/* A trial compile that has passed is not made again. */
#include "expect.h"
#include "layer/bench.h"

#include <stdlib.h>
#include <unistd.h>

static unsigned compiles;
static cl_int outcome;

static cl_int CL_API_CALL compile(cl_program program, cl_uint num_devices,
                                  const cl_device_id *devices, const char *options,
                                  cl_uint num_headers, const cl_program *headers,
                                  const char **names, program_callback notify, void *user_data)
{
    (void)program, (void)num_devices, (void)devices, (void)options, (void)num_headers;
    (void)headers, (void)names, (void)notify, (void)user_data;
    compiles++;
    return outcome;
}

/* How many trials a build makes. */
static unsigned trials(const char *source, const char *options)
{
    cl_program program = cl.clCreateProgramWithSource(context, 1, &source, NULL, &(cl_int){0});
    compiles = 0;
    cl.clBuildProgram(program, 0, NULL, options, NULL, NULL);
    cl.clReleaseProgram(program);
    return compiles;
}

static void write_header(const char *text)
{
    FILE *file = fopen("a.h", "w");
    EXPECT(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

int main(void)
{
    static const char SOURCE[] = "#include \"a.h\"\n#if WIDE\ndouble x;\n#endif\n",
                      UNREAD[] = "#include HEADER\n";
    char folder[] = "/tmp/layer-test-XXXXXX";
    bench_driver()->clCompileProgram = compile;
    bench_start(BENCH_GPU);
    if (!mkdtemp(folder) || chdir(folder))
        abort();
    write_header("#define WIDE 0\n");
    EXPECT(trials(SOURCE, "") == 1);
    EXPECT(trials(SOURCE, "") == 0);
    EXPECT(trials(SOURCE, "-DOTHER") == 1);
    write_header("#define WIDE 1\n");
    outcome = CL_COMPILE_PROGRAM_FAILURE;
    EXPECT(trials(SOURCE, "") == 1);
    EXPECT(trials(SOURCE, "") == 1);
    outcome = CL_SUCCESS;
    unsigned first = trials(UNREAD, "");
    EXPECT(first && trials(UNREAD, "") == first);
    EXPECT(!unlink("a.h") && !rmdir(folder) && bench_stop());
    return failures != 0;
}
