/* Results that more than one command prints, as text and as JSON. */
#ifndef CLI_SHOW_H
#define CLI_SHOW_H

#include "check/describe.h"
#include "cli/console.h"
#include "host/oneapi.h"
#include "plan/plan.h"

void show_devices(const struct console *console, const struct check *check);
void show_stacks(const struct check *check);
const char *show_loader(const struct listing *listing);

void show_runtime_json(cJSON *json, const struct receipt *receipt);
/* NULL for a runtime that someone else installed. */
const char *show_licence_path(const struct receipt *receipt);

/* Leaves out our own records. */
void show_changes_json(cJSON *json, const char *key, const struct change_list *changes);
void show_changes(const struct change_list *changes, const char *written, const char *removed);

/* An object of names and values; a variable that is removed has null. */
void show_variables_json(cJSON *json, const struct strings *variables);

/* The loaders' names, as dpctl's build takes them. */
const char *show_cmake_args(const struct level_zero *names);

/* Adds nothing for a release that has no parts. */
void show_parts_json(cJSON *json, const struct release *release);

#endif
