#include "fetch/get/collect.h"

#include "base/path.h"
#include "os/fs.h"
#include "os/sys.h"
#include "os/thread.h"

/* What one client is to download. */
struct order {
    struct client *client;
    const struct target *target;
    struct download_list downloads;
    struct thread thread;
    bool has_thread;
    atomic_bool has_ended;
    struct err failure;
};
LIST_TYPE(order_list, struct order);

static int largest_first(const void *a, const void *b)
{
    uint64_t x = (*(struct package *const *)a)->size, y = (*(struct package *const *)b)->size;
    return (x < y) - (x > y);
}

static void run_client(void *argument)
{
    struct order *order = argument;
    struct package_list packages = {0};
    struct err e = {0};
    LIST_EACH (const struct download, download, &order->downloads)
        list_add(&packages, download->package);
    list_sort(&packages, largest_first);
    if (!order->client->download(order->client, &packages, order->target, &e))
        order->failure = e;
    order->has_ended = true;
}

/* Takes a package from the client's files. Unless the client has succeeded, a file may be
 * incomplete, so its size must be right. A running client may still move the file, so we link or
 * copy it. */
static bool take(const struct download *download, const struct strings *files, bool has_succeeded)
{
    const struct package *package = download->package;
    LIST_EACH (const char, path, files)
        if (str_equal(path_name(path), package->file) &&
            (has_succeeded || (package->size && fs_size(path) == package->size)))
            return fs_hard_link(download->location, path) ||
                   fs_copy(path, download->location, false, &(struct err){0});
    return false;
}

static bool take_arrivals(const struct order *order, bool has_ended)
{
    struct strings files = client_files(order->client);
    bool has_all = true;
    LIST_EACH (struct download, download, &order->downloads) {
        if (download->arrival == ARRIVAL_DONE)
            continue;
        bool taken = take(download, &files, has_ended && !order->failure.kind);
        thread_enter();
        download->arrival = taken ? ARRIVAL_DONE : has_ended ? ARRIVAL_NEVER : ARRIVAL_AWAITED;
        thread_wake();
        thread_leave();
        has_all &= taken;
    }
    return has_all;
}

static void attend(void *argument)
{
    struct order *order = argument;
    struct thread client = {run_client, .argument = order};
    double start = sys_seconds(), next = start;
    bool has_thread = thread_start(&client);
    if (!has_thread)
        run_client(order);
    for (; !order->has_ended; thread_sleep(0.01)) {
        if (sys_seconds() < next || order->client->stop)
            continue;
        if (take_arrivals(order, false))
            order->client->stop = true;
        /* Each poll uses pool memory that is never freed, so poll less often as time passes. */
        next = sys_seconds() + (sys_seconds() - start) / 40;
    }
    if (has_thread)
        thread_join(&client);

    if (take_arrivals(order, true))
        order->failure = (struct err){0};
}

static bool add_to_order(struct fetcher *fetcher, const struct offer *offer,
                         struct download *download, struct order_list *orders, struct err *e)
{
    struct client *client = download->client;
    if (!fetcher_give_folder(fetcher, client, e))
        return false;
    struct strings files = client_files(client);
    download->location = path_join(fetcher->scratch, download->package->file);
    download->arrival = ARRIVAL_DONE;
    if (fs_kind(download->location) == FS_FILE || take(download, &files, false))
        return true;
    if (!orders->count || orders->items[orders->count - 1]->client != client)
        list_add(
            orders,
            MEM_COPY((&(struct order){client, .target = release_packages_target(offer->release)})));
    download->arrival = ARRIVAL_AWAITED;
    list_add(&orders->items[orders->count - 1]->downloads, download);
    return true;
}

bool collect_from_client(struct fetcher *fetcher, const struct offer *offer)
{
    struct order_list orders = {0};
    LIST_EACH (struct download, download, &offer->downloads)
        if (download->client != offer->client ||
            !add_to_order(fetcher, offer, download, &orders, &(struct err){0}))
            return false;
    LIST_EACH (struct order, order, &orders)
        attend(order);
    return !orders.count || !orders.items[0]->failure.kind;
}

bool collect_offer(struct fetcher *fetcher, struct offer *offer, bool by_span, download_sink *sink,
                   void *context, struct err *e)
{
    struct order_list orders = {0};
    LIST_EACH (struct download, download, &offer->downloads) {
        if (fetcher->cache && !offer->cached)
            download->keep = path_join(fetcher->cache, download->package->file);
        if (download->client && !add_to_order(fetcher, offer, download, &orders, e))
            return false;
    }
    LIST_EACH (struct order, order, &orders) {
        order->thread = (struct thread){attend, .argument = order};
        if (!(order->has_thread = thread_start(&order->thread)))
            attend(order);
    }
    bool ok = download_all(&offer->downloads, by_span, sink, context, &fetcher->network, e);
    LIST_EACH (struct order, order, &orders) {
        order->client->stop = true;
        if (order->has_thread)
            thread_join(&order->thread);
        order->client->stop = false;

        LIST_EACH (const struct download, download, &order->downloads) {
            if (download->fault != DOWNLOAD_LOST)
                continue;
            offer->client = order->client;
            if (order->failure.kind)
                *e = order->failure;
            else
                err_fix(e, "pass --from URL or --from DIR");
        }
    }
    return ok;
}
