/* The wait for replays ends though a replay does not. */
#include "expect.h"

#include "base/path.h"
#include "like/record_format.h"
#include "like/replays.h"
#include "os/fs.h"

#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

static const char *warning;

static void keep_warning(struct events *self, enum event_level level, const char *text)
{
    (void)self;
    if (level == EVENT_WARNING)
        warning = text;
}

int main(void)
{
    struct events events = {.message = keep_warning};
    struct err e = {0};
    const char *record = NULL;
    if (!fs_make_scratch(&record, &e))
        return 1;
    const char *folder = path_join(record, REPLAYS_FOLDER);
    EXPECT(fs_make_folders(folder, &e));
    EXPECT(fs_write(path_join(folder, "1-1" REPLAY_JOB_SUFFIX), "", 0, &e));
    EXPECT(fs_write(path_join(folder, "2-1" REPLAY_JOB_SUFFIX), "", 0, &e));
    int lock = open(path_join(folder, "1" REPLAY_LOCK_SUFFIX), O_CREAT | O_RDWR, 0600);

    EXPECT(replays_wait(record, REPLAY_PATIENCE, &events) == 2 && !warning);
    EXPECT(flock(lock, LOCK_EX) == 0);
    EXPECT(replays_wait(record, 0, &events) == 2 && !warning);
    EXPECT(replays_wait(record, 0.05, &events) == 2 && warning && strstr(warning, "gave up"));

    close(lock);
    fs_drop_scratch(record);
    return failures != 0;
}
