/* The key of a build: a digest of everything that can change the build's result. */
#ifndef GUEST_LAYER_CACHE_KEYS_H
#define GUEST_LAYER_CACHE_KEYS_H

#include "guest/layer/cache/programs.h"

enum request_kind { REQUEST_BUILD, REQUEST_COMPILE, REQUEST_LINK };

/* A request holds the arguments of clBuildProgram, clCompileProgram or clLinkProgram. */
struct request {
    enum request_kind kind;
    cl_context context; /* of a link */
    cl_program handle;  /* for a link, the program that the link has made */
    cl_uint num_devices;
    const cl_device_id *devices;
    const char *options;
    cl_uint num_inputs; /* the headers of a compile, or the programs of a link */
    const cl_program *inputs;
    const char **names; /* of those headers */
    program_callback notify;
    void *user_data;
};

struct key {
    const char *doubt; /* why the request has no key; or NULL */
    struct digest digest;
    cl_device_id device;
    bool reads_files;
};

/* Call it once, when the runtime has read its settings. */
void keys_start(const struct api *below);

struct key keys_make(const struct request *request);
/* Whether the request still has that key. A header may have changed while the compiler ran. */
bool keys_still_hold(const struct request *request, const struct key *key);

#endif
