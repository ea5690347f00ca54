#include "search/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

struct folder_lock {
    int descriptor;
    bool enforced;
};

static int open_lock(const char *folder, int flags)
{
    g_autofree char *path = g_build_filename(folder, ".lock", NULL);
    return open(path, flags | O_CLOEXEC, 0666);
}

folder_lock *lock_take(const char *folder, GError **error)
{
    bool writable = g_mkdir_with_parents(folder, 0777) == 0 && access(folder, W_OK) == 0;
    folder_lock self = {.descriptor = writable ? open_lock(folder, O_RDWR | O_CREAT) : -1};
    if (self.descriptor < 0) {
        error_set_at(error, folder, 0, "cannot write there: %s", g_strerror(errno));
        return NULL;
    }
    self.enforced = fcntl(self.descriptor, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK}) == 0;
    if (self.enforced || (errno != EAGAIN && errno != EACCES))
        return g_memdup2(&self, sizeof self);
    close(self.descriptor);
    error_set_at(error, folder, 0, "another search is running there; 'evowatt status' shows it");
    return NULL;
}

void lock_free(folder_lock *self)
{
    if (self)
        close(self->descriptor);
    g_free(self);
}

bool lock_is_enforced(const folder_lock *self)
{
    return self->enforced;
}

lock_state lock_inspect(const char *folder)
{
    int descriptor = open_lock(folder, O_RDONLY);
    if (descriptor < 0)
        return errno == ENOENT ? LOCK_IS_FREE : LOCK_IS_UNKNOWN;
    struct flock query = {.l_type = F_RDLCK};
    bool answered = fcntl(descriptor, F_OFD_GETLK, &query) == 0;
    close(descriptor);
    return !answered ? LOCK_IS_UNKNOWN : query.l_type == F_UNLCK ? LOCK_IS_FREE : LOCK_IS_HELD;
}
