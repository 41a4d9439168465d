/* The functions that the loader calls, one to fill each of its dispatch tables. The build generates
 * level_zero_functions.h from Level Zero's headers, to list all tables and their entries. */
#include "guest/level_zero/api.h"

#include <level_zero/zes_ddi.h>
#include <level_zero/zet_ddi.h>
#include <string.h>

struct tables {
    ze_dditable_t ze;
    zes_dditable_t zes;
    zet_dditable_t zet;
};

#define TABLE(family, table)
#define FUNCTION(family, table, entry, name)                                                       \
    static ze_result_t lacks_##family##name(void)                                                  \
    {                                                                                              \
        return UNSUPPORTED(#family #name);                                                         \
    }
#include "level_zero_functions.h"
#undef FUNCTION

static void refuse_all(struct tables *tables)
{
#define FUNCTION(family, table, entry, name)                                                       \
    tables->family.table.entry = (family##_pfn##name##_t)(void (*)(void))lacks_##family##name;
#include "level_zero_functions.h"
#undef FUNCTION
#undef TABLE
}

/* This refusal prints nothing, since SYCL asks for system management in every program and works
 * without it. */
static ze_result_t lacks_management(zes_init_flags_t flags)
{
    (void)flags;
    return ZE_RESULT_ERROR_UNSUPPORTED_FEATURE;
}

static ze_result_t fill(ze_api_version_t version, void *table, size_t offset, size_t size)
{
    static attach_function *const PARTS[] = {
        driver_attach, device_attach, memory_attach, module_attach, log_attach,
        kernel_attach, event_attach,  list_attach,   append_attach, queue_attach};
    NEED_POINTER(table);
    NEED(ZE_MAJOR_VERSION(version) == 1, UNSUPPORTED_VERSION);
    struct tables tables = {0};
    /* An older loader's tables are shorter, and the headers do not tell by how much. So such a
     * loader gets only the functions that we implement, and no refusals. */
    if (version >= ZE_API_VERSION_CURRENT) {
        refuse_all(&tables);
        tables.zes.Global.pfnInit = lacks_management;
    }
    for (size_t i = 0; i < COUNT(PARTS); i++)
        PARTS[i](&tables.ze, version);
    for (size_t at = 0; at < size; at += sizeof(void *)) {
        void *entry = NULL;
        memcpy(&entry, (char *)&tables + offset + at, sizeof entry);
        if (entry)
            memcpy((char *)table + at, &entry, sizeof entry);
    }
    return ZE_RESULT_SUCCESS;
}

#define FUNCTION(family, table, entry, name)
#define TABLE(family, table)                                                                       \
    ze_result_t family##Get##table##ProcAddrTable(                                                 \
        ze_api_version_t version, __typeof__((struct tables){0}.family.table) * pDdiTable)         \
    {                                                                                              \
        return fill(version, pDdiTable, offsetof(struct tables, family.table), sizeof *pDdiTable); \
    }
#include "level_zero_functions.h"
