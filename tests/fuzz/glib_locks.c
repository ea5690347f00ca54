/* Tells ThreadSanitizer what GLib's locks and counts order, which it cannot see for itself. */
#include <glib.h>

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker and the sanitizer chose these names. */
void __tsan_acquire(void *address);
void __tsan_release(void *address);
__typeof__(g_mutex_lock) __real_g_mutex_lock, __real_g_mutex_unlock;
__typeof__(g_cond_wait) __real_g_cond_wait;
__typeof__(g_cond_wait_until) __real_g_cond_wait_until;
__typeof__(g_atomic_rc_box_release_full) __real_g_atomic_rc_box_release_full;

void __wrap_g_mutex_lock(GMutex *lock)
{
    __real_g_mutex_lock(lock);
    __tsan_acquire(lock);
}

void __wrap_g_mutex_unlock(GMutex *lock)
{
    __tsan_release(lock);
    __real_g_mutex_unlock(lock);
}

void __wrap_g_cond_wait(GCond *condition, GMutex *lock)
{
    __tsan_release(lock);
    __real_g_cond_wait(condition, lock);
    __tsan_acquire(lock);
}

gboolean __wrap_g_cond_wait_until(GCond *condition, GMutex *lock, gint64 end_us)
{
    __tsan_release(lock);
    gboolean signalled = __real_g_cond_wait_until(condition, lock, end_us);
    __tsan_acquire(lock);
    return signalled;
}

static _Thread_local GDestroyNotify clear_box;

static void clear_after_all_users(gpointer box)
{
    __tsan_acquire(box);
    clear_box(box);
}

void __wrap_g_atomic_rc_box_release_full(gpointer box, GDestroyNotify clear)
{
    __tsan_release(box);
    clear_box = clear;
    __real_g_atomic_rc_box_release_full(box, clear_after_all_users);
}
/* NOLINTEND(bugprone-reserved-identifier) */
