/* One dependency in a conda record: "NAME [VERSIONS [BUILD]]", or in the "v3" part of a list
 * NAME[version=">=1",when="__unix"]. Conda's CEPs 43, 44, 45 and 48 define the second form. */
#ifndef FETCH_FIND_CONDA_SPEC_H
#define FETCH_FIND_CONDA_SPEC_H

#include "base/json.h"

/* All but the name may be NULL or empty. */
struct conda_spec {
    const char *text, *name;
    const char *versions, *build, *build_numbers;
    struct strings flags;               /* each pattern must match one of the record's flags */
    struct strings extras;              /* the record's optional groups that are wanted too */
    const struct conda_condition *when; /* the dependency counts only if this holds */
};
LIST_TYPE(conda_spec_list, const struct conda_spec);

/* False if the text has a field or a syntax that we do not know. `out->text` and `out->name` are
 * set even then. */
bool conda_spec_parse(const char *text, struct conda_spec *out);

bool conda_spec_allows(const struct conda_spec *spec, const cJSON *record);

/* `is_met` is called for single specs of the condition, and says whether the solution has a package
 * that matches. */
typedef bool conda_spec_test(const void *context, const struct conda_spec *spec);
bool conda_condition_holds(const struct conda_condition *condition, conda_spec_test *is_met,
                           const void *context);

#endif
